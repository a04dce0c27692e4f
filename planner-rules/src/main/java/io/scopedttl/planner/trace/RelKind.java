// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.Nodes;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.TableScan;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.core.Window;
import org.apache.flink.table.planner.plan.nodes.calcite.LegacySink;
import org.apache.flink.table.planner.plan.nodes.calcite.Rank;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.nodes.calcite.TableAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupWindowAggregateBase;
import org.apache.flink.table.planner.plan.utils.WindowUtil;
import org.jspecify.annotations.Nullable;

/** A classification of operators that is stable from SQL to the physical plan. */
enum RelKind {
    SCAN,
    /** VALUES, or a function without inputs. */
    CONSTANT,
    AGGREGATE,
    /** An OVER window, or the Top-N or deduplication that it is rewritten to. */
    OVER,
    SORT,
    FUNCTION,
    SINK,
    JOIN,
    SEMI_JOIN,
    /** A lateral join, or an expression's subqueries before they are rewritten to joins. */
    CORRELATE,
    UNION;

    // Matched by name, because these classes have no common base class in every supported Flink
    // version.
    private static final Set<String> WINDOW_AGGREGATE_NODE_NAMES =
            Set.of("WindowAggregate", "GlobalWindowAggregate");

    /**
     * Returns the kind of {@code rel}, or null for a pass-through operator such as a filter or an
     * exchange.
     */
    static @Nullable RelKind of(RelNode rel) {
        if (rel.getInputs().isEmpty()) {
            return rel instanceof TableScan ? SCAN : CONSTANT;
        } else if (rel instanceof Sink || rel instanceof LegacySink) {
            return SINK;
        } else if (rel instanceof Join) {
            return ((Join) rel).getJoinType().projectsRight() ? JOIN : SEMI_JOIN;
        } else if (rel instanceof Correlate) {
            return CORRELATE;
        } else if (rel instanceof SetOp) {
            // Flink rewrites INTERSECT and EXCEPT to a union or a semi join, under an aggregate.
            return rel instanceof Union || ((SetOp) rel).all ? UNION : SEMI_JOIN;
        } else if (isAggregate(rel)) {
            return AGGREGATE;
        } else if (isOver(rel)) {
            return OVER;
        } else if (rel instanceof Sort) {
            return SORT;
        } else if (isFunction(rel)) {
            return FUNCTION;
        }
        return Nodes.findKind(rel)
                .map(RelKind::fromOperatorKind)
                .orElse(rel.getInputs().size() > 1 ? JOIN : null);
    }

    /** Classifies a physical operator that extends none of Calcite's logical operators. */
    private static @Nullable RelKind fromOperatorKind(OperatorKind kind) {
        if (kind.getTtlLocation() == OperatorKind.TtlLocation.NONE) {
            return null;
        }
        switch (kind.getCategory()) {
            case AGGREGATE:
            case PARTIAL_AGGREGATE:
                return AGGREGATE;
            case DEDUPLICATION:
            case OVER:
            case TOP_N:
                return OVER;
            case JOIN:
            case LOOKUP:
                return JOIN;
            case OTHER:
                return FUNCTION;
            default:
                // A normalizer corresponds to no operator of the query.
                return null;
        }
    }

    private static boolean isAggregate(RelNode rel) {
        return rel instanceof Aggregate
                || rel instanceof TableAggregate
                || rel instanceof StreamPhysicalGroupWindowAggregateBase
                || WINDOW_AGGREGATE_NODE_NAMES.contains(Nodes.getNodeName(rel));
    }

    private static boolean isOver(RelNode rel) {
        return rel instanceof Window
                || rel instanceof Rank
                || Nodes.getNodeName(rel).equals("WindowDeduplicate")
                || (rel instanceof Project && ((Project) rel).containsOver())
                || (rel instanceof Calc && ((Calc) rel).containsOver());
    }

    private static boolean isFunction(RelNode rel) {
        return rel instanceof TableFunctionScan
                && !WindowUtil.isWindowTableFunctionCall(((TableFunctionScan) rel).getCall());
    }
}
