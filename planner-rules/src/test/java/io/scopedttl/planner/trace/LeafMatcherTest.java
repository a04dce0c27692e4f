// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LeafMatcherTest {
    private static final String SELF_UNION_SQL =
            "SELECT id FROM visitors UNION ALL SELECT id FROM visitors WHERE age > 1";

    @Test
    void matchesDistinctTablesByName() {
        OperatorTree before = TreeFixture.buildTree("SELECT id FROM visitors, sales");
        OperatorTree after = TreeFixture.buildTree("SELECT age FROM sales, visitors, clicks");
        assertThat(matchLeaves(TreeFixture.createStage("join_reorder", before), before, after))
                .containsExactly(1, 0, -1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    physical     | [0, 1]
                    join_reorder | [1, 0]
                    """)
    void numbersEqualLeavesUnlessStagePreservesOrder(String stageName, String expectedIndexes) {
        Stage stage =
                new Stage(
                        stageName,
                        rel -> rel.copy(rel.getTraitSet(), rel.getInputs().reversed()),
                        PlanFixture.convertSql(SELF_UNION_SQL));
        assertThat(
                        matchLeaves(
                                stage,
                                OperatorTreeBuilder.buildTree(stage.input),
                                OperatorTreeBuilder.buildTree(stage.output)))
                .hasToString(expectedIndexes);
    }

    /**
     * Returns the index in {@code before} of each leaf of {@code after}, or -1 if it has no match.
     */
    private static List<Integer> matchLeaves(Stage stage, OperatorTree before, OperatorTree after) {
        Map<OperatorTree, OperatorTree> matches = LeafMatcher.matchLeaves(stage, before, after);
        return after.getLeaves().stream()
                .map(matches::get)
                .map(before.getLeaves()::indexOf)
                .toList();
    }
}
