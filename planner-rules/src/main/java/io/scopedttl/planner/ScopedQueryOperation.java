// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeMarker;
import io.scopedttl.runtime.Retention;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.operations.QueryOperation;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.operations.PlannerQueryOperation;

/** A Table API query with a retention. */
final class ScopedQueryOperation extends PlannerQueryOperation {
    private final PlannerBase planner;
    private final QueryOperation query;
    private final Scope scope;

    ScopedQueryOperation(PlannerBase planner, QueryOperation query, Retention retention) {
        super(
                toRelNode(planner, query),
                () ->
                        String.format(
                                "SELECT %s * FROM (%s)",
                                HintFormatter.formatComment(retention),
                                query.asSerializableString()));
        this.planner = planner;
        this.query = query;
        this.scope = Scope.createForTableApi(retention);
    }

    static RelNode toRelNode(PlannerBase planner, QueryOperation query) {
        return planner.createRelBuilder().queryOperation(query).build();
    }

    /**
     * Builds a new tree on each call, as the query without a retention would. Flink optimizes a
     * shared tree separately, which would change the plan.
     */
    @Override
    public RelNode getCalciteTree() {
        return ScopeMarker.markTable(toRelNode(planner, query), scope);
    }

    @Override
    public ResolvedSchema getResolvedSchema() {
        return query.getResolvedSchema();
    }
}
