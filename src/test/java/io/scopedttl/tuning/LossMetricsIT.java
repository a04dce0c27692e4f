// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.Retention;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.usage.CandidateRetentions;
import io.scopedttl.usage.InputStateStats;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Verifies that with few keys, the loss metrics are exact, and are zero if the retention caused no
 * loss.
 */
@ParameterizedClass
@EnumSource(
        value = BackendType.class,
        names = {"HEAP", "ROCKSDB"})
class LossMetricsIT {
    private static final String COUNT_QUERY =
            "SELECT /*+ STATE_TTL(%s) */ k, COUNT(*) FROM %s GROUP BY k";
    private static final Duration WITHIN_TTL = Duration.ofMinutes(59);
    private static final Duration BEYOND_TTL = Duration.ofMinutes(91);

    @Parameter BackendType backend;
    @TempDir Path directory;

    private static String formatRankQuery(String table, String order, int rankLimit) {
        return "SELECT id, k FROM (SELECT /*+ STATE_TTL('1h') */ *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY %s) n FROM %s) WHERE n <= %d"
                .formatted(order, table, rankLimit);
    }

    private static List<Long> getLossCounts(ClockedJob job) throws Exception {
        return List.of(
                job.getMetricSum("returnedAfterExpiry"), job.getMetricSum("lostRetractions"));
    }

    static Stream<String> keysThatEachRowRenews() {
        return Stream.of(
                COUNT_QUERY.formatted("'1h'", "ev"),
                formatRankQuery("ev", "pt DESC", 1),
                formatRankQuery("ev", "v DESC", 3),
                formatRankQuery("cdc", "v DESC", 3),
                "SELECT /*+ STATE_TTL('1h') */ k, COUNT(DISTINCT v), LISTAGG(t) FROM ev GROUP BY k",
                "SELECT /*+ STATE_TTL('1h') */ * FROM ups");
    }

    @ParameterizedTest
    @MethodSource("keysThatEachRowRenews")
    void countsKeyThatRecursAfterExpiryOnce(String query) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).startQuery(query)) {
            for (Duration gap : List.of(WITHIN_TTL, WITHIN_TTL, BEYOND_TTL)) {
                sendKeys(job, 200);
                assertThat(getLossCounts(job)).containsExactly(0L, 0L);
                job.drainAndAdvanceClock(gap);
            }
            sendKeys(job, 150);
            sendKeys(job, 150);

            assertThat(getLossCounts(job)).containsExactly(150L, 0L);
            assertThat(job.getMetricSum("maxIdleMs")).isEqualTo(BEYOND_TTL.toMillis());
        }
    }

    private static void sendKeys(ClockedJob job, int keys) {
        for (int key = 0; key < keys; key++) {
            for (String table : List.of("ev", "cdc", "ups")) {
                job.insertRow(table, key, "k" + key, 1);
            }
        }
    }

    @Test
    void countsActiveKeepFirstKeyAsLostButNotIdle() throws Exception {
        try (ClockedJob job = new ClockedJob(backend).startQuery(formatRankQuery("ev", "pt", 1))) {
            for (int row = 0; row < 30; row++) {
                job.insertRow("ev", row, "a", 1).drainAndAdvanceClock(Duration.ofMinutes(10));
            }

            assertThat(job.getMetricSum("returnedAfterExpiry"))
                    .isEqualTo(job.collectChanges().size() - 1)
                    .isEqualTo(4);
            assertThat(job.getMetricSum("maxIdleMs")).isEqualTo(Duration.ofMinutes(10).toMillis());
            assertThat(
                            job.getStateStats()
                                    .get(0)
                                    .parts
                                    .get(0)
                                    .missed[
                                    CandidateRetentions.VALUES.indexOf(Retention.parse("1h"))])
                    .isEqualTo(4);
        }
    }

    @Test
    void countsExpiredDistinctValueOfActiveKey() throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend)
                        .startQuery(
                                "SELECT /*+ STATE_TTL('1h') */ k, COUNT(DISTINCT v) FROM ev GROUP BY k")) {
            job.insertRow("ev", 1, "a", 1)
                    .insertRow("ev", 1, "a", 2)
                    .drainAndAdvanceClock(WITHIN_TTL)
                    .insertRow("ev", 1, "a", 2)
                    .drainAndAdvanceClock(WITHIN_TTL)
                    .insertRow("ev", 1, "a", 2);
            assertThat(getLossCounts(job)).containsExactly(0L, 0L);

            assertThat(job.insertRow("ev", 1, "a", 1).collectTable()).containsExactly("a, 3");
            assertThat(getLossCounts(job)).containsExactly(1L, 0L);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT /*+ STATE_TTL('1h') */ k, COUNT(*), MAX(v) FROM cdc GROUP BY k",
                "SELECT /*+ STATE_TTL('1h') */ c.k FROM cdc c JOIN dim d ON c.k = d.k",
                "SELECT /*+ STATE_TTL('1h') */ c.k, d.v FROM cdc c LEFT JOIN dim d ON c.k = d.k",
                "SELECT k FROM (SELECT /*+ STATE_TTL('1h') */ *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) n FROM cdc) WHERE n <= 2"
            })
    void countsLostRetractionOnlyIfStateExpired(String query) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).startQuery(query)) {
            job.insertRow("cdc", 1, "a", 1)
                    .insertRow("cdc", 2, "b", 1)
                    .drainAndAdvanceClock(WITHIN_TTL)
                    .sendRow(RowKind.DELETE, "cdc", 1, "a", 1)
                    .drainAndAdvanceClock(BEYOND_TTL);
            // All rows of key a were retracted, so it counts as a new key.
            job.insertRow("cdc", 3, "a", 1);
            assertThat(getLossCounts(job)).containsExactly(0L, 0L);

            assertThat(getLossCounts(job.sendRow(RowKind.DELETE, "cdc", 2, "b", 1)))
                    .containsExactly(1L, 1L);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {"'1h' | 2", "'1h', REFRESH_ON_READ | 0"})
    void countsJoinRecordsThatMissExpiredRow(String hint, long expectedMissCount) throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend)
                        .startQuery(
                                "SELECT /*+ STATE_TTL("
                                        + hint
                                        + ") */ e.id FROM ev e JOIN dim d ON e.k = d.k")) {
            job.insertRow("dim", 0, "a", 1);
            for (int row = 1; row <= 3; row++) {
                job.drainAndAdvanceClock(WITHIN_TTL)
                        .insertRow("ev", row, "a", 1)
                        .insertRow("ev", -row, "unknown", 1);
            }

            assertThat(job.getMetricSum("returnedAfterExpiry"))
                    .isEqualTo(3 - job.collectChanges().size())
                    .isEqualTo(expectedMissCount);
        }
    }

    @Test
    void countsNoMissForRowUpdatedWithinTtl() throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend)
                        .startQuery(
                                "SELECT /*+ STATE_TTL('1h') */ e.id FROM ev e JOIN ups u ON e.k = u.k")) {
            for (int round = 0; round < 3; round++) {
                job.sendRow(RowKind.UPDATE_AFTER, "ups", 1, "a", round)
                        .sendRow(RowKind.UPDATE_AFTER, "ups", 2, "a", round)
                        .drainAndAdvanceClock(WITHIN_TTL);
            }

            assertThat(getLossCounts(job.insertRow("ev", 1, "a", 1))).containsExactly(0L, 0L);
        }
    }

    @Test
    void countsLiveAndExpiredEntries() throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend).startQuery(COUNT_QUERY.formatted("'1h'", "ev"))) {
            sendKeys(job, 100);
            sendKeys(job.drainAndAdvanceClock(WITHIN_TTL), 40);
            job.drainAndAdvanceClock(WITHIN_TTL);

            // The heap is swept in the background.
            while (job.getMetricSum("liveEntries") != 40) {
                Thread.sleep(50);
            }
            assertThat(job.getMetricSum("expiredEntries")).isEqualTo(60);
            assertThat(job.getMetricSum("liveBytes")).isBetween(40L * 40, 40L * 70);
        }
    }

    @Test
    void measuresJobWithInfiniteRetention() throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend).startQuery(COUNT_QUERY.formatted("'0'", "ev"))) {
            sendKeys(job, 100);
            sendKeys(job.drainAndAdvanceClock(BEYOND_TTL), 30);
            InputStateStats keys = job.getStateStats().get(0).parts.get(0);
            int hourIndex = CandidateRetentions.VALUES.indexOf(Retention.parse("1h"));
            int dayIndex = CandidateRetentions.VALUES.indexOf(Retention.parse("1d"));

            assertThat(
                            List.of(
                                    keys.returns,
                                    keys.missed[hourIndex],
                                    keys.heldEntries[hourIndex],
                                    keys.missed[dayIndex],
                                    keys.heldEntries[dayIndex]))
                    .containsExactly(30L, 30L, 30L, 0L, 100L);
            assertThat(getLossCounts(job)).containsExactly(0L, 0L);
            assertThat(job.getMetricSum("liveEntries")).isEqualTo(100);
        }
    }

    @Test
    void countsRestoredStateWithoutLostRetractions() throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend).startQuery(COUNT_QUERY.formatted("'0'", "cdc"))) {
            sendKeys(job, 100);
            sendKeys(job, 100);
            job.stopWithSavepoint(directory)
                    .startQuery(COUNT_QUERY.formatted("'0'", "cdc"))
                    .sendRow(RowKind.DELETE, "cdc", 1, "k1", 1)
                    .insertRow("cdc", 0, "new", 1);

            assertThat(getLossCounts(job)).containsExactly(0L, 0L);
            assertThat(job.getMetricSum("liveEntries")).isEqualTo(101);
        }
    }

    @Test
    void reportsEventTimeClockMetrics() throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend)
                        .withEventTime()
                        .startQuery(COUNT_QUERY.formatted("'1h', EVENT_TIME", "ev"))) {
            job.setEventTime(Duration.ZERO)
                    .insertRow("ev", 1, "a", 1)
                    .sendWatermark()
                    .setEventTime(BEYOND_TTL)
                    .sendWatermark()
                    .insertRow("ev", 2, "a", 1);
            assertThat(getLossCounts(job)).containsExactly(1L, 0L);
            assertThat(job.getMetricSum("eventTimeLagMs"))
                    .isEqualTo(job.getProcessingTimeAsEventTime().minus(BEYOND_TTL).toMillis());
            assertThat(job.drainAndAdvanceClock(WITHIN_TTL).getMetricSum("eventTimeStalled"))
                    .as("eventTimeStalled without pending rows")
                    .isZero();

            assertThat(
                            job.setEventTime(BEYOND_TTL.plusSeconds(9))
                                    .insertRow("ev", 3, "a", 1)
                                    .drainAndAdvanceClock(WITHIN_TTL)
                                    .getMetricSum("eventTimeStalled"))
                    .isOne();
            assertThat(job.sendWatermark().getMetricSum("eventTimeStalled")).isZero();
            assertThat(job.getMetricSum("badTimestamps")).isZero();
            assertThat(
                            job.setEventTime(job.getProcessingTimeAsEventTime().plusDays(9))
                                    .insertRow("ev", 4, "a", 1)
                                    .getMetricSum("badTimestamps"))
                    .isOne();
        }
    }
}
