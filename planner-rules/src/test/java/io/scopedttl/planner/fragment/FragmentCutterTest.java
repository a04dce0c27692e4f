// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.planner.PlanFixture;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.Test;

class FragmentCutterTest {
    private static final String COUNTS_SQL = "SELECT %s id, COUNT(*) FROM visitors GROUP BY id";

    @Test
    void sharesInheritingOperatorWithLongestRetention() {
        String query = COUNTS_SQL.formatted("");
        assertThat(
                        PlanFixture.formatRetentions(
                                PlanFixture.createPlan(
                                        "INSERT INTO out1 /*+ STATE_TTL('1h') */ "
                                                + query
                                                + "; INSERT INTO out2 /*+ STATE_TTL('3d') */ "
                                                + query)))
                .containsExactly("GroupAggregate 3d SHARED");
    }

    @Test
    void splitsOperatorWithDifferentOwnHints() {
        assertThat(
                        PlanFixture.formatRetentions(
                                PlanFixture.createPlan(
                                        "INSERT INTO out1 "
                                                + COUNTS_SQL.formatted("/*+ STATE_TTL('1h') */")
                                                + "; INSERT INTO out2 "
                                                + COUNTS_SQL.formatted("/*+ STATE_TTL('3d') */"))))
                .containsExactly("GroupAggregate 1h OWN_HINT", "GroupAggregate 3d OWN_HINT");
    }

    @Test
    void rejectsSharedOperatorWithDifferentClocks() {
        String query = "SELECT id, COUNT(*) FROM clicks GROUP BY id";
        assertThatThrownBy(() ->
                        PlanFixture.createPlan(
                                "INSERT INTO out1 /*+ STATE_TTL('1h', EVENT_TIME) */ "
                                        + query
                                        + "; INSERT INTO out2 /*+ STATE_TTL('3d') */ "
                                        + query))
                .isInstanceOf(ValidationException.class)
                .hasMessageContaining("different clocks");
    }

    @Test
    void restoresKeyedHintThatOptimizerDropped() {
        assertThat(
                        PlanFixture.formatRetentions(
                                PlanFixture.createPlan(
                                        "SELECT /*+ STATE_TTL('1h', 'v' = '3d') */ DISTINCT id FROM visitors v JOIN sales s ON id = visitor")))
                .anyMatch(node -> node.startsWith("Join 3d KEYED_HINT, 1h"));
    }

    @Test
    void confinesKeyedHintInSubqueryToItsOwnJoin() {
        String sql =
                """
                SELECT id FROM clicks c WHERE NOT EXISTS (SELECT 1 FROM (
                  SELECT /*+ STATE_TTL('t' = '4h') */ t.id FROM (SELECT * FROM (
                    SELECT /*+ STATE_TTL('1h') */ id, cents FROM visitors JOIN sales ON id = visitor
                  ) n) t JOIN sales s ON t.cents = s.cents) q WHERE q.id = c.id)\
                """;
        assertThat(PlanFixture.formatRetentions(PlanFixture.createPlan(sql)))
                .contains("Join 1h OWN_HINT, 1h OWN_HINT")
                .anyMatch(node -> node.startsWith("Join 4h KEYED_HINT, 36h"));
    }

    @Test
    void appliesScopeToUnnamedInputsOfMultiJoin() {
        assertThat(
                        PlanFixture.formatRetentions(
                                PlanFixture.createPlan(
                                        "SELECT /*+ STATE_TTL('1h', 'v' = '3d') */ age FROM visitors v JOIN sales s ON v.id = s.visitor JOIN clicks c ON v.id = c.visitor",
                                        PlanFixture.MULTI_JOIN_OPTION)))
                .containsExactly("MultiJoin 3d KEYED_HINT, 1h OWN_HINT, 1h OWN_HINT");
    }
}
