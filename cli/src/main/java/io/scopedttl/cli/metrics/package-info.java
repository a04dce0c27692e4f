// SPDX-License-Identifier: Apache-2.0
/** Collects the expiry metrics of an embedded cluster, and prints them as a table. */
package io.scopedttl.cli.metrics;
