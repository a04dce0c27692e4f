// SPDX-License-Identifier: Apache-2.0
/** Installs scoped-ttl's planner in place of Flink's, through Flink's service loader. */
package io.scopedttl.plugin;
