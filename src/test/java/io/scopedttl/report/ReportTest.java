// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.ScopedTtl;
import io.scopedttl.spi.ScopedPlanner;
import io.scopedttl.support.ExplainOutput;
import io.scopedttl.support.OfflineReports;
import io.scopedttl.support.SqlScripts;
import io.scopedttl.support.TableEnvironments;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests the report through the Java API. */
class ReportTest {
    private static final String JOB =
            """
            CREATE VIEW firsts AS
            SELECT k, v FROM (
              SELECT /*+ STATE_TTL('1h') */ *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM ev) WHERE n = 1;
            INSERT INTO log
            SELECT /*+ STATE_TTL('3d') */ k, SUM(v) FROM firsts GROUP BY k;
            """;

    @TempDir Path directory;

    @Test
    void listsEachStateAndItsRetentionSource() throws IOException {
        Report report =
                OfflineReports.createReport(
                        directory,
                        JOB
                                + """
                                INSERT INTO dim /*+ STATE_TTL('0') */
                                SELECT /*+ STATE_TTL('u' = '9d') */ u.k, w.n FROM ups u JOIN (
                                  SELECT k, CAST(COUNT(*) AS INT) n FROM TABLE(TUMBLE(TABLE ev, DESCRIPTOR(ts), INTERVAL '1' HOUR))
                                  GROUP BY k, window_start, window_end) w ON u.k = w.k
                                ON CONFLICT DO DEDUPLICATE;
                                """);
        assertThat(report.toString().replace(directory + File.separator, ""))
                .isEqualTo(SqlScripts.readResource("/report.txt"));
    }

    @Test
    void ignoresScriptEncodingAndFormatting() throws IOException {
        String expectedJson = OfflineReports.createReport(directory, JOB).toJson();
        String lowerCase = JOB.toLowerCase(Locale.ROOT);
        for (String variant :
                List.of(
                        JOB.replace("\n", "\r\n"),
                        "\uFEFF" + JOB,
                        JOB.replace("\n", " -- 去重；保留'一小时\n"),
                        lowerCase,
                        JOB.strip().replaceAll(";$", ""))) {
            assertThat(OfflineReports.createReport(directory, variant).toJson())
                    .as(variant)
                    .isEqualTo(expectedJson);
        }
    }

    @Test
    void roundTripsFormatOneReport() {
        String saved = SqlScripts.readResource("/report-v1.json");
        assertThat(Report.fromJson(saved).toJson()).isEqualTo(saved);
        assertThat(Report.fromJson("\uFEFF" + saved.replace("\n", "\r\n")).toJson())
                .isEqualTo(saved);
        assertThatThrownBy(() ->
                        Report.fromJson(
                                saved.replace("\"formatVersion\" : 1", "\"formatVersion\" : 2")))
                .hasMessageContaining("newer scoped-ttl");
        assertThatThrownBy(() -> Report.fromJson(saved.substring(0, 500)))
                .hasMessageStartingWith("Not a whole report");
    }

    @Test
    void failsPinnedReportOnlyOnRetentionChange() throws IOException {
        Path pinned = directory.resolve("pinned.json");
        Report report = OfflineReports.createReport(directory, JOB);
        assertThatThrownBy(() -> RetentionAssertions.assertUnchanged(pinned, report))
                .hasMessageContaining("-Dscoped-ttl.update");
        Files.writeString(pinned, report.toJson());
        RetentionAssertions.assertUnchanged(
                pinned,
                OfflineReports.createReport(directory, "\n\n" + JOB.replace("'1h'", "'60 min'")));
        Report changed = OfflineReports.createReport(directory, JOB.replace("'1h'", "'2h'"));
        assertThatThrownBy(() -> RetentionAssertions.assertUnchanged(pinned, changed))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("Deduplicate(id): 1h -> 2h");
    }

    @Test
    void reportsTableApiQuery() {
        TableEnvironment tables = TableEnvironments.createWithPlugin();
        Table counts =
                ScopedTtl.withRetention(
                        tables.sqlQuery("SELECT page, COUNT(*) FROM clicks GROUP BY page"),
                        ofHours(2));
        assertThat(ScopedTtl.report(counts).toString())
                .contains("Fragment 2h: Table API; updating output", "key page");
    }

    @Test
    void reportsQueryOverNamedDataStream() {
        StreamExecutionEnvironment env = new StreamExecutionEnvironment();
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.createTemporaryView("numbers", env.fromSequence(1, 9), Schema.derived());

        Report report =
                ScopedTtl.report(
                        tables.sqlQuery("SELECT /*+ STATE_TTL('2h') */ DISTINCT f0 FROM numbers"));

        assertThat(report.toString()).contains("Fragment 2h", "key f0");
    }

    @Test
    void detectsWhetherTop1IsAppendOnly() {
        TableEnvironment tables = TableEnvironments.createWithPlugin();
        String top =
                "SELECT page + 1 FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY visitor ORDER BY %s) n FROM clicks) WHERE n = 1";

        assertThat(ScopedTtl.isAppendOnly(tables.sqlQuery(top.formatted("pt")))).isTrue();
        assertThat(ScopedTtl.isAppendOnly(tables.sqlQuery(top.formatted("page")))).isFalse();
        assertThat(ScopedTtl.report(tables.sqlQuery(top.formatted("page"))).toString())
                .contains("updating output");
    }

    @Test
    void reportsLineAndKeyNameOfEachJoinInView() throws IOException {
        Report report =
                OfflineReports.createReport(
                        directory,
                        """
                        CREATE VIEW wide AS
                        SELECT e.id v, SUM(c.v) id FROM ev e
                          JOIN cdc c ON UPPER(e.k) = c.k,
                          default_database.ups u
                        WHERE c.id = u.id GROUP BY e.id;
                        SELECT v + id, COUNT(*) FROM wide GROUP BY v + id;
                        """);

        assertThat(report.toString().replaceAll(" +", " "))
                .contains(
                        "Join, input 1 of ev line 3 key UPPER(k)",
                        "Join, input 1 of ev, cdc line 4 key id",
                        "Join, input 2 of ups line 4 key id",
                        "GroupAggregate of ev, cdc, ups line 2 key v",
                        "line 6 key v + id");
    }

    @Test
    void showsRetentionInOperatorDescription() {
        String query = "SELECT %s page, COUNT(*) FROM clicks GROUP BY page";
        TableEnvironment tables = TableEnvironments.createWithPlugin();
        assertThat(
                        tables.explainSql(
                                query.formatted("/*+ STATE_TTL('2h') */"),
                                ExplainDetail.JSON_EXECUTION_PLAN))
                .containsPattern("\"contents\" : .*GroupAggregate.* with state TTL 2h\"");
        assertThat(tables.explainSql(query.formatted(""), ExplainDetail.JSON_EXECUTION_PLAN))
                .doesNotContain("state TTL");
    }

    @Test
    void preservesKeyedHintWhenAggregateIsPushedBelowJoin() throws IOException {
        Report report =
                OfflineReports.createReport(
                        directory,
                        JOB
                                + """
                                SELECT k, SUM(v) FROM (
                                  SELECT /*+ STATE_TTL('3d', 'c' = '0') */ c.k, f.v FROM (
                                    SELECT CHAR_LENGTH(k) + CAST(0 AS BIGINT) id, v FROM firsts) f JOIN cdc c ON f.id = c.id)
                                GROUP BY k
                                """);
        assertThat(report.jobs().get(1).getOperators())
                .extracting(Operator::getName)
                .containsSubsequence("GroupAggregate", "Join", "GroupAggregate");
        assertThat(report.toString())
                .containsPattern("Join, input 2 of cdc +line 8 +key id +never +Flink's keyed hint");
    }

    /**
     * Query blocks are marked only for a report, so the markers could make its plan differ from the
     * executed plan.
     */
    @Test
    void producesSamePlanAsExecution() throws IOException {
        int comparedCount = 0;
        try (Stream<Path> files = Files.list(Path.of("golden"))) {
            for (Path file : files.toList()) {
                for (String block : Files.readString(file).split("(?m)^-- case: .*")) {
                    String sql = block.replaceAll("(?m)^--.*", "").strip();
                    if (!sql.isEmpty() && !block.contains("--> Refused")) {
                        TableEnvironment traced = TableEnvironments.createWithPlugin();
                        ScopedPlanner.of(traced).setBlockTracingEnabled(true);
                        ExplainOutput expected =
                                SqlScripts.explainScript(TableEnvironments.createWithPlugin(), sql);
                        ExplainOutput actual = SqlScripts.explainScript(traced, sql);
                        assertThat(actual.getFragments() + actual.getPlan())
                                .as(sql)
                                .isEqualTo(expected.getFragments() + expected.getPlan());
                        comparedCount++;
                    }
                }
            }
        }
        assertThat(comparedCount).isGreaterThan(40);
    }
}
