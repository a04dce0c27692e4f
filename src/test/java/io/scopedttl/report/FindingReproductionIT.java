// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofSeconds;
import static org.apache.flink.types.RowKind.DELETE;
import static org.apache.flink.types.RowKind.INSERT;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScopedTtl;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.OfflineReports;
import io.scopedttl.support.TableEnvironments;
import java.time.Duration;
import org.apache.flink.table.planner.factories.TestValuesTableFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Reproduces, in a running job, the behaviour that each finding warns about. */
class FindingReproductionIT {
    private static final String ONE_HOUR_HINT = "/*+ STATE_TTL('1h') */";

    private final ClockedJob job =
            new ClockedJob(BackendType.HEAP).setOption(TableEnvironments.JOB_TTL, "0");

    @AfterEach
    void closeJob() throws Exception {
        job.close();
    }

    private ClockedJob startJobWithFinding(String expectedCode, String query) throws Exception {
        assertThat(OfflineReports.getFindingCodes(job.createReport(query)))
                .containsExactly(expectedCode);
        return job.startQuery(query);
    }

    @Test
    void retainsUnboundedState() throws Exception {
        try (ClockedJob jobWithoutTtl = new ClockedJob(BackendType.HEAP)) {
            String query = "SELECT k, COUNT(*) FROM ev GROUP BY k";
            assertThat(OfflineReports.getFindingCodes(jobWithoutTtl.createReport(query)))
                    .containsExactly("unbounded-state");
            jobWithoutTtl
                    .startQuery(query)
                    .insertRow("ev", 1, "a", 1)
                    .drainAndAdvanceClock(Duration.ofDays(9999))
                    .insertRow("ev", 2, "a", 1);
            assertThat(jobWithoutTtl.collectTable()).containsExactly("a, 2");
        }
    }

    @Test
    void countsKeyTwiceAfterExpiry() throws Exception {
        startJobWithFinding(
                "counted-twice",
                "SELECT k, SUM(v) FROM (SELECT /*+ STATE_TTL('10s') */ *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt DESC) n FROM ev) WHERE n = 1 GROUP BY k");
        job.insertRow("ev", 1, "a", 5)
                .drainAndAdvanceClock(ofSeconds(20))
                .insertRow("ev", 1, "a", 7);
        assertThat(job.collectTable()).containsExactly("a, 12");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "cdc | SELECT %s k, SUM(v) FROM cdc GROUP BY k",
                "cdc | SELECT k, v FROM (SELECT %s k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) n FROM cdc) WHERE n <= 2",
                "ups | SELECT %s k, v FROM ups"
            })
    void losesDeleteOfExpiredRow(String table, String query) throws Exception {
        startJobWithFinding("lost-retraction", query.formatted(ONE_HOUR_HINT));
        job.sendRow(INSERT, table, 1, "a", 5)
                .drainAndAdvanceClock(ofHours(2))
                .sendRow(DELETE, table, 1, "a", 5);
        assertThat(job.collectTable()).containsExactly("a, 5");
    }

    @Test
    void losesDeleteOfExpiredOuterRow() throws Exception {
        startJobWithFinding(
                "lost-retraction",
                "SELECT " + ONE_HOUR_HINT + " c.id, d.v FROM cdc c LEFT JOIN dim d ON c.k = d.k");
        job.insertRow("dim", 0, "a", 9)
                .drainAndAdvanceClock(Duration.ZERO)
                .insertRow("cdc", 1, "a", 5)
                .drainAndAdvanceClock(ofHours(2))
                .sendRow(DELETE, "cdc", 1, "a", 5);
        assertThat(job.collectChanges()).containsExactly("+I[1, 9]");
    }

    @Test
    void losesDeleteInSinkMaterializer() throws Exception {
        String table =
                "CREATE TABLE kept (k STRING PRIMARY KEY NOT ENFORCED, v INT) WITH ('connector' = 'values', 'sink-insert-only' = 'false')";
        String insert =
                "INSERT INTO kept "
                        + ONE_HOUR_HINT
                        + " SELECT k, v FROM cdc ON CONFLICT DO DEDUPLICATE";
        job.startQuery(tables -> {
            tables.executeSql(table);
            assertThat(
                            OfflineReports.getFindingCodes(
                                    ScopedTtl.report(
                                            tables.createStatementSet().addInsertSql(insert))))
                    .containsExactly("lost-retraction");
            tables.createStatementSet().addInsertSql(insert).attachAsDataStream();
            return tables.from("ev");
        });
        job.insertRow("cdc", 1, "a", 5)
                .drainAndAdvanceClock(ofHours(2))
                .sendRow(DELETE, "cdc", 1, "a", 5)
                .drainAndAdvanceClock(Duration.ZERO);
        assertThat(TestValuesTableFactory.getResultsAsStrings("kept")).containsExactly("+I[a, 5]");
    }

    /** The finding for these two hints requires the SQL text, which only a script's report has. */
    @ParameterizedTest
    @ValueSource(strings = {"/*+ STATE_TTL('ev' = '1h') */", "/* STATE_TTL('1h') */"})
    void expiresNoStateWithIneffectiveHint(String hint) throws Exception {
        job.startQuery(
                "SELECT v FROM (SELECT "
                        + hint
                        + " v, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM ev) WHERE n = 1");
        assertThat(
                        job.insertRow("ev", 1, "a", 5)
                                .drainAndAdvanceClock(ofHours(2))
                                .insertRow("ev", 1, "a", 7)
                                .collectTable())
                .containsExactly("5");
    }

    @Test
    void retainsAggregateStateDownstreamOfStatelessScope() throws Exception {
        startJobWithFinding(
                "stateless-scope", "SELECT k, SUM(v) FROM ev " + ONE_HOUR_HINT + " GROUP BY k");
        assertThat(
                        job.insertRow("ev", 1, "a", 5)
                                .drainAndAdvanceClock(ofHours(2))
                                .insertRow("ev", 1, "a", 7)
                                .collectTable())
                .containsExactly("a, 12");
    }

    @Test
    void retainsSharedStateBeyondShorterTtl() throws Exception {
        startJobWithFinding(
                "lengthened-by-sharing",
                "WITH s AS (SELECT k, SUM(v) v FROM ev GROUP BY k) SELECT "
                        + ONE_HOUR_HINT
                        + " 'short', v FROM s UNION ALL SELECT /*+ STATE_TTL('9h') */ 'long', v FROM s");
        assertThat(
                        job.insertRow("ev", 1, "a", 5)
                                .drainAndAdvanceClock(ofHours(2))
                                .insertRow("ev", 1, "a", 7)
                                .collectTable())
                .containsExactly("long, 12", "short, 12");
    }

    @Test
    void expiresDimensionDespiteJoinMatches() throws Exception {
        startJobWithFinding(
                        "expiring-dimension",
                        "SELECT "
                                + ONE_HOUR_HINT
                                + " e.v FROM ev e JOIN ups /*+ STATE_TTL('0') */ u ON e.id = u.id")
                .insertRow("ups", 1, "a", 0);
        job.drainAndAdvanceClock(Duration.ofMinutes(45))
                .insertRow("ev", 1, "a", 45)
                .drainAndAdvanceClock(Duration.ofMinutes(45))
                .insertRow("ev", 1, "a", 90);
        assertThat(job.collectTable()).containsExactly("45");
    }

    /**
     * The finding requires a table's connector options, so this test only reproduces the behaviour.
     */
    @Test
    void expiresNoStateInProcessingTimeReplay() throws Exception {
        job.withEventTime()
                .startQuery("SELECT " + ONE_HOUR_HINT + " k, COUNT(*) FROM ev GROUP BY k");
        job.setEventTime(ofHours(0))
                .insertRow("ev", 1, "a", 0)
                .setEventTime(ofHours(9))
                .sendWatermark()
                .insertRow("ev", 2, "a", 0);
        assertThat(job.collectTable()).containsExactly("a, 2");
    }

    @Test
    void retainsUnnamedInputBeyondJobTtl() throws Exception {
        job.setOption(TableEnvironments.JOB_TTL, "1h")
                .setOption("table.optimizer.multi-join.enabled", "true");
        startJobWithFinding(
                "unnamed-input",
                "SELECT /*+ STATE_TTL('e' = '1h') */ e.id, d.v, c.v FROM ev e JOIN dim d ON e.k = d.k JOIN cdc c ON e.k = c.k");
        job.insertRow("dim", 0, "a", 8)
                .insertRow("cdc", 0, "a", 9)
                .drainAndAdvanceClock(ofHours(50))
                .insertRow("ev", 1, "a", 0);
        assertThat(job.collectTable()).containsExactly("1, 8, 9");
    }
}
