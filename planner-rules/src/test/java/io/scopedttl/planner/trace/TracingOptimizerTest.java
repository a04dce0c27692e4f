// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.planner.PlanFixture;
import io.scopedttl.planner.fragment.FragmentedPlan;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TracingOptimizerTest {
    @Test
    void tracesAggregateAboveRemovedDistinct() {
        assertThat(
                        PlanFixture.formatRetentions(
                                PlanFixture.createPlan(
                                        "SELECT /*+ STATE_TTL('3d') */ n, COUNT(*) FROM (SELECT /*+ STATE_TTL('1h') */ DISTINCT visitor, n FROM hinted_counts) GROUP BY n")))
                .containsExactly("GroupAggregate 2h OWN_HINT", "GroupAggregate 3d OWN_HINT");
    }

    @Test
    void tracesDecorrelatedSubquery() {
        assertThat(
                        PlanFixture.formatRetentions(
                                PlanFixture.createPlan(
                                        "SELECT /*+ STATE_TTL('3d') */ id FROM visitors WHERE age > (SELECT /*+ STATE_TTL('1h') */ MAX(cents) FROM sales WHERE visitor > id)")))
                .contains("GroupAggregate 1h OWN_HINT")
                .last()
                .isEqualTo("Join 3d OWN_HINT, 3d OWN_HINT");
    }

    @Test
    void tracesPhasesOfSplitDistinctAggregate() {
        List<String> options = new ArrayList<>(List.of(PlanFixture.MINI_BATCH_OPTIONS));
        options.add("table.optimizer.distinct-agg.split.enabled=true");
        assertThat(
                        PlanFixture.formatRetentions(
                                PlanFixture.createPlan(
                                        "SELECT /*+ STATE_TTL('1h') */ country, COUNT(DISTINCT id) FROM visitors GROUP BY country",
                                        options.toArray(String[]::new))))
                .containsExactly(
                        "IncrementalGroupAggregate 1h OWN_HINT",
                        "GlobalGroupAggregate 1h OWN_HINT");
    }

    @Test
    void mergesInsertsIntoSameTable() {
        FragmentedPlan plan =
                PlanFixture.createPlan(
                        "INSERT INTO out1 SELECT /*+ STATE_TTL('1h') */ id, COUNT(*) FROM visitors GROUP BY id; INSERT INTO out1 SELECT /*+ STATE_TTL('3d') */ click, COUNT(*) FROM sales GROUP BY click");
        assertThat(plan.getRoots()).hasSize(1);
        assertThat(PlanFixture.formatRetentions(plan))
                .containsExactly("GroupAggregate 1h OWN_HINT", "GroupAggregate 3d OWN_HINT");
    }
}
