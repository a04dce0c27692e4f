// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.ReflectiveReplacer;
import io.scopedttl.planner.flink.Transformations;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.streaming.runtime.partitioner.KeyGroupStreamPartitioner;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecUnion;
import org.apache.flink.table.planner.plan.utils.KeySelectorUtil;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/**
 * Keeps each row ahead of its retraction between a UNION ALL and an aggregate, which takes a
 * retraction that comes first for that of an expired row.
 *
 * <p>The operator after a union has the parallelism of the first branch, and Flink distributes the
 * rows of a branch with another parallelism round-robin. If that branch has updates, this class
 * partitions it by all columns instead, which changes no operator ID or chain.
 */
final class UnionPartitioner {
    private final PlannerBase planner;
    private final Set<ExecNode<?>> visited = new HashSet<>();

    private UnionPartitioner(PlannerBase planner) {
        this.planner = planner;
    }

    /**
     * Partitions the unions upstream of {@code hintedNodes}, whose inputs must already be rerouted.
     */
    static void partitionUpdates(List<ExecNode<?>> hintedNodes, PlannerBase planner) {
        UnionPartitioner partitioner = new UnionPartitioner(planner);
        for (ExecNode<?> node : hintedNodes) {
            if (Nodes.hasCategory(node, OperatorCategory.AGGREGATE)
                    || Nodes.hasKind(node, OperatorKind.INCREMENTAL_AGGREGATE)) {
                partitioner.visitInputs(node);
            }
        }
    }

    private void visitInputs(ExecNode<?> node) {
        for (ExecNode<?> input : Nodes.getInputNodes(node)) {
            if (input instanceof CommonExecUnion) {
                Transformations.getOperators(node)
                        .forEach(consumer -> partitionInput(consumer, input));
            }
            if (KeepAlivePaths.isRowWise(input) && visited.add(input)) {
                visitInputs(input);
            }
        }
    }

    private void partitionInput(Transformation<?> consumer, ExecNode<?> union) {
        Transformation<?> input = consumer.getInputs().get(0);
        Transformation<?> partitioned = partitionBranches(input, union, getParallelism(consumer));
        if (partitioned != input) {
            ReflectiveReplacer.replaceInput(consumer, input, partitioned);
        }
    }

    /**
     * Returns {@code output} of {@code node} if no branch changes. Otherwise returns a copy,
     * because other consumers can share it.
     */
    @SuppressWarnings("unchecked")
    private Transformation<RowData> partitionBranches(
            Transformation<?> output, ExecNode<?> node, int parallelism) {
        if (!(output instanceof UnionTransformation)) {
            return (Transformation<RowData>) output;
        }
        List<Transformation<RowData>> branches = new ArrayList<>();
        for (Transformation<?> branch : output.getInputs()) {
            int index = branches.size();
            boolean isRebalanced =
                    !(branch instanceof UnionTransformation
                                    || branch instanceof PartitionTransformation)
                            && getParallelism(branch) != parallelism;
            branches.add(
                    isRebalanced && HintedNodes.getRetractingInputs(node).contains(index)
                            ? partitionByAllColumns(
                                    (Transformation<RowData>) branch,
                                    (RowType) node.getOutputType())
                            : partitionBranches(
                                    branch, Nodes.getInputNodes(node).get(index), parallelism));
        }
        if (branches.equals(output.getInputs())) {
            return (Transformation<RowData>) output;
        }
        return OutputRoutePlanner.withSideOutputName(new UnionTransformation<>(branches));
    }

    private Transformation<RowData> partitionByAllColumns(
            Transformation<RowData> branch, RowType type) {
        return new PartitionTransformation<>(
                branch,
                new KeyGroupStreamPartitioner<>(
                        KeySelectorUtil.getRowDataSelector(
                                planner.getFlinkContext().getClassLoader(),
                                IntStream.range(0, type.getFieldCount()).toArray(),
                                InternalTypeInfo.of(type)),
                        KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM));
    }

    private int getParallelism(Transformation<?> transformation) {
        return transformation.getParallelism() == ExecutionConfig.PARALLELISM_DEFAULT
                ? planner.getExecEnv().getParallelism()
                : transformation.getParallelism();
    }
}
