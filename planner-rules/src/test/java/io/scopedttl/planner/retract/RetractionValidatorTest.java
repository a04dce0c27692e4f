// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.planner.PlanFixture;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetractionValidatorTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    COUNT(*) FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(ts), INTERVAL '1' MINUTE)) GROUP BY window_start, window_end | a window cannot
                    COUNT(*) FROM clicks GROUP BY TUMBLE(ts, INTERVAL '1' MINUTE) | a window cannot
                    SUM(ms) OVER (PARTITION BY page ORDER BY ts) FROM clicks | an OVER window that is ordered by time cannot
                    a.id FROM clicks a JOIN clicks b ON a.id = b.id AND a.ts BETWEEN b.ts AND b.ts + INTERVAL '1' HOUR | an interval join cannot
                    * FROM clicks MATCH_RECOGNIZE (ORDER BY ts MEASURES A.id AS i PATTERN (A) DEFINE A AS ms > 1) | MATCH_RECOGNIZE cannot
                    LAG(ms) OVER (PARTITION BY page ORDER BY id) FROM clicks | an OVER window with LAG cannot
                    COUNT(DISTINCT ms) OVER (PARTITION BY page ORDER BY id) FROM clicks | an OVER window with DISTINCT cannot
                    id FROM clicks ORDER BY ts | ORDER BY without LIMIT cannot
                    id FROM clicks c WHERE EXISTS (SELECT /*+ STATE_TTL('1d') */ 1 FROM sales WHERE click = c.id) | a correlated subquery that has its own hint
                    """)
    void reportsPositionAndCauseOfRejectedConsumer(String querySuffix, String expectedCause) {
        assertThatThrownBy(() ->
                        PlanFixture.createPlan(
                                "\nSELECT /*+ STATE_TTL('1h', RETRACT_ON_EXPIRY) */ "
                                        + querySuffix))
                .isInstanceOf(ValidationException.class)
                .hasMessageContainingAll("line 2, column 12", expectedCause);
    }
}
