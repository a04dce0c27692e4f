// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ChainMatcherTest {
    private static final String NESTED_SQL =
            "SELECT country, MAX(n) FROM (SELECT country, age, COUNT(*) n FROM visitors GROUP BY country, age) GROUP BY country";

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT MAX(id) FROM (SELECT DISTINCT id FROM visitors)            | [[0], [1]]
                    SELECT country, age, COUNT(*) FROM visitors GROUP BY country, age | [[0]]
                    SELECT country, MAX(age) FROM visitors GROUP BY country           | [[1]]
                    SELECT id FROM visitors LIMIT 1                                   | [[]]
                    """)
    void matchesByKindAndLineage(String newSql, String expectedIndexes) {
        assertThat(matchChains(NESTED_SQL, newSql)).hasToString(expectedIndexes);
    }

    @Test
    void prefersLowerOfEqualAggregates() {
        assertThat(
                        matchChains(
                                        "SELECT id, COUNT(*) FROM (SELECT id, COUNT(*) FROM visitors GROUP BY id) GROUP BY id",
                                        "SELECT id, COUNT(*) FROM visitors GROUP BY id")
                                .getFirst())
                .containsExactly(0);
    }

    @Test
    void returnsAllCandidatesOfEqualCost() {
        assertThat(
                        matchChains(
                                "SELECT id FROM (SELECT id FROM visitors LIMIT 5) WHERE id > 1 LIMIT 5",
                                "SELECT id FROM visitors LIMIT 5"))
                .containsExactly(List.of(0, 1));
    }

    /**
     * Returns, for each operator of {@code newSql}, the indexes of its candidates in the chain of
     * {@code oldSql}.
     */
    private static List<List<Integer>> matchChains(String oldSql, String newSql) {
        List<OperatorTree> oldChain = TreeFixture.buildChain(oldSql);
        Stage stage = TreeFixture.createStage("logical", oldChain.getLast());
        return ChainMatcher.matchChains(stage, TreeFixture.buildChain(newSql), oldChain).stream()
                .map(candidates -> candidates.stream().map(oldChain::indexOf).toList())
                .toList();
    }
}
