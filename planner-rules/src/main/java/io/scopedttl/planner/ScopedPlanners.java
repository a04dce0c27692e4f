// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner;

import java.util.function.Function;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.planner.delegation.DefaultPlannerFactory;

/**
 * The entry point of this package. The plug-in loads it by name, in a class loader that has access
 * to Flink's planner.
 */
public final class ScopedPlanners implements Function<PlannerFactory.Context, Planner> {
    @Override
    public Planner apply(PlannerFactory.Context context) {
        switch (context.getTableConfig().get(ExecutionOptions.RUNTIME_MODE)) {
            case STREAMING:
                return new ScopedStreamPlanner(context);
            case BATCH:
                return new ScopedBatchPlanner(context);
            default:
                return new DefaultPlannerFactory().create(context);
        }
    }
}
