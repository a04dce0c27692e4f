// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.apache.flink.table.api.Expressions.$;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.Scenario;
import io.scopedttl.support.StepInterpreter;
import io.scopedttl.support.TableEnvironments;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifies the expiry of temporal joins, by row time and by processing time. */
@Timeout(120)
class TemporalJoinIT {
    private static final String HINT = "/*+ STATE_TTL('1h') */";
    private static final String ROW_TIME_JOIN =
            "SELECT %s e.id, u.v FROM ev e LEFT JOIN ups FOR SYSTEM_TIME AS OF e.ts u ON e.v = u.id";

    @TempDir Path directory;

    @TestFactory
    List<DynamicTest> runsScenarios() {
        return Scenario.createTests("temporal-joins", directory);
    }

    @ParameterizedTest
    @EnumSource
    void expiresVersionOfProcessingTimeJoinUnlessProbed(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.startQuery(tables -> {
                tables.createTemporarySystemFunction(
                        "versions",
                        tables.from("dim").createTemporalTableFunction($("pt"), $("id")));
                return tables.sqlQuery(
                        "SELECT "
                                + HINT
                                + " e.id, d.v FROM ev e, LATERAL TABLE(versions(e.pt)) d WHERE e.v = d.id");
            });
            new StepInterpreter(job)
                    .executeLine(
                            "dim +I 1,a,10 2,a,20; wait 59m; ev +I 1,a,1; wait 31m; ev +I 2,a,1 3,a,2; table 1,10 | 2,10");

            assertThat(job.getMetricSum(ExpiryMetrics.RETURNED_AFTER_EXPIRY)).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource
    void restoresFromAndOnStockFlink(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            StepInterpreter steps = new StepInterpreter(job);
            job.setOption(TableEnvironments.JOB_TTL, "1h");
            job.withPlugin(false).startQuery(ROW_TIME_JOIN.formatted(""));
            steps.executeLine("at 1s; ups +U 1,a,10 2,a,20; watermark 2s; at 3s; ev +I 1,a,1");

            job.stopWithSavepoint(directory)
                    .withPlugin(true)
                    .startQuery(ROW_TIME_JOIN.formatted(HINT));
            steps.executeLine("wait 90m; at 3s; ev +I 2,a,2; watermark 4s; table 1,10 | 2,null");

            job.stopWithSavepoint(directory)
                    .withPlugin(false)
                    .startQuery(ROW_TIME_JOIN.formatted(""));
            steps.executeLine("wait 9h; at 5s; ev +I 3,a,1; watermark 6s");

            // The access time that the first hinted run stored is stale.
            job.stopWithSavepoint(directory)
                    .withPlugin(true)
                    .startQuery(ROW_TIME_JOIN.formatted(HINT));
            steps.executeLine(
                    "wait 59m; at 7s; ev +I 4,a,1; watermark 8s; table 1,10 | 2,null | 3,10 | 4,10");
        }
    }

    /** Flink's cleanup timers fire by the wall clock, so this test sleeps until one has fired. */
    @Test
    void retainsWaitingRowWhenCleanupTimerFires() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).withEventTime()) {
            StepInterpreter steps = new StepInterpreter(job);
            job.startQuery(ROW_TIME_JOIN.formatted("/*+ STATE_TTL('100 ms') */"));
            steps.executeLine("at 1s; ups +U 1,a,10; ev +I 1,a,1; wait 1h");
            Thread.sleep(500);
            steps.executeLine("watermark 2s; table 1,10");
        }
    }

    @ParameterizedTest
    @EnumSource
    void freesStateOfIdleJob(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            job.setOption("execution.checkpointing.dir", directory.toUri().toString())
                    .setOption("execution.checkpointing.incremental", "true")
                    // RocksDB retains deleted timers until its own compaction removes them.
                    .setOption("state.backend.rocksdb.timer-service.factory", "HEAP")
                    .startQuery(
                            "SELECT "
                                    + HINT
                                    + " e.id, d.k FROM ev e JOIN ups "
                                    + HINT
                                    + " FOR SYSTEM_TIME AS OF e.ts d ON e.v = d.id")
                    .setEventTime(Duration.ZERO);
            for (int id = 1; id <= 20_000; id++) {
                job.insertRow("ups", id, UUID.randomUUID().toString(), id);
            }
            long peakBytes = job.getStateSizeBytes();

            job.advanceClock(Duration.ofMinutes(90)).awaitStateSizeBelow(0.1 * peakBytes);
        }
    }
}
