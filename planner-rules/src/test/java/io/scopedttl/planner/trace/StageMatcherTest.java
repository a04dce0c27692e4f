// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StageMatcherTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    physical     | SELECT MAX(id) FROM visitors | SELECT MIN(id) FROM visitors | [[0], [1]]
                    logical      | SELECT MAX(id) FROM visitors, sales | SELECT id FROM visitors, sales | [[1], [2], [3]]
                    logical      | SELECT MAX(id) FROM visitors, sales | SELECT MAX(m) FROM (SELECT MAX(id) m FROM visitors), sales | [[0], [1], [0], [2], [3]]
                    join_reorder | SELECT age FROM visitors, sales, clicks | SELECT age FROM visitors, clicks, sales | [[1, 0], [0, 1], [2], [4], [3]]
                    logical      | SELECT MAX(id) FROM visitors | SELECT MAX(x) FROM (VALUES 1) t(x) | [[0], [0]]
                    """)
    void mapsNodesToOrigins(
            String stageName, String oldSql, String newSql, String expectedPreOrderIndexes) {
        OperatorTree before = TreeFixture.buildTree(oldSql);
        OperatorTree after = TreeFixture.buildTree(newSql);
        List<OperatorTree> oldNodes = before.getNodes();
        oldNodes.forEach(node -> node.origins.add(node));
        StageMatcher.matchStage(TreeFixture.createStage(stageName, before), before, after);
        assertThat(
                        after.getNodes().stream()
                                .map(node -> node.origins.stream().map(oldNodes::indexOf).toList())
                                .toList())
                .hasToString(expectedPreOrderIndexes);
    }
}
