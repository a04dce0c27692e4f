// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.cli.advice.JobMeasurement;
import io.scopedttl.cli.advice.RetentionRecommendations;
import io.scopedttl.cli.advice.ScopeRecommendation;
import io.scopedttl.report.Report;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.usage.OperatorStateStats;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests state losses that the basic cases of {@link LossMetricsIT} do not cover, and
 * recommendations that would cause them.
 */
class LossMetricsEdgeCasesIT {
    private static final Duration WITHIN_TTL = Duration.ofMinutes(59);
    private static final Duration BEYOND_TTL = Duration.ofMinutes(91);
    private static final Duration NO_DELAY = Duration.ZERO;
    private static final String JOIN_QUERY =
            "SELECT /*+ STATE_TTL(%s) */ e.id, d.v FROM ev e JOIN cdc d ON e.k = d.k";

    @TempDir Path directory;

    interface InputSequence {
        void sendRows(ClockedJob job) throws Exception;
    }

    static Stream<Named<InputSequence>> countsOneLostRow() {
        return Stream.of(
                Named.of(
                        "one of two is updated",
                        job ->
                                job.insertRow("cdc", 1, "a", 1)
                                        .insertRow("cdc", 2, "a", 2)
                                        .drainAndAdvanceClock(WITHIN_TTL)
                                        .sendRow(RowKind.UPDATE_BEFORE, "cdc", 1, "a", 1)
                                        .sendRow(RowKind.UPDATE_AFTER, "cdc", 1, "a", 3)
                                        .drainAndAdvanceClock(WITHIN_TTL)),
                Named.of(
                        "one of two copies is deleted",
                        job ->
                                job.insertRow("cdc", 1, "a", 1)
                                        .insertRow("cdc", 2, "a", 1)
                                        .sendRow(RowKind.DELETE, "cdc", 1, "a", 1)
                                        .drainAndAdvanceClock(BEYOND_TTL)),
                Named.of(
                        "an equal row comes later",
                        job ->
                                job.insertRow("cdc", 1, "a", 1)
                                        .drainAndAdvanceClock(BEYOND_TTL)
                                        .insertRow("cdc", 2, "a", 1)
                                        .drainAndAdvanceClock(NO_DELAY)));
    }

    @ParameterizedTest
    @MethodSource
    void countsOneLostRow(InputSequence rows) throws Exception {
        List<Long> missCounts = new ArrayList<>();
        List<Integer> resultSizes = new ArrayList<>();
        for (String retention : List.of("'1h'", "'1d'")) {
            try (ClockedJob job =
                    new ClockedJob(BackendType.HEAP).startQuery(JOIN_QUERY.formatted(retention))) {
                rows.sendRows(job);
                resultSizes.add(job.insertRow("ev", 9, "a", 0).collectTable().size());
                missCounts.add(job.getMetricSum("returnedAfterExpiry"));
            }
        }
        assertThat(resultSizes.get(0)).isEqualTo(resultSizes.get(1) - 1);
        assertThat(missCounts).containsExactly(1L, 0L);
    }

    @ParameterizedTest
    @CsvSource({"IS NOT DISTINCT FROM, 1", "=, 0"})
    void countsMissForNullKeyOnlyIfItWouldMatch(String equalityOperator, long expectedMissCount)
            throws Exception {
        try (ClockedJob job =
                new ClockedJob(BackendType.HEAP)
                        .startQuery(
                                "SELECT /*+ STATE_TTL('1h') */ e.id FROM ev e JOIN dim d ON e.v "
                                        + equalityOperator
                                        + " d.v")) {
            job.sendRow(RowKind.INSERT, "dim", 1, "a", null)
                    .drainAndAdvanceClock(BEYOND_TTL)
                    .sendRow(RowKind.INSERT, "ev", 9, "a", null);
            assertThat(job.getMetricSum("returnedAfterExpiry")).isEqualTo(expectedMissCount);
        }
    }

    @Test
    void countsNoMissForKeyThatNormalizerNeverStored() throws Exception {
        try (ClockedJob job =
                new ClockedJob(BackendType.HEAP)
                        .startQuery("SELECT /*+ STATE_TTL('1h') */ * FROM ups WHERE v > 5")) {
            job.insertRow("ups", 1, "a", 1)
                    .insertRow("ups", 2, "a", 9)
                    .drainAndAdvanceClock(BEYOND_TTL);
            assertThat(job.insertRow("ups", 1, "a", 9).getMetricSum("returnedAfterExpiry"))
                    .isZero();
            assertThat(job.insertRow("ups", 2, "a", 9).getMetricSum("returnedAfterExpiry")).isOne();
        }
    }

    @ParameterizedTest
    @EnumSource(
            value = BackendType.class,
            names = {"HEAP", "ROCKSDB"})
    void tracksRestoredJoinRows(BackendType backend) throws Exception {
        String query = JOIN_QUERY.formatted("'1h'");
        try (ClockedJob job = new ClockedJob(backend).startQuery(query)) {
            job.insertRow("cdc", 1, "a", 1)
                    .stopWithSavepoint(directory)
                    .startQuery(query)
                    .drainAndAdvanceClock(WITHIN_TTL);
            assertThat(job.insertRow("ev", 1, "a", 0).getMetricSum("returnedAfterExpiry")).isZero();
            assertThat(
                            job.drainAndAdvanceClock(WITHIN_TTL)
                                    .insertRow("ev", 2, "a", 0)
                                    .getMetricSum("returnedAfterExpiry"))
                    .isOne();
            assertThat(
                            job.sendRow(RowKind.DELETE, "cdc", 1, "a", 1)
                                    .getMetricSum("lostRetractions"))
                    .isOne();
        }
    }

    @Test
    void proposesNoShorterRetentionForRestoredDimension() throws Exception {
        String query = JOIN_QUERY.formatted("'0'");
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).startQuery(query)) {
            sendKeys(job, "cdc", 0).stopWithSavepoint(directory).startQuery(query);
            for (int minute = 0; minute < 12; minute++) {
                sendKeys(job, "ev", minute).drainAndAdvanceClock(Duration.ofMinutes(1));
            }
            assertThat(computeRecommendations(job, query))
                    .isNotEmpty()
                    .allMatch(scope -> scope.getProposedRetention() == null);
        }
    }

    @Test
    void proposesNoRetentionForScopeWithUnreadDimension() throws Exception {
        String query =
                "SELECT /*+ STATE_TTL('0') */ k, COUNT(*) FROM (SELECT k FROM ev UNION ALL SELECT c.k FROM cdc c JOIN dim d ON c.k = d.k) GROUP BY k";
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).startQuery(query)) {
            sendKeys(job, "dim", 0);
            for (int minute = 0; minute < 12; minute++) {
                sendKeys(job, "ev", minute).drainAndAdvanceClock(Duration.ofMinutes(1));
            }
            assertThat(computeRecommendations(job, query).get(0).getExplanation())
                    .startsWith("No proposal")
                    .contains("rows of Join, input 2", "used too little");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT /*+ STATE_TTL('0') */ k, MAX(v) FROM cdc GROUP BY k",
                "SELECT k, v FROM (SELECT /*+ STATE_TTL('0') */ k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) n FROM cdc) WHERE n <= 1"
            })
    void proposesNoRetentionThatExpiresSecondRankedRow(String query) throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).startQuery(query)) {
            sendKeys(job, "cdc", -1);
            sendKeys(job, "cdc", 0);
            for (int minute = 1; minute <= 12; minute++) {
                sendKeys(job.drainAndAdvanceClock(Duration.ofMinutes(1)), "cdc", minute);
                for (int key = 0; key < 40; key++) {
                    job.sendRow(RowKind.DELETE, "cdc", minute - 1, "k" + key, minute - 1);
                }
            }
            assertThat(computeRecommendations(job, query).get(0).getExplanation())
                    .startsWith("No proposal")
                    .contains("have not been retracted");
        }
    }

    @Test
    void excludesOldOutliersFromObservationPeriod() throws Exception {
        String query = "SELECT /*+ STATE_TTL('365d', EVENT_TIME) */ k, COUNT(*) FROM ev GROUP BY k";
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).withEventTime().startQuery(query)) {
            for (int key = 0; key < 10; key++) {
                job.setEventTime(Duration.ZERO).insertRow("ev", 0, "old" + key, 0);
            }
            for (int minute = 0; minute <= 20; minute++) {
                sendKeys(job.setEventTime(Duration.ofDays(100).plusMinutes(minute)), "ev", 0)
                        .sendWatermark();
            }
            assertThat(job.getStateStats().get(0).watchedMs)
                    .isEqualTo(Duration.ofMinutes(20).toMillis());
        }
    }

    @Test
    void detectsOptionMismatchBetweenScriptAndJob() throws Exception {
        String query = JOIN_QUERY.formatted("'1h', REFRESH_ON_READ");
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).startQuery(query)) {
            List<OperatorStateStats> operatorStats =
                    job.insertRow("cdc", 1, "a", 1).getStateStats();
            Report sameReport = job.createReport(query);
            Report otherReport = job.createReport(JOIN_QUERY.formatted("'1h'"));
            assertThat(
                            JobMeasurement.findBestMatch(sameReport, "job", operatorStats)
                                    .getDifferences())
                    .isEmpty();
            assertThat(
                            JobMeasurement.findBestMatch(otherReport, "job", operatorStats)
                                    .getDifferences())
                    .singleElement()
                    .asString()
                    .contains("runs with REFRESH_ON_READ");
        }
    }

    private static ClockedJob sendKeys(ClockedJob job, String table, int value) {
        for (int key = 0; key < 40; key++) {
            job.insertRow(table, value, "k" + key, value);
        }
        return job;
    }

    private static List<ScopeRecommendation> computeRecommendations(ClockedJob job, String query)
            throws Exception {
        Report report = job.createReport(query);
        return new RetentionRecommendations(
                        report,
                        List.of(JobMeasurement.findBestMatch(report, "job", job.getStateStats())),
                        0.01)
                .scopes;
    }
}
