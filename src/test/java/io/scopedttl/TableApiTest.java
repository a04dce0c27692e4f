// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import static java.time.Duration.ofHours;
import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.support.ExplainOutput;
import io.scopedttl.support.TableEnvironments;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.Test;

class TableApiTest {
    private final TableEnvironment env = TableEnvironments.createWithPlugin();

    private static Table createCounts(TableEnvironment env) {
        return env.from("clicks")
                .groupBy($("visitor"))
                .select($("visitor"), $("id").count().as("n"));
    }

    private static Table createHistogram(Table counts) {
        return counts.groupBy($("n")).select($("n"), $("visitor").count());
    }

    private static ExplainOutput explainTable(Table table) {
        return new ExplainOutput(table.explain());
    }

    @Test
    void prefersInnerRetentionAndPreservesPlan() {
        Table inner = ScopedTtl.withRetention(createCounts(env), ofHours(1));
        ExplainOutput scoped =
                explainTable(ScopedTtl.withRetention(createHistogram(inner), Duration.ZERO));

        assertThat(scoped.getRetentions())
                .containsExactly("GroupAggregate [1h]", "GroupAggregate [never]");
        assertThat(scoped.getPlan())
                .isEqualTo(
                        explainTable(
                                        createHistogram(
                                                createCounts(TableEnvironments.createBaseline())))
                                .getPlan());
    }

    @Test
    void preservesHintsOfOtherwiseIdenticalQueries() {
        String query = "SELECT /*+ STATE_TTL('%s') */ page, COUNT(*) FROM clicks GROUP BY page";
        Table union =
                env.sqlQuery(query.formatted("1h")).unionAll(env.sqlQuery(query.formatted("9d")));

        assertThat(explainTable(union).getRetentions())
                .containsExactly("GroupAggregate [1h]", "GroupAggregate [9d]");
    }

    @Test
    void preservesHintOfEachViewDefinition() {
        String view =
                "CREATE TEMPORARY VIEW v AS SELECT /*+ STATE_TTL('%s') */ DISTINCT page FROM clicks";
        env.executeSql(view.formatted("1h"));
        Table before = env.sqlQuery("SELECT * FROM v");
        env.executeSql("DROP TEMPORARY VIEW v");
        env.executeSql(view.formatted("9d"));

        assertThat(explainTable(before.unionAll(env.sqlQuery("SELECT * FROM v"))).getRetentions())
                .containsExactly("GroupAggregate [1h]", "GroupAggregate [9d]");
    }

    @Test
    void preservesTableApiRetentionInSqlView() {
        env.createTemporaryView("counts", ScopedTtl.withRetention(createCounts(env), ofHours(1)));

        assertThat(explainTable(env.sqlQuery("SELECT MAX(n) FROM counts")).getRetentions())
                .containsExactly("GroupAggregate [1h]", "GroupAggregate [36h]");
    }

    @Test
    void preservesViewHintInTableApi() {
        env.executeSql("CREATE VIEW v AS SELECT /*+ STATE_TTL('2h') */ DISTINCT page FROM clicks");

        assertThat(explainTable(env.from("v")).getRetentions())
                .containsExactly("GroupAggregate [2h]");
    }

    @Test
    void usesLongestRetentionForTableSharedBySinks() {
        Table shared = env.sqlQuery("SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor");
        Table maxima = shared.groupBy($("n")).select($("n"), $("visitor").max());
        String text =
                env.createStatementSet()
                        .addInsert(
                                "out1",
                                ScopedTtl.withRetention(createHistogram(shared), ofHours(1)))
                        .addInsert("out2", ScopedTtl.withRetention(maxima, ofHours(2)))
                        .explain();

        assertThat(new ExplainOutput(text).getRetentions())
                .containsExactly(
                        "GroupAggregate [2h]", "GroupAggregate [2h]", "GroupAggregate [1h]");
    }

    @Test
    void appliesHintInsideTemporalTableFunction() {
        Table history =
                env.sqlQuery(
                        "SELECT /*+ STATE_TTL('1h') */ visitor who, ts changed,"
                                + " SUM(cents) OVER (PARTITION BY visitor ORDER BY ts) spent FROM sales");
        env.createTemporarySystemFunction(
                "spending", history.createTemporalTableFunction($("changed"), $("who")));
        Table joined =
                env.from("clicks")
                        .joinLateral(call("spending", $("ts")), $("visitor").isEqual($("who")))
                        .select($("id"), $("spent"));

        assertThat(explainTable(joined).getRetentions())
                .containsExactly("OverAggregate [1h]", "TemporalJoin [36h]");
    }

    @Test
    void distinguishesAppendOnlyFromUpdatingTables() {
        UnaryOperator<String> deduplicate =
                order ->
                        "SELECT id, ms FROM (SELECT /*+ STATE_TTL('1h') */ *, ROW_NUMBER() OVER"
                                + (" (PARTITION BY id ORDER BY pt " + order + ") rn FROM clicks)")
                                + " WHERE rn = 1";

        assertThat(ScopedTtl.isAppendOnly(env.sqlQuery(deduplicate.apply("ASC")))).isTrue();
        assertThat(ScopedTtl.isAppendOnly(env.sqlQuery(deduplicate.apply("DESC")))).isFalse();
        assertThat(ScopedTtl.isAppendOnly(env.from("clicks"))).isTrue();
        assertThat(ScopedTtl.isAppendOnly(env.from("pages"))).isFalse();
    }

    @Test
    void rejectsSubMillisecondRetention() {
        assertThatThrownBy(() -> ScopedTtl.withRetention(createCounts(env), Duration.ofNanos(5)))
                .isInstanceOf(ValidationException.class)
                .hasMessageContaining("shorter than a millisecond");
    }

    @Test
    void rejectsEnvironmentCreatedWithoutPlugin() {
        assertThatThrownBy(() ->
                        ScopedTtl.isAppendOnly(createCounts(TableEnvironments.createBaseline())))
                .isInstanceOf(ValidationException.class)
                .hasMessageContaining("created without scoped-ttl");
    }

    @Test
    void ignoresHintsInBatchMode() {
        TableEnvironment batch = TableEnvironment.create(EnvironmentSettings.inBatchMode());
        String query = "SELECT %s COUNT(*) FROM (SELECT 1 UNION SELECT 2) %s t";
        String hint = "/*+ STATE_TTL('1h') */";

        assertThat(batch.explainSql(query.formatted(hint, hint)))
                .isEqualTo(batch.explainSql(query.formatted("", "")));
    }
}
