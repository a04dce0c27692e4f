// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import static org.apache.flink.table.api.Expressions.$;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.report.Report;
import io.scopedttl.support.ExplainOutput;
import io.scopedttl.support.OfflineReports;
import io.scopedttl.support.TableEnvironments;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests {@code scoped-ttl.table-ttl.NAME} outside plain SQL, which golden/table-ttl.sql covers. */
class TableTtlTest {
    private static final String PREFIX = "scoped-ttl.table-ttl.";
    private static final String JOIN =
            "SELECT c.id, v.id FROM clicks c JOIN visitors v ON c.visitor = v.id";
    private static final String EVENTS_DDL =
            "CREATE TABLE state_ttl_events (id INT) WITH ('connector' = 'datagen');\n";

    @TempDir Path directory;

    @Test
    void appliesToTablesAndViewsInTableApi() {
        TableEnvironment env = TableEnvironments.createWithPlugin();
        env.createTemporaryView("adults", env.from("visitors").filter($("age").isGreater(17)));
        env.getConfig().set(PREFIX + "adults", "0").set(PREFIX + "sales", "2h");
        Table join = env.from("sales").join(env.from("adults"), $("visitor").isEqual($("id")));

        assertThat(new ExplainOutput(join.explain()).getRetentions())
                .containsExactly("Join [2h, never]");
    }

    @Test
    void storesRetentionInCompiledPlan() {
        TableEnvironment env = TableEnvironments.createWithPlugin();
        env.getConfig().set(PREFIX + "visitors", "2h");

        assertThat(env.compilePlanSql("INSERT INTO out1 " + JOIN).asJsonString())
                .containsSubsequence("\"36 h\"", "leftState", "\"2 h\"", "rightState")
                .contains("scoped-ttl.output");
    }

    @Test
    void leavesOtherStatementsUnchanged() {
        String query = "SELECT country, COUNT(*) FROM pairs GROUP BY country";
        TableEnvironment env = TableEnvironments.createWithPlugin();
        TableEnvironment baseline = TableEnvironments.createBaseline();
        env.getConfig().set(PREFIX + "sales", "2h");
        for (TableEnvironment each : new TableEnvironment[] {env, baseline}) {
            each.executeSql(
                    "CREATE VIEW pairs AS SELECT /*+ STATE_TTL('v' = '1d') */ v.country FROM clicks c JOIN visitors v ON c.visitor = v.id");
        }

        assertThat(env.explainSql(query)).isEqualTo(baseline.explainSql(query));
    }

    @Test
    void ignoresSettingInBatchMode() {
        TableEnvironment env = TableEnvironment.create(EnvironmentSettings.inBatchMode());
        env.getConfig().set(PREFIX + "numbers", "2h");
        env.executeSql("CREATE VIEW numbers AS SELECT 1 AS n");

        assertThat(env.explainSql("SELECT * FROM numbers")).doesNotContain("StateTtlScope");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "events",
                "State_ttl_events",
                "other.state_ttl_events",
                "a.b.c.d",
                "`a",
                "a.",
                ""
            })
    void reportsNameThatMatchesNothing(String name) throws IOException {
        Report report =
                OfflineReports.createReport(
                        directory, EVENTS_DDL + "SET '" + PREFIX + name + "' = '1h';");

        assertThat(OfflineReports.getFindingCodes(report)).containsExactly("unknown-table");
        assertThat(report.findings().getFirst().getPosition().getLine()).isEqualTo(2);
    }

    @Test
    void acceptsTableThatIsCreatedLaterAndSuppressedName() throws IOException {
        String script =
                """
                SET 'scoped-ttl.table-ttl.state_ttl_events' = '1h';
                -- scoped-ttl: ignore unknown-table
                SET 'scoped-ttl.table-ttl.elsewhere' = '1h';
                """;

        assertThat(OfflineReports.createReport(directory, script + EVENTS_DDL).findings())
                .isEmpty();
    }

    @Test
    void reportsInvalidValueOnceAtItsStatement() throws IOException {
        Path script =
                Files.writeString(
                        directory.resolve("job.sql"),
                        EVENTS_DDL
                                + "SET '"
                                + PREFIX
                                + "state_ttl_events' = '1M';\nSELECT * FROM state_ttl_events;");

        assertThatThrownBy(() -> new ScriptPlanner().report(script))
                .hasMessageContainingAll(
                        "job.sql:2", PREFIX + "state_ttl_events", "a minute or a month")
                .hasMessageNotContaining("job.sql:3");
    }
}
