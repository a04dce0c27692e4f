// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.runtime.Retention;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScopeMarkerRemoverTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT %s DISTINCT id FROM visitors",
                "SELECT * FROM (SELECT %s id FROM visitors ORDER BY age LIMIT 3) WHERE id > 1",
                "SELECT id FROM visitors WHERE EXISTS (SELECT %s cents FROM sales WHERE visitor = id)"
            })
    void restoresPlanOfUnhintedSql(String template) {
        ScopeMarkerRemover remover = new ScopeMarkerRemover();
        RelNode unmarked =
                remover.removeMarkers(
                        PlanFixture.convertSql(template.formatted("/*+ STATE_TTL('1h') */")));
        assertThat(formatPlan(unmarked))
                .isEqualTo(formatPlan(PlanFixture.convertSql(template.formatted(""))));
        assertThat(remover.getInventory().getScopes())
                .extracting(Scope::getRetention)
                .containsExactly(Retention.parse("1h"));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    /*+ STATE_TTL('1h') */ | 0
                    /*+ STATE_TTL('3d') */ | 1
                    """)
    void separatesSubqueriesThatDifferOnlyInHints(String secondHint, int expectedIndex) {
        RelNode marked =
                PlanFixture.convertSql(
                        "SELECT (SELECT /*+ STATE_TTL('1h') */ MAX(cents) FROM sales), (SELECT "
                                + secondHint
                                + " MAX(cents) FROM sales) FROM visitors");
        assertThat(RelChildren.getCanonicalIndexes(new ScopeMarkerRemover().removeMarkers(marked)))
                .containsExactly(0, 1, 1 + expectedIndex);
    }

    private static String formatPlan(RelNode rel) {
        return RelOptUtil.toString(rel).replaceAll("\\$cor\\d+", "cor");
    }
}
