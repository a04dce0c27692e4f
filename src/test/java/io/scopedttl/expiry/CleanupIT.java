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
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Verifies that expired state is removed without further input. A test timeout means that the state
 * was not removed.
 */
@Timeout(60)
class CleanupIT {
    private static final int ROW_COUNT = 60_000;
    private static final String HINT = "/*+ STATE_TTL('1h') */";
    private static final String JOIN = "SELECT " + HINT + " e.id FROM ev e JOIN dim d ON e.k = d.k";

    @TempDir Path checkpointDirectory;

    private ClockedJob createJob(BackendType backend) {
        return new ClockedJob(backend)
                .setOption("execution.checkpointing.dir", checkpointDirectory.toUri().toString())
                .setOption("execution.checkpointing.incremental", "true");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "HEAP    | SELECT %s id FROM ev GROUP BY id, k HAVING COUNT(*) > 1",
                "ROCKSDB | SELECT %s id FROM ev GROUP BY id, k HAVING COUNT(*) > 1",
                "HEAP    | SELECT %s e.id, e.k FROM ev e JOIN dim d ON e.v = d.v",
                "ROCKSDB | SELECT %s e.id, e.k FROM ev e JOIN dim d ON e.v = d.v",
                "HEAP    | SELECT %s id FROM ev GROUP BY id HAVING LISTAGG(DISTINCT k) = 'x'",
                "HEAP    | SELECT k FROM (SELECT %s *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY v DESC) rn FROM ev) WHERE rn = 1 AND v < 0",
                "HEAP    | SELECT id FROM (SELECT %s id, COUNT(DISTINCT k) OVER (PARTITION BY id ORDER BY pt) n FROM ev) WHERE n > 1",
                "ROCKSDB | SELECT id FROM (SELECT %s id, COUNT(DISTINCT k) OVER (PARTITION BY id ORDER BY pt) n FROM ev) WHERE n > 1"
            })
    void freesStateOfIdleJob(BackendType backend, String query) throws Exception {
        try (ClockedJob job = createJob(backend).startQuery(query.formatted(HINT))) {
            fillStateAndAwaitCleanup(job, "ev");
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, NOTHING", "ROCKSDB, NOTHING", "HEAP, ERROR", "HEAP, DEDUPLICATE"})
    void freesMaterializerStateOfIdleSink(BackendType backend, String strategy) throws Exception {
        try (ClockedJob job = createJob(backend).withEventTime().setEventTime(Duration.ZERO)) {
            fillStateAndAwaitCleanup(
                    job.setOption("table.exec.sink.upsert-materialize", "FORCE")
                            // RocksDB retains fired timers until its own compaction removes them.
                            .setOption("state.backend.rocksdb.timer-service.factory", "HEAP")
                            .startInsert(
                                    "CREATE TABLE o (k STRING PRIMARY KEY NOT ENFORCED, id INT) WITH ('connector' = 'blackhole')",
                                    "INSERT INTO o %s SELECT k, id FROM cdc ON CONFLICT DO %s"
                                            .formatted(HINT, strategy)),
                    "cdc");
        }
    }

    /**
     * The entries in the result of key {@code a} are written at the same time as the idle keys, or
     * shortly after.
     */
    @ParameterizedTest
    @MethodSource("createActiveKeyCases")
    void retainsResultEntriesOfActiveKey(
            BackendType backend, String query, String step, String expectedRow) throws Exception {
        try (ClockedJob job = createJob(backend).startQuery(query.formatted(HINT))) {
            long peakBytes = fillState(job, "cdc");
            StepInterpreter steps = new StepInterpreter(job);
            steps.executeLine("cdc +I 1,a,90 2,a,80; wait 50m; " + step + "; wait 59m");

            job.awaitStateSizeBelow(0.05 * peakBytes);

            assertThat(job.insertRow("cdc", 3, "a", 1).collectTable())
                    .filteredOn(row -> row.startsWith("a, "))
                    .containsExactly(expectedRow);
        }
    }

    static Stream<Arguments> createActiveKeyCases() {
        String aggregate = "SELECT %s k, MAX(v), LISTAGG(CAST(v AS STRING)) FROM cdc GROUP BY k";
        String top =
                "SELECT k, v FROM (SELECT %s *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) rn FROM cdc) WHERE rn = 1";
        return Stream.of(BackendType.values())
                .flatMap(backend ->
                        Stream.of(
                                Arguments.of(
                                        backend, aggregate, "cdc +I 4,a,2", "a, 90, 90,80,2,1"),
                                Arguments.of(backend, top, "cdc -D 1,a,90", "a, 80")));
    }

    @ParameterizedTest
    @EnumSource
    void freesStateWhenRestartIntervalIsShorterThanTtl(BackendType backend) throws Exception {
        try (ClockedJob job = createJob(backend).startQuery(JOIN)) {
            long peakBytes = fillState(job, "ev");
            for (int restart = 0; restart < 3; restart++) {
                assertThat(job.getStateSizeBytes()).isGreaterThan(peakBytes / 2);
                job.drainAndAdvanceClock(ofMinutes(30))
                        .stopWithSavepoint(checkpointDirectory)
                        .startQuery(JOIN);
            }
            job.awaitStateSizeBelow(0.05 * peakBytes);
        }
    }

    /** All RocksDB instances in a process share one thread for automatic compactions. */
    @Test
    void cleansUpAndCancelsDuringCompactionOfOtherDatabase(@TempDir Path otherDirectory)
            throws Exception {
        try (CompactingDatabase otherDatabase = new CompactingDatabase(otherDirectory)) {
            try (ClockedJob job = createJob(BackendType.ROCKSDB).startQuery(JOIN)) {
                fillStateAndAwaitCleanup(job, "ev");
            }
            assertThat(otherDatabase.isCompacting()).isTrue();
        }
    }

    private static void fillStateAndAwaitCleanup(ClockedJob job, String table) throws Exception {
        long peakBytes = fillState(job, table);
        job.drainAndAdvanceClock(ofMinutes(90)).awaitStateSizeBelow(0.05 * peakBytes);
    }

    /**
     * Inserts {@code ROW_COUNT} distinct keys into {@code table}, and returns the state size in
     * bytes.
     */
    private static long fillState(ClockedJob job, String table) throws Exception {
        for (int i = 0; i < ROW_COUNT; i++) {
            job.insertRow(table, i, "k" + Long.toHexString(i * 0x9E3779B97F4A7C15L), i % 100);
        }
        // A materializer only buffers its rows until the next watermark.
        long peakBytes = job.setEventTime(ofMinutes(1)).sendWatermark().getStateSizeBytes();
        assertThat(peakBytes).isGreaterThan(ROW_COUNT * 10);
        return peakBytes;
    }

    @ParameterizedTest
    @EnumSource
    void removesOnlyExpiredRowsOfLargeKey(BackendType backend) throws Exception {
        int unexpiredCount = ROW_COUNT / 20;
        try (ClockedJob job = createJob(backend).startQuery(JOIN)) {
            for (int i = 0; i < ROW_COUNT; i++) {
                job.insertRow("ev", i, "hot", 0);
                if (i == ROW_COUNT - unexpiredCount - 1) {
                    job.drainAndAdvanceClock(ofMinutes(45));
                }
            }
            long peakBytes = job.getStateSizeBytes();

            job.drainAndAdvanceClock(ofMinutes(45)).awaitStateSizeBelow(0.15 * peakBytes);

            assertThat(job.insertRow("dim", 0, "hot", 0).collectTable()).hasSize(unexpiredCount);
        }
    }

    /** On RocksDB, a small map that is scanned repeatedly is served from the cache. */
    @ParameterizedTest
    @EnumSource
    void reflectsEachChangeAndExpiryForHotKey(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.startQuery(
                    "SELECT /*+ STATE_TTL('1h') */ e.id, c.v FROM ev e JOIN cdc c ON e.k = c.k AND e.v = 0");
            job.insertRow("cdc", 1, "a", 10);
            assertThat(collectMatches(1, job)).containsExactly("10");
            job.drainAndAdvanceClock(ofMinutes(45))
                    .insertRow("cdc", 2, "a", 20)
                    .insertRow("cdc", 3, "a", 30);
            assertThat(collectMatches(2, job)).containsExactly("10", "20", "30");
            job.sendRow(RowKind.DELETE, "cdc", 3, "a", 30);
            assertThat(collectMatches(3, job)).containsExactly("10", "20");
            job.drainAndAdvanceClock(ofMinutes(45));
            assertThat(collectMatches(4, job)).containsExactly("20");
        }
    }

    private static List<String> collectMatches(int id, ClockedJob job) throws Exception {
        job.drainAndAdvanceClock(Duration.ZERO);
        for (int i = 0; i < 5; i++) {
            job.insertRow("ev", id, "a", 0);
        }
        return job.collectTable().stream()
                .filter(row -> row.startsWith(id + ", "))
                .map(row -> row.substring(3))
                .distinct()
                .toList();
    }
}
