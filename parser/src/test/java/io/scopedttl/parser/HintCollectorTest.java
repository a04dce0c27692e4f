// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

class HintCollectorTest {
    private static final String HINT = "/*+ STATE_TTL('1h') */";

    @Test
    void collectsHintsInSourceOrder() {
        assertThat(HintedSql.parse("SELECT /*+ STATE_TTL('2h') */ * FROM t " + HINT).getHints())
                .extracting(hint -> hint.getRetention().toString())
                .containsExactly("2h", "1h");
    }

    @Test
    void limitsNestingDepthOnlyInHintedStatements() {
        String deepest = "(".repeat(HintedSql.MAX_NESTING_DEPTH) + "SELECT ";

        assertThat(HintedSql.parse(deepest + HINT).getHints()).hasSize(1);
        assertThat(HintedSql.parse("(" + deepest + "/*+ OTHER */").getHints()).isEmpty();
        assertThatThrownBy(() -> HintedSql.parse("(" + deepest + HINT))
                .hasMessageContainingAll("column 201", "200 parentheses");
    }

    @Test
    void rejectsUnclosedComment() {
        assertThatThrownBy(() -> HintedSql.parse("SELECT /*+ STATE_TTL('1h')"))
                .hasMessageContaining("not closed");
    }

    @Test
    void rejectsHintBeforeFirstToken() {
        assertThatThrownBy(() -> HintedSql.parse(HINT + " SELECT 1"))
                .hasMessageContainingAll("line 1, column 5", "no meaning in this position");
    }
}
