// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.calcite.sql.parser.SqlParser;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HintBinderTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT /*+ STATE_TTL('1h') */ a FROM t                                  | SELECT /*+ STATE_TTL('1h') */ A FROM T
                    SELECT a FROM t /*+ STATE_TTL('1h') */                                  | SELECT A FROM T /*+ STATE_TTL('1h') */
                    SELECT a FROM t AS u /*+ STATE_TTL('1h') */                             | SELECT A FROM T /*+ STATE_TTL('1h') */ AS U
                    SELECT a FROM (SELECT a FROM t) /*+ STATE_TTL('1h') */                  | SELECT A FROM (SELECT /*+ STATE_TTL('1h') */ A FROM T)
                    SELECT a FROM (SELECT a FROM t LIMIT 1) /*+ STATE_TTL('1h') */          | SELECT A FROM (SELECT /*+ STATE_TTL('1h') */ A FROM T FETCH NEXT 1 ROWS ONLY)
                    SELECT a FROM (TABLE t) /*+ STATE_TTL('1h') */                          | SELECT A FROM (SELECT /*+ STATE_TTL('1h') */ * FROM T)
                    SELECT a FROM t JOIN u /*+ STATE_TTL('1h') */ ON TRUE                   | SELECT A FROM T INNER JOIN U /*+ STATE_TTL('1h') */ ON TRUE
                    SELECT a FROM (WITH c AS (TABLE t) SELECT a FROM c) /*+ STATE_TTL('1h') */ | SELECT A FROM (WITH C AS (TABLE T) SELECT /*+ STATE_TTL('1h') */ A FROM C)
                    """)
    void bindsHintToOwner(String sql, String expectedSql) {
        assertThat(parseSql(sql)).isEqualToIgnoringWhitespace(expectedSql);
    }

    @Test
    void preservesHintOfSetOperationInUnparsedText() {
        assertThat(
                        parseSql(
                                "SELECT a FROM (SELECT a FROM t UNION SELECT a FROM u) /*+ STATE_TTL('1h') */"))
                .containsIgnoringWhitespaces("UNION SELECT A FROM U) /*+ STATE_TTL('1h') */");
    }

    @Test
    void convertsInputRetentionsToKeyedHint() {
        assertThat(parseSql("SELECT /*+ STATE_TTL('1h', 't' = '48h') */ a FROM t"))
                .contains("STATE_TTL('t' = '2d')", "STATE_TTL('1h')");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT * FROM (SELECT /*+ STATE_TTL('1h') */ a FROM t) /*+ STATE_TTL('3d') */ | this scope has two durations, 1h and 3d
                    SELECT a /*+ STATE_TTL('1h') */ FROM t                    | line 1, column 14
                    SELECT (a) /*+ STATE_TTL('1h') */ FROM t                  | line 1, column 16
                    """)
    void rejectsInvalidHint(String sql, String expectedMessage) {
        assertThatThrownBy(() -> parseSql(sql))
                .isInstanceOf(ValidationException.class)
                .hasMessageContaining(expectedMessage);
    }

    private static String parseSql(String sql) {
        return new HintedParser(SqlParser.config(), new Configuration())
                .parse(sql)
                .toString()
                .replace("`", "");
    }
}
