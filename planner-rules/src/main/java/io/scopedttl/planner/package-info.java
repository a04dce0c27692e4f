// SPDX-License-Identifier: Apache-2.0
/**
 * Subclasses of Flink's stream and batch planners, and the rewrite pass that applies scoped
 * retentions to a statement.
 */
package io.scopedttl.planner;
