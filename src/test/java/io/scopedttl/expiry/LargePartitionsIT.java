// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import io.scopedttl.support.TableEnvironments;
import java.nio.file.Path;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifies the expiry of a partition that is too large to be processed by one row or one slice. */
@Timeout(60)
class LargePartitionsIT {
    private static final int ROW_COUNT = 5000;
    private static final String TOP_N =
            "SELECT id, v FROM (SELECT /*+ STATE_TTL('1h') */ *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) rn FROM %s) WHERE rn <= 5000";
    private static final String APPENDING_TOP_N = TOP_N.formatted("ev");
    private static final String UPDATING_INPUT =
            "(SELECT /*+ STATE_TTL('0') */ k, id, COUNT(*) v FROM ev GROUP BY k, id)";

    @TempDir Path directory;

    private static ClockedJob fillPartition(ClockedJob job) {
        for (int i = 1; i <= ROW_COUNT; i++) {
            job.insertRow("ev", i, "a", i);
        }
        return job;
    }

    private static void executeSteps(ClockedJob job, String steps) throws Exception {
        new StepInterpreter(job).executeLine(steps);
    }

    @ParameterizedTest
    @CsvSource({"HEAP, false", "ROCKSDB, false", "HEAP, true", "ROCKSDB, true"})
    void retainsRanksWithConstantWorkPerRow(BackendType backend, boolean isUpdating)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.setOption("state.latency-track.keyed-state-enabled", "true")
                    .setOption("state.latency-track.sample-interval", "2")
                    .setOption("scoped-ttl.sample.enabled", "false")
                    .startQuery(isUpdating ? TOP_N.formatted(UPDATING_INPUT) : APPENDING_TOP_N);
            long accessCount = fillPartition(job).getSampledAccessCount();

            executeSteps(job, "4 times: wait 59m; ev +I -#,a,0");

            assertThat(job.getSampledAccessCount() - accessCount).isBetween(1L, 50L);
            assertThat(job.collectTable()).hasSize(ROW_COUNT);
            executeSteps(job, "wait 68m; ev +I -5,a,0");
            assertThat(job.collectTable()).hasSize(ROW_COUNT + 1);
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, 1h", "ROCKSDB, 1h", "HEAP, 2h", "ROCKSDB, 2h"})
    void retainsRanksAfterSavepointAndFreesIdlePartition(BackendType backend, String ttl)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withRetainedCheckpoints(directory)) {
            job.setOption("execution.checkpointing.incremental", "true");
            executeSteps(
                    fillPartition(job.startQuery(APPENDING_TOP_N)),
                    "2 times: wait 59m; ev +I 0,a,0");
            job.stopWithSavepoint(directory).startQuery(APPENDING_TOP_N.replace("1h", ttl));
            executeSteps(job, "3 times: wait 59m; ev +I 0,a,900#");
            assertThat(job.collectTable())
                    .hasSize(ROW_COUNT)
                    .doesNotContain("3, 3")
                    .contains("4, 4");

            long peakBytes = job.getStateSizeBytes();
            job.drainAndAdvanceClock(ofMinutes(180))
                    .awaitStateSizeBelow(peakBytes - 10.0 * ROW_COUNT);
        }
    }

    @ParameterizedTest
    @EnumSource
    void retainsRanksAfterRunOnStockFlink(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).setOption(TableEnvironments.JOB_TTL, "1h")) {
            executeSteps(
                    fillPartition(job.startQuery(APPENDING_TOP_N)),
                    "2 times: wait 59m; ev +I 0,a,0");
            job.stopWithSavepoint(directory)
                    .withPlugin(false)
                    .startQuery(APPENDING_TOP_N.replace("/*+ STATE_TTL('1h') */", ""));
            job.stopWithSavepoint(directory).withPlugin(true).startQuery(APPENDING_TOP_N);

            executeSteps(job, "2 times: wait 50m; ev +I 0,a,0");

            assertThat(job.collectTable()).hasSize(ROW_COUNT);
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, 59, 5000", "ROCKSDB, 59, 5000", "HEAP, 68, 5001", "ROCKSDB, 68, 5001"})
    void retainsOnlyLivePartitionOnChangeToNever(
            BackendType backend, int idleMinutes, int expectedRowCount) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withRetainedCheckpoints(directory)) {
            fillPartition(job.startQuery(APPENDING_TOP_N))
                    .drainAndAdvanceClock(ofMinutes(idleMinutes));

            job.stopWithCheckpoint().startQuery(APPENDING_TOP_N.replace("1h", "0"));

            assertThat(job.insertRow("ev", 0, "a", 0).collectTable()).hasSize(expectedRowCount);
        }
    }

    @ParameterizedTest
    @EnumSource
    void sendsKeepAlivesForAllRanks(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.startQuery(
                    "SELECT /*+ STATE_TTL('1h') */ id, SUM(v) FROM ("
                            + APPENDING_TOP_N
                            + ") GROUP BY id");
            executeSteps(fillPartition(job), "3 times: wait 50m; ev +I 0,a,0");

            job.insertRow("ev", ROW_COUNT, "a", ROW_COUNT);

            assertThat(job.collectTable())
                    .hasSize(ROW_COUNT - 1)
                    .contains("5000, 10000")
                    .doesNotContain("1, 1");
        }
    }

    @ParameterizedTest
    @EnumSource
    void sweepsOnlyExpiredDistinctValuesOfOverWindow(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withRetainedCheckpoints(directory)) {
            job.setOption("execution.checkpointing.incremental", "true")
                    .startQuery(
                            "SELECT * FROM (SELECT /*+ STATE_TTL('1h') */ id, COUNT(DISTINCT v) OVER (PARTITION BY k ORDER BY pt) FROM ev) WHERE id < 0");
            executeSteps(fillPartition(job), "wait 50m; ev +I 0,a,1 0,a,5000");
            long peakBytes = job.getStateSizeBytes();

            job.drainAndAdvanceClock(ofMinutes(40))
                    .awaitStateSizeBelow(peakBytes - 15.0 * ROW_COUNT);

            executeSteps(job, "ev +I -1,a,1 -2,a,5000 -3,a,2; table -1,5000 | -2,5000 | -3,5001");
        }
    }
}
