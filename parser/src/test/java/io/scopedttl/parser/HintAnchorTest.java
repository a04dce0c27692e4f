// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import org.junit.jupiter.api.Test;

class HintAnchorTest {
    private static HintAnchor parseAnchor(String precedingSql) {
        return HintedSql.parse(precedingSql + " /*+ STATE_TTL('1h') */")
                .getHints()
                .getFirst()
                .getAnchor();
    }

    @Test
    void locatesSelectKeyword() {
        HintAnchor anchor = parseAnchor("(SELECT");

        assertThat(anchor.isSelect()).isTrue();
        assertThat(anchor.getStartPosition()).isEqualTo(SourcePosition.of(1, 2));
        assertThat(anchor.getEndPosition()).isEqualTo(SourcePosition.of(1, 7));
        assertThat(anchor.getOpeningParenthesisPosition()).isNull();
    }

    @Test
    void locatesMatchingParenthesisAndLastInnerToken() {
        HintAnchor anchor = parseAnchor("x (f(abc))");

        assertThat(anchor.isSelect()).isFalse();
        assertThat(anchor.getStartPosition()).isEqualTo(SourcePosition.of(1, 10));
        assertThat(anchor.getOpeningParenthesisPosition()).isEqualTo(SourcePosition.of(1, 3));
        assertThat(anchor.getLastNonClosingTokenEnd()).isEqualTo(SourcePosition.of(1, 8));
    }

    @Test
    void hasNoOpeningParenthesisIfUnbalanced() {
        assertThat(parseAnchor("x)").getOpeningParenthesisPosition()).isNull();
    }
}
