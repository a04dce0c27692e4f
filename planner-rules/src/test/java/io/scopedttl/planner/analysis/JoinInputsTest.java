// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import java.util.stream.IntStream;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JoinInputsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    JOIN sales ON id = click                              | false | false | false
                    LEFT JOIN sales ON id = click                         | true  | false | true
                    RIGHT JOIN sales ON id = click                        | false | true  | false
                    FULL JOIN sales ON id = click                         | true  | true  | true
                    WHERE id IN (SELECT click FROM sales)                 | true  | false | false
                    WHERE NOT EXISTS (SELECT 1 FROM sales WHERE click = id) | true | false | true
                    """)
    void classifiesInputsOfBinaryJoin(
            String clause,
            boolean isLeftOuter,
            boolean isRightOuter,
            boolean emitsUnmatchedLeftRows) {
        ExecNode<?> join =
                PlanFixture.findFirstExecNode(
                        PlanFixture.createPlan(
                                "SELECT /*+ STATE_TTL('1h') */ * FROM visitors " + clause),
                        "Join");
        assertThat(JoinInputs.isOuterInput(join, 0)).isEqualTo(isLeftOuter);
        assertThat(JoinInputs.isOuterInput(join, 1)).isEqualTo(isRightOuter);
        assertThat(JoinInputs.canEmitUnmatchedRows(join, 0)).isEqualTo(emitsUnmatchedLeftRows);
    }

    @Test
    void treatsInputsBeforeLeftJoinOfMultiJoinAsOuter() {
        ExecNode<?> join =
                PlanFixture.findFirstExecNode(
                        PlanFixture.createPlan(
                                "SELECT /*+ STATE_TTL('1h') */ age FROM visitors v JOIN sales s ON v.id = s.visitor LEFT JOIN clicks c ON v.id = c.visitor",
                                PlanFixture.MULTI_JOIN_OPTION),
                        "MultiJoin");
        assertThat(
                        IntStream.range(0, 3)
                                .mapToObj(input -> JoinInputs.canEmitUnmatchedRows(join, input)))
                .containsExactly(true, true, false);
    }
}
