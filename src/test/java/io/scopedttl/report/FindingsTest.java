// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.OfflineReports;
import io.scopedttl.support.SqlScripts;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Tests for which scripts each finding is reported, and for which it is not. */
class FindingsTest {
    @TempDir Path directory;

    @TestFactory
    Stream<DynamicTest> reportsExpectedFindingsForEachCase() {
        return Arrays.stream(SqlScripts.readResource("/findings.sql").split("(?m)^-- case: "))
                .skip(1)
                .map(block -> block.split("\n", 2))
                .map(parts ->
                        DynamicTest.dynamicTest(parts[0], () -> assertCodes(parts[0], parts[1])));
    }

    /** Asserts that {@code sql} has exactly the finding codes after the arrow in {@code header}. */
    private void assertCodes(String header, String sql) throws IOException {
        String[] expectedCodes = StringUtils.split(StringUtils.substringAfter(header, "=>"));
        Report report = OfflineReports.createReport(directory, sql);
        assertThat(OfflineReports.getFindingCodes(report))
                .as(header)
                .containsExactlyInAnyOrder(expectedCodes);
    }

    @Test
    void suppressesOverMaximumFindingForExplicitNever() throws IOException {
        String neverExpiringQuery =
                "SELECT /*+ STATE_TTL('0') */ k, COUNT(*) FROM ev GROUP BY k;\n";
        Report report =
                OfflineReports.createReport(
                        directory,
                        "-- scoped-ttl: ignore over-maximum\n"
                                + neverExpiringQuery
                                + neverExpiringQuery);

        assertThat(Report.fromJson(report.toJson()).withMaximum(Duration.ofDays(1)).findings())
                .singleElement()
                .extracting(finding -> finding.getPosition().getLine())
                .isEqualTo(3);
    }

    @Test
    void reportsPositionInViewThatDefinesState() throws IOException {
        Report report =
                OfflineReports.createReport(
                        directory,
                        """
                        RESET 'table.exec.state.ttl';
                        CREATE VIEW v AS
                        SELECT k FROM (
                            SELECT k, COUNT(*) n FROM ev GROUP BY k) WHERE n > 1;
                        SELECT * FROM v;
                        SELECT * FROM v;
                        """);
        assertThat(report.findings())
                .singleElement()
                .asString()
                .startsWith(directory.resolve("job.sql") + ":4:5: warning: GroupAggregate(k)");
    }
}
