// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.RetractionNodes;
import io.scopedttl.planner.fragment.FragmentedPlan;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the operators that the planner creates for RETRACT_ON_EXPIRY. */
class RetractionOperatorsTest {
    private static final String SELECT = "SELECT /*+ STATE_TTL('1h', RETRACT_ON_EXPIRY) */ ";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    page, SUM(ms) FROM clicks WHERE flag GROUP BY page | APPEND], key=[page] | [page, ms]
                    page, MAX(ms) FROM clicks GROUP BY page | DISTINCT], key=[page, ms] | [page, ms]
                    page, SUM(ms) FROM clicks GROUP BY page, ROLLUP(lang) | APPEND], key=[page, lang, ms] | [page, lang, ms]
                    page, LAST_VALUE(ms) FROM clicks GROUP BY page, ROLLUP(lang) | APPEND], key=[page] | [page, lang, ms]
                    topic FROM pages | UPSERT], key=[id] | [topic, id]
                    UPPER(lang) AS u FROM (SELECT lang FROM clicks UNION ALL SELECT country FROM visitors) | APPEND], key=[u] | [u]
                    country FROM clicks c JOIN visitors FOR SYSTEM_TIME AS OF c.pt v ON c.visitor = v.id | APPEND], key=[country] | [country]
                    id FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY page ORDER BY ts DESC) rn FROM clicks) WHERE rn = 1 | APPEND], key=[page], sequence=[3] | [id, page, ts, $sequence]
                    """)
    void choosesModeKeyAndStoredColumns(
            String querySuffix, String expectedTerms, String expectedColumns) {
        FragmentedPlan plan = PlanFixture.translatePlan(SELECT + querySuffix);

        assertThat(findOperators(plan))
                .singleElement()
                .satisfies(operator -> {
                    assertThat(operator.getDescription()).contains("(mode=[" + expectedTerms + ",");
                    assertThat(LogicalTypeChecks.getFieldNames(operator.getOutputType()))
                            .hasToString(expectedColumns);
                });
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    'v' = '2h' | clicks c JOIN visitors v ON c.visitor = v.id | [1h, 2h]
                    'visitors' = '0' | clicks c JOIN (SELECT id FROM visitors) v ON c.visitor = v.id | [1h]
                    'c' = '2h' | (SELECT c.visitor FROM clicks c) w JOIN visitors c ON w.visitor = c.id | [1h, 2h]
                    'sales' = '2h' | (SELECT visitor, ms FROM clicks UNION ALL SELECT visitor, cents FROM sales) | [1h, 2h]
                    """)
    void appliesKeyedFormToNamedInput(String keyedForm, String from, String expectedDurations) {
        FragmentedPlan plan =
                PlanFixture.createPlan(
                        SELECT.replace(")", ", " + keyedForm + ")") + "visitor + 1 FROM " + from);

        assertThat(
                        findOperators(plan).stream()
                                .map(operator ->
                                        StringUtils.substringBetween(
                                                operator.getDescription(), "ttl=[", " "))
                                .toList())
                .hasToString(expectedDurations);
    }

    @Test
    void padsCrossJoinWithGlobalCount() {
        String query = SELECT + "id, n FROM clicks, (SELECT COUNT(*) + 1 AS n FROM sales)";

        assertThat(
                        PlanFixture.findFirstExecNode(PlanFixture.createPlan(query), "Join")
                                .getDescription())
                .contains("LeftOuterJoin");
        assertThat(
                        PlanFixture.findFirstExecNode(
                                        PlanFixture.createPlan(
                                                query.replace("EXPIRY", "EXPIRY, 'sales' = '0'")),
                                        "Join")
                                .getDescription())
                .contains("InnerJoin");
    }

    @Test
    void guardsOnlyDivisionByPaddedCount() {
        String query =
                SELECT + "ms / n AS a, n / ms AS b FROM clicks, (SELECT COUNT(*) AS n FROM sales)";

        assertThat(describeNodes(query))
                .containsOnlyOnce("null:BIGINT")
                .containsSubsequence("= 0)", "null:BIGINT, (ms / ", "AS a", "/ ms) AS b");
    }

    @ParameterizedTest
    @ValueSource(strings = {"SUM(cents)", "SUM(cents) / COUNT(*)"})
    void keepsInnerJoinForDivisorThatIsPaddedWithNull(String divisor) {
        assertThat(
                        describeNodes(
                                SELECT
                                        + "id FROM clicks WHERE ms / (SELECT "
                                        + divisor
                                        + " FROM sales) > 1"))
                .contains("InnerJoin");
    }

    @Test
    void reordersColumnsOfExceptAllAsFlinkDoes() {
        String query =
                SELECT
                        + "visitor, id FROM (SELECT id, visitor FROM clicks EXCEPT ALL SELECT click, visitor FROM sales)";

        assertThat(describeNodes(query)).contains("groupBy=[visitor, id]");
    }

    @Test
    void materializesTimeAttributesOfExemptBranch() {
        String query =
                SELECT.replace(")", ", 'b' = '0')")
                        + "* FROM (SELECT ts, pt FROM clicks a UNION ALL SELECT ts, pt FROM (SELECT * FROM clicks) b)";

        assertThat(describeNodes(query)).contains("Union", "CAST(ts AS TIMESTAMP(3))");
    }

    @Test
    void comparesAllColumnsOfExceptAll() {
        String query =
                SELECT
                        + "COUNT(*) FROM (SELECT id, visitor FROM clicks EXCEPT ALL SELECT click, visitor FROM sales)";

        assertThat(describeNodes(query)).contains("groupBy=[id, visitor]");
    }

    @ParameterizedTest
    @CsvSource({"t.page, true", "t.rn, false"})
    void marksTopNThatIsJoinedByRowKey(String joinKey, boolean isMarked) {
        String query =
                SELECT
                        + "rn, topic FROM (SELECT *, ROW_NUMBER() OVER (ORDER BY n DESC) rn FROM (SELECT page, COUNT(*) n FROM clicks GROUP BY page)) t"
                        + " JOIN pages p ON p.id = "
                        + joinKey
                        + " WHERE rn <= 3";
        ExecNode<?> topN = PlanFixture.findFirstExecNode(PlanFixture.translatePlan(query), "Rank");

        assertThat(Nodes.getPersistedConfig(topN).containsKey("scoped-ttl.row-key-consumers"))
                .isEqualTo(isMarked);
    }

    private static String describeNodes(String query) {
        return PlanFixture.getExecNodes(PlanFixture.createPlan(query)).stream()
                .map(ExecNode::getDescription)
                .collect(Collectors.joining("\n"));
    }

    private static List<ExecNode<?>> findOperators(FragmentedPlan plan) {
        return PlanFixture.getExecNodes(plan).stream()
                .filter(node -> RetractionNodes.findMode(node).isPresent())
                .toList();
    }
}
