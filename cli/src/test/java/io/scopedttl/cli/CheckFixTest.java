// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static io.scopedttl.cli.CommandResult.runCommand;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Tests {@code check --fix} and {@code check --diff}. */
class CheckFixTest {
    private static final String TABLE =
            "CREATE TABLE t (k STRING, v INT) WITH ('connector' = 'kafka', 'format' = 'json');\n";
    private static final String QUERY = "SELECT DISTINCT k FROM t;";
    private static final String FIXED_QUERY = "SELECT /*+ STATE_TTL('1d') */ DISTINCT k FROM t;";

    @TempDir Path directory;

    private Path writeFile(String name, String text) throws IOException {
        return CommandResult.writeFile(directory.resolve(name), text);
    }

    @Test
    void preservesAllBytesOutsideTheEdits() throws IOException {
        String template = "\uFEFF-- 天\r\n" + TABLE + "\r\t/* 😀 */ %s  \r\n-- $${text}";
        Path script = writeFile("job.sql", template.formatted(QUERY));

        CommandResult result = runCommand("check", "--fix", script);

        assertThat(result.exitCode()).as(result.err()).isZero();
        assertThat(result.out()).isEmpty();
        assertThat(result.err()).contains("Wrote " + script, ": fixed: ", "[unbounded-state]");
        assertThat(Files.readString(script)).isEqualTo(template.formatted(FIXED_QUERY));
        assertThat(runCommand("check", "--fix", script)).isEqualTo(new CommandResult(0, "", ""));
    }

    @Test
    void fixesSeveralScriptsAndTheirInitScript() throws IOException {
        Path initScript = writeFile("tables.sql", TABLE + "CREATE VIEW v AS " + QUERY);
        Path first = writeFile("a.sql", "SELECT * FROM v;");
        Path second = writeFile("b.sql", QUERY);
        Files.createSymbolicLink(directory.resolve("link.sql"), second);

        CommandResult result = runCommand("check", "--fix", "-i", initScript, directory);

        assertThat(result.exitCode()).as(result.toString()).isZero();
        assertThat(initScript).hasContent(TABLE + "CREATE VIEW v AS " + FIXED_QUERY);
        assertThat(first).hasContent("SELECT * FROM v;");
        assertThat(second).hasContent(FIXED_QUERY);
    }

    @Test
    void recognizesInitScriptUnderAnotherPath() throws IOException {
        Path initScript = writeFile("tables.sql", TABLE);
        Path script = writeFile("job.sql", QUERY);
        Path link = Files.createSymbolicLink(directory.resolve("link.sql"), initScript);

        CommandResult result =
                runCommand(
                        "check",
                        "--fix",
                        "-i",
                        initScript,
                        "-i",
                        link,
                        directory,
                        directory.resolve("./tables.sql"));

        assertThat(result.exitCode()).as(result.toString()).isZero();
        assertThat(script).hasContent(FIXED_QUERY);
    }

    @Test
    void runsInitScriptOnceUnderAnotherPath() throws IOException {
        Path initScript = writeFile("tables.sql", TABLE);

        CommandResult result =
                runCommand("run", "-i", initScript, directory.resolve("./tables.sql"));

        assertThat(result.exitCode()).as(result.toString()).isZero();
    }

    @Test
    void printsRemainingFindingsAtTheirNewPositions() throws IOException {
        String option = "CREATE TABLE u (k INT) WITH ('connector' = 'kafka', 'state.ttl' = '1h');";
        Path script = writeFile("job.sql", TABLE + QUERY + option);

        CommandResult result = runCommand("check", "--fix", script);

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.out())
                .contains("[foreign-setting]")
                .isEqualTo(runCommand("check", script).out());
        assertThat(script).hasContent(TABLE + FIXED_QUERY + option);
    }

    @Test
    void changesNoFileIfOneIsReadOnly() throws IOException {
        Path writable = writeFile("a.sql", TABLE + QUERY);
        Path readOnly = writeFile("b.sql", TABLE + QUERY);
        Files.setPosixFilePermissions(readOnly, PosixFilePermissions.fromString("r--r--r--"));

        assertThat(runCommand("check", "--fix", directory))
                .isEqualTo(
                        new CommandResult(
                                2,
                                "",
                                readOnly
                                        + ": Cannot write the edits: The file is read-only\n"
                                        + "No file was changed.\n"));
        assertThat(writable).hasContent(TABLE + QUERY);
    }

    @Test
    void changesNoFileIfStatementCannotBePlanned() throws IOException {
        String sql = TABLE + QUERY + "SELECT nothing FROM t;";
        Path script = writeFile("job.sql", sql);

        CommandResult result = runCommand("check", "--fix", script, directory.resolve("no.sql"));

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).contains("'nothing'", "No such file", "No file was changed.");
        assertThat(script).hasContent(sql);
    }

    @Test
    void preservesVariableReferences() throws IOException {
        String template = TABLE + "SELECT %s STATE_TTL('${ttl}') */ DISTINCT k FROM ${table};";
        Path script = writeFile("job.sql", template.formatted("/*"));

        CommandResult result =
                runCommand("check", "--fix", script, "--var=ttl=1h", "--var=table=t");

        assertThat(result.exitCode()).as(result.toString()).isZero();
        assertThat(script).hasContent(template.formatted("/*+"));
    }

    @Test
    void rejectsEditThatOverwritesVariable() throws IOException {
        String sql = TABLE + "SELECT /*+ STATE_TTL('${ttl}') */ DISTINCT k FROM t;";
        Path script = writeFile("job.sql", sql);

        CommandResult result =
                runCommand("check", "--fix", script, "--var=ttl=9d", "--max-retention=7d");

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).contains("job.sql:2:12: ", "'7d'", "would overwrite ${ttl}");
        assertThat(script).hasContent(sql);
    }

    @Test
    void rejectsOutputThatOverwritesVariableFile() throws IOException {
        Path variables = writeFile("job.env", "ttl=9d");

        CommandResult result =
                runCommand(
                        "check",
                        writeFile("job.sql", TABLE),
                        "--var-file",
                        variables,
                        "-o",
                        variables);

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.err()).contains("would overwrite the variable file");
        assertThat(variables).hasContent("ttl=9d");
    }

    @Test
    void reportsHintThatBelongsInVariableValue() throws IOException {
        String sql = TABLE + "${query};\n";
        Path script = writeFile("job.sql", sql + QUERY);

        CommandResult result =
                runCommand("check", "--fix", script, "--var=query=SELECT DISTINCT v FROM t");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.err())
                .contains("job.sql:2:1: Cannot fix unbounded-state", "the value of ${query}");
        assertThat(script).hasContent(sql + FIXED_QUERY);
    }

    @Test
    void printsPatchWithoutChangingScript() throws IOException {
        Path script = writeFile("job.sql", TABLE + QUERY + "\n");

        CommandResult result = runCommand("check", "--diff", script);

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.out())
                .isEqualTo(
                        "--- a/job.sql\n+++ b/job.sql\n@@ -2,1 +2,1 @@\n-%s\n+%s\n",
                        QUERY, FIXED_QUERY);
        assertThat(result.err())
                .contains("[unbounded-state]", "apply the patch in " + directory.toRealPath());
        assertThat(script).hasContent(TABLE + QUERY);
        assertThat(runCommand("check", "--diff", writeFile("fixed.sql", TABLE + FIXED_QUERY)))
                .isEqualTo(new CommandResult(0, "", ""));
        assertThat(runCommand("check", "--diff", "--fix", script).exitCode()).isEqualTo(2);
    }
}
