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

/** Verifies the expiry of a key whose view is too large to be rewritten in each epoch. */
@Timeout(60)
class LargeViewsIT {
    private static final int ENTRY_COUNT = 10_000;
    private static final String HINT = "/*+ STATE_TTL('1h') */";

    @TempDir Path directory;

    private static ClockedJob startCount(ClockedJob job, String hint) throws Exception {
        return job.startQuery(tables -> {
            tables.createTemporarySystemFunction(
                    "count_values", UserAggregates.DistinctCount.class);
            return tables.sqlQuery("SELECT " + hint + " k, count_values(v) FROM ev GROUP BY k");
        });
    }

    private static ClockedJob fillView(ClockedJob job, int entryCount) {
        for (int i = 0; i < entryCount; i++) {
            job.insertRow("ev", i, "a", i);
        }
        return job;
    }

    private static void executeSteps(ClockedJob job, String steps) throws Exception {
        new StepInterpreter(job).executeLine(steps);
    }

    @ParameterizedTest
    @EnumSource
    void retainsAllEntriesOfActiveKeyWithConstantWorkPerRow(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.setOption("state.latency-track.keyed-state-enabled", "true")
                    .setOption("state.latency-track.sample-interval", "2")
                    .setOption("scoped-ttl.sample.enabled", "false");
            long accessCount = fillView(startCount(job, HINT), ENTRY_COUNT).getSampledAccessCount();
            assertThat(accessCount).isBetween((long) ENTRY_COUNT, 4L * ENTRY_COUNT);

            executeSteps(job, "4 times: wait 59m; ev +I 0,a,#; table a,10000");

            assertThat(job.getSampledAccessCount() - accessCount).isLessThan(50);
            assertThat(fillView(job, ENTRY_COUNT).collectTable()).containsExactly("a, 10000");
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, 100", "HEAP, 10000", "ROCKSDB, 100", "ROCKSDB, 10000"})
    void restartsExpiredKeyWithEmptyView(BackendType backend, int entryCount) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            fillView(startCount(job, HINT), entryCount);
            executeSteps(job, "wait 10m; ev +I 0,a,0; table a,%d; wait 68m".formatted(entryCount));
            executeSteps(job, "ev +I 0,a,1 0,a,2 0,a,99; table a,3 | a," + entryCount);
            executeSteps(job, "2 times: wait 59m; ev +I 0,a,1; table a,3 | a," + entryCount);
        }
    }

    @ParameterizedTest
    @EnumSource
    void expiresByEventTime(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            executeSteps(startCount(job, "/*+ STATE_TTL('1h', EVENT_TIME) */"), "watermark 0m");
            fillView(job, 1000);
            executeSteps(
                    job, "watermark 59m; ev +I 0,a,1; watermark 118m; ev +I 0,a,2; table a,1000");
            executeSteps(job, "watermark 186m; ev +I 0,a,1; table a,1 | a,1000");
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, 10000", "ROCKSDB, 4000", "ROCKSDB, 10000"})
    void freesViewOfIdleKeyAfterRecovery(BackendType backend, int entryCount) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withRetainedCheckpoints(directory)) {
            job.setOption("execution.checkpointing.incremental", "true");
            fillView(startCount(job, HINT), entryCount).drainAndAdvanceClock(ofMinutes(59));
            executeSteps(
                    startCount(job.stopWithCheckpoint(), HINT),
                    "ev +I 0,a,1; table a," + entryCount);
            long peakBytes = job.getStateSizeBytes();

            job.drainAndAdvanceClock(ofMinutes(90))
                    .awaitStateSizeBelow(peakBytes - 5.0 * entryCount);
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, 1h", "ROCKSDB, 1h", "HEAP, 2h", "ROCKSDB, 2h"})
    void retainsEntriesAfterSavepoint(BackendType backend, String ttl) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            fillView(startCount(job, HINT), 1000);
            executeSteps(job, "2 times: wait 59m; ev +I 0,a,0");
            startCount(job.stopWithSavepoint(directory), HINT.replace("1h", ttl));
            executeSteps(job, "4 times: wait 59m; ev +I 0,a,#; table a,1000");
            executeSteps(job, "wait 135m; ev +I 0,a,1; table a,1 | a,1000");
        }
    }

    @ParameterizedTest
    @EnumSource
    void restoresOnStockFlinkWithEntriesThatExpire(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            fillView(startCount(job, HINT), 1000);
            executeSteps(job, "2 times: wait 59m; ev +I 0,a,0");
            job.stopWithSavepoint(directory)
                    .withPlugin(false)
                    .setOption(TableEnvironments.JOB_TTL, "1h");
            executeSteps(startCount(job, ""), "wait 59m; ev +I 0,a,1; table a,1000");
            executeSteps(job, "wait 61m; ev +I 0,a,2; table a,1 | a,1000");
        }
    }

    @ParameterizedTest
    @EnumSource
    void idleKeyRestartsWithEmptyViewOnStockFlink(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            executeSteps(fillView(startCount(job, HINT), 1000), "wait 50m; ev +I 0,b,0");
            job.stopWithSavepoint(directory)
                    .withPlugin(false)
                    .setOption(TableEnvironments.JOB_TTL, "1h");
            executeSteps(startCount(job, ""), "wait 20m; ev +I 0,a,1; table a,1 | a,1000 | b,1");
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, 59, 1000", "ROCKSDB, 59, 1000", "HEAP, 68, 1", "ROCKSDB, 68, 1"})
    void retainsOnlyLiveViewOnChangeToNever(BackendType backend, int idleMinutes, int expectedCount)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withRetainedCheckpoints(directory)) {
            executeSteps(fillView(startCount(job, HINT), 1000), "2 times: wait 59m; ev +I 0,a,0");
            job.drainAndAdvanceClock(ofMinutes(idleMinutes)).stopWithCheckpoint();

            startCount(job, HINT.replace("1h", "0")).insertRow("ev", 0, "a", 1);

            assertThat(job.collectTable())
                    .hasSize(expectedCount == 1 ? 2 : 1)
                    .contains("a, " + expectedCount);
        }
    }

    @ParameterizedTest
    @EnumSource
    void retainsAndExpiresLargeList(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.startQuery("SELECT " + HINT + " k, CHAR_LENGTH(LISTAGG(k)) FROM cdc GROUP BY k");
            executeSteps(job, "100 times: cdc +I #,a,0");
            executeSteps(job, "2 times: wait 59m; cdc +I 0,a,0");
            executeSteps(job, "table a,203");
            job.stopWithSavepoint(directory)
                    .startQuery(
                            "SELECT " + HINT + " k, CHAR_LENGTH(LISTAGG(k)) FROM cdc GROUP BY k");
            executeSteps(job, "2 times: wait 59m; cdc +I 0,a,0");
            executeSteps(job, "table a,207; wait 68m; cdc +I 0,a,0; table a,1 | a,207");
        }
    }
}
