// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.position.SourcePosition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HintedSqlTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    t /*+ STATE_TTL('1h') */ x             | t x
                    t /*+ STATE_TTL('1h'), A(b) */ x       | t /*+ A(b) */ x
                    t /*+ A(b), state_ttl('1h') */ x       | t /*+ A(b) */ x
                    t /*+ A(b), `STATE_TTL`('1h'), C */ x  | t /*+ A(b), C */ x
                    t /*+ A('*/'), STATE_TTL('1h') */ x    | t /*+ A('*/') */ x
                    """)
    void preservesOtherHintsAndPositions(String sql, String expectedSql) {
        String plainSql = HintedSql.parse(sql).getPlainSql();

        assertThat(plainSql).hasSameSizeAs(sql).isEqualToNormalizingWhitespace(expectedSql);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT '/*+ STATE_TTL(''1h'') */'",
                "SELECT `/*+ STATE_TTL('1h') */`",
                "SELECT -- /*+ STATE_TTL('1h') */",
                "SELECT /* /*+ STATE_TTL('1h') */ 1",
                "SELECT /*+ STATE_TTL('a' = '3600') */ 1",
                "SELECT /*+ BROADCAST(state_ttl) */ 1"
            })
    void ignoresTextThatIsNotAScopedHint(String sql) {
        HintedSql parsed = HintedSql.parse(sql);

        assertThat(parsed.getHints()).isEmpty();
        assertThat(parsed.getPlainSql()).isEqualTo(sql);
    }

    @Test
    void countsLinesAndColumnsAsFlinkDoes() {
        HintedSql parsed = HintedSql.parse("-- 注释\r\nSELECT\t/*+ STATE_TTL(\r\n'1h') */ 1");

        assertThat(parsed.getHints().get(0).getPosition()).isEqualTo(SourcePosition.of(2, 12));
        assertThat(parsed.getPlainSql().lines()).hasSize(3);
    }

    @Test
    void mapsHintCommentsToPrecedingTokens() {
        var anchors =
                HintedSql.findHintCommentAnchors(
                        "SELECT /*+ A */ x FROM t /* plain */ /*+ B(c), D */");

        assertThat(anchors.values())
                .extracting(token -> token.image)
                .containsExactly("SELECT", "t");
        assertThat(anchors.keySet())
                .extracting(comment -> comment.calls.size())
                .containsExactly(1, 2);
    }

    @Test
    void findsCommentsThatLackHintPrefix() {
        String sql =
                "SELECT /* + state_ttl('1h') */ a, /* see STATE_TTL('1h') */ b /*+ STATE_TTL('1h') */ c";

        assertThat(HintedSql.findHintLikeComments(sql))
                .extracting(comment -> comment.image)
                .containsExactly("/* + state_ttl('1h') */");
    }
}
