// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.OfflineReports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests that a job is checked against the job of another script that writes its table. */
class PipelineCheckTest {
    private static final String UPSERT_TOPIC =
            "'connector' = 'upsert-kafka', 'topic' = 'hunter2', 'properties.bootstrap.servers' = 'b1:9092,b2:9092'";

    private static final String DAILY_WRITER =
            "CREATE TABLE written (d DATE, k STRING, n BIGINT, PRIMARY KEY (d, k) NOT ENFORCED) WITH ("
                    + UPSERT_TOPIC
                    + ");\n"
                    + "INSERT INTO written SELECT CAST(ts AS DATE), k, COUNT(*) FROM ev GROUP BY CAST(ts AS DATE), k;";

    private static final String DAILY_READER =
            "CREATE TABLE t (d DATE, k STRING, n BIGINT, PRIMARY KEY (d, k) NOT ENFORCED) WITH (%s);\n"
                    + "SELECT %s d, SUM(n) FROM t GROUP BY d;";

    @TempDir Path directory;

    @ParameterizedTest
    @CsvSource({
        "b1:9092, B1:9092, ''",
        "'b1:9092,', '', ''",
        "hunter2, other, lost-retraction",
        ":9092, :9093, lost-retraction",
        "hunter2, hunter2;other, lost-retraction"
    })
    void matchesTopicOnSameCluster(String original, String replacement, String expectedCode)
            throws IOException {
        Report report =
                checkScripts(
                        DAILY_READER.formatted(UPSERT_TOPIC.replace(original, replacement), ""),
                        DAILY_WRITER);

        assertThat(String.join(" ", OfflineReports.getFindingCodes(report)))
                .isEqualTo(expectedCode);
    }

    @Test
    void coversPeriodOfWriterAndPrintsNoOptionValue() throws IOException {
        String reader = DAILY_READER.formatted(UPSERT_TOPIC, "/*+ STATE_TTL('1h') */");
        Report report = checkScripts(reader, DAILY_WRITER);

        assertThat(OfflineReports.getFindingCodes(report))
                .containsExactlyInAnyOrder("early-expiry", "lost-retraction");
        assertThat(OfflineReports.applyEdits(reader, report))
                .endsWith(
                        "SELECT /*+ STATE_TTL('2d') */ d, SUM(n) FROM t /*+ STATE_TTL('2d') */ GROUP BY d;");
        assertThat(report.toJson()).contains("writes t").doesNotContain("hunter2", "b1:9092");
    }

    @Test
    void extendsWriterOfRetractions() throws IOException {
        String addTopic = "ALTER TABLE log SET ('topic' = 'log');\n";
        Report report =
                checkScripts(
                        addTopic
                                + "INSERT INTO log SELECT /*+ STATE_TTL('1h') */ k, SUM(v) FROM ev GROUP BY k",
                        addTopic + "SELECT v, COUNT(*) FROM log GROUP BY v");

        Finding finding = report.findings().getFirst();
        assertThat(OfflineReports.getFindingCodes(report)).containsExactly("counted-twice");
        assertThat(finding.message()).contains("GroupAggregate(v) of log at ");
        assertThat(finding.edits())
                .singleElement()
                .asString()
                .contains("job0.sql", "STATE_TTL('1d')");
    }

    /** In each case, a row of {@code ups} can be replaced at any time. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO ups SELECT id, k, v FROM ev ON CONFLICT DO DEDUPLICATE",
                "INSERT INTO ups SELECT id, k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY v DESC) n FROM ev) WHERE n = 1",
                "INSERT INTO ups SELECT id, k, v + 1 FROM ups"
            })
    void derivesNoBoundFromWriter(String writer) throws IOException {
        assertThat(checkScripts(writer, "SELECT k, SUM(v) FROM ups GROUP BY k").findings())
                .anyMatch(finding -> finding.toString().matches(".*job1.sql.*at any time.*"));
    }

    @ParameterizedTest
    @CsvSource({"ev a, 2d", "ev a JOIN (SELECT v FROM ev) b ON a.id = b.v, 0"})
    void endsBoundOfPeriodAtRegularJoinOfWriter(String from, String expectedTtl)
            throws IOException {
        String table = "CREATE TABLE t (d DATE) WITH ('connector' = 'kafka', 'topic' = 't');\n";
        String reader =
                table
                        + "SELECT /*+ STATE_TTL('0') */ SUM(n) FROM (SELECT /*+ STATE_TTL('1h') */ COUNT(*) n FROM t GROUP BY d)";
        Report report =
                checkScripts(
                        reader, table + "INSERT INTO t SELECT CAST(a.ts AS DATE) FROM " + from);

        assertThat(OfflineReports.applyEdits(reader, report))
                .contains("(SELECT /*+ STATE_TTL('" + expectedTtl + "')");
    }

    private Report checkScripts(String... scripts) throws IOException {
        List<Path> files = new ArrayList<>();
        for (String script : scripts) {
            files.add(Files.writeString(directory.resolve("job" + files.size() + ".sql"), script));
        }
        Report report =
                OfflineReports.createPlanner(directory)
                        .check(files, UnaryOperator.identity(), (_, _) -> {});
        assertThat(report.failures()).isEmpty();
        return report;
    }
}
