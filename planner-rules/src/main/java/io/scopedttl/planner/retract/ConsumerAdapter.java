// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static java.util.stream.Collectors.toList;

import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.scope.RelChildren;
import io.scopedttl.runtime.retract.RetractionMode;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelCollations;
import org.apache.calcite.rel.RelFieldCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableIntList;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.calcite.Expand;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalRank;
import org.apache.flink.table.planner.plan.utils.RankUtil;

/** Adapts the {@link RetractionMarker} of an append-only input to what its consumers need. */
final class ConsumerAdapter {
    private ConsumerAdapter() {}

    /** {@code plan} must be in Flink's logical convention, and still have its time attributes. */
    static RelNode adaptMarkers(RelNode plan) {
        return visitNode(plan, false);
    }

    private static RelNode visitNode(RelNode rel, boolean ignoresDuplicates) {
        List<RelNode> inputs = new ArrayList<>();
        for (RelNode input : rel.getInputs()) {
            inputs.add(
                    visitNode(input, ignoresDuplicateInput(rel, inputs.size(), ignoresDuplicates)));
        }
        RelNode result = inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs);
        if (result instanceof Aggregate) {
            return moveFilterFromFirstColumn((Aggregate) result);
        }
        if (ignoresDuplicates && isAppendMarker(result)) {
            RetractionMarker marker = (RetractionMarker) result;
            return marker.withIdentity(
                    new RowIdentity(
                            RetractionMode.DISTINCT,
                            ImmutableIntList.identity(marker.getColumnCount())));
        }
        return result instanceof FlinkLogicalRank && hasAppendMarker(result.getInput(0))
                ? breakTiesByArrival((FlinkLogicalRank) result)
                : result;
    }

    /**
     * Flink 2.0.0 ignores a FILTER that is the first input column (FLINK-30687), so the calls read
     * a copy of it. That is done on each version, so that the operator IDs survive an upgrade.
     */
    private static RelNode moveFilterFromFirstColumn(Aggregate aggregate) {
        List<AggregateCall> calls = aggregate.getAggCallList();
        if (calls.stream().noneMatch(call -> call.filterArg == 0)
                || RetractionMarker.findIn(aggregate).isEmpty()) {
            return aggregate;
        }
        int copyColumn = aggregate.getInput().getRowType().getFieldCount();
        return aggregate.copy(
                aggregate.getTraitSet(),
                MarkerLifter.selectColumns(
                        aggregate.getInput(), ImmutableIntList.identity(copyColumn).append(0)),
                aggregate.getGroupSet(),
                aggregate.getGroupSets(),
                calls.stream()
                        .map(call -> call.filterArg == 0 ? call.withFilter(copyColumn) : call)
                        .collect(toList()));
    }

    private static boolean isAppendMarker(RelNode rel) {
        return rel instanceof RetractionMarker
                && ((RetractionMarker) rel).identity.mode == RetractionMode.APPEND;
    }

    private static boolean hasAppendMarker(RelNode rel) {
        return rel instanceof Union
                ? rel.getInputs().stream().anyMatch(ConsumerAdapter::hasAppendMarker)
                : isAppendMarker(rel);
    }

    private static boolean ignoresDuplicateInput(
            RelNode rel, int inputIndex, boolean isOutputASet) {
        if (rel instanceof Aggregate) {
            return ((Aggregate) rel)
                    .getAggCallList().stream()
                            .allMatch(call ->
                                    call.isDistinct()
                                            || call.getAggregation().getKind() == SqlKind.MIN
                                            || call.getAggregation().getKind() == SqlKind.MAX);
        }
        if (rel instanceof Join) {
            return isOutputASet || (inputIndex == 1 && !((Join) rel).getJoinType().projectsRight());
        }
        return isOutputASet
                && (rel instanceof Union
                        || rel instanceof Expand
                        || (rel instanceof Calc
                                && ((Calc) rel)
                                        .getProgram().getExprList().stream()
                                                .allMatch(RexUtil::isDeterministic)));
    }

    /**
     * Of rows with equal times, Flink's keep-last deduplication keeps the last. Over retractions it
     * becomes a Top-N, which would keep the first. So a sequence number is added to its sort key.
     */
    private static RelNode breakTiesByArrival(FlinkLogicalRank rank) {

        List<RelFieldCollation> order = rank.orderKey().getFieldCollations();
        if (order.size() != 1
                || !order.get(0).getDirection().isDescending()
                || !RankUtil.isTop1(rank.rankRange())
                || !FlinkTypeFactory.isTimeIndicatorType(
                        Nodes.getColumnType(rank.getInput(), order.get(0).getFieldIndex()))) {
            return rank;
        }
        int sequenceColumn = rank.getInput().getRowType().getFieldCount();
        RelNode newRank =
                FlinkLogicalRank.create(
                        appendSequenceColumn(rank.getInput()),
                        rank.partitionKey(),
                        RelCollations.of(
                                order.get(0),
                                new RelFieldCollation(
                                        sequenceColumn, RelFieldCollation.Direction.DESCENDING)),
                        rank.rankType(),
                        rank.rankRange(),
                        rank.rankNumberType(),
                        rank.outputRankNumber());
        List<Integer> columns =
                new ArrayList<>(ImmutableIntList.identity(newRank.getRowType().getFieldCount()));
        columns.remove(/* index */ sequenceColumn);
        return MarkerLifter.selectColumns(newRank, columns);
    }

    /** The column is 0 in the rows of a union's input that has no marker. */
    private static RelNode appendSequenceColumn(RelNode rel) {
        if (rel instanceof Union) {
            return RelChildren.mapChildren(rel, ConsumerAdapter::appendSequenceColumn);
        }
        if (isAppendMarker(rel)) {
            RetractionMarker marker = (RetractionMarker) rel;
            RelNode input = appendZeroColumn(marker.getInput());
            return marker.withInput(input, input.getRowType(), marker.identity)
                    .withSequenceColumn(marker.getColumnCount());
        }
        return appendZeroColumn(rel);
    }

    private static RelNode appendZeroColumn(RelNode rel) {
        RexBuilder rexBuilder = rel.getCluster().getRexBuilder();
        List<RexNode> projects = new ArrayList<>(rexBuilder.identityProjects(rel.getRowType()));
        projects.add(rexBuilder.makeBigintLiteral(BigDecimal.ZERO));
        List<String> names = new ArrayList<>(rel.getRowType().getFieldNames());
        names.add("$sequence");
        return MarkerLifter.createCalc(rel, projects, names, null);
    }
}
