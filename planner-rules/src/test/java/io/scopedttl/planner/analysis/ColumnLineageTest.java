// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnLineageTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT age, id + age FROM visitors | [age, +(id, age)]
                    SELECT cents, age FROM visitors, sales | [cents, age]
                    SELECT MAX(age), country FROM visitors GROUP BY country | [MAX#0, country]
                    SELECT id FROM visitors UNION ALL SELECT click FROM sales | [id]
                    """)
    void tracesLogicalColumns(String sql, String expectedColumns) {
        assertThat(new TextLineage().getColumns(PlanFixture.convertSql(sql)))
                .hasToString(expectedColumns);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT /*+ STATE_TTL('1h') */ age, COUNT(*), MAX(id) FROM visitors GROUP BY age | [age, COUNT#0, MAX#1]
                    SELECT /*+ STATE_TTL('1h') */ page, COUNT(*) FROM clicks GROUP BY page, TUMBLE(ts, INTERVAL '1' HOUR) | [page, computed#0]
                    """)
    void tracesPhysicalColumns(String sql, String expectedColumns) {
        assertThat(
                        new TextLineage()
                                .getColumns(
                                        PlanFixture.createPlan(sql)
                                                .getNodes()
                                                .getLast()
                                                .getOperator()))
                .hasToString(expectedColumns);
    }

    private static final class TextLineage extends ColumnLineage<String> {
        @Override
        protected String describeSourceColumn(RelNode leaf, int column) {
            return leaf.getRowType().getFieldNames().get(column);
        }

        @Override
        protected String describeExpression(RexNode expression, List<String> inputColumns) {
            if (expression instanceof RexCall call) {
                return call.getOperands().stream()
                        .map(operand -> describeExpression(operand, inputColumns))
                        .collect(Collectors.joining(", ", call.getOperator() + "(", ")"));
            }
            return inputColumns.get(((RexInputRef) expression).getIndex());
        }

        @Override
        protected String describeAggregateCall(
                RelNode aggregate, AggregateCall call, int callIndex) {
            return call.getAggregation().getName() + "#" + callIndex;
        }

        @Override
        protected String describeComputedColumn(RelNode rel, int index) {
            return "computed#" + index;
        }
    }
}
