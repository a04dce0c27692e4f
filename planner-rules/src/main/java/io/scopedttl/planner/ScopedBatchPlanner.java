// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner;

import io.scopedttl.planner.flink.InternedTypes;
import io.scopedttl.planner.report.PlanReports;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Report;
import io.scopedttl.runtime.Retention;
import io.scopedttl.spi.ScopedPlanner;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.table.delegation.PlannerFactory;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.planner.delegation.BatchPlanner;
import org.apache.flink.table.planner.delegation.PlannerContext;

/**
 * Flink's batch planner with hint parsing. Hints are ignored, because a batch job has no idle
 * state.
 */
final class ScopedBatchPlanner extends BatchPlanner implements ScopedPlanner {
    private final HintedPlannerContext hintedContext;

    ScopedBatchPlanner(PlannerFactory.Context context) {
        super(
                context.getExecutor(),
                context.getTableConfig(),
                context.getModuleManager(),
                context.getFunctionCatalog(),
                context.getCatalogManager(),
                context.getClassLoader());
        hintedContext = new HintedPlannerContext(this, context, true);
    }

    @Override
    public PlannerContext plannerContext() {
        return hintedContext;
    }

    @Override
    public void setBlockTracingEnabled(boolean isEnabled) {
        hintedContext.setBlockTracingEnabled(isEnabled);
    }

    @Override
    public QueryOperation withRetention(QueryOperation query, Retention retention) {
        return query;
    }

    @Override
    public Report createReport(
            List<Operation> operations,
            UnaryOperator<SourcePosition> positionMapper,
            UnaryOperator<String> redactor) {
        return PlanReports.createBatchReport(positionMapper.apply(SourcePosition.UNKNOWN));
    }

    @Override
    public boolean isAppendOnly(QueryOperation query) {
        return true;
    }

    @Override
    public void evictUserTypes() {
        InternedTypes.evictUserClassTypes();
    }
}
