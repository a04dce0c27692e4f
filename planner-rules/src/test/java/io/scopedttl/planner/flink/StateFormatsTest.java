// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StateFormatsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    GroupAggregate | SELECT /*+ STATE_TTL('1h') */ COUNT(DISTINCT id) FROM visitors | accState distinctAcc_0 | false
                    Join | SELECT /*+ STATE_TTL('1h') */ age FROM visitors JOIN sales ON id = click | left-records right-records | true
                    SortLimit | SELECT /*+ STATE_TTL('1h') */ id FROM pages ORDER BY topic LIMIT 2 | data-state | true
                    OverAggregate | SELECT /*+ STATE_TTL('1h') */ SUM(ms) OVER (ORDER BY ts ROWS 1 PRECEDING) FROM clicks | accState inputState | true
                    GroupWindowAggregate | SELECT /*+ STATE_TTL('1h') */ COUNT(*) FROM clicks GROUP BY TUMBLE(ts, INTERVAL '1' HOUR) | window-aggs | false
                    """)
    void listsDeclaredStatesAndDataViews(
            String nodeName, String sql, String expectedStates, boolean canStoreRows) {
        StateFormats formats =
                new StateFormats(
                        Transformations.getLastTransformation(
                                PlanFixture.findFirstExecNode(
                                        PlanFixture.translatePlan(sql), nodeName)));
        assertThat(formats.getTypesByState()).containsOnlyKeys(expectedStates.split(" "));
        assertThat(formats.canStoreRows()).isEqualTo(canStoreRows);
    }
}
