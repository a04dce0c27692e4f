// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.OfflineReports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the update-horizon comment, and the advice for state that a fix cannot bound. */
class BoundedAdviceTest {
    @TempDir Path directory;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    update-horizon                          | CREATE TABLE t LIKE cdc      | has no duration
                    update-horizon 3                        | CREATE TABLE t LIKE cdc      | '3': a number needs a unit
                    update-horizon 1 month                  | CREATE TABLE t LIKE cdc      | no fixed length
                    update-horizon -1d                      | CREATE TABLE t LIKE cdc      | negative
                    update-horizon 0                        | CREATE TABLE t LIKE cdc      | greater than zero
                    update-horizon 1d                       | CREATE VIEW t AS SELECT 1    | belongs to a CREATE TABLE
                    update-horizon 1d | /* scoped-ttl: update-horizon 2d */ CREATE TABLE t LIKE cdc | two update horizons, 1d and 2d
                    """)
    void rejectsInvalidHorizon(String declaration, String statement, String expectedMessage)
            throws IOException {
        Report report =
                checkScript(
                        "-- scoped-ttl: "
                                + declaration
                                + "\r\n"
                                + statement
                                + ";\r\nSELECT * FROM t",
                        Duration.ZERO);

        assertThat(report.findings())
                .isEqualTo(report.failures())
                .singleElement()
                .asString()
                .contains("job.sql:", expectedMessage);
        assertThat(report.jobs()).hasSize(1);
    }

    @ParameterizedTest
    @CsvSource({
        "'--- scoped-ttl: update-horizon 3d', for 3d",
        "'-- scoped-ttl: update-horizon 3 days.', for 3d",
        "'-- scoped-ttl: update-horizon 3d -- refunds', for 3d",
        "'/*\n * scoped-ttl: update-horizon 3d\n */', for 3d",
        "'/*\n-- scoped-ttl: update-horizon 3d\nCREATE TABLE old LIKE cdc;\n*/', at any time"
    })
    void parsesHorizonComment(String comment, String expectedWindow) throws IOException {
        String sql = comment + "\nCREATE TABLE t LIKE cdc;\nSELECT k, SUM(v) FROM t GROUP BY k";

        assertThat(checkScript(sql, Duration.ZERO).findings())
                .singleElement()
                .asString()
                .contains("take a row back " + expectedWindow);
    }

    @Test
    void readsHorizonFromInitScript() throws IOException {
        Path init =
                Files.writeString(
                        directory.resolve("init.sql"),
                        "-- Scoped-TTL: UPDATE-HORIZON '2d': returns take that long\r\nCREATE TABLE t LIKE cdc;\r\n");
        Path job =
                Files.writeString(
                        directory.resolve("job.sql"), "SELECT k, SUM(v) FROM t GROUP BY k");

        assertThat(OfflineReports.createPlanner(directory).init(init).report(job).findings())
                .singleElement()
                .asString()
                .contains(
                        "GroupAggregate(k) of t",
                        "for 2d (t has an update horizon)",
                        "STATE_TTL('2d')");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
                    SELECT k, SUM(v) FROM cdc GROUP BY k                  | rows of cdc stop changing
                    SELECT e.v FROM ev e JOIN cdc c ON e.id = c.id        | FOR SYSTEM_TIME AS OF
                    SELECT MAX(n) FROM (SELECT k, COUNT(*) n FROM cdc GROUP BY k) | A window
                    """)
    void namesBoundedAlternative(String query, String expectedAlternative) throws IOException {
        assertThat(checkScript(query, Duration.ZERO).findings())
                .singleElement()
                .asString()
                .contains("leaves the state unbounded", expectedAlternative);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"SELECT SUM(v) FROM cdc", "SELECT e.v FROM ev e JOIN dim d ON e.k = d.k"})
    void namesNoAlternativeForStateThatCannotGrow(String query) throws IOException {
        assertThat(checkScript(query, Duration.ZERO).findings())
                .singleElement()
                .asString()
                .doesNotContain("unbounded");
    }

    @Test
    void suggestsSubqueryForTemporalJoinThatSharesItsHint() throws IOException {
        String sql =
                """
                CREATE TABLE rates (ts TIMESTAMP(3), WATERMARK FOR ts AS ts) LIKE cdc;
                SELECT e.k, SUM(r.v) FROM ev e JOIN rates FOR SYSTEM_TIME AS OF e.ts r ON e.id = r.id GROUP BY e.k
                """;

        assertThat(checkScript(sql, Duration.ZERO).findings())
                .singleElement()
                .asString()
                .contains("Move the temporal join to a subquery");
    }

    @Test
    void suggestsNoMaximumThatLosesRetractions() throws IOException {
        Report report =
                checkScript(
                        "RESET 'table.exec.state.ttl';\nSELECT k, SUM(v) FROM cdc GROUP BY k",
                        Duration.ofDays(7));

        assertThat(report.findings().toString())
                .contains("A right result needs more than the maximum")
                .doesNotContain("'7d'");
    }

    private Report checkScript(String sql, Duration maximum) throws IOException {
        return OfflineReports.createPlanner(directory)
                .check(
                        Files.writeString(directory.resolve("job.sql"), sql),
                        report -> report.withMaximum(maximum));
    }
}
