// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.JsonNode;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.databind.ObjectMapper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests {@code run --advise} on event-time replays. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RunAdviseIT {
    /**
     * One row per second for six hours of event time. Each key recurs about every ten minutes, for
     * one hour.
     */
    static final String TABLES =
            """
            SET 'parallelism.default' = '2';
            CREATE TABLE ticks (n INT, ts AS TO_TIMESTAMP_LTZ(1700000000 + n, 0), WATERMARK FOR ts AS ts) WITH ('connector' = 'datagen',
              'rows-per-second' = '1000000', 'scan.parallelism' = '1', 'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '21599');
            CREATE VIEW t AS SELECT n, n / 3600 * 590 + MOD(n, 590) k FROM ticks;
            CREATE TABLE s (k BIGINT, n BIGINT) WITH ('connector' = 'blackhole');
            """;

    static final String COUNT_QUERY =
            "INSERT INTO s SELECT /*+ STATE_TTL('30d', EVENT_TIME) */ k, COUNT(*) FROM t GROUP BY k;";

    @TempDir Path directory;

    private CommandResult runWithAdvice(String sql, Object... options) throws IOException {
        return CommandResult.runCommand(
                ArrayUtils.addAll(
                        new Object[] {
                            "run",
                            "--advise",
                            CommandResult.writeFile(directory.resolve("job.sql"), TABLES + sql)
                        },
                        options));
    }

    @Test
    void proposesTheShortestTestedRetentionAsAnEdit() throws IOException {
        JsonNode advice =
                new ObjectMapper().readTree(runWithAdvice(COUNT_QUERY, "--format=json").out());

        assertThat(advice.at("/scopes/0/proposal").asText()).isEqualTo("10min EVENT_TIME");
        assertThat(advice.at("/edits/0/text").asText()).isEqualTo("STATE_TTL('10min', EVENT_TIME)");
        assertThat(advice.at("/edits/0/from/line").asInt()).isEqualTo(6);
        assertThat(advice.at("/jobs/0/holdings/0/entries").asInt()).isEqualTo(6 * 590);
        assertThat(advice.at("/jobs/0/holdings/0/returns").asInt()).isEqualTo(21_600 - 6 * 590);
    }

    @Test
    void writesProposalToInitScript() throws IOException {
        String view =
                "CREATE VIEW v AS SELECT /*+ STATE_TTL('30d', EVENT_TIME) */ k, COUNT(*) n FROM t GROUP BY k;";
        Path initScript = CommandResult.writeFile(directory.resolve("init.sql"), TABLES + view);
        Path script =
                CommandResult.writeFile(
                        directory.resolve("job.sql"), "INSERT INTO s SELECT * FROM v;");

        CommandResult result =
                CommandResult.runCommand("run", "--advise", "--fix", "--init", initScript, script);

        assertThat(result.exitCode()).as(result.err()).isZero();
        assertThat(result.out()).contains("Write '10min'");
        assertThat(result.err()).contains(script + ", line 1: INSERT", "Wrote " + initScript);
        assertThat(initScript).hasContent(TABLES + view.replace("30d", "10min"));
    }

    @Test
    void printsProposalAsPatch() throws IOException {
        assertThat(runWithAdvice(COUNT_QUERY, "--diff").out())
                .startsWith("--- a/job.sql")
                .contains("\n+" + COUNT_QUERY.replace("30d", "10min"))
                .doesNotContain("connector");
        assertThat(directory.resolve("job.sql")).hasContent(TABLES + COUNT_QUERY);
    }

    @Test
    void proposesNoRetentionWithoutSufficientSamples() throws IOException {
        assertThat(runWithAdvice(COUNT_QUERY, "--max-miss=0.001%").out())
                .contains("No proposal: 18,060 returns have been seen")
                .doesNotContain("Edits");
        String longIdleQuery =
                COUNT_QUERY.replace("FROM t", "FROM (SELECT MOD(n, 10000) k FROM t)");
        assertThat(runWithAdvice(longIdleQuery).out())
                .contains(
                        "watched for 5h ",
                        "No proposal: 90min is the longest retention that has been tested");
    }

    @Test
    void proposesOnlyRetentionsThatPassCheck() throws IOException {
        String advice =
                runWithAdvice(
                                """
                                INSERT INTO s SELECT /*+ STATE_TTL('30d', EVENT_TIME) */ MOD(k, 10), SUM(c) FROM (
                                  SELECT /*+ STATE_TTL('20d', EVENT_TIME) */ k, COUNT(*) c FROM t GROUP BY k) GROUP BY MOD(k, 10);
                                """)
                        .out();

        assertThat(advice)
                .contains(
                        "Write '10min'. For its own returns 2min would do, but check would then find a wrong result")
                .doesNotContain("with STATE_TTL('2min'");
    }

    @Test
    void proposesSeparateRetentionForDimensionInput() throws IOException {
        String advice =
                runWithAdvice(
                                """
                                INSERT INTO s SELECT /*+ STATE_TTL('30d', EVENT_TIME) */ f.k, COUNT(*)
                                FROM t f JOIN (SELECT n FROM ticks WHERE n < 1) d ON f.n / 100000 = d.n GROUP BY f.k;
                                """)
                        .out();

        assertThat(advice)
                .contains("Input d at", "'d' = '30d'")
                .containsPattern("with STATE_TTL\\('\\d+min', EVENT_TIME");
    }

    @Test
    void proposesNoRetentionForProcessingTimeReplay() throws IOException {
        assertThat(runWithAdvice(COUNT_QUERY.replace("'30d', EVENT_TIME", "'0'")).out())
                .contains("No proposal: the job has read its input to the end")
                .doesNotContain("Edits");
    }

    @Test
    void matchesStatementsByTablesOrReportsAmbiguity() throws IOException {
        String otherQuery =
                COUNT_QUERY
                        .replace("INTO s", "INTO s2")
                        .replace("FROM t", "FROM (SELECT MOD(n, 10000) k FROM t)");
        String script = "CREATE TABLE s2 LIKE s;\n" + otherQuery + "\n" + COUNT_QUERY;
        JsonNode advice = new ObjectMapper().readTree(runWithAdvice(script, "--format=json").out());
        assertThat(advice.at("/edits").findValuesAsText("line")).containsOnly("8");

        assertThat(runWithAdvice(COUNT_QUERY + "\n" + otherQuery.replace("s2", "s")).err())
                .contains("cannot be told which statement");
    }

    @Test
    void rejectsInvalidAdviceRequestBeforeRunning() throws IOException {
        CommandResult unhinted =
                runWithAdvice("INSERT INTO s SELECT k, COUNT(*) FROM t GROUP BY k;");

        assertThat(unhinted.err()).contains("STATE_TTL('0')").doesNotContain("started");
        assertThat(runWithAdvice(COUNT_QUERY, "--max-miss=5").err()).contains("below 100%");
        assertThat(runWithAdvice(COUNT_QUERY, "--cluster=127.0.0.1:1").err())
                .contains("use scoped-ttl advise");
    }

    @Test
    void proposesExpectedRetentionsForTuningExample() {
        assertThat(CommandResult.runCommand("run", "--advise", "../examples/tuning.sql").out())
                .contains(
                        "with STATE_TTL('6h', EVENT_TIME)", "with STATE_TTL('10min', EVENT_TIME)");
    }

    /**
     * One row in {@code period} repeats the key and the timestamp of the row 1,001 seconds earlier.
     */
    @ParameterizedTest
    @CsvSource({"2, DESC, 1ms", "2, DESC, 1h", "100, ASC, 1h"})
    void proposesSameRetentionForAnyWatermarkInterval(int period, String order, String interval)
            throws IOException {
        String script =
                """
                SET 'pipeline.auto-watermark-interval' = '%3$s'; SET 'parallelism.default' = '1';
                CREATE TABLE events (n INT, id AS IF(MOD(n, %1$d) = 1 AND n > 1001, n - 1001, n), pt AS PROCTIME(),
                  ts AS TO_TIMESTAMP_LTZ(1700000000 + IF(MOD(n, %1$d) = 1 AND n > 1001, n - 1001, n), 0), WATERMARK FOR ts AS ts)
                WITH ('connector' = 'datagen', 'rows-per-second' = '1000000',
                  'fields.n.kind' = 'sequence', 'fields.n.start' = '0', 'fields.n.end' = '40000');
                INSERT INTO s SELECT id, n FROM (SELECT /*+ STATE_TTL('3650d', EVENT_TIME) */ *,
                  ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt %2$s) rn FROM events) WHERE rn = 1;
                """
                        .formatted(period, order, interval);

        assertThat(runWithAdvice(script, "--max-miss=1%").out()).contains("Write '20min'");
    }

    @Test
    void reportsObservationTimeOfEachClock() throws IOException {
        String query =
                COUNT_QUERY.replace(
                        ";",
                        " UNION ALL SELECT /*+ STATE_TTL('1h') */ n, COUNT(*) FROM ticks GROUP BY n;");

        assertThat(runWithAdvice(query).out())
                .containsPattern(
                        "watched for 5h \\d+min of event time and \\d+m?s of processing time");
    }
}
