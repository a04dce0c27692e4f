// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Verifies that a late row does not overwrite the result of a period whose state has expired. */
class ClosedPeriodsIT {
    private static final String SELECT = "SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ ";
    private static final String DAY = "CAST(ts AS DATE)";
    private static final String DAILY_SUM = SELECT + "SUM(v) FROM ev GROUP BY " + DAY;
    private static final String RANKED =
            "(SELECT * FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY %s) n FROM %s) WHERE n <= %d)";

    private enum Mode {
        ROW_BY_ROW,
        ONE_PHASE,
        TWO_PHASE,
        SPLIT_DISTINCT
    }

    private static ClockedJob createJob(BackendType backend, Mode mode) {
        ClockedJob job =
                new ClockedJob(backend).withEventTime().setOption("table.local-time-zone", "UTC");
        return mode == Mode.ROW_BY_ROW
                ? job
                : job.withMiniBatch(100)
                        .setOption(
                                "table.optimizer.agg-phase-strategy",
                                mode == Mode.ONE_PHASE ? "ONE_PHASE" : "TWO_PHASE")
                        .setOption(
                                "table.optimizer.distinct-agg.split.enabled",
                                String.valueOf(mode == Mode.SPLIT_DISTINCT));
    }

    private static void advanceWatermark(ClockedJob job, Duration time) throws Exception {
        job.setEventTime(time).sendWatermark().drainAndAdvanceClock(Duration.ZERO);
    }

    private static String formatRanked(
            String partition, String order, String table, int rankCount) {
        return RANKED.formatted(partition, order, table, rankCount);
    }

    static Stream<Arguments> createQueries() {
        String sum = "SUM(v) FROM %s GROUP BY " + DAY;
        String withDay = "(SELECT id, k, v, pt, " + DAY + " d FROM ev)";
        return Stream.of(
                Arguments.of(Mode.ROW_BY_ROW, sum.formatted("ev")),
                Arguments.of(Mode.ONE_PHASE, sum.formatted("ev")),
                Arguments.of(Mode.TWO_PHASE, sum.formatted("ev")),
                Arguments.of(Mode.SPLIT_DISTINCT, "SUM(DISTINCT v) FROM ev GROUP BY " + DAY),
                Arguments.of(
                        Mode.TWO_PHASE,
                        sum.formatted("(SELECT v, ts FROM dim UNION ALL SELECT v, ts FROM ev)")),
                Arguments.of(
                        Mode.ROW_BY_ROW,
                        "SUM(v) FROM TABLE(TUMBLE(TABLE ev, DESCRIPTOR(ts), INTERVAL '1' DAY)) GROUP BY window_start"),
                Arguments.of(Mode.ROW_BY_ROW, sum.formatted(formatRanked("id", "pt", "ev", 1))),
                Arguments.of(
                        Mode.ROW_BY_ROW, sum.formatted(formatRanked("id", "ts DESC", "ev", 1))),
                Arguments.of(
                        Mode.ONE_PHASE,
                        "SUM(v) FROM " + formatRanked("id", "pt", withDay, 1) + " GROUP BY d"),
                Arguments.of(
                        Mode.ROW_BY_ROW,
                        sum.formatted(
                                "(SELECT e.v, e.ts FROM dim d RIGHT JOIN ev e ON d.k = e.k)")),
                Arguments.of(
                        Mode.ONE_PHASE,
                        sum.formatted("(SELECT e.v, e.ts FROM ev e LEFT JOIN dim d ON d.k = e.k)")),
                Arguments.of(
                        Mode.ROW_BY_ROW,
                        sum.formatted(
                                "(SELECT e.v, e.ts FROM ev e LEFT JOIN ups FOR SYSTEM_TIME AS OF e.ts u ON e.id = u.id)")),
                Arguments.of(
                        Mode.ROW_BY_ROW,
                        "SUM(s) FROM (SELECT /*+ STATE_TTL('9h', EVENT_TIME) */ "
                                + DAY
                                + " d, SUM(v) s FROM ev GROUP BY id, "
                                + DAY
                                + ") GROUP BY d"),
                Arguments.of(Mode.ROW_BY_ROW, "v FROM " + formatRanked(DAY, "v DESC", "ev", 1)),
                Arguments.of(Mode.ROW_BY_ROW, "v FROM " + formatRanked(DAY, "v DESC", "ev", 3)),
                Arguments.of(Mode.ROW_BY_ROW, "v FROM " + formatRanked(DAY, "pt", "ev", 1)),
                Arguments.of(Mode.ONE_PHASE, "v FROM " + formatRanked(DAY, "pt DESC", "ev", 1)));
    }

    @ParameterizedTest
    @MethodSource("createQueries")
    void dropsLateRowOfExpiredPeriod(Mode mode, String query) throws Exception {
        try (ClockedJob job = createJob(BackendType.HEAP, mode).startQuery(SELECT + query)) {
            job.setEventTime(ofMinutes(1)).insertRow("ev", 1, "a", 5);
            advanceWatermark(job, ofMinutes(2));
            advanceWatermark(job, ofHours(5));
            job.setEventTime(ofMinutes(3)).insertRow("ev", 2, "a", 7);
            advanceWatermark(job, ofHours(6));
            assertThat(job.collectTable()).containsExactly("5");
            assertThat(job.getMetricSum(ExpiryMetrics.DROPPED_LATE_ROWS)).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ROW_BY_ROW", "ONE_PHASE", "TWO_PHASE"})
    void dropsOnlyRowThatIsMoreThanRetentionLate(Mode mode) throws Exception {
        try (ClockedJob job = createJob(BackendType.ROCKSDB, mode).startQuery(DAILY_SUM + ", k")) {
            advanceWatermark(job, ofHours(5));
            job.setEventTime(ofHours(4)).insertRow("ev", 1, "a", 1);
            job.setEventTime(ofHours(4).minusMillis(1))
                    .insertRow("ev", 2, "b", 10)
                    .insertRow("ev", 3, "a", 100);
            assertThat(job.collectTable()).containsExactly("101");
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, 1, 9", "HEAP, 2, 5 9", "ROCKSDB, 1, 9", "ROCKSDB, 2, 5 9"})
    void ranksLateRowInLivePartition(BackendType backend, int rankCount, String expected)
            throws Exception {
        String query = SELECT + "v FROM " + formatRanked(DAY, "v DESC", "ev", rankCount);
        try (ClockedJob job = createJob(backend, Mode.ROW_BY_ROW).startQuery(query)) {
            advanceWatermark(job, ofHours(5));
            job.insertRow("ev", 1, "a", 1).setEventTime(ofHours(1)).insertRow("ev", 2, "a", 5);
            // This evicts the partition from the cache.
            advanceWatermark(job, ofMinutes(330));
            job.setEventTime(ofHours(1)).insertRow("ev", 3, "a", 9);
            assertThat(job.collectTable()).containsExactly(expected.split(" "));
            assertThat(job.getMetricSum(ExpiryMetrics.DROPPED_LATE_ROWS)).isZero();
        }
    }

    static Stream<Arguments> createRetractingQueries() {
        String sum = "SUM(v) FROM cdc GROUP BY " + DAY;
        return Stream.of(
                Arguments.of(Mode.ROW_BY_ROW, sum),
                Arguments.of(Mode.TWO_PHASE, sum),
                Arguments.of(Mode.ROW_BY_ROW, "v FROM " + formatRanked(DAY, "v DESC", "cdc", 2)));
    }

    @ParameterizedTest
    @MethodSource("createRetractingQueries")
    void appliesLateUpdateOfOnlyRowUntilPeriodExpires(Mode mode, String query) throws Exception {
        try (ClockedJob job = createJob(BackendType.ROCKSDB, mode).startQuery(SELECT + query)) {
            advanceWatermark(job, ofHours(5));
            job.setEventTime(ofHours(4)).insertRow("cdc", 1, "a", 5);
            advanceWatermark(job, ofMinutes(330));
            job.setEventTime(ofHours(4))
                    .sendRow(RowKind.UPDATE_BEFORE, "cdc", 1, "a", 5)
                    .drainAndAdvanceClock(Duration.ZERO)
                    .sendRow(RowKind.UPDATE_AFTER, "cdc", 1, "a", 6);
            advanceWatermark(job, ofHours(8));
            job.setEventTime(ofHours(4))
                    .sendRow(RowKind.UPDATE_BEFORE, "cdc", 1, "a", 6)
                    .sendRow(RowKind.UPDATE_AFTER, "cdc", 1, "a", 7);
            assertThat(job.collectTable()).containsExactly("6");
        }
    }

    @Test
    void countsLateRowInRollupTotalWithoutPeriod() throws Exception {
        String query =
                SELECT + "d, SUM(v) FROM (SELECT v, " + DAY + " d FROM ev) GROUP BY ROLLUP(d)";
        try (ClockedJob job = createJob(BackendType.HEAP, Mode.ROW_BY_ROW).startQuery(query)) {
            advanceWatermark(job, ofHours(5));
            assertThat(job.setEventTime(ofHours(1)).insertRow("ev", 1, "a", 5).collectTable())
                    .containsExactly("null, 5");
        }
    }

    @Test
    void countsNewRowThatIsJoinedWithOldPeriod() throws Exception {
        String query =
                "SELECT /*+ STATE_TTL('1h', EVENT_TIME, 'd' = '0') */ SUM(e.v) FROM ev e JOIN dim d ON e.k = d.k GROUP BY CAST(d.ts AS DATE)";
        try (ClockedJob job = createJob(BackendType.HEAP, Mode.ROW_BY_ROW).startQuery(query)) {
            job.setEventTime(ofMinutes(1)).insertRow("dim", 1, "a", 0);
            advanceWatermark(job, ofHours(50));
            assertThat(job.insertRow("ev", 1, "a", 5).collectTable()).containsExactly("5");
        }
    }

    @Test
    void dropsLateRowAfterRestoreOfCompiledPlan(@TempDir Path directory) throws Exception {
        try (ClockedJob job = createJob(BackendType.ROCKSDB, Mode.ROW_BY_ROW)) {
            String plan = job.compilePlan(tables -> tables.sqlQuery(DAILY_SUM));
            job.startPlan(plan).setEventTime(ofMinutes(1)).insertRow("ev", 1, "a", 5);
            advanceWatermark(job, ofHours(5));
            job.stopWithSavepoint(directory).startPlan(plan);
            assertThat(job.setEventTime(ofMinutes(2)).insertRow("ev", 2, "a", 7).collectTable())
                    .containsExactly("5");
        }
    }
}
