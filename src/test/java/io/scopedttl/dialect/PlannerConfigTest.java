// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.dialect;

import static io.scopedttl.dialect.Position.extractRetentions;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.TableEnvironments;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.config.Lex;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.hint.HintPredicates;
import org.apache.calcite.rel.hint.HintStrategyTable;
import org.apache.calcite.sql.SqlFunction;
import org.apache.calcite.sql.SqlFunctionCategory;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.parser.SqlParser;
import org.apache.calcite.sql.type.OperandTypes;
import org.apache.calcite.sql.type.ReturnTypes;
import org.apache.calcite.sql.util.SqlOperatorTables;
import org.apache.calcite.sql2rel.SqlToRelConverter;
import org.apache.flink.sql.parser.validate.FlinkSqlConformance;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.planner.calcite.CalciteConfigBuilder;
import org.apache.flink.table.planner.delegation.FlinkSqlParserFactories;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkStreamProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;
import org.junit.jupiter.api.Test;

/** Tests hints in combination with a custom planner configuration. */
class PlannerConfigTest {
    private static final String QUERY =
            "SELECT /*+ STATE_TTL('1h') */ DISTINCT v FROM ("
                    + DialectEnvironments.AGGREGATE_QUERY
                    + ") /*+ STATE_TTL('2h') */";

    private final TableEnvironment env = TableEnvironments.createWithPlugin();

    @Test
    void runsCustomStreamProgramWithoutScopeMarkers() {
        List<String> recordedPlans = new ArrayList<>();
        FlinkChainedProgram<StreamOptimizeContext> program =
                FlinkStreamProgram.buildProgram(env.getConfig());
        program.addFirst(
                "own",
                (root, context) -> {
                    recordedPlans.add(RelOptUtil.toString(root));
                    return root;
                });
        PlannerConfig custom =
                applyPlannerConfig(new CalciteConfigBuilder().replaceStreamProgram(program));

        assertThat(extractRetentions(env.explainSql(QUERY))).isEqualTo("1h 2h");
        assertThat(recordedPlans).singleElement().asString().doesNotContain("StateTtl");
        assertThat(env.getConfig().getPlannerConfig()).isSameAs(custom);
    }

    @Test
    void usesIdentifierQuotingOfCustomParserConfig() {
        SqlParser.Config parserConfig =
                SqlParser.config()
                        .withParserFactory(
                                FlinkSqlParserFactories.create(FlinkSqlConformance.DEFAULT))
                        .withConformance(FlinkSqlConformance.DEFAULT)
                        .withLex(Lex.JAVA)
                        .withQuoting(Lex.ORACLE.quoting);
        applyPlannerConfig(new CalciteConfigBuilder().replaceSqlParserConfig(parserConfig));
        String query =
                "SELECT k \"--\" FROM (%s) \"it's (\" /*+ STATE_TTL('1h') */ WHERE 'a' = 'a'";

        assertThat(
                        extractRetentions(
                                env.explainSql(
                                        query.formatted(DialectEnvironments.AGGREGATE_QUERY))))
                .isEqualTo("1h");
    }

    @Test
    void acceptsHintsOfCustomConverterConfig() {
        HintStrategyTable hints =
                HintStrategyTable.builder().hintStrategy("OWN", HintPredicates.AGGREGATE).build();
        applyPlannerConfig(
                new CalciteConfigBuilder()
                        .replaceSqlToRelConverterConfig(
                                SqlToRelConverter.config()
                                        .withTrimUnusedFields(false)
                                        .withHintStrategyTable(hints)));

        assertThat(extractRetentions(env.explainSql(QUERY.replace("('1h')", "('1h'), OWN"))))
                .isEqualTo("1h 2h");
    }

    @Test
    void resolvesCustomOperatorInHintedView() {
        SqlFunction custom =
                new SqlFunction(
                        "OWN",
                        SqlKind.OTHER_FUNCTION,
                        ReturnTypes.ARG0,
                        null,
                        OperandTypes.ANY,
                        SqlFunctionCategory.SYSTEM);
        applyPlannerConfig(
                new CalciteConfigBuilder().addSqlOperatorTable(SqlOperatorTables.of(custom)));

        env.executeSql("CREATE VIEW own AS SELECT v, OWN(v) unread FROM (" + QUERY + ")");

        assertThat(extractRetentions(env.explainSql("SELECT v FROM own"))).isEqualTo("1h 2h");
    }

    private PlannerConfig applyPlannerConfig(CalciteConfigBuilder builder) {
        PlannerConfig config = builder.build();
        env.getConfig().setPlannerConfig(config);
        return config;
    }
}
