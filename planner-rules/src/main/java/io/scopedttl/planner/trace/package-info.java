// SPDX-License-Identifier: Apache-2.0
/**
 * Traces each physical operator back through the stages of Flink's optimizer to the operators of
 * the original query, which determine its scope.
 */
package io.scopedttl.planner.trace;
