// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.ColumnLineage;
import io.scopedttl.planner.analysis.TimeExpressions;
import io.scopedttl.planner.analysis.TimeExpressions.TimeKind;
import io.scopedttl.planner.flink.Nodes;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.logical.TimeAttributeWindowingStrategy;
import org.apache.flink.table.planner.plan.nodes.calcite.WatermarkAssigner;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowTableFunction;
import org.jspecify.annotations.Nullable;

/** Traces the columns of {@link FragmentNode}s to the event time from which they are derived. */
final class TimeLineage extends ColumnLineage<TimeLineage.Column> {
    private static final Column UNRELATED = new Column(TimeKind.NONE, List.of(), null, 0);

    /** One step in the derivation of a column from the event time. */
    static final class Column {
        final TimeKind kind;

        /** The previous steps; more than one after a union. */
        final List<Column> sources;

        /** The node with this output column, or null for a step inside a node. */
        final @Nullable FragmentNode node;

        final int index;

        /** True if a regular join is on the path, whose result has the time of either input. */
        final boolean isJoined;

        Column(TimeKind kind, List<Column> sources, @Nullable FragmentNode node, int index) {
            this.kind = kind;
            this.sources = sources;
            this.node = node;
            this.index = index;
            isJoined =
                    (node != null && Nodes.hasCategory(node.getOperator(), OperatorCategory.JOIN))
                            || sources.stream().anyMatch(source -> source.isJoined);
        }
    }

    @Override
    protected RelNode getOperator(RelNode rel) {
        return ((FragmentNode) rel).getOperator();
    }

    @Override
    protected Column describeColumn(RelNode rel, int column) {
        FragmentNode node = (FragmentNode) rel;
        RelNode operator = node.getOperator();
        if (operator instanceof WatermarkAssigner) {
            return isRowTime(rel, column)
                    ? new Column(TimeKind.ROW_TIME, List.of(), node, column)
                    : UNRELATED;
        }
        // A window emits no late rows, and the time of a version is not the time of its result.
        if ((Nodes.hasTimeBoundedState(operator) && !(operator instanceof Join))
                || (Nodes.hasKind(operator, OperatorKind.TEMPORAL_JOIN)
                        && findInputIndex(node, column) > 0)) {
            return UNRELATED;
        }
        Column source = super.describeColumn(rel, column);
        if (source.kind == TimeKind.NONE) {
            return UNRELATED;
        }
        boolean computesRowTime =
                source.node == null && source.sources.isEmpty() && !rel.getInputs().isEmpty();
        return new Column(
                source.kind,
                List.of(computesRowTime ? traceComputedRowTime(node) : source),
                node,
                column);
    }

    /**
     * Returns the steps up to the input of {@code calc}, whose rows have a time but no time column
     * yet.
     */
    private static Column traceComputedRowTime(FragmentNode calc) {
        FragmentNode input = calc.getInputNode(0);
        List<Column> sources =
                input.getInputs().isEmpty() ? List.of() : List.of(traceComputedRowTime(input));
        return new Column(TimeKind.NONE, sources, input, 0);
    }

    /** Returns the input of {@code node} from which its output {@code column} is derived. */
    static int findInputIndex(FragmentNode node, int column) {
        int input = 0;
        int end = node.getInput(0).getRowType().getFieldCount();
        while (column >= end && input + 1 < node.getInputs().size()) {
            input++;
            end += node.getInput(input).getRowType().getFieldCount();
        }
        return input;
    }

    static boolean isRowTime(RelNode rel, int column) {
        return FlinkTypeFactory.isRowtimeIndicatorType(Nodes.getColumnType(rel, column));
    }

    @Override
    protected Column describeSourceColumn(RelNode leaf, int column) {
        return isRowTime(leaf, column) ? createStep(TimeKind.ROW_TIME, List.of()) : UNRELATED;
    }

    @Override
    protected Column describeExpression(RexNode expression, List<Column> inputColumns) {
        TimeKind kind =
                TimeExpressions.classifyExpression(
                        expression, index -> inputColumns.get(index).kind);
        return kind == TimeKind.NONE
                ? UNRELATED
                : createStep(
                        kind,
                        TimeExpressions.findInputColumn(expression).stream()
                                .map(inputColumns::get)
                                .collect(toList()));
    }

    @Override
    protected Column describeAggregateCall(RelNode aggregate, AggregateCall call, int callIndex) {
        return UNRELATED;
    }

    @Override
    protected Column describeComputedColumn(RelNode rel, int index) {
        RelNode operator = getOperator(rel);
        if (!(operator instanceof StreamPhysicalWindowTableFunction)) {
            return UNRELATED;
        }
        TimeAttributeWindowingStrategy windowing =
                ((StreamPhysicalWindowTableFunction) operator).windowing();
        Column time = getColumn(rel.getInput(0), windowing.getTimeAttributeIndex());
        return time.kind == TimeKind.NONE ? UNRELATED : createStep(TimeKind.PERIOD, List.of(time));
    }

    @Override
    protected Column describeSetOperationColumn(RelNode union, int column) {
        List<Column> sources =
                union.getInputs().stream().map(input -> getColumn(input, column)).collect(toList());
        TimeKind kind = sources.get(0).kind;
        return sources.stream().allMatch(source -> source.kind == kind)
                ? createStep(kind, sources)
                : UNRELATED;
    }

    private static Column createStep(TimeKind kind, List<Column> sources) {
        return new Column(kind, sources, null, 0);
    }
}
