// SPDX-License-Identifier: Apache-2.0
/**
 * Runs seeded jobs on a MiniCluster under injected failures, cancels and rescales, and verifies
 * their final tables.
 */
package io.scopedttl.faults;
