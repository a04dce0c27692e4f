// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.PlanFixture;
import io.scopedttl.runtime.settings.ExpirySettings;
import java.util.List;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.junit.jupiter.api.Test;

class ExpiryPlannerTest {
    @Test
    void plansLocalAggregateOnlyIfItCanCancelRows() {
        String template = "SELECT /*+ STATE_TTL('1h') */ COUNT(ts) FROM %s";
        assertThat(planKinds(template.formatted("pages")))
                .containsExactlyInAnyOrder(
                        OperatorKind.NORMALIZER,
                        OperatorKind.LOCAL_AGGREGATE,
                        OperatorKind.GLOBAL_AGGREGATE);
        assertThat(planKinds(template.formatted("clicks")))
                .containsExactly(OperatorKind.GLOBAL_AGGREGATE);
    }

    @Test
    void includesTemporalJoin() {
        assertThat(
                        planKinds(
                                "SELECT /*+ STATE_TTL('1h') */ topic FROM clicks c JOIN pages FOR SYSTEM_TIME AS OF c.ts p ON page = p.id"))
                .contains(OperatorKind.TEMPORAL_JOIN);
    }

    private static List<OperatorKind> planKinds(String sql) {
        List<ExecNode<?>> nodes =
                PlanFixture.getExecNodes(
                        PlanFixture.translatePlan(sql, PlanFixture.MINI_BATCH_OPTIONS));
        return ExpiryPlanner.planExpiry(
                        nodes,
                        new KeepAlivePaths(nodes),
                        PlanFixture.JOB_RETENTION,
                        new Configuration())
                .values()
                .stream()
                .map(ExpirySettings::getKind)
                .toList();
    }
}
