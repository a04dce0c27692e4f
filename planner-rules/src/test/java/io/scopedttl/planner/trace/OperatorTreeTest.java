// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorTreeTest {
    private final OperatorTree aggregate =
            TreeFixture.buildTree("SELECT COUNT(*) FROM visitors JOIN sales ON id = visitor");
    private final OperatorTree join = aggregate.inputs.getFirst();
    private final OperatorTree left = join.inputs.get(0);
    private final OperatorTree right = join.inputs.get(1);

    @Test
    void navigatesAncestorsAndLeaves() {
        assertThat(aggregate.getNodes()).containsExactly(aggregate, join, left, right);
        assertThat(aggregate.getLeaves()).containsExactly(left, right);
        assertThat(aggregate.getChainBase()).isSameAs(join);
        assertThat(left.findLowestCommonAncestor(right)).isSameAs(join);
        assertThat(left.findLowestCommonAncestor(aggregate)).isSameAs(aggregate);
        assertThat(join.containsNode(left)).isTrue();
        assertThat(left.containsNode(join)).isFalse();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT MAX(age) FROM visitors LEFT JOIN sales ON id = click  | true  | true
                    SELECT age FROM visitors JOIN sales ON id = click            | false | true
                    SELECT MAX(age) FROM visitors RIGHT JOIN sales ON id = click | false | false
                    SELECT MAX(age) FROM sales JOIN visitors ON id = click       | false | false
                    """)
    void comparesShapes(String sql, boolean isSame, boolean isSameIgnoringChains) {
        OperatorTree other = TreeFixture.buildTree(sql);
        assertThat(aggregate.hasSameShape(other)).isEqualTo(isSame);
        assertThat(aggregate.hasSameShapeIgnoringChains(other)).isEqualTo(isSameIgnoringChains);
    }

    @Test
    void becomesUndecidedWithSeveralCandidates() {
        left.origins.add(left);
        right.origins.add(right);
        join.inheritCandidateOrigins(List.of(left));
        assertThat(join.isUndecided()).isFalse();
        join.inheritCandidateOrigins(List.of(left, right));
        aggregate.inheritOrigins(join);
        assertThat(aggregate.isUndecided()).isTrue();
        assertThat(aggregate.origins).containsExactly(left, right);
    }
}
