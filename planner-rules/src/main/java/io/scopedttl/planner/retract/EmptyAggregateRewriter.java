// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.scope.RelChildren;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.util.Util;

/**
 * Corrects a join with an aggregate without GROUP BY, into which Calcite turns a scalar subquery
 * and some NOT IN conditions. Calcite relies on that aggregate's one row, but in a streaming job it
 * has none once its input has expired. So the join becomes an outer join that pads each count with
 * 0.
 */
final class EmptyAggregateRewriter {
    private final List<DivisionGuard> guards = new ArrayList<>();

    private EmptyAggregateRewriter() {}

    /** {@code plan} must not have been converted by Flink yet. */
    static RelNode rewriteJoins(RelNode plan) {
        return new EmptyAggregateRewriter().visitNode(plan);
    }

    private RelNode visitNode(RelNode original) {
        RelNode rel = guardDivisions(RelChildren.mapChildren(original, this::visitNode));
        if (!(rel instanceof LogicalJoin)) {
            return rel;
        }
        Join join = (Join) rel;
        RelNode source = join.getRight();
        while (isSingleValue(source)
                || (source instanceof Project && !((Project) source).containsOver())) {
            source = source.getInput(0);
        }
        return source instanceof Aggregate && canPad(join, (Aggregate) source)
                ? padAggregate(join, source)
                : rel;
    }

    private RelNode guardDivisions(RelNode rel) {
        RelNode result = rel;
        for (DivisionGuard guard : guards) {
            result = guard.guardDivisions(result);
        }
        return result;
    }

    /** Calcite adds this aggregate to a scalar subquery unless it knows that it has one row. */
    private static boolean isSingleValue(RelNode rel) {
        return rel instanceof Aggregate
                && ((Aggregate) rel).getGroupSet().isEmpty()
                && rel.getRowType().getFieldCount() == 1
                && rel.getInput(0).getRowType().getFieldCount() == 1
                && ((Aggregate) rel).getAggCallList().get(0).getAggregation().getKind()
                        == SqlKind.SINGLE_VALUE;
    }

    private static boolean canPad(Join join, Aggregate aggregate) {
        return (join.getJoinType() == JoinRelType.INNER
                        || (join.getJoinType() == JoinRelType.LEFT
                                && join.getCondition().isAlwaysTrue()))
                && join.getVariablesSet().isEmpty()
                && aggregate.getGroupSet().isEmpty()
                && aggregate.getAggCallList().stream()
                        .allMatch(call -> isCount(call) || call.getType().isNullable())
                && RetractionMarker.findIn(aggregate).isPresent();
    }

    private static boolean isCount(AggregateCall call) {
        return call.getAggregation().getKind() == SqlKind.COUNT;
    }

    private RelNode padAggregate(Join join, RelNode aggregate) {
        guards.add(new DivisionGuard(aggregate));
        RexBuilder rexBuilder = join.getCluster().getRexBuilder();
        RelNode outerJoin =
                LogicalJoin.create(
                        join.getLeft(),
                        aggregate,
                        join.getHints(),
                        rexBuilder.makeLiteral(true),
                        Set.of(),
                        JoinRelType.LEFT);
        List<? extends RexNode> columns = rexBuilder.identityProjects(outerJoin.getRowType());
        int leftCount = join.getLeft().getRowType().getFieldCount();
        List<RexNode> projects = new ArrayList<>(columns.subList(0, leftCount));
        for (RexNode column : computeColumns(join.getRight(), Util.skip(columns, leftCount))) {
            projects.add(
                    rexBuilder.ensureType(
                            Nodes.getColumnType(join, projects.size()), column, false));
        }
        RelNode padded =
                guardDivisions(
                        MarkerLifter.createCalc(
                                outerJoin, projects, join.getRowType().getFieldNames(), null));
        return join.getCondition().isAlwaysTrue()
                ? padded
                : guardDivisions(LogicalFilter.create(padded, join.getCondition()));
    }

    /**
     * Returns the columns of {@code rel} as expressions over its aggregate's {@code paddedColumns}.
     */
    private static List<RexNode> computeColumns(
            RelNode rel, List<? extends RexNode> paddedColumns) {
        if (isSingleValue(rel)) {
            return computeColumns(rel.getInput(0), paddedColumns);
        } else if (rel instanceof Project) {
            List<RexNode> inputColumns = computeColumns(rel.getInput(0), paddedColumns);
            return new RexShuttle() {
                @Override
                public RexNode visitInputRef(RexInputRef reference) {
                    return inputColumns.get(reference.getIndex());
                }
            }.apply(((Project) rel).getProjects());
        }
        RexBuilder rexBuilder = rel.getCluster().getRexBuilder();
        List<RexNode> columns = new ArrayList<>();
        for (AggregateCall call : ((Aggregate) rel).getAggCallList()) {
            RexNode column = paddedColumns.get(columns.size());
            columns.add(
                    isCount(call)
                            ? rexBuilder.makeCall(
                                    call.getType(),
                                    SqlStdOperatorTable.CASE,
                                    List.of(
                                            rexBuilder.makeCall(
                                                    SqlStdOperatorTable.IS_NOT_NULL, column),
                                            rexBuilder.makeCast(call.getType(), column),
                                            rexBuilder.makeZeroLiteral(call.getType())))
                            : column);
        }
        return columns;
    }
}
