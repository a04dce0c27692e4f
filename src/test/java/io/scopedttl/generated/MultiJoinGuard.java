// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.generated;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptListener;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalMultiJoin;

/**
 * Aborts planning where stock Flink would produce an incorrect plan: its cost-based stage treats
 * any two multi-joins with the same column types as equal.
 */
final class MultiJoinGuard implements RelOptListener {
    private final Map<List<RelDataType>, String> joinsByType = new HashMap<>();

    private MultiJoinGuard() {}

    static void installListener(TableEnvironment env) {
        PlannerBase planner = (PlannerBase) ((TableEnvironmentImpl) env).getPlanner();
        planner.plannerContext().getCluster().getPlanner().addListener(new MultiJoinGuard());
    }

    @Override
    public void ruleProductionSucceeded(RuleProductionEvent event) {
        if (event.isBefore() && event.getRel() instanceof FlinkLogicalMultiJoin join) {
            String original = event.getRuleCall().rel(0).getDigest();
            if (!joinsByType
                    .computeIfAbsent(
                            RelOptUtil.getFieldTypeList(join.getRowType()), key -> original)
                    .equals(original)) {
                joinsByType.clear();
                throw new IllegalStateException(
                        "Flink would merge two multi-joins that have the same field types");
            }
        }
    }

    /** Resets the recorded joins at the end of the cost-based stage. */
    @Override
    public void relChosen(RelChosenEvent event) {
        joinsByType.clear();
    }

    @Override
    public void relEquivalenceFound(RelEquivalenceEvent event) {}

    @Override
    public void ruleAttempted(RuleAttemptedEvent event) {}

    @Override
    public void relDiscarded(RelDiscardedEvent event) {}
}
