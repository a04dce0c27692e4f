// SPDX-License-Identifier: Apache-2.0
/**
 * Lists the kinds of stateful Flink operators and their traits, for the planner and the runtime.
 */
package io.scopedttl.kind;
