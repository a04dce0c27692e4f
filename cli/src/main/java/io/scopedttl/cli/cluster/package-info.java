// SPDX-License-Identifier: Apache-2.0
/** Submits a script's jobs to an embedded or existing cluster, and tracks them. */
package io.scopedttl.cli.cluster;
