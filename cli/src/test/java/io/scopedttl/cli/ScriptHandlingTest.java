// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.output.BrokenWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the offline commands on scripts with variables, failing statements, other dialects,
 * directories and jars.
 */
class ScriptHandlingTest {
    private static final String TABLE =
            "CREATE TABLE t (k STRING, v INT) WITH ('connector' = 'kafka', 'format' = 'json');\n";

    @TempDir Path directory;

    private Path writeFile(String name, String text) throws IOException {
        return CommandResult.writeFile(directory.resolve(name), text);
    }

    @Test
    void preservesSourcePositionsAfterVariableSubstitution() throws IOException {
        Path variableFile =
                writeFile(
                        "a.env",
                        "# For tests.\r\nttl = 1d\r\ntable=default_catalog.default_database.t\r\n");
        Path script =
                writeFile(
                        "job.sql",
                        TABLE
                                + """
                                SELECT * FROM ${table} a, (SELECT /*+ STATE_TTL('${ttl}') */ DISTINCT '$${text}', k FROM t) b; -- ${unknown}
                                SELECT ${columns}, nothing FROM ${table};
                                CREATE TABLE u (k INT) WITH ('connector' = 'kafka', 'topic' = '${unknown}');
                                SELECT * FROM ${unknown};
                                """);

        CommandResult result =
                CommandResult.runCommand(
                        "explain",
                        script,
                        "--var-file",
                        variableFile,
                        "--var",
                        "ttl=90min",
                        "--var",
                        "columns=k,\n\nv");

        assertThat(result.out()).contains("90min  hint at " + script + ":2:39");
        assertThat(result.err().lines())
                .satisfiesExactly(
                        line -> assertThat(line).startsWith(script + ":3:20: Column 'nothing'"),
                        line ->
                                assertThat(line)
                                        .startsWith(script + ":5:15: ${unknown} has no value"));
        assertThat(
                        CommandResult.runCommand(
                                        "explain",
                                        script,
                                        "--var-file",
                                        writeFile("b.env", "hunter2"))
                                .err())
                .contains("b.env:1: Write NAME=VALUE")
                .doesNotContain("hunter2");
    }

    @Test
    void omitsSecretVariableValuesFromOutput() throws IOException {
        Path script =
                writeFile(
                        "job.sql",
                        "CREATE TABLE t (k INT) WITH ('connector' = 'datagen', 'rows-per-second' = '${password}');\nSELECT * FROM t;");
        CommandResult result =
                CommandResult.runCommand(
                        "explain", script, "--var", "password=hunter2", "-f", "html");

        assertThat(result.err()).contains("job.sql:2: ");
        assertThat(result.toString()).doesNotContain("hunter2");
    }

    @Test
    void continuesPlanningAfterFailedStatement() throws IOException {
        Path script =
                writeFile(
                        "job.sql",
                        TABLE
                                + """
                                CREATE TABLE enforced (k INT, PRIMARY KEY (k)) WITH ('connector' = 'kafka');
                                EXECUTE STATEMENT SET BEGIN
                                  INSERT INTO t SELECT k, nothing FROM t;
                                  INSERT INTO t SELECT k, SUM(v) FROM t GROUP BY k;
                                  INSERT INTO t SELECT a.k, b.v FROM t a JOIN t b ON a.k = b.k;
                                END;
                                SET 'a' = 'b'
                                SELECT 1;
                                SELECT DISTINCT k FROM t;
                                SELECT 'open
                                """);

        CommandResult result = CommandResult.runCommand("check", script);

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(
                        result.err()
                                .lines()
                                .map(line ->
                                        line.substring(script.toString().length()).split(":")[1]))
                .containsExactly("2", "4", "5", "9", "11");
        assertThat(result.out())
                .contains(
                        "job.sql:6:47: warning: Join(k)",
                        "job.sql:10:1: warning: GroupAggregate(k)");
    }

    @Test
    void failsOnlyQueriesThatRequireAnotherDialect() throws IOException {
        Path script =
                writeFile(
                        "job.sql",
                        TABLE
                                + """
                                set table.sql-dialect=hive;
                                CREATE TABLE h (k STRING) STORED AS parquet TBLPROPERTIES ('a' = 'b');
                                SELECT k FROM t LATERAL VIEW explode(split(k, ',')) x AS part;
                                set table.sql-dialect=default;
                                set table.exec.state.ttl=6 h;
                                SELECT DISTINCT k FROM t;
                                """);

        CommandResult result = CommandResult.runCommand("explain", script);

        assertThat(result.err()).hasLineCount(1).contains("job.sql:4:", "dialect");
        assertThat(result.out()).contains("Fragment 6h");
    }

    @Test
    void acceptsDirectories() throws IOException {
        Path initScript = writeFile("jobs/tables.sql", TABLE);
        String query = "SELECT /*+ STATE_TTL('%s') */ DISTINCT %s FROM t";
        writeFile("jobs/a.sql", query.formatted("1h", "k"));
        writeFile("jobs/deep/b.SQL", query.formatted("2h", "v"));
        Path jobsDirectory = initScript.getParent();
        Path savedReport = directory.resolve("pinned.json");

        assertThat(CommandResult.runCommand("check", jobsDirectory, "-i", initScript))
                .isEqualTo(new CommandResult(0, "", ""));
        assertThat(
                        CommandResult.runCommand(
                                "explain", jobsDirectory, "-i", initScript, "-o", savedReport))
                .isEqualTo(new CommandResult(0, "", ""));
        assertThat(
                        CommandResult.runCommand(
                                        "diff", savedReport, jobsDirectory, "-i", initScript)
                                .exitCode())
                .isZero();

        String savedJson = Files.readString(savedReport);
        writeFile("jobs/a.sql", "SELECT nothing FROM t");
        writeFile("jobs/deep/b.SQL", query.formatted("3h", "v"));
        CommandResult changed =
                CommandResult.runCommand("diff", savedReport, jobsDirectory, "-i", initScript);
        assertThat(changed.exitCode()).isEqualTo(2);
        assertThat(changed.err()).contains("a.sql:1:8: ");
        assertThat(changed.out()).contains("GroupAggregate(v): 2h -> 3h").doesNotContain("Removed");
        assertThat(
                        CommandResult.runCommand(
                                        "explain",
                                        jobsDirectory,
                                        "-i",
                                        initScript,
                                        "-o",
                                        savedReport)
                                .err())
                .contains("Not written");
        assertThat(savedReport).hasContent(savedJson);
        assertThat(
                        CommandResult.runCommand(
                                        "check", Files.createDirectory(directory.resolve("empty")))
                                .err())
                .contains("no script");
    }

    @Test
    void loadsJarClassesForEachScript() throws IOException {
        Path jar = FunctionJar.buildJar(directory);
        String sql =
                TABLE
                        + "CREATE FUNCTION f AS 'Shout'; SELECT f(box, 1) FROM (SELECT f(k, k) box FROM t);";
        String sqlWithAddJar = "ADD JAR '" + jar + "';" + sql;

        assertThat(
                        CommandResult.runCommand(
                                "check",
                                "-j",
                                jar,
                                writeFile("a.sql", sql),
                                writeFile("b.sql", sql)))
                .isEqualTo(new CommandResult(0, "", ""));
        assertThat(
                        CommandResult.runCommand(
                                "check",
                                writeFile("c.sql", sqlWithAddJar),
                                writeFile("d.sql", sqlWithAddJar)))
                .isEqualTo(new CommandResult(0, "", ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"explain", "check", "diff"})
    void failsIfReportCannotBeWritten(String command) throws IOException {
        String script = writeFile("job.sql", TABLE + "SELECT DISTINCT k FROM t").toString();
        StringWriter err = new StringWriter();

        assertThat(
                        Main.executeCommand(
                                new PrintWriter(new BrokenWriter()),
                                new PrintWriter(err),
                                command,
                                script,
                                script))
                .isEqualTo(2);
        assertThat(err.toString()).contains("Cannot write the report to standard output");
        if (!command.equals("diff")) {
            assertThat(
                            CommandResult.runCommand(
                                    command, script, "-o", directory.resolve("missing/report")))
                    .isEqualTo(
                            new CommandResult(
                                    2,
                                    "",
                                    directory.resolve("missing/report")
                                            + ": Cannot write the report: No such file or directory\n"));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"v > 30天", "v é 1", "v IN (1，2)"})
    void printsNonAsciiCharacterOfSyntaxError(String condition) throws IOException {
        Path script = writeFile("job.sql", TABLE + "SELECT k FROM t WHERE " + condition + ";");

        assertThat(CommandResult.runCommand("check", script).err())
                .contains("job.sql:2:", condition.replaceAll("\\p{ASCII}", ""))
                .doesNotContain("\\u");
    }
}
