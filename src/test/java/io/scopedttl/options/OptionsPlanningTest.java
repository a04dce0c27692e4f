// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.ScopedTtl;
import io.scopedttl.report.Report;
import io.scopedttl.runtime.Retention;
import io.scopedttl.support.TableEnvironments;
import java.time.Duration;
import org.apache.flink.table.api.CompiledPlan;
import org.apache.flink.table.api.ExplainDetail;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests how hint options are parsed, inherited, stored and rejected. */
class OptionsPlanningTest {
    private static final String COUNT_QUERY =
            "SELECT %s page, COUNT(*) n FROM clicks GROUP BY page";

    private final TableEnvironment tables = TableEnvironments.createWithPlugin();

    private static String formatHint(String arguments) {
        return "/*+ STATE_TTL(" + arguments + ") */";
    }

    @Test
    void inheritsAndOverridesOptionsTogetherWithDuration() {
        tables.executeSql(
                "CREATE VIEW v AS "
                        + COUNT_QUERY.formatted(formatHint("'2h', refresh_on_read, 'Event_Time'")));
        String outer =
                "SELECT " + formatHint("'1h', EVENT_TIME") + " n, COUNT(*) FROM %s GROUP BY n";
        assertThat(tables.explainSql(outer.formatted("v")))
                .contains("key=[page]) ttl=[2h EVENT_TIME REFRESH_ON_READ]");
        assertThat(tables.explainSql(outer.formatted("(" + COUNT_QUERY.formatted("") + ")")))
                .contains("key=[page]) ttl=[1h EVENT_TIME]");
        assertThat(
                        tables.explainSql(
                                outer.formatted(
                                        "(" + COUNT_QUERY.formatted(formatHint("'3h'")) + ")")))
                .contains("key=[page]) ttl=[3h]");
    }

    @Test
    void appliesOptionsToNamedInputs() {
        assertThat(
                        tables.explainSql(
                                "SELECT "
                                        + formatHint("'0', EVENT_TIME, 's' = '1d'")
                                        + " c.id FROM clicks c JOIN sales s ON c.id = s.click"))
                .contains("ttl=[never, 1d EVENT_TIME]");
    }

    @Test
    void supportsOptionsInTableApi() {
        Table counts =
                ScopedTtl.withRetention(
                        tables.sqlQuery(COUNT_QUERY.formatted("")),
                        Duration.ofHours(1),
                        Retention.Option.EVENT_TIME);
        Report report = Report.fromJson(ScopedTtl.report(counts).toJson());
        assertThat(report.toString()).containsPattern("key page +1h EVENT_TIME");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    EVENT_TIME           | id FROM clicks GROUP BY id | EVENT_TIME needs a duration
                    '1h', EVENTTIME      | id FROM clicks GROUP BY id | only EVENT_TIME, REFRESH_ON_READ or
                    '1h', EVENT_TIME     | c.id FROM clicks c JOIN visitors v ON c.visitor = v.id | the Join reads visitors, which has none
                    '1h', EVENT_TIME     | SUM(ms) OVER (ORDER BY ts ROWS 3 PRECEDING) FROM clicks | OverAggregate, which cleans up with wall-clock timers
                    '1h', EVENT_TIME     | SUM(ms) OVER (PARTITION BY id ORDER BY ms) FROM clicks | OverAggregate, which cleans up with wall-clock timers
                    """)
    void reportsPositionAndCauseOfRejectedOption(
            String arguments, String querySuffix, String expectedCause) {
        assertThatThrownBy(() ->
                        tables.explainSql("\nSELECT " + formatHint(arguments) + " " + querySuffix))
                .hasMessageContainingAll("line 2, column", expectedCause);
    }

    @Test
    void mergesRefreshOnReadButRejectsMixedClocksForSharedOperator() {
        tables.executeSql("CREATE VIEW v AS " + COUNT_QUERY.formatted(""));
        String sql =
                "SELECT %s page, n FROM v UNION ALL SELECT "
                        + formatHint("'2h'")
                        + " page, n FROM v";
        assertThat(tables.explainSql(sql.formatted(formatHint("'1h', REFRESH_ON_READ"))))
                .contains("ttl=[2h REFRESH_ON_READ] shared");
        assertThatThrownBy(() -> tables.explainSql(sql.formatted(formatHint("'1h', EVENT_TIME"))))
                .hasMessageContainingAll("different clocks", "Give its own SELECT a hint");
    }

    @ParameterizedTest
    @ValueSource(strings = {"EVENT_TIME", "REFRESH_ON_READ"})
    void storesOptionsInCompiledPlanAndFailsWithoutRuntime(String option) {
        CompiledPlan compiled =
                tables.compilePlanSql(
                        "INSERT INTO out1 " + COUNT_QUERY.formatted(formatHint("'1h', " + option)));
        compiled.explain();
        PlanReference plan = PlanReference.fromJsonString(compiled.asJsonString());
        assertThat(
                        TableEnvironments.createWithPlugin()
                                .loadPlan(plan)
                                .explain(ExplainDetail.JSON_EXECUTION_PLAN))
                .contains("with state TTL 1h " + option);
        assertThatThrownBy(() -> TableEnvironments.createBaseline().loadPlan(plan).execute())
                .hasMessageContaining("this plan needs scoped-ttl for " + option);

        tables.getConfig().set("scoped-ttl.runtime.enabled", "false");
        assertThatThrownBy(() -> tables.loadPlan(plan).execute())
                .hasMessageContaining(option + " cannot hold");
        assertThatThrownBy(() ->
                        tables.explainSql(COUNT_QUERY.formatted(formatHint("'1h', " + option))))
                .hasMessageContaining(option + " cannot hold");
    }
}
