// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UpstreamRetentionPropagatorTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    '1h', 'c' = '3d'      |    | n > 1 | 3d KEYED_JOIN
                    '1h', 'c' = '1min'    |    | n > 1 | 1h INHERITED
                    '1h', 'c' = '3d'      |    | TRUE  | 3d KEYED_JOIN
                    '1h', REFRESH_ON_READ |    | n > 1 | 36500d REFRESH_ON_READ REFRESHING_JOIN
                    '1h', 'c' = '3d'      | /*+ STATE_TTL('1h') */ | n > 1 | 1h OWN_HINT
                    """)
    void extendsProducerOfRetainedRows(
            String joinHint, String producerHint, String filter, String expected) {
        String producer =
                "SELECT %s id, COUNT(*) n FROM visitors GROUP BY id"
                        .formatted(Objects.toString(producerHint, ""));
        String sql =
                "SELECT /*+ STATE_TTL(%s) */ n FROM (%s) c JOIN sales s ON id = visitor WHERE %s"
                        .formatted(joinHint, producer, filter);
        assertThat(PlanFixture.formatRetentions(PlanFixture.createPlan(sql)))
                .first()
                .isEqualTo("GroupAggregate " + expected);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    '1h'             | c JOIN sales s ON n = click                  | 1h INHERITED
                    '1h'             | c LEFT JOIN sales s ON n = click             | 36500d MATCHING_JOIN
                    '1h'             | c RIGHT JOIN sales s ON n = click            | 1h INHERITED
                    '1h'             | c FULL JOIN sales s ON n = click             | 36500d MATCHING_JOIN
                    '1h'             | c WHERE n IN (SELECT click FROM sales)       | 36500d MATCHING_JOIN
                    '1h'             | c WHERE n NOT IN (SELECT click FROM sales)   | 36500d MATCHING_JOIN
                    '1h', 'c' = '3d' | c LEFT JOIN sales s ON n = click             | 36500d MATCHING_JOIN
                    '1h'             | c LEFT JOIN sales s ON c.visitor = s.visitor | 1h INHERITED
                    '1h', EVENT_TIME | c JOIN sales s ON n = click                  | 36500d EVENT_TIME LAGGING_JOIN
                    '1h', EVENT_TIME | c JOIN sales s ON c.visitor = s.visitor      | 1h EVENT_TIME INHERITED
                    """)
    void extendsProducerIfMatchesOrLaggingClockCanLoseRetraction(
            String hint, String join, String expected) {
        String sql =
                "SELECT /*+ STATE_TTL(%s) */ n FROM (SELECT visitor, COUNT(*) n FROM clicks GROUP BY visitor) %s"
                        .formatted(hint, join);
        assertThat(PlanFixture.formatRetentions(PlanFixture.createPlan(sql)))
                .first()
                .isEqualTo("GroupAggregate " + expected);
    }

    @Test
    void extendsTop1ThatFlinkDeclaresInsertOnly() {
        String sql =
                """
                SELECT /*+ STATE_TTL('1h', 'c' = '3d') */ ms FROM (
                  SELECT visitor, ms FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY visitor ORDER BY ms) r FROM clicks)
                  WHERE r = 1) c
                JOIN sales s ON c.visitor = s.visitor
                """;
        assertThat(PlanFixture.formatRetentions(PlanFixture.createPlan(sql)))
                .first()
                .isEqualTo("Rank 3d KEYED_JOIN");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    /*+ STATE_TTL('1h') */ |                        | counts | 1h OWN_HINT, 1h OWN_HINT
                                           | /*+ STATE_TTL('1h') */ | counts | 1h INHERITED, 1h INHERITED
                                           | /*+ STATE_TTL('1h') */ | clicks | 1h INHERITED, 1h INHERITED
                    """)
    void keepsRetentionOfEarlierJoinWithAppendedRows(
            String innerHint, String outerHint, String input, String expected) {
        String sql =
                """
                WITH counts AS (SELECT visitor, COUNT(*) page FROM clicks GROUP BY visitor)
                SELECT %s * FROM (
                  SELECT %s s.cents, c.page, v.age FROM sales s
                  LEFT JOIN %s c ON s.visitor = c.visitor LEFT JOIN visitors v ON s.click = v.id)
                """
                        .formatted(
                                Objects.toString(outerHint, ""),
                                Objects.toString(innerHint, ""),
                                input);
        assertThat(PlanFixture.formatRetentions(PlanFixture.createPlan(sql)))
                .filteredOn(node -> node.startsWith("Join"))
                .first()
                .isEqualTo("Join " + expected);
    }
}
