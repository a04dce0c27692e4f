// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.SocketTimeoutException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests {@code explain}, {@code check} and {@code diff}. */
class OfflineCommandsTest {
    private static final String TABLE =
            "CREATE TABLE t (k STRING, v INT) WITH ('connector' = 'kafka', 'format' = 'json');\n";
    private static final String SUM_QUERY = "SELECT %s k, SUM(v) FROM t GROUP BY k;";

    @TempDir Path directory;

    private Path writeFile(String name, String text) throws IOException {
        return Files.writeString(directory.resolve(name), text);
    }

    private Path writeSumScript(String name, String retention) throws IOException {
        return writeFile(
                name,
                TABLE
                        + SUM_QUERY.formatted(
                                retention.isEmpty()
                                        ? ""
                                        : "/*+ STATE_TTL('" + retention + "') */"));
    }

    @Test
    void reportsNoFindingsForExamples() throws IOException {
        try (Stream<Path> examples = Files.list(Path.of("../examples"))) {
            assertThat(
                            CommandResult.runCommand(
                                    Stream.concat(
                                                    Stream.of("check"),
                                                    examples.filter(Files::isRegularFile))
                                            .toArray()))
                    .isEqualTo(new CommandResult(0, "", ""));
        }
    }

    @Test
    void checkSetsExitCode() throws IOException {
        Path unbounded = writeSumScript("a.sql", "");
        CommandResult findingsResult = CommandResult.runCommand("check", unbounded);
        assertThat(findingsResult.exitCode()).isEqualTo(1);
        assertThat(findingsResult.out())
                .startsWith(unbounded + ":2:1: warning: ")
                .endsWith(
                        " [unbounded-state]\n  "
                                + unbounded
                                + ":2:7: insert /*+ STATE_TTL('1d') */\n");
        assertThat(
                        CommandResult.runCommand("check", unbounded, "--ignore", "unbounded-state")
                                .exitCode())
                .isZero();
        assertThat(CommandResult.runCommand("check", unbounded, "--ignore", "nonsense").exitCode())
                .isEqualTo(2);
        assertThat(
                        CommandResult.runCommand(
                                        "check",
                                        writeSumScript("b.sql", "8d"),
                                        "--max-retention",
                                        "1 week")
                                .out())
                .contains("error", "[over-maximum]");

        Path invalidScript = writeFile("c.sql", TABLE + "SELECT\n  nothing FROM t");
        CommandResult combinedResult =
                CommandResult.runCommand(
                        "check", invalidScript, directory.resolve("missing.sql"), unbounded);
        assertThat(combinedResult.exitCode()).isEqualTo(2);
        assertThat(combinedResult.out()).isEqualTo(findingsResult.out());
        assertThat(combinedResult.err())
                .contains(invalidScript + ":3:3: ", "missing.sql: No such file");
    }

    @Test
    void readsInitScriptsFirst() throws IOException {
        Path job = writeFile("job.sql", "SELECT * FROM v");
        Path initScript =
                writeFile(
                        "shared.sql",
                        TABLE
                                + "CREATE VIEW v AS "
                                + SUM_QUERY.formatted("/*+ STATE_TTL('1h') */"));
        assertThat(CommandResult.runCommand("explain", job).err())
                .contains("'v' not found", "--init");
        assertThat(CommandResult.runCommand("explain", "--init", initScript, job).out())
                .contains("1h  hint at " + initScript + ":2:29 in view v", "t (kafka)");
    }

    @Test
    void diffComparesScriptsAndSavedReports() throws IOException {
        Path saved = directory.resolve("old.json");
        assertThat(
                        CommandResult.runCommand(
                                        "explain", writeSumScript("old.sql", ""), "-o", saved)
                                .exitCode())
                .isZero();
        assertThat(
                        CommandResult.runCommand("diff", saved, writeSumScript("same.sql", "0"))
                                .exitCode())
                .isZero();

        Path hinted = writeSumScript("new.sql", "1h");
        CommandResult changed = CommandResult.runCommand("diff", saved, hinted);
        assertThat(changed.exitCode()).isEqualTo(1);
        assertThat(changed.out()).contains("GroupAggregate(k): never -> 1h", "savepoint restores");
        assertThat(CommandResult.runCommand("diff", saved, hinted, "--backend", "forst").out())
                .contains("with forst, its savepoint restores");
        assertThat(CommandResult.runCommand("diff", saved, hinted, "--flink", "1.9").exitCode())
                .isEqualTo(2);
        assertThat(CommandResult.runCommand("diff", writeFile("bad.json", "{}"), hinted).err())
                .contains("bad.json: Not a report");
    }

    @Test
    void hasNoSideEffectsAndPrintsNoOptionValues() throws IOException {
        try (ServerSocket server = new ServerSocket(0, 9, InetAddress.getLoopbackAddress())) {
            Path script =
                    writeFile(
                            "job.sql",
                            """
                            SET 's3.secret-key' = 'hunter2';
                            ADD JAR 'http://hunter2@HOST/a.jar';
                            CREATE FUNCTION f AS 'a.B' USING JAR 'http://hunter2@HOST/b.jar';
                            CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = 'DIR/hunter2');
                            CREATE TABLE t (k STRING, v INT) WITH ( -- hunter2
                              'connector' = 'filesystem', 'path' = 'hdfs://HOST/hunter2', 'format' = 'parquet')
                              -- WITH ('password' = 'hunter2')
                              ;
                            ALTER TABLE t SET ('topic' = 'hunter2');
                            CREATE TABLE db (k STRING PRIMARY KEY NOT ENFORCED, v INT) WITH ('connector' = 'jdbc', 'url' = 'jdbc:mysql://HOST/hunter2');
                            CALL lake.sys.compact('hunter2');
                            COMPILE PLAN 'DIR/plan.json' FOR INSERT INTO db /*+ OPTIONS('user' = 'hunter2') */
                              SELECT k, SUM(v) FROM t /*+ OPTIONS('user' = 'hunter2') */ GROUP BY k;
                            CREATE TABLE lake.dw.copy WITH ('bucket' = 'hunter2') AS SELECT k, v FROM t;
                            CREATE MATERIALIZED TABLE lake.dw.m WITH ('bucket' = 'hunter2') FRESHNESS = INTERVAL '9' SECOND
                              AS SELECT /*+ STATE_TTL('2h') */ DISTINCT k FROM t;
                            """
                                    .replace("HOST", "127.0.0.1:" + server.getLocalPort())
                                    .replace("DIR", directory.toString()));
            for (String format : List.of("text", "json", "html")) {
                CommandResult result =
                        CommandResult.runCommand("explain", script, "--format", format);
                assertThat(result.out())
                        .as(result.err())
                        .contains("lake.dw.copy", "2h")
                        .doesNotContain("hunter2");
            }
            server.setSoTimeout(1);
            assertThatThrownBy(server::accept).isInstanceOf(SocketTimeoutException.class);
            assertThat(directory.toFile().list()).containsExactly("job.sql");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "explain", "check", "diff"})
    void helpListsExitCodes(String command) {
        assertThat(CommandResult.runCommand("--help").out()).contains(command);
        assertThat(CommandResult.runCommand(command, "--help").out())
                .contains("--jar", "Exit codes:");
    }
}
