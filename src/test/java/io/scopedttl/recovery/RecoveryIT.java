// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.recovery;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.recovery.RecoveringJob.StateStore;
import io.scopedttl.support.ClockedBackend;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CompletedCheckpointStats;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Verifies that ten rounds with a failover or restore produce the table of a job without a TTL,
 * while idle keys expire.
 */
@Timeout(120)
class RecoveryIT {
    private static final String BACKEND_OPTION = "state.backend.type";
    private static final String UNALIGNED_OPTION = "execution.checkpointing.unaligned.enabled";

    private static Map<String, Integer> expectedTable;

    @TempDir Path snapshotDirectory;

    @BeforeAll
    static void computeExpectedTable(@TempDir Path directory) throws Exception {
        try (RecoveringJob job = new RecoveringJob(StateStore.HEAP, directory)) {
            expectedTable = new TreeMap<>(job.startBaselineJob().runRounds(10).getResultTable());
        }
        // Only the probe key recurs after its TTL, so its count must restart at 1.
        assertThat(expectedTable.remove("probe 0 2")).isOne();
        expectedTable.put("probe 0 1", 2);
    }

    @ParameterizedTest
    @CsvSource({
        "HEAP, false, false",
        "HEAP, true, false",
        "ROCKSDB, false, false",
        "ROCKSDB, true, false",
        "ROCKSDB, false, true",
        "SMALL_CACHE, false, false",
        "SMALL_CACHE, true, true"
    })
    void recoversFromTaskManagerFailure(
            StateStore store, boolean isUnaligned, boolean isIncremental) throws Exception {
        try (RecoveringJob job = new RecoveringJob(store, snapshotDirectory)) {
            job.setOption(UNALIGNED_OPTION, String.valueOf(isUnaligned))
                    .setOption(
                            "execution.checkpointing.incremental", String.valueOf(isIncremental));
            job.startHintedJob().runRounds(6).takeCheckpoint();
            job.emitRound().takeCheckpoint();
            CompletedCheckpointStats latestCheckpoint =
                    job.getCheckpointStats().getHistory().getLatestCompletedCheckpoint();
            assertThat(latestCheckpoint.isUnalignedCheckpoint()).isEqualTo(isUnaligned);

            job.emitRound().replaceTaskManager();

            assertThat(job.runRounds(2).getResultTable()).isEqualTo(expectedTable);
        }
    }

    @ParameterizedTest
    @EnumSource
    void rescalesFromSavepointAndRetainedCheckpoint(StateStore store) throws Exception {
        try (RecoveringJob job = new RecoveringJob(store, snapshotDirectory)) {
            job.setOption(UNALIGNED_OPTION, "true").startHintedJob().runRounds(5);
            job.cancelAndSelectSnapshot(job.takeSavepoint())
                    .setOption("parallelism.default", "3")
                    .startHintedJob()
                    .runRounds(2);
            job.cancelAndSelectSnapshot(job.emitRound().takeCheckpoint())
                    .setOption("parallelism.default", "2")
                    .startHintedJob();

            assertThat(job.runRounds(2).getResultTable()).isEqualTo(expectedTable);
        }
    }

    /**
     * The clock does not advance after the savepoint, because Flink's own TTL would expire some
     * live keys.
     */
    @ParameterizedTest
    @EnumSource
    void restoresWithoutRuntimeAndWithoutPlugin(StateStore store) throws Exception {
        try (RecoveringJob job = new RecoveringJob(store, snapshotDirectory)) {
            String hintedSavepoint = job.startHintedJob().runRounds(8).takeSavepoint();

            job.cancelAndSelectSnapshot(hintedSavepoint)
                    .setOption("scoped-ttl.runtime.enabled", "false")
                    .startHintedJob();
            assertThat(job.emitRound().emitRound().getResultTable()).isEqualTo(expectedTable);

            assertThat(
                            job.cancelAndSelectSnapshot(hintedSavepoint)
                                    .startBaselineJobWithTtl()
                                    .getResultTable())
                    .isEqualTo(expectedTable);
        }
    }

    /**
     * Flink cannot take a canonical savepoint of async state, and {@link ClockedBackend} does not
     * support async state.
     */
    @Test
    void restoresBaselineAsyncState() throws Exception {
        try (RecoveringJob job = new RecoveringJob(StateStore.HEAP, snapshotDirectory)) {
            job.setOption("table.exec.async-state.enabled", "true")
                    .setOption(BACKEND_OPTION, "hashmap")
                    .setSavepointFormat(SavepointFormatType.NATIVE)
                    .startBaselineJob()
                    .runRounds(2);
            String baselineSavepoint = job.takeSavepoint();
            job.setOption(BACKEND_OPTION, ClockedBackend.Factory.class.getName())
                    .setSavepointFormat(SavepointFormatType.CANONICAL);

            assertThat(
                            job.cancelAndSelectSnapshot(baselineSavepoint)
                                    .startHintedJob()
                                    .runRounds(8)
                                    .getResultTable())
                    .isEqualTo(expectedTable);
        }
    }
}
