// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.cli.launch.FlinkDistribution;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.ArrayUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the behavior that a deployment pipeline relies on when it uses the commands as a gate. */
class DeploymentGateTest {
    private static final String TABLES =
            """
            CREATE TABLE t (k STRING, v INT, tags ARRAY<STRING>, ts TIMESTAMP(3), pt AS PROCTIME(), WATERMARK FOR ts AS ts) WITH ('connector' = 'kafka');
            CREATE TABLE files (k STRING, n BIGINT) WITH ('connector' = 'filesystem');
            CREATE TABLE s (k STRING, n BIGINT) WITH ('connector' = 'blackhole');
            CREATE VIEW counts AS SELECT k, COUNT(*) n FROM t GROUP BY k;
            """;
    private static final String COUNT_QUERY =
            "SELECT /*+ STATE_TTL('1h') */ k, COUNT(*) FROM t GROUP BY k;";

    @TempDir Path directory;

    private Path writeFile(String name, String text) throws IOException {
        return CommandResult.writeFile(directory.resolve(name), text);
    }

    private CommandResult runCommand(Object... arguments) throws IOException {
        return CommandResult.runCommand(
                ArrayUtils.addAll(arguments, "--init", writeFile("tables.sql", TABLES)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT * FROM counts\nEXECUTE STATEMENT SET BEGIN INSERT INTO s SELECT 'a', 1; END;",
                "SHOW TABLES\nSELECT * FROM counts;"
            })
    void reportsMissingSemicolonInsteadOfSkippingJob(String sql) throws IOException {
        CommandResult result = runCommand("check", writeFile("job.sql", sql));

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).contains("job.sql:2:");
    }

    @Test
    void continuesPlanningAfterInvalidSetting() throws IOException {
        CommandResult result =
                runCommand(
                        "explain",
                        writeFile(
                                "job.sql",
                                "SET 'execution.runtime-mode' = 'bach';\n" + COUNT_QUERY));

        assertThat(result.err()).contains("job.sql:1", "bach");
        assertThat(result.out()).contains("Fragment 1h");
    }

    @Test
    void proposesInitScriptEditValidForAllScripts() throws IOException {
        writeFile("jobs/a.sql", "SELECT * FROM counts;");
        writeFile("jobs/b.sql", "SELECT /*+ STATE_TTL('30d') */ SUM(n), n FROM counts GROUP BY n;");

        assertThat(runCommand("check", directory.resolve("jobs")).out())
                .contains("STATE_TTL('30d')")
                .doesNotContain("STATE_TTL('1d')");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "SET 'table.exec.state.ttl' = '30d'; SET 'state.backend.gemini.ttl.ms' = '60000'; SELECT * FROM counts | foreign-setting | : replace",
                "/* scoped-ttl: ignore unbounded-state */ SELECT * FROM counts; SELECT n FROM counts | STATE_TTL('0') | '1d'",
                "SELECT * FROM (SELECT /*+ STATE_TTL('t' = '2h') */ *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY pt) r FROM t) WHERE r = 1 | with STATE_TTL('2h') | '1d'",
                "SELECT /* STATE_TTL('30d') as agreed */ k, COUNT(*) FROM t GROUP BY k | /*+ STATE_TTL('30d') */ /* as agreed */ | '1d'",
                "CREATE VIEW v AS SELECT DISTINCT k FROM t; ALTER VIEW v RENAME TO w; SELECT * FROM w | job.sql:1:18: warning | view",
                "/* scoped-ttl: ignore over-maximum because unbounded-state is fine */ SELECT * FROM counts | [unbounded-state] | unknown-code"
            })
    void checkRespectsExistingSettingsHintsAndComments(
            String sql, String expectedText, String unexpectedText) throws IOException {
        assertThat(
                        runCommand("check", writeFile("job.sql", sql))
                                .out()
                                .replace(directory.toString(), ""))
                .contains(expectedText)
                .doesNotContain(unexpectedText);
    }

    @Test
    void acceptsMultilineSuppressionComment() throws IOException {
        Path script =
                writeFile(
                        "job.sql",
                        "/* scoped-ttl: ignore over-maximum,\n * unbounded-state */ SELECT * FROM counts");
        assertThat(runCommand("check", script).exitCode()).isZero();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "INSERT INTO files SELECT a.k, b.v%s FROM (SELECT k FROM t) a JOIN (SELECT CAST(v AS BIGINT) v FROM t) b ON a.k = CAST(b.v AS STRING) | + 1 | + 2 | fit as before",
                "INSERT INTO files SELECT k, v%s FROM (SELECT k FROM t) a, (SELECT CAST(v AS BIGINT) v FROM t) b | + 1 | \"\" | the writer of files has another id",
                "SELECT COUNT(*) FROM t GROUP BY CAST(CAST(ts AS %s) AS STRING) | DATE | TIME | computes something else",
                "SET 'table.local-time-zone' = '%s'; SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(pt), INTERVAL '1' DAY)) GROUP BY window_start, window_end | UTC | Asia/Tokyo | computes something else",
                "SELECT COUNT(*) FROM TABLE(TUMBLE((SELECT UPPER(k) `%1$s`, ts FROM t), DESCRIPTOR(ts), INTERVAL '1' HOUR)) GROUP BY `%1$s`, window_start, window_end | size | h | fit as before",
                "%s SELECT tag, COUNT(*) FROM t, UNNEST(tags) x(tag) GROUP BY tag | ; | CREATE VIEW unused AS SELECT g FROM t, UNNEST(tags) x(g); | fit as before"
            })
    void diffDistinguishesChangedFromEquivalentPlans(
            String sql, String before, String after, String expectedCompatibility)
            throws IOException {
        assertThat(
                        runCommand(
                                        "diff",
                                        writeFile("old.sql", sql.formatted(before)),
                                        writeFile("new.sql", sql.formatted(after)))
                                .out())
                .contains(expectedCompatibility);
    }

    @Test
    void comparesDirectoriesByRelativePath() throws IOException {
        writeFile("old/a/job.sql", COUNT_QUERY);
        writeFile("new/a/job.sql", COUNT_QUERY.replace("1h", "0"));
        writeFile("old/b/job.sql", COUNT_QUERY);
        writeFile("new/b/job.sql", "SELECT nothing;");
        writeFile("new/c/job.sql", COUNT_QUERY);

        assertThat(runCommand("diff", directory.resolve("old"), directory.resolve("new")).out())
                .contains("a/job.sql: Query:", "1h -> never", "c/job.sql: Added")
                .doesNotContain("b/job.sql");
    }

    @Test
    void omitsPasswordsFromErrorOutput() throws IOException {
        Path script =
                writeFile(
                        "job.sql",
                        "SELECT * FROM t /*+ OPTIONS(password='hunter2') */ o WHERE EXISTS (SELECT 1 FROM UNNEST(o.tags) x(g) WHERE g = 'a');");
        assertThat(runCommand("check", script).toString()).doesNotContain("hunter2");

        writeFile("flink/conf/config.yaml", "s3.secret-key: *hunter2\n");
        assertThatThrownBy(() -> FlinkDistribution.loadOptions(directory.resolve("flink")))
                .hasMessageContaining("line 1")
                .hasMessageNotContaining("hunter2");

        PrintStream originalErr = System.err;
        ByteArrayOutputStream capturedErr = new ByteArrayOutputStream();
        System.setErr(new PrintStream(capturedErr, true, UTF_8));
        try {
            runCommand("check", script, "--var", "password=hunter\"2");
        } finally {
            System.setErr(originalErr);
        }
        assertThat(capturedErr.toString(UTF_8)).doesNotContain("hunter");
    }

    @Test
    void redactsPasswordsInGroupKeysAndEscapedForms() throws IOException {
        Path script =
                writeFile(
                        "salted.sql",
                        """
                        CREATE TABLE t (k STRING) WITH ('connector' = 'datagen');
                        CREATE VIEW v AS SELECT /*+ STATE_TTL('1h') */ COUNT(*) n FROM t GROUP BY SHA256(k || '${password}');
                        """
                                + "SELECT * FROM v;");
        Path showScript =
                writeFile(
                        "shown.sql",
                        Files.readString(script)
                                .replace(
                                        "SELECT * FROM v;",
                                        "SHOW CREATE VIEW v; EXPLAIN JSON_EXECUTION_PLAN SELECT * FROM v;"));

        for (String password :
                List.of("password=hunter2", "password=hunter\"2\\x", "password=hunter''2")) {
            assertThat(CommandResult.runCommand("explain", script, "--var", password).out())
                    .contains("SHA256(k || '******')")
                    .doesNotContain("hunter");
            assertThat(CommandResult.runCommand("run", showScript, "--var", password).out())
                    .contains("******")
                    .doesNotContain("hunter");
        }
    }
}
