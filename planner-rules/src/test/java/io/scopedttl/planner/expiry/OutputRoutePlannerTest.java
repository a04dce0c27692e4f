// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.planner.flink.Transformations;
import io.scopedttl.planner.fragment.FragmentNode;
import io.scopedttl.planner.fragment.FragmentedPlan;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputRoutePlannerTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    /*+ STATE_TTL('1h', EVENT_TIME) */ | true
                    /*+ STATE_TTL('1h') */ | false
                    """)
    void readsSideOutputOnlyFromTimestampingProducer(String hint, boolean expected) {
        FragmentedPlan plan =
                PlanFixture.translatePlan(
                        "INSERT INTO out1 SELECT "
                                + hint
                                + " click, COUNT(*) FROM sales GROUP BY click; INSERT INTO out2 SELECT click, SUM(click) FROM sales GROUP BY click");
        List<FragmentNode> aggregates = PlanFixture.findNodes(plan, "GroupAggregate");
        assertThat(readsSideOutput(aggregates.getFirst())).isFalse();
        assertThat(readsSideOutput(aggregates.getLast())).isEqualTo(expected);
    }

    private static boolean readsSideOutput(FragmentNode node) {
        return Transformations.getLastTransformation(node.translateToExecNode())
                .getTransitivePredecessors()
                .stream()
                .anyMatch(input -> input.getName().equals(Transformations.SIDE_OUTPUT_NAME));
    }
}
