// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.report.RestoreCompatibility.Compatibility;
import io.scopedttl.support.OfflineReports;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the diff of planned scripts when Flink versions, state backends or operator UIDs differ.
 */
class ScriptDiffTest {
    private static final String SUM_QUERY = "SELECT k, SUM(v) AS total FROM ev GROUP BY k;";
    private static final String SUM_AND_COUNT_QUERY = SUM_QUERY.replace("total", "total, COUNT(*)");
    private static final String COUNTER_BASED_UIDS = "SET 'table.exec.uid.generation' = 'ALWAYS';";
    private static final String CHANGELOG_QUERY =
            "CREATE VIEW c AS "
                    + SUM_QUERY
                    + " SELECT op, COUNT(*) FROM TO_CHANGELOG(input => TABLE c) GROUP BY op;";

    @TempDir Path directory;

    @ParameterizedTest
    @CsvSource({
        "2.3, 2.3, 1.20, plan it with Flink 1.20",
        ", 1.20, 1.20, make it again from the old SQL",
        "2.3, 1.20, 1.20, the old job was planned with Flink 2.3"
    })
    void reportsUncertainForPlanOfOtherFlinkVersion(
            String before, String after, String target, String expectedFix) throws IOException {
        ReportDiff diff =
                ReportDiff.compareReports(
                        createReportForVersion(before, SUM_QUERY),
                        createReportForVersion(after, SUM_AND_COUNT_QUERY),
                        target,
                        null);

        assertThat(getFirstRestore(diff).getCompatibility()).isEqualTo(Compatibility.UNCERTAIN);
        assertThat(getFirstRestore(diff).getReasons())
                .singleElement()
                .asString()
                .contains(expectedFix);
        assertThat(diff.hasChanges()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"10min, ', RETRACT_ON_EXPIRY', RESTORES", "1h, '', UNCERTAIN"})
    void comparesScopeWithRetractOnExpiry(String duration, String option, Compatibility expected)
            throws IOException {
        String query = SUM_QUERY.replace("SELECT", "SELECT /*+ STATE_TTL('%s'%s) */");

        ReportDiff diff =
                compareWithScript(
                        createReport(query.formatted(duration, option)),
                        query.formatted("1h", ", RETRACT_ON_EXPIRY"));

        assertThat(diff.hasChanges()).isTrue();
        assertThat(getFirstRestore(diff).getCompatibility()).isEqualTo(expected);
    }

    @Test
    void reportsNoChangeForLegacyReport() throws IOException {
        ReportDiff diff =
                ReportDiff.compareReports(
                        createReportForVersion(null, SUM_QUERY),
                        createReportForVersion("1.20", SUM_QUERY),
                        null,
                        null);

        assertThat(diff.hasChanges()).isFalse();
        assertThat(diff.toString()).contains("may not restore", "does not name the release");
        Report legacyReport = createReportForVersion(null, CHANGELOG_QUERY);
        assertThat(compareWithScript(legacyReport, CHANGELOG_QUERY).hasChanges()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "hashmap, rocksdb, RESTORES, must be a canonical savepoint",
        "forst, rocksdb, FAILS, ForSt takes none",
        "rocksdb, forst, UNCERTAIN, ForSt reads",
        "hashmap, com.example.Own, UNCERTAIN, not Flink's"
    })
    void detectsBackendChange(
            String before, String after, Compatibility expectedCompatibility, String expectedReason)
            throws IOException {
        String job = "SET 'state.backend.type' = '%s';" + SUM_QUERY;
        ReportDiff diff =
                ReportDiff.compareReports(
                        createReport(job.formatted(before)),
                        createReport(job.formatted(after)),
                        null,
                        null);

        assertThat(diff.hasChanges()).isTrue();
        assertThat(getFirstRestore(diff).getCompatibility()).isEqualTo(expectedCompatibility);
        assertThat(diff.toString())
                .contains("with " + before + " to Flink 2.3 with " + after, expectedReason);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                CHANGELOG_QUERY,
                COUNTER_BASED_UIDS + SUM_QUERY,
                COUNTER_BASED_UIDS
                        + "SET 'table.exec.uid.format' = '<type>.<id>.<transformation>';"
                        + SUM_QUERY
            })
    void omitsCounterBasedUids(String job) throws IOException {
        Report first = createReport(job);
        ReportDiff diff = ReportDiff.compareReports(first, createReport(job), null, null);

        assertThat(createReport(job).toJson()).isEqualTo(first.toJson());
        assertThat(diff.hasChanges()).isFalse();
        assertThat(getFirstRestore(diff).getCompatibility()).isEqualTo(Compatibility.UNCERTAIN);
    }

    @Test
    void detectsTypeChangeWithUnknownUids() throws IOException {
        Report before = createReport(COUNTER_BASED_UIDS + SUM_QUERY);
        assertThat(compareWithScript(before, COUNTER_BASED_UIDS + SUM_AND_COUNT_QUERY).toString())
                .contains("may not restore", "has other types now");
    }

    @Test
    void identifiesColumnByLineageInsteadOfName() throws IOException {
        String job = "SELECT %2$s, COUNT(*) FROM (SELECT v %1$s AS %2$s FROM ev) GROUP BY %2$s;";
        Report before = createReport(job.formatted("+ 1", "a"));

        assertThat(compareWithScript(before, job.formatted("+ 1", "b")).hasChanges()).isFalse();
        assertThat(compareWithScript(before, job.formatted("+ 2", "a")).toString())
                .contains("computes something else");
    }

    @Test
    void requiresUnchangedMaxParallelism() throws IOException {
        Report before = createReport(SUM_QUERY);

        assertThat(
                        compareWithScript(
                                        before,
                                        "SET 'pipeline.max-parallelism' = '128';" + SUM_QUERY)
                                .hasChanges())
                .isFalse();
        assertThat(
                        compareWithScript(
                                        before,
                                        "SET 'pipeline.max-parallelism' = '720';" + SUM_QUERY)
                                .toString())
                .contains("will not restore", "from 128 to 720");
        assertThat(
                        compareWithScript(before, "SET 'parallelism.default' = '200';" + SUM_QUERY)
                                .toString())
                .contains("will not restore", "maximum of 128");
    }

    private ReportDiff compareWithScript(Report before, String sql) throws IOException {
        return ReportDiff.compareReports(before, createReport(sql), null, null);
    }

    private static RestoreCompatibility getFirstRestore(ReportDiff diff) {
        return diff.getCompatibilities().get(0);
    }

    private Report createReport(String sql) throws IOException {
        return OfflineReports.createReport(directory, sql);
    }

    /**
     * Returns the report of {@code sql} as if {@code flinkVersion} had planned it. If that is null,
     * omits the fields that legacy reports lack.
     */
    private Report createReportForVersion(String flinkVersion, String sql) throws IOException {
        String json = createReport(sql).toJson();
        return Report.fromJson(
                flinkVersion == null
                        ? json.replaceAll(
                                "\"(release|backend|storage|meaning|followers)\" :", "\"no-$1\" :")
                        : json.replace(
                                "\"release\" : \"2.3\"", "\"release\" : \"" + flinkVersion + "\""));
    }
}
