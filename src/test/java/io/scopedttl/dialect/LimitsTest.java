// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.dialect;

import static io.scopedttl.dialect.Position.extractRetentions;
import static io.scopedttl.parser.HintedSql.MAX_LENGTH;
import static io.scopedttl.parser.HintedSql.MAX_NESTING_DEPTH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.support.TableEnvironments;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.Test;

/**
 * Tests that a statement at the documented limits is planned, and that one exceeding them is
 * rejected before Flink's parser runs.
 */
class LimitsTest {
    private static final String QUERY = "SELECT /*+ STATE_TTL('1h') */ DISTINCT id FROM clicks";

    private final TableEnvironment env = TableEnvironments.createWithPlugin();

    private static String createNestedQuery(int depth) {
        return "SELECT /*+ STATE_TTL('2h') */ id FROM (".repeat(depth) + QUERY + ")".repeat(depth);
    }

    /**
     * Returns a query padded to {@code length} characters with short comments, because Flink's
     * lexer takes quadratic time in the length of a token.
     */
    private static String createPaddedQuery(int length) {
        String line = "\n-- " + "-".repeat(76);
        return (QUERY + line.repeat(length / line.length())).substring(0, length);
    }

    @Test
    void plansStatementAtMaxNestingDepth() {
        assertThat(extractRetentions(env.explainSql(createNestedQuery(MAX_NESTING_DEPTH))))
                .isEqualTo("1h");
    }

    @Test
    void plansStatementAtMaxLength() {
        assertThat(extractRetentions(env.explainSql(createPaddedQuery(MAX_LENGTH))))
                .isEqualTo("1h");
    }

    @Test
    void plansUnionWithManyHintedBranches() {
        String union =
                IntStream.range(0, 200)
                        .mapToObj(
                                i -> "SELECT /*+ STATE_TTL('2h') */ id + " + i + " id FROM clicks")
                        .collect(Collectors.joining(" UNION ALL "));

        String sql =
                "("
                        + union
                        + " UNION "
                        + QUERY.replace("DISTINCT id", "MAX(id)")
                        + ") /*+ STATE_TTL('3h') */";
        assertThat(extractRetentions(env.explainSql(sql))).isEqualTo("1h 3h");
    }

    @Test
    void rejectsStatementExceedingMaxNestingDepth() {
        for (int depth : new int[] {MAX_NESTING_DEPTH + 1, 50_000}) {
            assertThatThrownBy(() -> env.explainSql(createNestedQuery(depth)))
                    .isInstanceOf(ValidationException.class)
                    .hasMessageContaining(MAX_NESTING_DEPTH + " parentheses");
        }
    }

    @Test
    void rejectsStatementExceedingMaxLength() {
        assertThatThrownBy(() -> env.explainSql(createPaddedQuery(MAX_LENGTH + 1)))
                .isInstanceOf(ValidationException.class)
                .hasMessageContaining(MAX_LENGTH + " characters");
    }
}
