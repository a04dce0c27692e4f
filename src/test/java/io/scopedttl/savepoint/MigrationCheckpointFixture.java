// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import io.scopedttl.support.ClockedBackend;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.function.Executable;

/**
 * A checkpoint on heap, at minute 140, of a job with pinned keys whose migration from a retention
 * of 1 h to one of 4 h began at minute 80 and is unfinished.
 */
record MigrationCheckpointFixture(Path file) implements StoredFixture {
    static final String CHECKPOINT_FILE = "migration.checkpoint";

    /** The Top-N emits a row with v = 2 only if its partition is no longer full. */
    private static final String QUERY =
            """
            SELECT /*+ STATE_TTL('%1$s') */ 'list', k, CHAR_LENGTH(LISTAGG(k, '')) FROM cdc GROUP BY k
            UNION ALL
            SELECT /*+ STATE_TTL('%1$s') */ 'top', k, v FROM (
              SELECT k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) n FROM ev)
            WHERE n <= 1002 AND v > 1\
            """;

    private static final String STORED_TABLE = "list,a,72 | list,b,71 | list,c,1";

    @Override
    public Map<String, Executable> createChecks(Path tempDirectory) {
        return Map.of(this + ", restored", this::assertMigrationResumes);
    }

    private void assertMigrationResumes() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).resetToSavepoint(file)) {
            job.resetTable(StepInterpreter.parseRows(STORED_TABLE))
                    .advanceClock(Duration.ofMinutes(140))
                    .startQuery(QUERY.formatted("4h"));
            StepInterpreter steps = new StepInterpreter(job);
            // Only the pending step records that key b had expired under 1 h.
            steps.executeLine("cdc +I 1,a,1 1,b,1; ev +I 1,a,2");
            steps.executeLine("table list,a,73 | list,b,1 | list,b,71 | list,c,1");
            // Without its marker, the step would move the timestamp of key c back to minute 80.
            steps.executeLine("wait 239m; cdc +I 1,a,1 1,c,1; ev +I 1,a,2");
            steps.executeLine("table list,a,74 | list,b,1 | list,b,71 | list,c,2");
            // The pinned entries expire with their keys.
            steps.executeLine("wait 6h; cdc +I 1,a,1; ev +I 1,a,2");
            steps.executeLine(
                    "table list,a,1 | list,a,74 | list,b,1 | list,b,71 | list,c,2 | top,a,2");
        }
    }

    @Override
    public void writeIfMissing(Path tempDirectory) throws Exception {
        if (Files.exists(file)) {
            return;
        }
        Path checkpointDirectory = tempDirectory.resolve("migrating");
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            job.setOption(ClockedBackend.SUSPENDS_TIMERS.key(), "true")
                    .setOption("execution.checkpointing.storage", "jobmanager")
                    .withRetainedCheckpoints(tempDirectory.resolve("before-migration"))
                    .startQuery(QUERY.formatted("1h"));
            StepInterpreter steps = new StepInterpreter(job);
            steps.executeLine("70 times: cdc +I #,a,1 #,b,1");
            steps.executeLine("1002 times: ev +I #,a,1");
            steps.executeLine("wait 10m; cdc +I 1,a,1 1,b,1; ev +I 1,a,2");
            steps.executeLine("wait 50m; cdc +I 1,a,1; ev +I 1,a,2; wait 20m");
            job.stopWithCheckpoint()
                    .withRetainedCheckpoints(checkpointDirectory)
                    .startQuery(QUERY.formatted("4h"));
            steps.executeLine("wait 60m; cdc +I 1,c,1; table " + STORED_TABLE);
            Path checkpoint = job.triggerCheckpoint();
            Files.createDirectories(file.getParent());
            Files.copy(checkpoint.resolve("_metadata"), file);
        }
        assertMigrationResumes();
    }

    @Override
    public String toString() {
        return "checkpoint during a migration";
    }
}
