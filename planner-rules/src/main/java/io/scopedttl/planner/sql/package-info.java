// SPDX-License-Identifier: Apache-2.0
/**
 * Extends Flink's parser, validator and SQL-to-relational converter to bind hints to Calcite's
 * syntax tree and convert them to scope markers.
 */
package io.scopedttl.planner.sql;
