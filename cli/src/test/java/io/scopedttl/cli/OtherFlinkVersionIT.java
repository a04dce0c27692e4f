// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.cli.launch.MavenFlinkResolver;
import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.support.TestTier;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the commands on Flink versions other than the built-in one. */
@Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class OtherFlinkVersionIT {
    /** A job that has a ChangelogNormalize operator only before Flink 2.3. */
    private static final String JOB =
            """
            CREATE TABLE orders (id BIGINT, customer INT) WITH ('connector' = 'kafka');
            CREATE CATALOG lake WITH ('type' = 'paimon');
                CREATE TABLE lake.dw.unused (id BIGINT, region STRING);
            CREATE TABLE s (id BIGINT, region STRING) WITH ('connector' = 'blackhole');
            CREATE TABLE customers (id INT PRIMARY KEY NOT ENFORCED, region STRING) WITH ('connector' = 'upsert-kafka');
            INSERT INTO s SELECT /*+ STATE_TTL('1d', REFRESH_ON_READ) */ o.id, c.region
            FROM orders o JOIN customers /*+ STATE_TTL('0') */ c ON o.customer = c.id;
            """;

    @TempDir Path directory;

    private Path writeJobScript() throws IOException {
        return CommandResult.writeFile(directory.resolve("job.sql"), JOB);
    }

    @Test
    void reportsStatelessScopeDependingOnFlinkVersion() throws IOException {
        assertThat(CommandResult.runCommand("check", writeJobScript()).out())
                .contains("[stateless-scope]");
        CommandResult olderVersionResult =
                CommandResult.runCommand("check", "--flink", "1.20", writeJobScript());
        assertThat(olderVersionResult.exitCode()).as("%s", olderVersionResult).isZero();
    }

    @Test
    void diffPlansOnFlinkVersionOfSavedReport() throws IOException {
        Path savedReport = directory.resolve("pinned.json");
        CommandResult.runCommand(
                "explain",
                "--flink",
                "1.20",
                "-Dstate.backend.type=rocksdb",
                writeJobScript(),
                "-o",
                savedReport);
        Path scriptWithoutHint =
                CommandResult.writeFile(
                        directory.resolve("new.sql"),
                        "SET 'state.backend.type' = 'rocksdb';"
                                + JOB.replace("/*+ STATE_TTL('0') */", ""));

        assertThat(CommandResult.runCommand("diff", savedReport, scriptWithoutHint).out())
                .contains(
                        "ChangelogNormalize(id): never -> 36500d REFRESH_ON_READ",
                        "Flink 1.20 with rocksdb")
                .doesNotContain("not restore");
        assertThat(
                        CommandResult.runCommand(
                                        "diff",
                                        "--old-flink",
                                        "1.20",
                                        writeJobScript(),
                                        writeJobScript())
                                .out())
                .contains("ChangelogNormalize(id): removed", "will not restore");
    }

    @Test
    void diffWarnsOfAReportSavedOnAnotherFlinkVersion() throws IOException {
        String sum =
"""
CREATE TABLE t (k STRING, v INT) WITH ('connector' = 'kafka', 'format' = 'json');
SELECT %s k, SUM(v) FROM t GROUP BY k;
""";
        Path saved = directory.resolve("old.json");
        CommandResult.runCommand(
                "explain",
                CommandResult.writeFile(directory.resolve("old.sql"), sum.formatted("")),
                "-o",
                saved);
        Path hinted =
                CommandResult.writeFile(
                        directory.resolve("new.sql"), sum.formatted("/*+ STATE_TTL('1h') */"));

        assertThat(CommandResult.runCommand("diff", saved, hinted, "--flink", "1.20.3").out())
                .contains("may not restore", "planned with Flink 2.3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"2.2", "1.20"})
    void runsScriptOnSelectedVersion(String flinkVersion) throws IOException {
        Path script =
                CommandResult.writeFile(
                        directory.resolve("run.sql"),
                        Files.readString(Path.of("../examples/replay.sql")) + "SET;SHOW JOBS;");
        CommandResult result = CommandResult.runCommand("run", "--flink", flinkVersion, script);

        assertThat(result.exitCode()).as("%s", result).isZero();
        assertThat(result.out().replace(" ", "")).contains("|+U|6|", "jobname");
        assertThat(result.err()).contains("1h EVENT_TIME REFRESH_ON_READ");
    }

    @Tag(TestTier.FULL)
    @ParameterizedTest
    @FieldSource("io.scopedttl.release.SupportedFlinkVersions#SUPPORTED")
    void treatsKeepFirstDeduplicationAsAppendOnlyAndKeepsViewPositions(String flinkVersion)
            throws IOException {
        Path script =
                CommandResult.writeFile(
                        directory.resolve("first.sql"),
                        """
                        CREATE TABLE a (id INT, k INT, pt AS PROCTIME()) WITH ('connector' = 'kafka');
                        CREATE TABLE c (id INT PRIMARY KEY NOT ENFORCED, x INT) WITH ('connector' = 'upsert-kafka');
                        CREATE VIEW firsts AS SELECT id, k FROM (
                          SELECT /*+ STATE_TTL('2h') */ *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM a) WHERE n = 1;
                        SELECT /*+ STATE_TTL('3d') */ k, COUNT(*) FROM firsts GROUP BY k;
                        SELECT /*+ STATE_TTL('1h', REFRESH_ON_READ) */ c.x FROM (SELECT f.k FROM firsts f JOIN firsts g ON f.k = g.id) t JOIN c ON t.k = c.id;
                        """);

        assertThat(CommandResult.runCommand("check", "--flink", flinkVersion, script).out())
                .doesNotContain("counted-twice");
        assertThat(CommandResult.runCommand("explain", "--flink", flinkVersion, script).out())
                .contains("first.sql:4:14 in view firsts")
                .doesNotContainPattern("Join, .* 36500d");
    }

    @Tag(TestTier.FULL)
    @ParameterizedTest
    @CsvSource({"2.2, '', false", "2.1, '', true", "2.1, /*+ STATE_TTL('1h') */, false"})
    void reportsRetentionIgnoredByLookupJoin(String flinkVersion, String hint, boolean ignored)
            throws IOException {
        Path script =
                CommandResult.writeFile(
                        directory.resolve("lookup.sql"),
                        """
                        SET 'table.optimizer.non-deterministic-update.strategy' = 'TRY_RESOLVE';
                        SET 'table.exec.state.ttl' = '1h';
                        CREATE TABLE c (k INT) WITH ('connector' = 'kafka');
                        CREATE TABLE dim (id INT, y INT) WITH ('connector' = 'jdbc');
                        CREATE VIEW t AS SELECT *, PROCTIME() pt FROM (SELECT k, COUNT(*) n FROM c GROUP BY k);
                        CREATE TABLE s (k INT, n BIGINT, y INT) WITH ('connector' = 'print');
                        INSERT INTO s SELECT %s t.k, t.n, d.y FROM t JOIN dim FOR SYSTEM_TIME AS OF t.pt d ON t.k = d.id;
                        """
                                .formatted(hint));
        CommandResult result = CommandResult.runCommand("explain", "--flink", flinkVersion, script);

        assertThat(result.out())
                .containsPattern("LookupJoin.* " + (ignored ? "never" : "1h") + " ");
        assertThat(result.out().contains("ignores its retention before release 2.2"))
                .as("%s", result)
                .isEqualTo(ignored);
    }

    @Test
    void plansCreateTableAsSelectOnSelectedVersion() throws IOException {
        Path script =
                CommandResult.writeFile(
                        directory.resolve("tables.sql"),
                        JOB
                                + """
                                CREATE OR REPLACE TABLE a WITH ('connector' = 'blackhole') AS SELECT DISTINCT id FROM orders;
                                CREATE MATERIALIZED TABLE b WITH ('connector' = 'blackhole') FRESHNESS = INTERVAL '10' SECOND AS SELECT DISTINCT id FROM orders;
                                """);
        CommandResult result = CommandResult.runCommand("explain", "--flink", "1.20", script);

        assertThat(result.out()).as("%s", result).contains("insert into a,", "insert into b,");
    }

    @Test
    void reportsJobFailureCauseOnSelectedVersion() throws IOException {
        Path script =
                CommandResult.writeFile(
                        directory.resolve("bad.sql"),
                        """
                        CREATE TABLE words (w STRING) WITH ('connector' = 'datagen', 'number-of-rows' = '9');
                        CREATE TABLE s (n INT) WITH ('connector' = 'blackhole');
                        INSERT INTO s SELECT CAST('x' || w AS INT) FROM words;
                        """);
        CommandResult result = CommandResult.runCommand("run", "--flink", "1.20", script);

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.err()).contains("For input string");
    }

    @Test
    void loadsJarsAndOptionsFromDistribution() throws Exception {
        Path home = directory.resolve("flink");
        CommandResult.writeFile(
                home.resolve("conf/config.yaml"),
                """
                state:
                  backend:
                    type: rocksdb
                table.exec.state.ttl: 5 h
                high-availability.type: zookeeper
                rest.port: 1
                """);
        Path lib = Files.createDirectory(home.resolve("lib"));
        assertThat(
                        CommandResult.runCommand("explain", "--flink-home", home, writeJobScript())
                                .err())
                .contains("Not a Flink distribution");
        for (Path jar :
                MavenFlinkResolver.resolveJars(
                        SupportedFlinkVersions.toPatchVersion("1.20"),
                        new PrintWriter(System.err))) {
            Files.createSymbolicLink(lib.resolve(jar.getFileName()), jar);
        }
        Files.copy(FunctionJar.buildJar(directory), lib.resolve("shout.jar"));
        Path script =
                CommandResult.writeFile(
                        directory.resolve("shout.sql"),
                        "CREATE FUNCTION f AS 'Shout'; SELECT f(w), COUNT(*) FROM (VALUES ('a'), ('a')) t(w) GROUP BY w");

        assertThat(CommandResult.runCommand("explain", "--flink-home", home, script).out())
                .contains("on Flink 1.20 with rocksdb", "Fragment 5h");
        CommandResult run = CommandResult.runCommand("run", "--flink-home", home, script);
        assertThat(run.out().replace(" ", "")).as("%s", run).contains("|+U|a!|2|");
    }
}
