// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Verifies that a recurring key has either all of its state or none of it. */
class AtomicKeyExpiryIT {
    private static final String HINT = "/*+ STATE_TTL('1h') */";
    private static final String TOP_N =
            "SELECT id, rn FROM (SELECT %%s *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) rn FROM %s) WHERE rn <= %d";
    private static final int[] IDLE_MINUTES = {59, 62, 65, 68, 72, 78, 84, 90};

    /**
     * A key, written as {@code #}, receives {@code stepsBefore}, is idle, and receives {@code
     * stepsAfter}. The result is {@code tableIfRetained} or {@code tableIfExpired}; the old rows of
     * an expired key are not retracted.
     */
    private record RecurrenceCase(
            String name,
            String query,
            String stepsBefore,
            String stepsAfter,
            String tableIfRetained,
            String tableIfExpired) {
        @Override
        public String toString() {
            return name;
        }
    }

    private static final List<RecurrenceCase> RECURRENCE_CASES =
            List.of(
                    new RecurrenceCase(
                            "distinct values",
                            "SELECT %s COUNT(*), COUNT(DISTINCT v), SUM(DISTINCT v) FROM ev GROUP BY k",
                            "ev +I 1,#,7",
                            "ev +I 2,#,7; wait 30m; ev +I 3,#,7",
                            "3,1,7",
                            "1,1,7 | 2,1,7"),
                    new RecurrenceCase(
                            "distinct values under an unchanged result",
                            "SELECT %s COUNT(DISTINCT v) FROM ev GROUP BY k",
                            "ev +I 1,#,7 2,#,8; wait 8m; ev +I 3,#,7; wait 6m; ev +I 4,#,8",
                            "ev +I 5,#,8",
                            "2",
                            "2 | 1"),
                    new RecurrenceCase(
                            "a maximum that can be retracted",
                            "SELECT %s MAX(v), COUNT(*) FROM cdc GROUP BY k",
                            "cdc +I 1,#,7",
                            "cdc +I 2,#,7 3,#,3",
                            "7,3",
                            "7,1 | 7,2"),
                    new RecurrenceCase(
                            "an OVER window",
                            "SELECT %s COUNT(*) OVER w, COUNT(DISTINCT v) OVER w FROM ev WINDOW w AS (PARTITION BY k ORDER BY pt)",
                            "ev +I 1,#,7",
                            "ev +I 2,#,7",
                            "1,1 | 2,1",
                            "1,1 | 1,1"),
                    new RecurrenceCase(
                            "an appending Top-N",
                            TOP_N.formatted("ev", 3),
                            "ev +I 1,#,5; wait 14m; ev +I 2,#,4",
                            "ev +I 3,#,5 4,#,9",
                            "4,1 | 1,2 | 3,3",
                            "1,1 | 2,2 | 4,1 | 3,2"),
                    new RecurrenceCase(
                            "a retracting Top-N",
                            TOP_N.formatted("cdc", 2),
                            "cdc +I 1,#,5",
                            "cdc +I 2,#,5 3,#,9",
                            "3,1 | 1,2",
                            "1,1 | 3,1 | 2,2"),
                    new RecurrenceCase(
                            "an updating Top-N with ties",
                            TOP_N.formatted(
                                    "(SELECT /*+ STATE_TTL('0') */ k, id, COUNT(*) v FROM ev GROUP BY k, id)",
                                    5),
                            "ev +I 1,#,0; wait 8m; ev +I 9,#,0; wait 6m; ev +I 2,#,0",
                            "ev +I 3,#,0 4,#,0 5,#,0; wait 10m; ev +I 2,#,0 4,#,0",
                            "2,1 | 4,2 | 1,3 | 9,4 | 3,5",
                            "1,1 | 9,2 | 2,3 | 2,1 | 4,2 | 3,3 | 5,4"));

    static Stream<Arguments> createReturningKeyCases() {
        return RECURRENCE_CASES.stream()
                .flatMap(testCase ->
                        Stream.of(BackendType.values())
                                .map(backend -> Arguments.of(testCase, backend)));
    }

    @ParameterizedTest
    @MethodSource("createReturningKeyCases")
    void retainsOrExpiresAllStateOfKey(RecurrenceCase testCase, BackendType backend)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend).startQuery(testCase.query.formatted(HINT))) {
            StepInterpreter steps = new StepInterpreter(job);
            for (int minutes : IDLE_MINUTES) {
                job.advanceToNextHour();
                steps.executeLine(testCase.stepsBefore.replace("#", "k" + minutes));
                job.drainAndAdvanceClock(ofMinutes(minutes));
                steps.executeLine(testCase.stepsAfter.replace("#", "k" + minutes));

                assertThat(job.collectTable())
                        .as("after %d minutes", minutes)
                        .isIn(getAllowedTables(testCase, minutes));
                job.resetTable(List.of());
            }
        }
    }

    private static List<List<String>> getAllowedTables(RecurrenceCase testCase, int minutes) {
        List<String> retainedRows = StepInterpreter.parseRows(testCase.tableIfRetained);
        List<String> expiredRows = StepInterpreter.parseRows(testCase.tableIfExpired);
        return minutes < 60
                ? List.of(retainedRows)
                : minutes < 90 ? List.of(retainedRows, expiredRows) : List.of(expiredRows);
    }

    /**
     * With a 64 kB write buffer, RocksDB compacts while the restored timestamps are being
     * realigned.
     */
    @Test
    void retainsLiveEntriesDuringCompactionAfterRestoreWithShorterTtl(
            @TempDir Path savepointDirectory) throws Exception {
        String query =
                "SELECT /*+ STATE_TTL('%s') */ k, COUNT(DISTINCT v) FROM ev GROUP BY k HAVING COUNT(DISTINCT v) <> 1";
        try (ClockedJob job =
                new ClockedJob(BackendType.ROCKSDB)
                        .setOption("state.backend.rocksdb.writebuffer.size", "64kb")) {
            job.startQuery(query.formatted("30d"));
            for (int round = 0; round < 3; round++) {
                if (round < 2) {
                    job.drainAndAdvanceClock(Duration.ofHours(3));
                } else {
                    job.stopWithSavepoint(savepointDirectory).startQuery(query.formatted("1h"));
                }
                for (int i = 0; i < 40_000; i++) {
                    job.insertRow("ev", i, "k" + i, 1);
                }
            }
            assertThat(job.insertRow("ev", 0, "k0", 2).collectTable()).containsExactly("k0, 2");
        }
    }

    @Test
    void ignoresStaleTimestampsOfTiedRowsAfterRunWithoutRuntime(@TempDir Path savepointDirectory)
            throws Exception {
        String query =
                "SELECT /*+ STATE_TTL('1h') */ id FROM (SELECT id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) rn FROM cdc) WHERE rn <= 1";
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).startQuery(query)) {
            new StepInterpreter(job)
                    .executeLine("cdc +I 1,a,1 2,a,5 3,a,5; wait 10m; cdc +I 4,a,9");
            job.stopWithSavepoint(savepointDirectory)
                    .setOption("scoped-ttl.runtime.enabled", "false")
                    .startQuery(query);
            new StepInterpreter(job)
                    .executeLine(
                            "3 times: wait 40m; cdc -D 1,a,1 2,a,5 3,a,5; cdc +I 1,a,1 2,a,5 3,a,5");
            job.stopWithSavepoint(savepointDirectory)
                    .setOption("scoped-ttl.runtime.enabled", "true")
                    .startQuery(query);
            new StepInterpreter(job).executeLine("wait 5m; cdc +I 5,a,9; cdc -D 1,a,1; table 2");
        }
    }
}
