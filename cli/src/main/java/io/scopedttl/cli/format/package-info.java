// SPDX-License-Identifier: Apache-2.0
/** Formats findings and retention recommendations as text, SARIF and GitHub workflow commands. */
package io.scopedttl.cli.format;
