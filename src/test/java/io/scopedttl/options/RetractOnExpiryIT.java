// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.options;

import static org.apache.flink.table.api.Expressions.$;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.ScopedTtl;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.Scenario;
import io.scopedttl.support.StepInterpreter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeContext;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests RETRACT_ON_EXPIRY in running jobs. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RetractOnExpiryIT {
    private static final String SELECT =
            "SELECT /*+ STATE_TTL('1h', EVENT_TIME, RETRACT_ON_EXPIRY) */ ";

    @TempDir Path directory;

    @TestFactory
    List<DynamicTest> runsScenarios() {
        return Scenario.createTests("retract-on-expiry", directory);
    }

    @ParameterizedTest
    @EnumSource(BackendType.class)
    void retractsWithoutInputInProcessingTime(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.startQuery(tables ->
                    ScopedTtl.withRetention(
                            tables.from("ev").select($("v")),
                            Duration.ofHours(1),
                            Retention.Option.RETRACT_ON_EXPIRY));
            job.insertRow("ev", 1, "a", 1)
                    .drainAndAdvanceClock(Duration.ofMillis(1))
                    .insertRow("ev", 2, "a", 2);
            job.drainAndAdvanceClock(Duration.ofHours(1).minusMillis(1)).awaitChange("-D[1]");

            assertThat(job.collectTable()).containsExactly("2");
        }
    }

    @Test
    void retractsAtPaceOfProcessingTimeAfterBadWatermark() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).withEventTime()) {
            job.startQuery(SELECT + "v FROM ev");
            new StepInterpreter(job)
                    .executeLine(
                            "at 0h; ev +I 1,a,1; watermark 30m; ev +I 2,a,2; watermark 99999d; table 1 | 2; wait 31m");
            job.awaitChange("-D[1]");

            assertThat(job.collectTable()).containsExactly("2");
        }
    }

    @ParameterizedTest
    @EnumSource(BackendType.class)
    void countsRowsAcrossRescale(BackendType backend) throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend).withEventTime().setOption("parallelism.default", "2")) {
            job.startQuery(SELECT + "v FROM ev");
            new StepInterpreter(job).executeLine("9 times: at #m; ev +I #,a,#");
            job.stopWithSavepoint(directory)
                    .setOption("parallelism.default", "3")
                    .startQuery(SELECT + "v FROM ev");
            new StepInterpreter(job).executeLine("watermark 63m; at 3m; ev +I 0,a,0");

            assertThat(job.getMetricSum(ExpiryMetrics.LIVE)).isEqualTo(6);
            assertThat(job.getMetricSum(ExpiryMetrics.EXPIRED)).isEqualTo(3);
            assertThat(job.getMetricSum(ExpiryMetrics.DROPPED_LATE_ROWS)).isEqualTo(1);
        }
    }

    @Test
    void emitsUpdateOnlyIfNewRowEnters() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).withEventTime()) {
            job.startQuery(SELECT + "id, v FROM ups WHERE v < 9");
            new StepInterpreter(job).executeLine("at 0h; ups +I 1,a,1; ups +U 1,a,2; ups +U 1,a,9");

            assertThat(job.collectChanges())
                    .containsExactly("+I[1, 1]", "-U[1, 1]", "+U[1, 2]", "-D[1, 2]");
        }
    }

    @Test
    void flushesMiniBatchWhileInputIsIdle() throws Exception {
        try (ClockedJob job =
                new ClockedJob(BackendType.HEAP)
                        .withEventTime()
                        .withMiniBatch(100)
                        .setOption("table.exec.mini-batch.allow-latency", "100 ms")) {
            job.startQuery(SELECT.replace("EVENT_TIME, ", "") + "k, COUNT(*) FROM ev GROUP BY k");
            job.insertRow("ev", 1, "a", 1)
                    .markIdle("ev")
                    .drainAndAdvanceClock(Duration.ofHours(1))
                    .awaitChange("-D[a, 1]");

            assertThat(job.collectTable()).isEmpty();
        }
    }

    @Test
    void emitsHeldWatermarkBeforeIdleStatus() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.ROCKSDB).withEventTime()) {
            job.startQuery(SELECT.replace("1h", "10min") + "MAX(v) FROM (" + SELECT + "v FROM ev)");
            job.setEventTime(Duration.ZERO);
            for (int id = 0; id < 50_000; id++) {
                job.insertRow("ev", id, "a", 0);
            }
            job.setEventTime(Duration.ofMinutes(90))
                    .insertRow("ev", 1, "a", 1)
                    .drainAndAdvanceClock(Duration.ZERO);

            job.setEventTime(Duration.ofHours(2))
                    .sendWatermark()
                    .markIdle("ev")
                    .awaitChange("-D[1]");

            assertThat(job.collectTable()).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"k", "ROLLUP(k)", "k, ROLLUP(v / 1000)"})
    void keepsOrderOfRowsForLastValue(String grouping) throws Exception {
        try (ClockedJob job =
                new ClockedJob(BackendType.HEAP)
                        .withEventTime()
                        .setOption("parallelism.default", "4")) {
            job.startQuery(SELECT + "FIRST_VALUE(v), LAST_VALUE(v) FROM ev GROUP BY " + grouping);
            for (int value = 1; value <= 200; value++) {
                job.insertRow("ev", value, "a", value);
            }

            assertThat(job.collectTable()).containsOnly("1, 200");
        }
    }

    /** The consumer takes 200 s for the burst, of which the network buffers hold under a tenth. */
    @Test
    void completesCheckpointDuringBurst() throws Exception {
        int rowCount = 200_000;
        try (ClockedJob job = new ClockedJob(BackendType.ROCKSDB).withEventTime()) {
            job.startQuery(tables -> {
                tables.createTemporarySystemFunction("SLOW", SlowRetractions.class);
                return tables.sqlQuery(
                        SELECT + "SLOW(n) FROM (SELECT COUNT(*) n FROM ev GROUP BY id)");
            });
            job.setEventTime(Duration.ZERO);
            for (int id = 0; id < rowCount; id++) {
                job.insertRow("ev", id, "a", 0);
            }
            job.drainAndAdvanceClock(Duration.ZERO);
            SlowRetractions.isSlow = true;
            job.setEventTime(Duration.ofHours(2)).sendWatermark();

            // Each call waits for a checkpoint.
            assertThat(job.getMetricSum(ExpiryMetrics.LIVE)).isPositive();
            job.cancelJob();
        } finally {
            SlowRetractions.isSlow = false;
        }
    }

    /** Takes a millisecond for each row while {@link #isSlow} is set. */
    public static final class SlowRetractions extends ScalarFunction {
        private static final long serialVersionUID = 1L;

        static volatile boolean isSlow;

        public Long eval(Long value) {
            LockSupport.parkNanos(isSlow ? TimeUnit.MILLISECONDS.toNanos(1) : 0);
            return value;
        }
    }

    @Test
    void runsCompiledPlan() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.ROCKSDB).withEventTime()) {
            String plan =
                    job.compilePlan(tables ->
                            tables.sqlQuery(SELECT + "k, COUNT(DISTINCT v) FROM ev GROUP BY k"));
            new StepInterpreter(job.startPlan(plan))
                    .executeLine(
                            "at 0h; ev +I 1,a,1 1,a,2; at 30m; ev +I 1,a,2; table a,2; watermark 1h; table a,1");
        }
    }

    @Test
    void rejectsSnapshotOfAnotherMode() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).withEventTime()) {
            job.startQuery(SELECT + "k, v, COUNT(*) FROM ev GROUP BY k, v")
                    .insertRow("ev", 1, "a", 1)
                    .stopWithSavepoint(directory);

            assertThatThrownBy(() -> job.startQuery(SELECT + "DISTINCT k, v FROM ev"))
                    .hasStackTraceContaining(
                            "in the mode APPEND, but the changed query needs DISTINCT");
        }
    }

    /** Each operator ID of the first plan is in the second one too, so Flink would restore it. */
    @ParameterizedTest
    @ValueSource(strings = {"v", "'#', COUNT(*)"})
    void rejectsSnapshotOfSharedOperatorAfterDurationsDiverge(String columns) throws Exception {
        String first = SELECT + columns.replace("#", "x") + " FROM ev UNION ALL ";
        String second = SELECT + columns.replace("#", "y") + " FROM ev";
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).withEventTime()) {
            startInNewClient(job, first + second)
                    .insertRow("ev", 1, "a", 1)
                    .stopWithSavepoint(directory);
            startInNewClient(job, (first + second).replace("1h", "3h"))
                    .stopWithSavepoint(directory);

            assertThatThrownBy(() -> startInNewClient(job, first + second.replace("1h", "2h")))
                    .hasStackTraceContaining(
                            "for 2 paths from a source to a sink, but the changed query has 1");
        }
    }

    private static ClockedJob startInNewClient(ClockedJob job, String query) throws Exception {
        ExecNodeContext.resetIdCounter();
        return job.startPlan(job.compilePlan(tables -> tables.sqlQuery(query)));
    }
}
