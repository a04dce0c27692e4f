// SPDX-License-Identifier: Apache-2.0
/**
 * Defines scopes, query blocks and the marker nodes that carry them in a Calcite relational tree,
 * and removes the markers before optimization.
 */
package io.scopedttl.planner.scope;
