// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.programs;

import static java.time.Duration.ofHours;
import static org.apache.flink.table.api.Expressions.$;
import static org.apache.flink.table.api.Expressions.call;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScopedTtl;
import io.scopedttl.planner.expiry.HintedNodes;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.Transformations;
import io.scopedttl.runtime.Retention;
import io.scopedttl.support.ExplainOutput;
import io.scopedttl.support.TableEnvironments;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.ArgumentTrait;
import org.apache.flink.table.annotation.StateHint;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.functions.ProcessTableFunction;
import org.apache.flink.table.operations.ModifyOperation;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.runtime.utils.JavaUserDefinedAggFunctions.PandasAggregateFunction;
import org.apache.flink.table.planner.runtime.utils.JavaUserDefinedAggFunctions.TestPythonAggregateFunction;
import org.apache.flink.table.planner.utils.PythonEmptyTableAggFunc;
import org.apache.flink.table.planner.utils.Top3;
import org.apache.flink.table.runtime.operators.process.RuntimeStateInfo;
import org.apache.flink.types.Row;
import org.junit.jupiter.api.Test;
import scala.collection.JavaConverters;

/** Tests stateful operators that common SQL queries do not produce. */
class RareOperatorsTest {
    private final TableEnvironment env = TableEnvironments.createWithPlugin();

    /** Keeps two counters: one with a declared TTL, and one that uses the configured TTL. */
    public static class Counts extends ProcessTableFunction<Long> {
        /** The function's state. */
        public static class Count {
            public long value;
        }

        public void eval(
                @StateHint(ttl = "5 d") Count declared,
                @StateHint Count open,
                @ArgumentHint(ArgumentTrait.SET_SEMANTIC_TABLE) Row input) {
            collect(declared.value++ + open.value++);
        }
    }

    @Test
    void appliesScopeTtlOnlyToFunctionStateWithoutDeclaredTtl() throws Exception {
        env.createTemporarySystemFunction("counts", Counts.class);
        TableEnvironmentImpl internal = (TableEnvironmentImpl) env;
        String sql =
                "INSERT INTO out1 SELECT /*+ STATE_TTL('1h') */ * FROM counts(TABLE clicks PARTITION BY visitor)";
        ModifyOperation insert = (ModifyOperation) internal.getParser().parse(sql).get(0);

        Transformation<?> function =
                internal
                        .getPlanner()
                        .translate(List.of(insert))
                        .get(0)
                        .getTransitivePredecessors()
                        .stream()
                        .filter(transformation ->
                                transformation.getName().startsWith("ProcessTableFunction"))
                        .findFirst()
                        .orElseThrow();
        Object factory = Transformations.getOperator(function);

        assertThat((List<?>) FieldUtils.readField(factory, "stateInfos", true))
                .map(state -> ((RuntimeStateInfo) state).getTimeToLive())
                .containsExactly(ofHours(5 * 24).toMillis(), ofHours(1).toMillis());
    }

    @Test
    void appliesSeparateScopeToTableArgument() {
        env.createTemporarySystemFunction("counts", Counts.class);
        env.executeSql(
                "CREATE VIEW firsts AS SELECT id, visitor FROM (SELECT *, ROW_NUMBER() OVER"
                        + " (PARTITION BY id ORDER BY pt) n FROM clicks) WHERE n = 1");

        assertThat(
                        getExplainedRetentions(
                                env.sqlQuery(
                                        "SELECT /*+ STATE_TTL('1h') */ * FROM counts("
                                                + "input => TABLE firsts /*+ STATE_TTL('2h') */ PARTITION BY visitor)")))
                .containsExactly("Deduplicate [2h]", "ProcessTableFunction [1h]");
    }

    @Test
    void appliesRetentionToTableAggregate() {
        Table top =
                env.from("clicks")
                        .groupBy($("page"))
                        .flatAggregate(call(Top3.class, $("ms")))
                        .select($("*"));

        assertThat(getExplainedRetentions(ScopedTtl.withRetention(top, ofHours(1))))
                .containsExactly("GroupTableAggregate [1h]");
    }

    @Test
    void appliesRetentionToStatefulLookupJoin() {
        env.getConfig().set("table.optimizer.non-deterministic-update.strategy", "TRY_RESOLVE");
        env.executeSql("CREATE TABLE names (id BIGINT, name BIGINT) WITH ('connector' = 'values')");
        String insert =
                """
                INSERT INTO out1 SELECT /*+ STATE_TTL('1h') */ p.id, n.name
                FROM (SELECT *, PROCTIME() pt FROM pages) p
                JOIN names FOR SYSTEM_TIME AS OF p.pt n ON p.words = n.id
                """;

        assertThat(new ExplainOutput(env.explainSql(insert)).getRetentions())
                .contains("LookupJoin [1h]");
    }

    @Test
    void appliesRetentionToPythonGroupAggregate() {
        env.createTemporarySystemFunction("py", new TestPythonAggregateFunction());

        assertThat(
                        getExecNodeRetentions(
                                env.sqlQuery(
                                        "SELECT /*+ STATE_TTL('1h') */ py(id, ms) FROM clicks GROUP BY page")))
                .containsExactly("PythonGroupAggregate [1h]");
    }

    @Test
    void appliesRetentionToPythonOverAggregate() {
        env.createTemporarySystemFunction("py", new PandasAggregateFunction());
        String query =
                "SELECT /*+ STATE_TTL('1h') */ py(id, ms) OVER (PARTITION BY page ORDER BY pt ROWS 3 PRECEDING) FROM clicks";

        assertThat(getExecNodeRetentions(env.sqlQuery(query)))
                .containsExactly("PythonOverAggregate [1h]");
    }

    @Test
    void appliesRetentionToPythonTableAggregate() {
        Table table =
                env.from("clicks")
                        .groupBy($("page"))
                        .flatAggregate(call(new PythonEmptyTableAggFunc(), $("ms"), $("ms")))
                        .select($("*"));

        assertThat(getExecNodeRetentions(ScopedTtl.withRetention(table, ofHours(1))))
                .containsExactly("PythonGroupTableAggregate [1h]");
    }

    private static List<String> getExplainedRetentions(Table table) {
        return new ExplainOutput(table.explain()).getRetentions();
    }

    /**
     * Returns the retentions of the exec nodes of {@code table}. Avoids EXPLAIN, which also builds
     * the runtime operators and would need PyFlink.
     */
    private List<String> getExecNodeRetentions(Table table) {
        PlannerBase planner = (PlannerBase) ((TableEnvironmentImpl) env).getPlanner();
        RelNode query =
                planner.createRelBuilder().queryOperation(table.getQueryOperation()).build();
        List<ExecNode<?>> nodes =
                new ArrayList<>(
                        planner.translateToExecNodeGraph(
                                        planner.optimize(
                                                JavaConverters.asScalaBuffer(List.of(query))),
                                        false)
                                .getRootNodes());
        List<String> retentions = new ArrayList<>();
        for (int i = 0; i < nodes.size(); i++) {
            ExecNode<?> node = nodes.get(i);
            node.getInputEdges().forEach(edge -> nodes.add(edge.getSource()));
            List<Retention> nodeRetentions =
                    HintedNodes.getRetentions(node, Retention.of(ofHours(36)));
            if (!nodeRetentions.isEmpty()) {
                retentions.add(Nodes.getNodeName(node) + " " + nodeRetentions);
            }
        }
        return retentions;
    }
}
