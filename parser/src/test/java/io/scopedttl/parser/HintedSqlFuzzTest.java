// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.parser;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Fuzzes the parser with seeded random concatenations of the snippets that the grammar
 * distinguishes.
 */
class HintedSqlFuzzTest {
    private static final int ITERATION_COUNT = 50_000;
    private static final List<String> PLAIN_SNIPPETS =
            List.of(
                    "SELECT",
                    " ",
                    "\r\n",
                    "\n",
                    "\t",
                    "(",
                    ")",
                    ",",
                    "=",
                    "'",
                    "`",
                    "\"",
                    "[",
                    "]",
                    "--",
                    "//",
                    "/*",
                    "/*+",
                    "*/",
                    "*",
                    "/",
                    "E'",
                    "\\",
                    "a",
                    "1",
                    "'1h'",
                    "表",
                    "😀",
                    "\0",
                    "\uffff",
                    "INTERVAL",
                    " DAY ",
                    " TO ",
                    "/*+ OPTIONS('a' = 'b') */",
                    " BROADCAST(");
    private static final List<String> HINT_SNIPPETS =
            List.of(
                    "/*+ STATE_TTL('1h') */",
                    "SELECT /*+ STATE_TTL(",
                    "SELECT /*+ STATE_TTL('",
                    "') */",
                    ") */",
                    " JOIN_STATE_TTL(",
                    "'a' = ",
                    "INTERVAL '1' ",
                    "'1 2:3'",
                    "9".repeat(30),
                    "d",
                    ".",
                    "PT",
                    "-");

    private final Random random = new Random(3);

    private String generateText(List<String> snippets) {
        StringBuilder text = new StringBuilder();
        random.ints(random.nextInt(20), 0, snippets.size())
                .forEach(i -> text.append(snippets.get(i)));
        return text.toString();
    }

    @Test
    void preservesTextWithoutScopedHints() {
        for (int i = 0; i < ITERATION_COUNT; i++) {
            String text = generateText(PLAIN_SNIPPETS);
            HintedSql parsed = HintedSql.parse(text);

            assertThat(parsed.getPlainSql()).isEqualTo(text);
            assertThat(parsed.getHints()).as(text).isEmpty();
        }
    }

    @Test
    void rejectsTextWithPositionOrOnlyBlanksCharacters() {
        List<String> snippets =
                Stream.of(PLAIN_SNIPPETS, HINT_SNIPPETS, HINT_SNIPPETS)
                        .flatMap(List::stream)
                        .toList();
        int hintedCount = 0;
        for (int i = 0; i < ITERATION_COUNT; i++) {
            String text = generateText(snippets);
            try {
                HintedSql parsed = HintedSql.parse(text);
                assertOnlyBlanked(text, parsed.getPlainSql());
                hintedCount += parsed.getHints().isEmpty() ? 0 : 1;
            } catch (ValidationException exception) {
                assertThat(exception).as(text).hasMessageContaining(" at line ");
            }
        }
        assertThat(hintedCount).isGreaterThan(ITERATION_COUNT / 100);
    }

    private static void assertOnlyBlanked(String text, String plainSql) {
        StringBuilder restored = new StringBuilder(plainSql);
        for (int i = 0; i < plainSql.length(); i++) {
            if (plainSql.charAt(i) == ' ' && "\r\n".indexOf(text.charAt(i)) < 0) {
                restored.setCharAt(i, text.charAt(i));
            }
        }
        assertThat(restored).hasToString(text);
    }

    /** A backtracking lexer or a recursive parser would not complete on this input. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "(", ")", "'", "`", "``a", "\"", "[", "/*", "/*+", "*", "E'\\", "a(", "a,", "--\n",
                "E''"
            })
    void preservesLongRepetitionOfOneSnippet(String snippet) {
        String text = "/*+ " + snippet.repeat(500_000 / snippet.length());

        assertThat(HintedSql.parse(text).getPlainSql()).isEqualTo(text);
    }
}
