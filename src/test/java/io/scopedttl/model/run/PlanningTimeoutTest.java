// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.model.job.Query;
import io.scopedttl.model.run.PlanningTimeout.PlanningTimeoutException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class PlanningTimeoutTest {
    private static final Query QUERY =
            new Query(
                    List.of(),
                    "CREATE TABLE o (k BIGINT, v BIGINT) WITH ('connector' = 'print')",
                    "INSERT INTO o SELECT k, SUM(v) FROM ev GROUP BY k",
                    List.of(),
                    Map.of(),
                    64_000,
                    0,
                    Set.of());

    @Test
    void abortsOnlyThePlanThatExceedsItsTimeout() {
        assertThatThrownBy(() ->
                        PlanningTimeout.runPlanner(Duration.ZERO, () -> OperatorPlan.of(QUERY)))
                .hasStackTraceContaining(PlanningTimeoutException.class.getName());
        assertThat(OperatorPlan.of(QUERY).nodes()).anyMatch(OperatorNode::isKeyed);
    }
}
