// SPDX-License-Identifier: Apache-2.0
/**
 * Benchmarks of throughput, state cleanup, compaction, replay and planning time, which compare
 * scoped-ttl with stock Flink.
 */
package io.scopedttl.bench;
