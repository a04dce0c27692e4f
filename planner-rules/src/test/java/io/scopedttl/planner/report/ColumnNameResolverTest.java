// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnNameResolverTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    SELECT /*+ STATE_TTL('1h') */ id + 1 AS `$f0`, UPPER(country) AS named FROM visitors | [id + 1, named]
                    SELECT /*+ STATE_TTL('1h') */ CAST(age AS BIGINT), CONCAT(country, 'x') FROM visitors | [age, CONCAT(country, 'x')]
                    SELECT /*+ STATE_TTL('1h') */ country, SUM(age), COUNT(*) FROM visitors GROUP BY country | [country, SUM(age), COUNT(*)]
                    SELECT /*+ STATE_TTL('1h') */ COUNT(*) FROM clicks GROUP BY TUMBLE(ts, INTERVAL '1' HOUR) | [column 1]
                    """)
    void resolvesGeneratedNames(String sql, String expectedNames) {
        assertThat(
                        new ColumnNameResolver()
                                .getColumns(
                                        PlanFixture.createPlan(sql)
                                                .getNodes()
                                                .getLast()
                                                .getOperator()))
                .hasToString(expectedNames);
    }
}
