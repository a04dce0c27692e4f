// SPDX-License-Identifier: Apache-2.0
/**
 * Accessors for Flink and Calcite planner internals, including reflective access and differences
 * between Flink versions.
 */
package io.scopedttl.planner.flink;
