// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.planner.scope.Scope;
import java.util.stream.Collectors;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OperatorTreeBuilderTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT id FROM visitors WHERE age > 1 | SCAN
                    VALUES (1) | CONSTANT
                    SELECT /*+ STATE_TTL('1h') */ MAX(id) FROM (SELECT DISTINCT id FROM visitors) | AGGREGATE 1h own(AGGREGATE 1h(SCAN 1h))
                    SELECT MAX(id) FROM (SELECT /*+ STATE_TTL('1h') */ DISTINCT id FROM visitors) | AGGREGATE(AGGREGATE 1h own(SCAN 1h own))
                    SELECT /*+ STATE_TTL('1h') */ MAX(n) FROM hinted_counts | AGGREGATE 1h own(AGGREGATE 2h own(SCAN 2h own))
                    SELECT /*+ STATE_TTL('1h') */ id FROM visitors ORDER BY age LIMIT 1 | SORT 1h own(SCAN 1h own)
                    SELECT SUM(ms) OVER (ORDER BY ts) FROM clicks | OVER(SCAN)
                    SELECT id FROM visitors JOIN sales /*+ STATE_TTL('1h') */ ON id = visitor | JOIN(SCAN, SCAN 1h own)
                    SELECT id FROM visitors WHERE id IN (SELECT click FROM sales) | CORRELATE(SCAN, SCAN)
                    SELECT id FROM visitors UNION ALL SELECT click FROM sales | UNION(SCAN, SCAN)
                    (SELECT id FROM visitors EXCEPT SELECT click FROM sales) /*+ STATE_TTL('1h') */ | AGGREGATE 1h own(SEMI_JOIN 1h own(SCAN 1h, SCAN 1h))
                    INSERT INTO out1 /*+ STATE_TTL('1h') */ SELECT id, COUNT(*) FROM visitors GROUP BY id | SINK 1h own(AGGREGATE 1h(SCAN 1h))
                    """)
    void assignsInnermostScope(String sql, String expectedTree) {
        assertThat(formatTree(OperatorTreeBuilder.resolveScopes(PlanFixture.convertSql(sql))))
                .isEqualTo(expectedTree);
    }

    private static String formatTree(OperatorTree node) {
        Scope scope = node.assignment.getScope();
        String label =
                node.kind
                        + (scope == null ? "" : " " + scope.getRetention())
                        + (node.assignment.isOwnHint() ? " own" : "");
        return node.isLeaf()
                ? label
                : node.inputs.stream()
                        .map(OperatorTreeBuilderTest::formatTree)
                        .collect(Collectors.joining(", ", label + "(", ")"));
    }
}
