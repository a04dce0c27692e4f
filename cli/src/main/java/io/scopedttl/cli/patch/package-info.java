// SPDX-License-Identifier: Apache-2.0
/** Formats the edits of scripts as a unified diff. */
package io.scopedttl.cli.patch;
