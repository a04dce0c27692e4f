// SPDX-License-Identifier: Apache-2.0
/**
 * Partitions an optimized plan into fragments, and translates each operator with the retention of
 * its fragment.
 */
package io.scopedttl.planner.fragment;
