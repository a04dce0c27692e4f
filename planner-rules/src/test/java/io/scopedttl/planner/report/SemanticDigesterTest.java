// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.planner.fragment.FragmentNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SemanticDigesterTest {
    private static final String BASELINE_DIGEST =
            computeDigest(
                    "SELECT /*+ STATE_TTL('1h') */ country, SUM(age) FROM visitors GROUP BY country");

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT /*+ STATE_TTL('3d') */ c, SUM(a) total FROM (SELECT country c, age a FROM visitors WHERE id > 1) GROUP BY c | true
                    SELECT /*+ STATE_TTL('1h') */ country, MAX(age) FROM visitors GROUP BY country | false
                    SELECT /*+ STATE_TTL('1h') */ country, SUM(age) FROM (SELECT country, id age FROM visitors) GROUP BY country | false
                    SELECT /*+ STATE_TTL('1h') */ country, SUM(age) FROM (SELECT country, age FROM visitors UNION ALL SELECT lang, ms FROM clicks) GROUP BY country | false
                    """)
    void ignoresAliasesAndFiltersOnly(String sql, boolean isEqual) {
        assertThat(computeDigest(sql).equals(BASELINE_DIGEST)).isEqualTo(isEqual);
    }

    private static String computeDigest(String sql) {
        FragmentNode node =
                PlanFixture.findNodes(PlanFixture.createPlan(sql), "GroupAggregate").getFirst();
        return new SemanticDigester()
                .computeDigest(node.getOperator(), node.translateToExecNode(), false, "");
    }
}
