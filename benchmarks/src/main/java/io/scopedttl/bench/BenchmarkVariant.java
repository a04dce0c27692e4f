// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import static java.util.Objects.requireNonNull;

import io.scopedttl.bench.Workload.Step;
import io.scopedttl.runtime.ScopedTtlOptions;
import java.time.Duration;
import java.util.Map;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/**
 * The configurations that a benchmark compares, each of which applies a workload's retentions
 * differently.
 */
enum BenchmarkVariant {
    /** No state TTL: the upper bound for throughput. */
    NO_TTL,
    /** Stock Flink's operators, each with its step's retention. */
    PEER,
    /** {@code PEER} with mini-batch and RocksDB's Bloom filters enabled. */
    TUNED,
    /** Stock Flink with a job-wide retention equal to the longest retention of any step. */
    JOB_WIDE,
    /**
     * Stock Flink, with each step translated under its own retention and registered as a stream.
     */
    DATA_STREAMS,
    SCOPED,
    /** scoped-ttl with entry sampling disabled. */
    UNSAMPLED,
    /** scoped-ttl with the retention option of the same name. */
    EVENT_TIME,
    REFRESH_ON_READ,

    /** scoped-ttl with that option and EVENT_TIME. */
    RETRACT_ON_EXPIRY;

    Map<String, String> getSettings() {
        return this == TUNED
                ? Map.of(
                        "table.exec.mini-batch.enabled",
                        "true",
                        "table.exec.mini-batch.allow-latency",
                        "200 ms",
                        "table.exec.mini-batch.size",
                        "5000",
                        "state.backend.rocksdb.use-bloom-filter",
                        "true")
                : Map.of();
    }

    Table planWorkload(StreamTableEnvironment tableEnv, Workload workload, long ttlMillis) {
        String option =
                switch (this) {
                    case EVENT_TIME, REFRESH_ON_READ -> ", " + this;
                    case RETRACT_ON_EXPIRY -> ", EVENT_TIME, " + this;
                    default -> "";
                };
        boolean usesRuntime = this == SCOPED || this == UNSAMPLED || !option.isEmpty();
        tableEnv.getConfig().set(ScopedTtlOptions.SAMPLE_ENABLED, this != UNSAMPLED);
        tableEnv.getConfig().set(ScopedTtlOptions.RUNTIME_ENABLED, usesRuntime);
        if (this == JOB_WIDE) {
            tableEnv.getConfig()
                    .setIdleStateRetention(
                            Duration.ofMillis(workload.getJobWideRetentionMillis(ttlMillis)));
        }
        Table table = null;
        for (Step step : workload.steps()) {
            long retentionMillis = step.retentionPolicy().getRetentionMillis(ttlMillis);
            boolean isHinted = this == PEER || this == TUNED || usesRuntime;
            String hint =
                    isHinted
                            ? "SELECT /*+ STATE_TTL('" + retentionMillis + "ms'" + option + ") */"
                            : "SELECT";
            table = tableEnv.sqlQuery(step.sql().replaceFirst("SELECT", hint));
            if (this == DATA_STREAMS) {
                tableEnv.getConfig().setIdleStateRetention(Duration.ofMillis(retentionMillis));
                if (!step.name().equals("result")) {
                    table = tableEnv.fromChangelogStream(tableEnv.toChangelogStream(table));
                }
            }
            tableEnv.createTemporaryView(step.name(), table);
        }
        return requireNonNull(table, "workload has no steps");
    }
}
