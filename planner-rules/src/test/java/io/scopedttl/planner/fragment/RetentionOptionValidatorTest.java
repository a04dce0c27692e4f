// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.planner.PlanFixture;
import org.apache.flink.table.api.ValidationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetentionOptionValidatorTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    COUNT(*) FROM visitors | GroupAggregate reads visitors, which has none
                    SUM(ms) OVER (ORDER BY ts ROWS 3 PRECEDING) FROM clicks | not supported by the OverAggregate
                    """)
    void rejectsUnsupportedEventTime(String query, String expectedMessage) {
        assertThatThrownBy(() ->
                        PlanFixture.createPlan(
                                "SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ " + query))
                .isInstanceOf(ValidationException.class)
                .hasMessageContaining(expectedMessage);
    }

    @Test
    void acceptsEventTimeForUnboundedOverWindowUnlessRuntimeIsDisabled() {
        String sql =
                "SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ SUM(ms) OVER (ORDER BY ts) FROM clicks";
        assertThat(PlanFixture.formatRetentions(PlanFixture.createPlan(sql)))
                .containsExactly("OverAggregate 1h EVENT_TIME OWN_HINT");
        assertThatThrownBy(() -> PlanFixture.createPlan(sql, "scoped-ttl.runtime.enabled=false"))
                .hasMessageContaining("Remove one of the two");
    }
}
