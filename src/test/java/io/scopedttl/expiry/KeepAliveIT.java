// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.Scenario;
import io.scopedttl.support.StepInterpreter;
import io.scopedttl.support.TableEnvironments;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Verifies that keep-alives refresh an active key downstream while its result is unchanged, and
 * that they change no result.
 */
@Timeout(120)
class KeepAliveIT {
    private static final String RANK_SUBQUERY =
            "(SELECT *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY %s) rn FROM %s) WHERE rn <= %d";

    private static final String PEAKS = "(SELECT k, MAX(v) v FROM ev GROUP BY k)";

    /** The FROM clauses, by name, whose unchanged result stock Flink repeats under a TTL. */
    private static final Map<String, String> PRODUCERS =
            Map.of(
                    "aggregate",
                    PEAKS,
                    "normalizer",
                    "ups",
                    "deduplication",
                    RANK_SUBQUERY.formatted("pt DESC", "(SELECT k, 9 v, pt FROM ev)", 1),
                    "updating",
                    RANK_SUBQUERY.formatted("v DESC", PEAKS, 2),
                    "retracting",
                    RANK_SUBQUERY.formatted("v", "ups", 2),
                    "join",
                    "(SELECT p.k, u.v FROM " + PEAKS + " p JOIN ups u ON p.k = u.k)");

    private static final int ROWS_PER_PERIOD = 4;

    @TestFactory
    List<DynamicTest> runsScenarios(@TempDir Path savepoints) {
        return Scenario.createTests("keep-alive", savepoints);
    }

    /** Another job may read the sink's output, and expire rows that are not resent. */
    @ParameterizedTest
    @CsvSource({
        "HEAP, 1h, PT1M, false", "ROCKSDB, 160s, PT10S, false",
        "ROCKSDB, 1h, PT1M, true", "HEAP, 160s, PT10S, true"
    })
    void resendsResultToSinkEveryMinuteAndSixteenTimesPerTtl(
            BackendType backend, String ttl, Duration period, boolean isMiniBatch)
            throws Exception {
        String query =
                PRODUCERS.entrySet().stream()
                        .map(producer ->
                                "SELECT /*+ STATE_TTL('%s') */ '%s', k, v FROM %s"
                                        .formatted(ttl, producer.getKey(), producer.getValue()))
                        .collect(Collectors.joining(" UNION ALL "));
        try (ClockedJob job =
                isMiniBatch
                        ? new ClockedJob(backend).withMiniBatch(100)
                        : new ClockedJob(backend)) {
            new StepInterpreter(job.startQuery(query))
                    .executeLine("ev +I 1,a,9 2,a,8; cdc +I 1,a,9 2,a,8; ups +U 1,a,9");
            List<String> table = job.collectTable();
            for (int round = 0; round < 3; round++) {
                int previousChangeCount = job.collectChanges().size();
                for (int row = 0; row < ROWS_PER_PERIOD; row++) {
                    job.drainAndAdvanceClock(period.dividedBy(ROWS_PER_PERIOD));
                    job.insertRow("ev", 3, "a", 1)
                            .insertRow("cdc", 3, "a", 1)
                            .insertRow("ups", 1, "a", 9);
                }
                assertThat(
                                job.collectChanges().stream()
                                        .skip(previousChangeCount)
                                        .filter(change -> change.startsWith("+")))
                        .map(change -> change.substring(3, change.length() - 1))
                        .containsAll(table);
            }
            assertThat(job.collectTable()).isEqualTo(table);
        }
    }

    @ParameterizedTest
    @CsvSource({"ev, 1", "ev, 2", "cdc, 2"})
    void sendsNoUnchangedRanksToSink(String table, int rankCount) throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            job.startQuery(
                    "SELECT /*+ STATE_TTL('1h') */ k, v FROM "
                            + RANK_SUBQUERY.formatted("v DESC", table, rankCount));
            StepInterpreter steps = new StepInterpreter(job);
            steps.executeLine(table + " +I 1,a,9 2,a,8");
            steps.executeLine("3 times: wait 25m; " + table + " +I 3,a,1");

            assertThat(job.collectChanges()).hasSize(rankCount);
        }
    }

    @Test
    void repeatsOnlyRankedRowThatWasRepeatedUpstream() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            job.startQuery(
                    "SELECT /*+ STATE_TTL('1h') */ id, rn FROM "
                            + RANK_SUBQUERY.formatted("v DESC", "ups", 2));
            StepInterpreter steps = new StepInterpreter(job);
            steps.executeLine("ups +U 1,a,9 2,a,8 3,a,7; wait 25m; ups +U 2,a,8 3,a,7");

            assertThat(job.collectChanges())
                    .containsExactly("+I[1, 1]", "+I[2, 2]", "-U[2, 2]", "+U[2, 2]");
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "COUNT(DISTINCT v) FROM ups",
                "u.v, d.v FROM ups u JOIN (SELECT k, MAX(v) v FROM ev GROUP BY k) d ON u.k = d.k",
                "id FROM ups ORDER BY v LIMIT 1"
            })
    void reportsNoLossForEntriesThatKeepAlivesRefresh(String query) throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            StepInterpreter steps =
                    new StepInterpreter(job.startQuery("SELECT /*+ STATE_TTL('1h') */ " + query));
            steps.executeLine("4 times: wait 40m; ups +U 1,a,5 2,a,6; ev +I 1,a,9");
            steps.executeLine("ups -D 2,a,6; ev +I 2,a,10");

            assertThat(job.getMetricSum(ExpiryMetrics.RETURNED_AFTER_EXPIRY)).isZero();
            assertThat(job.getMetricSum(ExpiryMetrics.LOST_RETRACTIONS)).isZero();
        }
    }

    @Test
    void keepsRowOfSinkMaterializer() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            job.startInsert(
                    "CREATE TABLE best (v INT PRIMARY KEY NOT ENFORCED, k STRING) WITH ('connector' = 'blackhole')",
                    "INSERT INTO best /*+ STATE_TTL('1h') */ SELECT v, k FROM "
                            + RANK_SUBQUERY.formatted("v DESC", "ev", 1)
                            + " ON CONFLICT DO DEDUPLICATE");
            StepInterpreter steps = new StepInterpreter(job);
            steps.executeLine("4 times: wait 40m; ev +I 1,a,9");

            steps.executeLine("ev +I 2,a,10");
            assertThat(job.getMetricSum(ExpiryMetrics.LOST_RETRACTIONS)).isZero();
        }
    }

    /** Stock Flink would process an in-flight refresh record as a row. */
    @Test
    void restoresUnalignedCheckpointOnStockFlinkOnlyViaSavepoint(@TempDir Path directory)
            throws Exception {
        String query = "SELECT %s v, COUNT(*) FROM " + PEAKS + " GROUP BY v";
        String hintedQuery = query.formatted("/*+ STATE_TTL('1h') */");
        try (ClockedJob job = new ClockedJob(BackendType.HEAP)) {
            job.withRetainedCheckpoints(directory)
                    .setOption("execution.checkpointing.unaligned.enabled", "true")
                    .setOption(TableEnvironments.JOB_TTL, "1h");
            job.startQuery(hintedQuery).insertRow("ev", 1, "a", 9).awaitChange("+I[9, 1]");
            job.stopWithCheckpoint();

            assertThatThrownBy(() -> job.startQuery(query.formatted("")))
                    .hasStackTraceContaining("may hold keep-alives in flight");
            job.startQuery(hintedQuery).stopWithSavepoint(directory);
            job.withPlugin(false)
                    .startQuery(query.formatted(""))
                    .insertRow("ev", 2, "b", 9)
                    .awaitChange("+U[9, 2]");
            assertThat(job.collectTable()).containsExactly("9, 2");
        }
    }
}
