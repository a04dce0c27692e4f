// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.Scenario;
import io.scopedttl.support.StepInterpreter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks which entries a restore retains when a retention changes from or to never. */
class RetentionChangeIT {
    private static final int KEY_COUNT = 200;

    @TempDir Path savepointDirectory;

    @TestFactory
    List<DynamicTest> runScenarios() {
        return Scenario.createTests("retention-changes", savepointDirectory);
    }

    @ParameterizedTest
    @ValueSource(strings = {"hashmap", "rocksdb"})
    void convertsEachKindOfState(String backend) throws Exception {
        RetentionChangeProgram.runAllRetentions(backend, savepointDirectory);
    }

    /** Other threads use the column families if native metrics or manual compactions are on. */
    @ParameterizedTest
    @CsvSource({
        "state.backend.rocksdb.compaction.level.target-file-size-base, 1 kb",
        "state.backend.rocksdb.metrics.estimate-num-keys, true",
        "state.backend.rocksdb.manual-compaction.min-interval, 10 ms"
    })
    void convertsIncrementalCheckpointsWithRescale(String option, String value) throws Exception {
        String query =
                "SELECT /*+ STATE_TTL('%s') */ k, COUNT(*), COUNT(DISTINCT v) FROM ev GROUP BY k";
        List<String> retentions = List.of("0", "1h", "0", "1h");
        try (ClockedJob job = new ClockedJob(BackendType.ROCKSDB)) {
            job.withRetainedCheckpoints(savepointDirectory)
                    .setOption("execution.checkpointing.incremental", "true")
                    .setOption(option, value);
            for (int run = 0; run < retentions.size(); run++) {
                job.setOption("parallelism.default", run < 2 ? "2" : "3")
                        .startQuery(query.formatted(retentions.get(run)));
                for (int key = 0; key < KEY_COUNT; key++) {
                    job.insertRow("ev", 0, "k" + key, run % 2);
                }
                String counts = ", %d, %d".formatted(run + 1, Math.min(run + 1, 2));
                assertThat(job.collectTable())
                        .hasSize(KEY_COUNT)
                        .allMatch(row -> row.endsWith(counts));
                job.stopWithCheckpoint();
            }
        }
    }

    /** A checkpoint, unlike a savepoint, may hold the pinned entries of a key that has expired. */
    @ParameterizedTest
    @EnumSource
    void removesOnlyExpiredPinnedKeys(BackendType backend) throws Exception {
        String query =
                """
                SELECT %1$s 'list', k, CHAR_LENGTH(LISTAGG(k, '')) FROM cdc GROUP BY k
                UNION ALL
                SELECT %1$s 'top', k, v FROM (
                  SELECT k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) n FROM ev) WHERE n <= 1002 AND v > 1
                """;
        try (ClockedJob job = new ClockedJob(backend).withRetainedCheckpoints(savepointDirectory)) {
            StepInterpreter steps = new StepInterpreter(job);
            job.startQuery(query.formatted("/*+ STATE_TTL('1h') */"));
            steps.executeLine("70 times: cdc +I #,a,1 #,b,1");
            steps.executeLine("1002 times: ev +I #,a,1 #,b,1");
            steps.executeLine("wait 10m; cdc +I 1,a,1 1,b,1; ev +I 1,a,2 1,b,2; wait 50m");
            steps.executeLine("cdc +I 1,a,1; ev +I 1,a,2; table list,a,72 | list,b,71");
            // Key b expires, and the checkpoint usually precedes its sweep.
            job.advanceClock(Duration.ofMinutes(20)).stopWithCheckpoint();

            job.startQuery(query.formatted("/*+ STATE_TTL('0') */"));
            steps.executeLine("cdc +I 1,a,1 1,b,1; ev +I 1,a,2 1,b,2");
            steps.executeLine("table list,a,73 | list,b,1 | list,b,71 | top,b,2");
        }
    }

    @Test
    void dropsStatesThatOnlyServedExpiry() throws Exception {
        String query = "SELECT /*+ STATE_TTL('%s') */ k, COLLECT(v) FROM ev GROUP BY k";
        try (ClockedJob job = new ClockedJob(BackendType.ROCKSDB)) {
            job.startQuery(query.formatted("1h")).insertRow("ev", 1, "a", 1);
            assertThat(takeSavepointAndFindNames(job))
                    .contains("scoped-ttl-pinned-keys", "TtlSerializer");
            job.startQuery(query.formatted("0"));
            assertThat(takeSavepointAndFindNames(job)).containsOnly("accState");
        }
    }

    /** Searches the metadata file, which has all of a small state. */
    private List<String> takeSavepointAndFindNames(ClockedJob job) throws Exception {
        Path savepoint =
                job.drainAndAdvanceClock(Duration.ZERO).triggerSavepoint(savepointDirectory).get();
        job.resetToSavepoint(savepoint);
        String metadata =
                Files.readString(savepoint.resolve("_metadata"), StandardCharsets.ISO_8859_1);
        return Pattern.compile("scoped-ttl-[a-z0-9-]+|TtlSerializer|accState")
                .matcher(metadata)
                .results()
                .map(MatchResult::group)
                .toList();
    }
}
