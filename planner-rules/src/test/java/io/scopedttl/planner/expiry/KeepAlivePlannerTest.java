// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import java.util.List;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeepAlivePlannerTest {
    private static final String VIEWS_SQL =
            """
            WITH peaks AS (SELECT visitor k, MAX(page) v FROM clicks GROUP BY visitor),
            kept AS (SELECT /*+ STATE_TTL('0') */ visitor k, MAX(page) v FROM clicks GROUP BY visitor),
            top1 AS (SELECT visitor k, page v FROM (
              SELECT *, ROW_NUMBER() OVER (PARTITION BY visitor ORDER BY page DESC) n FROM clicks) WHERE n = 1)
            """;

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    '1h'             | * FROM peaks                           | 32768  | 0      | true
                    '16s'            | * FROM peaks                           | 512    | 0      | true
                    '1h', EVENT_TIME | * FROM peaks                           | 32768  | 131072 | true
                    '1h'             | v, FIRST_VALUE(k) FROM peaks GROUP BY v | 32768 | 0      | true
                    '0'              | * FROM peaks                           | 0      | 0      | false
                    '1h'             | * FROM kept                            | 0      | 0      | false
                    '16s'            | v, COUNT(*) FROM kept GROUP BY v       | 512    | 0      | false
                    '1h'             | * FROM top1                            | 0      | 0      | false
                    '1h'             | v, LAST_VALUE(k) FROM top1 GROUP BY v  | 131072 | 0      | false
                    '1h', EVENT_TIME | v, COUNT(*) FROM top1 GROUP BY v       | 0      | 131072 | false
                    """)
    void derivesPeriodsOfFirstOperatorFromItsDependents(
            String hint,
            String query,
            long processingTimeMillis,
            long eventTimeMillis,
            boolean isRepeated) {
        List<ExecNode<?>> nodes =
                PlanFixture.getExecNodes(
                        PlanFixture.translatePlan(
                                "INSERT INTO out1 /*+ STATE_TTL(%s) */ %s SELECT %s"
                                        .formatted(hint, VIEWS_SQL, query)));
        KeepAlivePlanner planner =
                new KeepAlivePlanner(nodes, new KeepAlivePaths(nodes), PlanFixture.JOB_RETENTION);

        KeepAlivePolicy policy =
                planner.getKeepAlive(
                        nodes.stream().filter(KeepAlivePaths::isOrigin).findFirst().orElseThrow());

        assertThat(policy.getProcessingTimePeriodMillis()).isEqualTo(processingTimeMillis);
        assertThat(policy.getEventTimePeriodMillis()).isEqualTo(eventTimeMillis);
        assertThat(policy.hasRepeatConsumer()).isEqualTo(isRepeated);
    }
}
