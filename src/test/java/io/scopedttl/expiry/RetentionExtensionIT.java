// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.Report;
import io.scopedttl.report.ReportDiff;
import io.scopedttl.report.Target;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.OfflineReports;
import io.scopedttl.support.TableEnvironments;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifies that within a scope, a row that a join retains can still be updated and deleted. */
class RetentionExtensionIT {
    private static final String RETAINED_DIMENSION_QUERY =
            """
            SELECT /*+ STATE_TTL('1h', 'd' = '0') */ e.id, d.v FROM ev e JOIN (
              SELECT k, v FROM (SELECT k, v, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt DESC) n FROM dim)
              WHERE n = 1) d ON e.k = d.k
            """;

    @ParameterizedTest
    @EnumSource(names = {"HEAP", "ROCKSDB"})
    void appliesUpdateToRetainedDimension(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).startQuery(RETAINED_DIMENSION_QUERY)) {
            job.insertRow("dim", 1, "a", 5)
                    .drainAndAdvanceClock(Duration.ofDays(400))
                    .insertRow("dim", 1, "a", 6)
                    .drainAndAdvanceClock(Duration.ZERO);

            assertThat(job.insertRow("ev", 4, "a", 0).collectTable()).containsExactly("4, 6");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HEAP", "ROCKSDB"})
    void appliesDeleteToRefreshedDimension(BackendType backend) throws Exception {
        String query =
                "SELECT /*+ STATE_TTL('1h', REFRESH_ON_READ) */ e.id, u.v FROM ev e JOIN ups u ON e.k = u.k WHERE e.id > 4 OR u.v < 0";
        try (ClockedJob job = new ClockedJob(backend).startQuery(query)) {
            job.insertRow("ups", 1, "a", 5);
            for (int id = 1; id <= 4; id++) {
                job.drainAndAdvanceClock(Duration.ofMinutes(45)).insertRow("ev", id, "a", 0);
            }
            job.drainAndAdvanceClock(Duration.ZERO)
                    .sendRow(RowKind.DELETE, "ups", 1, "a", 5)
                    .drainAndAdvanceClock(Duration.ZERO);

            assertThat(job.insertRow("ev", 5, "a", 0).collectTable()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HEAP", "ROCKSDB"})
    void retractsResultOfDimensionThatIsJoinedOnItsKey(BackendType backend) throws Exception {
        String query = RETAINED_DIMENSION_QUERY.replace("PARTITION BY id", "PARTITION BY k");
        try (ClockedJob job = new ClockedJob(backend).startQuery(query)) {
            job.insertRow("dim", 1, "a", 5)
                    .drainAndAdvanceClock(Duration.ofHours(2))
                    .insertRow("ev", 10, "a", 0)
                    .drainAndAdvanceClock(Duration.ZERO);
            assertThat(job.insertRow("dim", 2, "a", 6).collectTable()).containsExactly("10, 6");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HEAP", "ROCKSDB"})
    void appliesDeleteToOuterRowThatMatchesRefresh(BackendType backend) throws Exception {
        String query =
                "SELECT /*+ STATE_TTL('1h') */ u.id, e.id FROM ups u LEFT JOIN ev e ON u.k = e.k WHERE e.id IS NULL OR e.id > 4";
        try (ClockedJob job = new ClockedJob(backend).startQuery(query)) {
            job.insertRow("ups", 1, "a", 5);
            for (int id = 1; id <= 4; id++) {
                job.drainAndAdvanceClock(Duration.ofMinutes(45)).insertRow("ev", id, "a", 0);
            }
            job.drainAndAdvanceClock(Duration.ZERO)
                    .sendRow(RowKind.DELETE, "ups", 1, "a", 5)
                    .drainAndAdvanceClock(Duration.ZERO);
            assertThat(job.insertRow("ev", 5, "a", 0).collectTable()).isEmpty();
        }
    }

    @Test
    void reportsExtensionReasonAndSavepointCompatibility(@TempDir Path directory) throws Exception {
        String query =
                "SELECT /*+ STATE_TTL('1h', 'u' = '%s') */ e.id, u.v FROM ev e JOIN ups u ON e.k = u.k";
        Report before = OfflineReports.createReport(directory, query.formatted("1h"));
        Report after =
                Report.fromJson(
                        OfflineReports.createReport(directory, query.formatted("9d")).toJson());
        Report neverExpiring = OfflineReports.createReport(directory, query.formatted("0"));
        Target target = Target.of("2.3", Target.Backend.FORST);

        assertThat(after.toString())
                .containsPattern(
                        "key id +9d +lengthened from 1h, as Join\\(k\\) keeps its rows by a keyed hint");
        assertThat(ReportDiff.compareReports(before, after, target).toString())
                .contains("ChangelogNormalize(id): 1h -> 9d", "its savepoint restores");
        assertThat(neverExpiring.toString()).containsPattern("key id +36500d .* stands for never");
        assertThat(
                        ReportDiff.compareReports(before, neverExpiring, target)
                                .getCompatibilities()
                                .get(0)
                                .getReasons())
                .isEmpty();
    }

    @Test
    void writesExtendedRetentionToCompiledPlan() {
        String json =
                TableEnvironments.createWithPlugin()
                        .compilePlanSql(
                                """
                                INSERT INTO out1 SELECT /*+ STATE_TTL('1h', 'c' = '0') */ s.click, c.visitor FROM sales s
                                JOIN (SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor) c ON s.click = c.n
                                """)
                        .asJsonString();

        assertThat(
                        TableEnvironments.createBaseline()
                                .loadPlan(PlanReference.fromJsonString(json))
                                .asJsonString())
                .containsIgnoringWhitespaces("\"ttl\": \"36500 d\"");
    }
}
