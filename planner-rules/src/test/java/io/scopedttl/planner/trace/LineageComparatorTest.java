// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LineageComparatorTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT SUM(age) FROM visitors GROUP BY id | SELECT SUM(a) FROM (SELECT id k, age a FROM visitors) GROUP BY k | 0 | 0
                    SELECT SUM(age) FROM visitors GROUP BY id | SELECT SUM(age) FROM visitors GROUP BY country | 2 | 0
                    SELECT SUM(age) FROM visitors GROUP BY id | SELECT SUM(age) FROM visitors GROUP BY id + 1 | 2 | 0
                    SELECT SUM(age) FROM visitors | SELECT SUM(DISTINCT id) FROM visitors | 0 | 2
                    SELECT AVG(age) FROM visitors | SELECT SUM(age), COUNT(age) FROM visitors | 0 | 0
                    SELECT id FROM visitors ORDER BY age LIMIT 1 | SELECT id FROM visitors ORDER BY id LIMIT 2 | 2 | 1
                    SELECT MAX(ms) OVER (PARTITION BY id ORDER BY ts) FROM clicks | SELECT MAX(ms) OVER (ORDER BY ts) FROM clicks | 1 | 0
                    SELECT id FROM visitors UNION SELECT click FROM sales | SELECT DISTINCT id FROM visitors | 0 | 0
                    """)
    void countsDifferingTokens(
            String oldSql, String newSql, int expectedKeyCount, int expectedResultCount) {
        OperatorTree oldNode = TreeFixture.buildTree(oldSql);
        OperatorTree node = TreeFixture.buildTree(newSql);
        LineageComparator comparator = new LineageComparator();
        assertThat(comparator.countKeyDifferences(node, oldNode)).isEqualTo(expectedKeyCount);
        assertThat(comparator.countNewResultTokens(node, oldNode)).isEqualTo(expectedResultCount);
    }
}
