// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import static io.scopedttl.parser.HintedSql.MAX_LENGTH;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests that an oversized statement is rejected without tokenizing all of it. */
class StatementLengthTest {
    private static final String MESSAGE = MAX_LENGTH + " characters";

    private static ScriptText createText(String sql) {
        return ScriptText.fromContent("job.sql", sql);
    }

    private static String createQuery(String hint, int length) {
        String prefix = "SELECT " + hint + " '";
        return prefix + "x".repeat(length - prefix.length() - 1) + "'";
    }

    private static long getAllocatedBytes() {
        return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean())
                .getCurrentThreadAllocatedBytes();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT k IN (               | 1234567890,              | 0)
                    SELECT '                    | x                        | '
                    SELECT /*                   | x                        | */ 1
                    EXECUTE STATEMENT SET BEGIN | " INSERT INTO a_table_with_a_long_name TABLE t;" | END
                    """)
    void rejectsOversizedStatementWithBoundedMemory(String prefix, String part, String suffix) {
        ScriptText text =
                createText(
                        "SELECT 1;\n" + prefix + part.repeat(47_000_000 / part.length()) + suffix);
        long initialBytes = getAllocatedBytes();

        Script script = new Script(text);

        assertThat(getAllocatedBytes() - initialBytes).isLessThan(900_000_000);
        assertThat(script.getStatements()).hasSize(1);
        assertThat(ErrorFormatter.formatFailure(script.getUnclosedTokenError().orElseThrow()))
                .contains("job.sql:2:1: ", MESSAGE);
    }

    @Test
    void acceptsConsecutiveStatementsOfMaxLength() {
        String query = createQuery("", MAX_LENGTH) + ";\n-- " + "x".repeat(50_000) + "\n";

        Script script = new Script(createText(query.repeat(3))).validateText();

        assertThat(script.getStatements()).hasSize(3);
        assertThat(script.getStatements().getLast().getPaddedSql().strip().length())
                .isEqualTo(MAX_LENGTH);
    }

    @Test
    void limitsOnlyHintedStatementsForExecution() {
        int length = MAX_LENGTH + 50_000;
        ScriptText hinted = createText(createQuery("/*+ STATE_TTL('1h') */", length));

        assertThat(Script.parseForExecution(createText(createQuery("", length))).getStatements())
                .hasSize(1);
        assertThatThrownBy(() -> Script.parseForExecution(hinted)).hasMessageContaining(MESSAGE);
    }
}
