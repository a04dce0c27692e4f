// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner;

import io.scopedttl.planner.fragment.FragmentedPlan;
import io.scopedttl.planner.scope.RetentionOrigin;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;

/** Inspects the planner's most recent plan for what EXPLAIN would print, without planning again. */
public final class LastPlanInspector {
    private LastPlanInspector() {}

    public static boolean hasUndecidedOperator(TableEnvironment env) {
        FragmentedPlan plan =
                ((ScopedStreamPlanner) ((TableEnvironmentImpl) env).getPlanner())
                        .getLastFragmentedPlan();
        return plan != null
                && plan.getNodes().stream()
                        .anyMatch(node ->
                                node.isStateful()
                                        && node.getAssignment().getOrigin()
                                                == RetentionOrigin.UNDECIDED);
    }
}
