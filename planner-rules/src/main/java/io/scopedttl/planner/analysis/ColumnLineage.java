// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.analysis;

import io.scopedttl.planner.flink.Nodes;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.util.ImmutableIntList;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRel;
import scala.collection.JavaConverters;

/**
 * Traces the columns of a logical or physical plan to its leaves. This class determines from what
 * each operator derives a column, and a subclass combines the parts to a description.
 *
 * <p>Calcite's {@code RelMdColumnOrigins} does not handle Flink's physical operators, and omits the
 * expressions.
 *
 * @param <T> the description of a column
 */
public abstract class ColumnLineage<T> {
    private final Map<RelNode, Map<Integer, T>> cache = new IdentityHashMap<>();

    protected abstract T describeSourceColumn(RelNode leaf, int column);

    /**
     * Describes {@code expression}, whose input references are indexes into {@code inputColumns}.
     */
    protected abstract T describeExpression(RexNode expression, List<T> inputColumns);

    /**
     * Describes the result of {@code call}, which has the index {@code callIndex} in {@code
     * aggregate}.
     */
    protected abstract T describeAggregateCall(
            RelNode aggregate, AggregateCall call, int callIndex);

    /**
     * Describes any other column that {@code rel} computes. {@code index} counts from its first
     * computed column.
     */
    protected abstract T describeComputedColumn(RelNode rel, int index);

    /** Describes a column of a set operation, by default as that of its first input. */
    protected T describeSetOperationColumn(RelNode setOperation, int column) {
        return getColumn(setOperation.getInput(0), column);
    }

    /**
     * Returns the operator that derives the columns of {@code rel}, which may be a wrapper of it.
     */
    protected RelNode getOperator(RelNode rel) {
        return rel;
    }

    /** Returns the cached description of the output column {@code column} of {@code rel}. */
    public final T getColumn(RelNode rel, int column) {
        Map<Integer, T> columns = cache.computeIfAbsent(rel, key -> new HashMap<>());
        T description = columns.get(column);
        if (description == null) {
            description = describeColumn(rel, column);
            columns.put(column, description);
        }
        return description;
    }

    /**
     * Returns the descriptions of the output columns of {@code rel}, each computed on first access.
     */
    public final List<T> getColumns(RelNode rel) {
        return createLazyList(rel.getRowType().getFieldCount(), column -> getColumn(rel, column));
    }

    /** Like {@link #getColumns}, for the concatenated columns of all inputs of {@code rel}. */
    public final List<T> getInputColumns(RelNode rel) {
        return createLazyList(countInputColumns(rel), index -> getInputColumn(rel, index));
    }

    protected T describeColumn(RelNode rel, int column) {
        RelNode operator = getOperator(rel);
        if (rel.getInputs().isEmpty()) {
            return describeSourceColumn(rel, column);
        } else if (operator instanceof SetOp) {
            return describeSetOperationColumn(rel, column);
        } else if (operator instanceof Project) {
            return describeExpression(
                    ((Project) operator).getProjects().get(column), getInputColumns(rel));
        } else if (operator instanceof Calc) {
            RexProgram program = ((Calc) operator).getProgram();
            return describeExpression(
                    program.expandLocalRef(program.getProjectList().get(column)),
                    getInputColumns(rel));
        }
        List<Integer> forwardedColumns = getForwardedColumns(operator);
        if (column < forwardedColumns.size()) {
            return getInputColumn(rel, forwardedColumns.get(column));
        }
        int index = column - forwardedColumns.size();
        List<AggregateCall> aggregateCalls = getAggregateCalls(operator);
        if (index < aggregateCalls.size()) {
            return describeAggregateCall(rel, aggregateCalls.get(index), index);
        }
        List<RexNode> windowCalls = getWindowCalls(operator);
        return index < windowCalls.size()
                ? describeExpression(windowCalls.get(index), getInputColumns(rel))
                : describeComputedColumn(rel, index);
    }

    private T getInputColumn(RelNode rel, int index) {
        int input = 0;
        int column = index;
        while (column >= rel.getInput(input).getRowType().getFieldCount()) {
            column -= rel.getInput(input).getRowType().getFieldCount();
            input++;
        }
        return getColumn(rel.getInput(input), column);
    }

    /** Returns the input columns that precede the computed columns in the output of {@code rel}. */
    private static List<Integer> getForwardedColumns(RelNode rel) {
        if (rel instanceof Aggregate) {
            return ((Aggregate) rel).getGroupSet().asList();
        }
        if (rel instanceof StreamPhysicalGroupAggregateBase) {
            return ImmutableIntList.of(((StreamPhysicalGroupAggregateBase) rel).grouping());
        }
        String name = Nodes.getNodeName(rel);
        boolean isGrouping =
                name.equals("Match") || (name.contains("Aggregate") && !name.contains("Over"));
        return isGrouping && rel instanceof StreamPhysicalRel
                ? Nodes.getDistributionKeys(rel.getInput(0))
                : ImmutableIntList.identity(countInputColumns(rel));
    }

    private static List<AggregateCall> getAggregateCalls(RelNode rel) {
        if (rel instanceof StreamPhysicalGroupAggregateBase) {
            return JavaConverters.seqAsJavaList(
                    ((StreamPhysicalGroupAggregateBase) rel).aggCalls());
        }
        return rel instanceof Aggregate ? ((Aggregate) rel).getAggCallList() : List.of();
    }

    private static List<RexNode> getWindowCalls(RelNode rel) {
        List<RexNode> calls = new ArrayList<>();
        if (rel instanceof Window) {
            ((Window) rel).groups.forEach(group -> calls.addAll(group.aggCalls));
        }
        return calls;
    }

    private static int countInputColumns(RelNode rel) {
        return rel.getInputs().stream().mapToInt(input -> input.getRowType().getFieldCount()).sum();
    }

    private static <T> List<T> createLazyList(int size, IntFunction<T> getter) {
        return new AbstractList<>() {
            @Override
            public T get(int index) {
                return getter.apply(index);
            }

            @Override
            public int size() {
                return size;
            }
        };
    }
}
