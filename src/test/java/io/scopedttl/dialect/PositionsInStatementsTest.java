// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.dialect;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.scopedttl.support.SqlScripts;
import java.util.Arrays;
import java.util.stream.Stream;
import org.apache.flink.table.api.TableEnvironment;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Tests that a hint in any position is preserved in every statement type that contains a query. */
class PositionsInStatementsTest {
    private static final TableEnvironment HINTED_ENV =
            DialectEnvironments.createHintedEnvironment();
    private static final TableEnvironment BASELINE_ENV =
            DialectEnvironments.createBaselineEnvironment();

    static Stream<Arguments> createPositionStatementPairs() {
        return Position.loadPositions().stream()
                .flatMap(position ->
                        Arrays.stream(EnclosingStatement.values())
                                .map(statement -> Arguments.of(position, statement)));
    }

    @ParameterizedTest
    @MethodSource("createPositionStatementPairs")
    void preservesHintInEnclosingStatement(Position position, EnclosingStatement statement) {
        String explanation;
        try {
            explanation = statement.explainQuery(HINTED_ENV, position.query());
        } catch (RuntimeException | AssertionError error) {
            String unhintedQuery = SqlScripts.removeHints(position.query());
            assumeTrue(
                    statement == EnclosingStatement.QUERY
                            || catchThrowable(() ->
                                    statement.explainQuery(BASELINE_ENV, unhintedQuery))
                                    == null,
                    "the baseline planner rejects this query in this statement");
            throw error;
        }
        assertThat(Position.extractRetentions(removeRepeatedLimit(explanation)))
                .isEqualTo(position.retentions());
    }

    /**
     * Removes a duplicate SortLimit from {@code explanation}. Flink plans a final ORDER BY with
     * LIMIT twice in some statements.
     */
    private static String removeRepeatedLimit(String explanation) {
        return explanation.replaceAll(
                "(  SortLimit\\(.* ttl=\\[\\w+]).*\\n(Fragment .*\\n)?\\1", "$1");
    }
}
