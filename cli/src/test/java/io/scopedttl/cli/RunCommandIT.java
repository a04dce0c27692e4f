// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RunCommandIT {
    private static final String TWENTY_KEYS =
            """
            CREATE TABLE t (n INT) WITH ('connector' = 'datagen',
              'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '20');
            SELECT /*+ STATE_TTL('1h', 'r' = '0s') */ *
            FROM (SELECT n, COUNT(*) FROM t GROUP BY n) AS counts JOIN t AS r ON counts.n = r.n;
            """;

    @TempDir Path directory;

    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @Test
    void expiresOrderIdsAndRetainsTotalsInOrdersExample() {
        assertThat(executeCommand("run", "../examples/orders.sql")).as("%s", err).isZero();
        assertThat(getResultRows()).endsWith("|+U|bakery|3|70|");
        assertThat(getMetricsOutput())
                .containsPattern("Deduplicate.*\\|4s\\|[12]\\|")
                .containsPattern("GroupAggregate.*\\|3d\\|0\\|1\\|0\\|0(\\|\\d+m?s){3}\\|");
    }

    @Test
    void runsEventTimeExample() {
        assertThat(executeCommand("run", "../examples/replay.sql")).as("%s", err).isZero();
        assertThat(getResultRows()).endsWith("|+U|6|");
        assertThat(getMetricsOutput())
                .containsPattern("Deduplicate.*\\|1hEVENT_TIMEREFRESH_ON_READ\\|");
    }

    @ParameterizedTest
    @CsvSource({"active-users, |+U|home|1|", "leaderboard, |coffee|"})
    void runsRetractOnExpiryExample(String name, String expectedLastRow) {
        assertThat(executeCommand("run", "../examples/" + name + ".sql")).as("%s", err).isZero();
        assertThat(getResultRows().getLast()).contains(expectedLastRow);
        assertThat(getMetricsOutput()).contains("RetractOnExpiry");
    }

    @Test
    void runsRefreshOnReadExample() {
        assertThat(executeCommand("run", "../examples/dimension.sql")).as("%s", err).isZero();
        assertThat(getResultRows()).contains("|+I|1|3|", "|+I|7|3|");
    }

    @Test
    void printsMetricsAggregatedOverSubtasks() throws IOException {
        assertThat(runScript(TWENTY_KEYS, "-Dparallelism.default=3")).as("%s", err).isZero();
        assertThat(getMetricsOutput())
                .contains(
                        "|operator|retention|expired|live|returnedlate|lostretractions|idlemedian|idle99%|idlemax|")
                .containsPattern("GroupAggregate.*\\|1h\\|0\\|20\\|")
                .containsPattern("Join.*\\|1h,never\\|0\\|");
    }

    @Test
    void countsLiveEntriesOnRocksDb() throws IOException {
        assertThat(runScript(TWENTY_KEYS, "-Dstate.backend.type=rocksdb")).as("%s", err).isZero();
        assertThat(getMetricsOutput()).containsPattern("GroupAggregate.*\\|1h\\|0\\|20\\|");
    }

    @Test
    void runsEveryKindOfInsert() throws IOException {
        String script =
                """
                -- A comment before the unquoted form.
                SET table.dml-sync=true;
                CREATE TABLE t WITH ('connector' = 'filesystem', 'path' = 'DIR/t', 'format' = 'json')
                  AS SELECT CAST('один' AS STRING) AS word;
                BEGIN STATEMENT SET;
                INSERT INTO t VALUES ('two');
                END;
                COMPILE PLAN 'DIR/plan.json' FOR STATEMENT SET BEGIN INSERT INTO t VALUES ('三'); END;
                EXECUTE PLAN 'DIR/plan.json';
                EXPLAIN SELECT * FROM t;
                SHOW JOBS;
                SET 'execution.runtime-mode' = 'batch';
                SELECT * FROM t ORDER BY word
                """;
        assertThat(runScript(script.replace("DIR", directory.toString()))).as("%s", err).isZero();
        assertThat(getResultRows()).endsWith("|two|", "|один|", "|三|");
        assertThat(out.toString()).contains("\n== Optimized Physical Plan ==\n", "FINISHED");
    }

    @Test
    void acceptsJarsAndFlinkOptions() throws IOException {
        String script =
                """
                CREATE FUNCTION shout AS 'Shout';
                SELECT shout(word), COUNT(*) FROM (VALUES ('hi')) AS t(word) GROUP BY word;
                SET;
                """;
        int exitCode =
                runScript(
                        script,
                        "--jar",
                        FunctionJar.buildJar(directory).toString(),
                        "-Dstate.backend.type=rocksdb");
        assertThat(exitCode).as("%s", err).isZero();
        assertThat(getResultRows()).contains("|+I|hi!|1|", "|state.backend.type|rocksdb|");
        assertThat(getMetricsOutput())
                .as("metrics output of a statement without hints")
                .doesNotContain("|operator|");
    }

    @Test
    void failsScriptAndCancelsOtherJobsWhenInsertFails() throws IOException {
        String script =
                """
                CREATE TABLE words (word STRING) WITH ('connector' = 'datagen', 'rows-per-second' = '1');
                CREATE TABLE sink (n INT) WITH ('connector' = 'blackhole');
                INSERT INTO sink SELECT CHAR_LENGTH(word) FROM words;
                INSERT INTO sink SELECT CAST('x' || word AS INT) FROM words;
                """;
        assertThat(runScript(script)).isOne();
        assertThat(err.toString())
                .contains("cancelled", "script.sql:4: The job failed: ", "For input string")
                .doesNotContain("\tat ");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '~',
            textBlock =
                    """
                    SELECT nope FROM (VALUES (1))         | :3:10: Column 'nope' not found
                    SELECT 1 FROM FROM                    | :3:17: Incorrect syntax near the keyword 'FROM'.
                    DROP TABLE nope                       | :3: Table with identifier
                    BEGIN STATEMENT SET                   | :3:3: This statement set never ran
                    """)
    void reportsErrorPositionInScript(String statement, String expectedError) throws IOException {
        assertThat(runScript("SHOW TABLES;\n-- A comment.\n  " + statement + ";")).isOne();
        assertThat(err.toString()).contains("script.sql" + expectedError).doesNotContain("\tat ");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "'connector' = 'nope', 'login' = 'hunter2'",
                "'connector' = 'datagen', 'login' 'hunter2'",
                "'connector' = 'datagen', 'password' = hunter2",
                "'connector' = 'jdbc:db://me:hunter2@host/db'"
            })
    void neverPrintsAPassword(String options) throws IOException {
        assertThat(runScript("CREATE TABLE t (a INT) WITH (" + options + ");\nSELECT * FROM t;"))
                .isOne();
        assertThat(err.toString()).contains("script.sql:").doesNotContain("hunter2");
    }

    @Test
    void redactsPasswordsInResults() throws IOException {
        String script =
                "CREATE TABLE t (a INT) WITH ('password' = 'hunter2'); SHOW CREATE TABLE t; SET;";
        assertThat(runScript(script, "-Ds3.secret-key=hunter3")).isZero();
        assertThat(out.toString())
                .contains("'password' = '******'", "s3.secret-key")
                .doesNotContain("hunter");
    }

    @Test
    void reportsPositionOfInvalidHint() throws IOException {
        assertThat(runScript("SHOW TABLES;\nSELECT\n  /*+ STATE_TTL('soon') */ 1;")).isOne();
        assertThat(err.toString()).containsPattern("script.sql:3:\\d+: .*soon");
    }

    @Test
    void resetsToCommandLineOptionsAndSubstitutesVariables() throws IOException {
        String script =
                """
                CREATE TABLE t (a INT) WITH ('connector' = 'blackhole');
                SET table.dml-sync = true;
                set pipeline.name = from the ${where};
                INSERT INTO t VALUES (1);
                RESET 'pipeline.name';
                INSERT INTO t VALUES (2);
                SHOW JOBS;
                """;
        assertThat(runScript(script, "-Dpipeline.name=given", "--var", "where=script"))
                .as("%s", err)
                .isZero();
        assertThat(out.toString()).containsOnlyOnce("from the script").containsOnlyOnce("given");
    }

    @Test
    void runsNoStatementIfVariableIsUndefined() throws IOException {
        assertThat(runScript("SELECT 1;\nSELECT '${a}';")).isOne();
        assertThat(err.toString())
                .contains("script.sql:2:9: ${a} has no value")
                .doesNotContain("started");
    }

    @Test
    void describesAndStopsAJob() throws IOException {
        String script =
                """
                CREATE TABLE a (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '1');
                CREATE TABLE b (n INT) WITH ('connector' = 'blackhole');
                SET '$internal.pipeline.job-id' = '${id}';
                INSERT INTO b SELECT * FROM a;
                DESCRIBE JOB '${id}';
                STOP JOB '${id}';
                """;
        assertThat(runScript(script, "--var", "id=" + "a".repeat(32))).as("%s", err).isZero();
        assertThat(out.toString()).contains("insert-into_default_catalog.default_database.b");
        assertThat(err.toString()).contains("a".repeat(32) + " cancelled");
    }

    @Test
    void refreshesAMaterializedTable() throws IOException {
        String script =
                """
                SET table.dml-sync = true;
                CREATE MATERIALIZED TABLE m WITH ('connector' = 'filesystem', 'path' = '${path}', 'format' = 'json')
                FRESHNESS = INTERVAL '9' SECOND AS SELECT 42 AS n;
                SELECT * FROM m;
                """;
        assertThat(runScript(script, "--var", "path=" + directory.resolve("m")))
                .as("%s", err)
                .isZero();
        assertThat(getResultRows()).endsWith("|+I|42|");
    }

    @Test
    void rejectsClusterAddressWithoutPort() throws IOException {
        assertThat(runScript("SHOW TABLES;", "--cluster", "localhost")).isEqualTo(2);
        assertThat(err.toString()).contains("write HOST:PORT");
    }

    private int runScript(String script, String... options) throws IOException {
        Path file = Files.writeString(directory.resolve("script.sql"), script);
        List<String> args = new ArrayList<>(List.of("run", file.toString()));
        args.addAll(List.of(options));
        return executeCommand(args.toArray(String[]::new));
    }

    private int executeCommand(String... args) {
        return Main.executeCommand(new PrintWriter(out), new PrintWriter(err), args);
    }

    private String getMetricsOutput() {
        return err.toString().replace(" ", "");
    }

    private List<String> getResultRows() {
        return out.toString()
                .replace(" ", "")
                .lines()
                .filter(line -> line.startsWith("|"))
                .toList();
    }
}
