// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.parser.grammar.Token;
import io.scopedttl.position.SourcePosition;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TokensTest {
    @Test
    void skipsWhitespaceAndPlainComments() {
        assertThat(Tokens.tokenizeSql("SELECT /* a */ 'x y' -- b\nFROM t"))
                .extracting(token -> token.image)
                .containsExactly("SELECT", "'x y'", "FROM", "t");
    }

    @Test
    void returnsInclusivePositions() {
        Token token = Tokens.tokenizeSql("\n  'a\nbc'").getFirst();

        assertThat(Tokens.getStartPosition(token)).isEqualTo(SourcePosition.of(2, 3));
        assertThat(Tokens.getEndPosition(token)).isEqualTo(SourcePosition.of(3, 3));
    }

    @Test
    void returnsPrecedingCommentsInSourceOrder() {
        List<Token> tokens = Tokens.tokenizeSql("a /* 1 */ /* 2 */ b c");

        assertThat(Tokens.getPrecedingComments(tokens.get(1)))
                .extracting(token -> token.image)
                .containsExactly("/* 1 */", "/* 2 */");
        assertThat(Tokens.getPrecedingComments(tokens.get(2))).isEmpty();
    }

    @Test
    void unquotesStringsAndQuotedNames() {
        assertThat(Tokens.tokenizeSql("'a''b' `c``d` e ''"))
                .extracting(Tokens::unquoteToken)
                .containsExactly("a'b", "c`d", "e", "");
    }

    @ParameterizedTest
    @CsvSource({"FROM a b, 1", "FROM a.b.c d, 5", "FROM a.b, 3", "FROM a., 1"})
    void findsEndOfQualifiedName(String sql, int expectedIndex) {
        assertThat(Tokens.findQualifiedNameEnd(Tokens.tokenizeSql(sql), 1))
                .isEqualTo(expectedIndex);
    }
}
