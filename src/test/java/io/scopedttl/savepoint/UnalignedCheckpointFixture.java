// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.function.Executable;

/** An unaligned checkpoint on heap, with a refresh record in flight between two aggregates. */
record UnalignedCheckpointFixture(Path file) implements StoredFixture {
    static final String CHECKPOINT_FILE = "unaligned.checkpoint";

    private static final String QUERY =
            """
            SELECT /*+ STATE_TTL('1h') */ peak, COUNT(*) FROM (
              SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ k, MAX(v) peak FROM ev GROUP BY k)
            GROUP BY peak\
            """;

    @Override
    public Map<String, Executable> createChecks(Path tempDirectory) {
        return Map.of(this + ", restored", this::assertRefreshRecordIsApplied);
    }

    /**
     * The record was sent at minute 20, so the count is live at minute 114 only if the restore
     * applies it. If the restore applied it as a row, the count would be 3.
     */
    private void assertRefreshRecordIsApplied() throws Exception {
        try (ClockedJob job = createJob().resetToSavepoint(file).resetTable(List.of("9, 1"))) {
            job.advanceClock(Duration.ofMinutes(55)).startQuery(QUERY);
            new StepInterpreter(job).executeLine("wait 59m; at 0s; ev +I 3,b,9; table 9,2");
        }
    }

    @Override
    public void writeIfMissing(Path tempDirectory) throws Exception {
        if (Files.exists(file)) {
            return;
        }
        Path checkpointDirectory = tempDirectory.resolve("checkpoints");
        try (ClockedJob job = createJob().startQuery(QUERY)) {
            StepInterpreter steps = new StepInterpreter(job);
            steps.executeLine("watermark 0s; ev +I 1,a,9; wait 20m");
            // Without a buffer timeout, records stay in an output buffer until the next barrier.
            job.stopWithSavepoint(tempDirectory)
                    .withRetainedCheckpoints(checkpointDirectory)
                    .setOption("execution.checkpointing.storage", "jobmanager")
                    .setOption("execution.checkpointing.unaligned.enabled", "true")
                    .setOption("execution.buffer-timeout.enabled", "false")
                    .startQuery(QUERY);
            steps.executeLine("ev +I 2,a,1; wait 0s");
            // That barrier overtakes the row, and nothing signals when the row has been processed.
            Thread.sleep(2000);
            job.stopWithCheckpoint();
        }
        try (Stream<Path> paths = Files.walk(checkpointDirectory)) {
            Files.copy(
                    paths.filter(path -> path.endsWith("_metadata")).findAny().orElseThrow(), file);
        }
        assertRefreshRecordIsApplied();
    }

    private static ClockedJob createJob() {
        return new ClockedJob(BackendType.HEAP).withEventTime();
    }

    @Override
    public String toString() {
        return "unaligned checkpoint";
    }
}
