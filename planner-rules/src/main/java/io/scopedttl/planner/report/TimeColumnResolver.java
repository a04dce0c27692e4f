// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.ColumnLineage;
import io.scopedttl.planner.analysis.TimeExpressions;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.fragment.FragmentNode;
import io.scopedttl.report.TimeColumn;
import io.scopedttl.report.TimeColumn.Clock;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.logical.CumulativeWindowSpec;
import org.apache.flink.table.planner.plan.logical.HoppingWindowSpec;
import org.apache.flink.table.planner.plan.logical.LogicalWindow;
import org.apache.flink.table.planner.plan.logical.SlidingGroupWindow;
import org.apache.flink.table.planner.plan.logical.TumblingGroupWindow;
import org.apache.flink.table.planner.plan.logical.TumblingWindowSpec;
import org.apache.flink.table.planner.plan.logical.WindowSpec;
import org.apache.flink.table.planner.plan.logical.WindowingStrategy;
import org.apache.flink.table.planner.plan.nodes.calcite.Expand;
import org.apache.flink.table.planner.plan.nodes.calcite.WatermarkAssigner;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGlobalWindowAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupWindowAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowAggregate;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalWindowTableFunction;
import org.apache.flink.table.runtime.groupwindow.NamedWindowProperty;
import org.apache.flink.table.runtime.groupwindow.WindowEnd;
import org.apache.flink.table.runtime.groupwindow.WindowProperty;
import org.apache.flink.table.runtime.groupwindow.WindowStart;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;
import org.jspecify.annotations.Nullable;
import scala.collection.JavaConverters;

/**
 * Traces the columns of {@link FragmentNode}s to a time, with the length of their period. Unlike
 * the lineage that finds late rows, it passes through windows, and includes processing time.
 */
final class TimeColumnResolver extends ColumnLineage<TimeColumn> {
    private static final String WINDOW_START = "window_start";
    private static final String WINDOW_END = "window_end";

    private static final Set<String> CURRENT_TIME_FUNCTIONS =
            Set.of(
                    "PROCTIME",
                    "NOW",
                    "CURRENT_TIMESTAMP",
                    "LOCALTIMESTAMP",
                    "CURRENT_ROW_TIMESTAMP");

    private final Map<FragmentNode, Integer> operatorIds;

    TimeColumnResolver(Map<FragmentNode, Integer> operatorIds) {
        this.operatorIds = operatorIds;
    }

    @Override
    protected RelNode getOperator(RelNode rel) {
        return ((FragmentNode) rel).getOperator();
    }

    @Override
    protected TimeColumn describeColumn(RelNode rel, int column) {
        RelNode operator = getOperator(rel);
        if (operator instanceof Expand) {
            return describeExpandedColumn(rel, (Expand) operator, column);
        }
        if (operator instanceof StreamPhysicalWindowAggregateBase) {
            List<NamedWindowProperty> properties =
                    JavaConverters.seqAsJavaList(
                            ((StreamPhysicalWindowAggregateBase) operator).namedWindowProperties());
            int index = column - rel.getRowType().getFieldCount() + properties.size();
            if (index >= 0) {
                return describeWindowProperty(operator, properties.get(index).getProperty());
            }
        }
        // The time of a version is not the time of the joined row.
        if (Nodes.hasKind(operator, OperatorKind.TEMPORAL_JOIN)
                && column >= rel.getInput(0).getRowType().getFieldCount()) {
            return TimeColumn.UNRELATED;
        }
        TimeColumn time = super.describeColumn(rel, column);
        if (operator instanceof WatermarkAssigner
                && isRowTime(rel, column)
                && time.getClock() == Clock.NONE) {
            return toRowTime(time);
        }
        boolean isWindowResult =
                time.getWindowBound() != null && Nodes.hasTimeBoundedState(operator);
        return isWindowResult ? time.toWindowResult() : time;
    }

    /** A grouping set without {@code column} has a null there, which is the same in each period. */
    private TimeColumn describeExpandedColumn(RelNode rel, Expand expand, int column) {
        List<RexNode> values =
                expand.projects().stream()
                        .map(project -> project.get(column))
                        .distinct()
                        .collect(toList());
        return values.size() == 1
                ? describeExpression(values.get(0), getInputColumns(rel))
                : TimeColumn.UNRELATED;
    }

    /** Keeps the source column of {@code time}, unless it is the operand of an unknown function. */
    private static TimeColumn toRowTime(TimeColumn time) {
        return time.getCycle() == null
                ? time.withClock(Clock.EVENT_TIME)
                : TimeColumn.createTime(Clock.EVENT_TIME);
    }

    private static boolean isRowTime(RelNode rel, int column) {
        return FlinkTypeFactory.isRowtimeIndicatorType(Nodes.getColumnType(rel, column));
    }

    @Override
    protected TimeColumn describeSourceColumn(RelNode leaf, int column) {
        if (FlinkTypeFactory.isProctimeIndicatorType(Nodes.getColumnType(leaf, column))) {
            return TimeColumn.createTime(Clock.PROCESSING_TIME);
        }
        return TimeColumn.createSourceColumn(
                isRowTime(leaf, column) ? Clock.EVENT_TIME : Clock.NONE,
                Objects.requireNonNull(operatorIds.get((FragmentNode) leaf)),
                leaf.getRowType().getFieldNames().get(column));
    }

    @Override
    protected TimeColumn describeExpression(RexNode expression, List<TimeColumn> inputColumns) {
        if (expression instanceof RexInputRef) {
            return inputColumns.get(((RexInputRef) expression).getIndex());
        }
        // The calls of an OVER window refer to other rows, and to constants after the input
        // columns.
        if (!(expression instanceof RexCall) || expression instanceof Window.RexWinAggCall) {
            return TimeColumn.UNRELATED;
        }
        RexCall call = (RexCall) expression;
        if (TimeExpressions.isComputedRowTime(call)) {
            return toRowTime(describeExpression(call.getOperands().get(0), inputColumns));
        }
        String name = call.getOperator().getName().toUpperCase(Locale.ROOT);
        if (CURRENT_TIME_FUNCTIONS.contains(name) || name.equals("CURRENT_DATE")) {
            TimeColumn now = TimeColumn.createTime(Clock.PROCESSING_TIME);
            return name.equals("CURRENT_DATE") ? now.withPeriod(Duration.ofDays(1), null) : now;
        }
        // Calcite counts a function of the current time as a constant.
        RexNode operand =
                TimeExpressions.findVariableOperand(call)
                        .or(() -> findOnlyNonLiteral(call))
                        .orElse(null);
        if (operand == null) {
            return RelOptUtil.InputFinder.bits(call).asList().stream()
                    .map(inputColumns::get)
                    .filter(TimeColumn::isDerivedFromTime)
                    .findFirst()
                    .map(PeriodFunctions::toUnknownPart)
                    .orElse(TimeColumn.UNRELATED);
        }
        TimeColumn time = describeExpression(operand, inputColumns);
        return name.equals("PROCTIME_MATERIALIZE")
                ? time
                : PeriodFunctions.applyCall(call, operand, time);
    }

    private static Optional<RexNode> findOnlyNonLiteral(RexCall call) {
        List<RexNode> operands =
                call.getOperands().stream()
                        .filter(operand -> !(operand instanceof RexLiteral))
                        .collect(toList());
        return operands.size() == 1 ? Optional.of(operands.get(0)) : Optional.empty();
    }

    @Override
    protected TimeColumn describeAggregateCall(
            RelNode aggregate, AggregateCall call, int callIndex) {
        return TimeColumn.UNRELATED;
    }

    @Override
    protected TimeColumn describeComputedColumn(RelNode rel, int index) {
        RelNode operator = getOperator(rel);
        if (!(operator instanceof StreamPhysicalWindowTableFunction)) {
            return TimeColumn.UNRELATED;
        }
        String boundName = index == 0 ? WINDOW_START : index == 1 ? WINDOW_END : null;
        return describeWindowBound(
                ((StreamPhysicalWindowTableFunction) operator).windowing(), boundName);
    }

    @Override
    protected TimeColumn describeSetOperationColumn(RelNode union, int column) {
        return union.getInputs().stream()
                .map(input -> getColumn(input, column))
                .reduce(TimeColumn::mergeColumn)
                .orElseThrow();
    }

    private static TimeColumn describeWindowProperty(RelNode aggregate, WindowProperty property) {
        String boundName =
                property instanceof WindowStart
                        ? WINDOW_START
                        : property instanceof WindowEnd ? WINDOW_END : null;
        TimeColumn bound = TimeColumn.UNRELATED;
        if (aggregate instanceof StreamPhysicalWindowAggregate) {
            bound =
                    describeWindowBound(
                            ((StreamPhysicalWindowAggregate) aggregate).windowing(), boundName);
        } else if (aggregate instanceof StreamPhysicalGlobalWindowAggregate) {
            bound =
                    describeWindowBound(
                            ((StreamPhysicalGlobalWindowAggregate) aggregate).windowing(),
                            boundName);
        } else if (aggregate instanceof StreamPhysicalGroupWindowAggregateBase) {
            bound =
                    describeGroupWindowBound(
                            ((StreamPhysicalGroupWindowAggregateBase) aggregate).window());
        }
        return bound.toWindowResult();
    }

    /** Describes a bound of a window; a session has no maximum length, and so no period. */
    private static TimeColumn describeWindowBound(
            WindowingStrategy windowing, @Nullable String boundName) {
        WindowSpec window = windowing.getWindow();
        Duration size;
        if (window instanceof TumblingWindowSpec) {
            size = ((TumblingWindowSpec) window).getSize();
        } else if (window instanceof HoppingWindowSpec) {
            size = ((HoppingWindowSpec) window).getSize();
        } else if (window instanceof CumulativeWindowSpec) {
            size = ((CumulativeWindowSpec) window).getMaxSize();
        } else {
            return TimeColumn.UNRELATED;
        }
        return createTime(windowing.isRowtime()).toWindowBound(size, boundName);
    }

    private static TimeColumn describeGroupWindowBound(LogicalWindow window) {
        Optional<Duration> size = Optional.empty();
        if (window instanceof TumblingGroupWindow) {
            size = ((TumblingGroupWindow) window).size().getValueAs(Duration.class);
        } else if (window instanceof SlidingGroupWindow) {
            size = ((SlidingGroupWindow) window).size().getValueAs(Duration.class);
        }
        boolean isRowTime =
                LogicalTypeChecks.isRowtimeAttribute(
                        window.timeAttribute().getOutputDataType().getLogicalType());
        return size.map(length -> createTime(isRowTime).toWindowBound(length, null))
                .orElse(TimeColumn.UNRELATED);
    }

    private static TimeColumn createTime(boolean isRowTime) {
        return TimeColumn.createTime(isRowTime ? Clock.EVENT_TIME : Clock.PROCESSING_TIME);
    }
}
