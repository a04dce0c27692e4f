// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.UniqueKeys;
import io.scopedttl.planner.expiry.HintedNodes;
import io.scopedttl.planner.flink.Nodes;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;

/**
 * Marks each Top-N whose consumers may apply its changes by a key of its input rows, and not by
 * their rank. Flink declares both as upsert keys, but emits changes that are valid only by rank.
 */
public final class RowKeyPlanner {
    private final Map<FragmentNode, List<FragmentNode>> consumers = new HashMap<>();

    private RowKeyPlanner(FragmentedPlan plan) {
        for (FragmentNode node : plan.getNodes()) {
            for (FragmentNode input : node.getInputNodes()) {
                consumers.computeIfAbsent(input, key -> new ArrayList<>()).add(node);
            }
        }
    }

    /** Without RETRACT_ON_EXPIRY in {@code plan}, its changes stay those of stock Flink. */
    public static void markNodes(FragmentedPlan plan) {
        if (plan.getNodes().stream().noneMatch(node -> node.getAssignment().isRetracting())) {
            return;
        }
        RowKeyPlanner planner = new RowKeyPlanner(plan);
        plan.getNodes().stream()
                .filter(node -> node.hasKind(OperatorKind.TOP_N) && planner.isRowKeyUsed(node))
                .forEach(node -> HintedNodes.markRowKeyConsumers(node.translateToExecNode()));
    }

    private boolean isRowKeyUsed(FragmentNode topN) {
        ImmutableBitSet rankColumns =
                ImmutableBitSet.range(
                        topN.getInput(0).getRowType().getFieldCount(),
                        topN.getRowType().getFieldCount());
        return UniqueKeys.getUpsertKeys(topN.getOperator()).stream()
                        .anyMatch(key -> !key.intersects(rankColumns))
                && hasKeyWithoutRank(topN, rankColumns);
    }

    /**
     * Returns true if a next keyed consumer of {@code node} has none of its {@code rankColumns}.
     */
    private boolean hasKeyWithoutRank(FragmentNode node, ImmutableBitSet rankColumns) {
        return consumers.getOrDefault(node, List.of()).stream()
                .anyMatch(consumer -> lacksRank(consumer, rankColumns));
    }

    private boolean lacksRank(FragmentNode consumer, ImmutableBitSet rankColumns) {
        RelNode operator = consumer.getOperator();
        if (operator instanceof Exchange) {
            return !rankColumns.intersects(ImmutableBitSet.of(Nodes.getDistributionKeys(operator)));
        } else if (operator instanceof Sink) {
            List<Integer> primaryKey = Nodes.getPrimaryKey((Sink) operator);
            return !primaryKey.isEmpty() && !rankColumns.intersects(ImmutableBitSet.of(primaryKey));
        }
        return hasKeyWithoutRank(
                consumer,
                operator instanceof Calc
                        ? findDerivedColumns(((Calc) operator).getProgram(), rankColumns)
                        : rankColumns);
    }

    private static ImmutableBitSet findDerivedColumns(
            RexProgram program, ImmutableBitSet inputColumns) {
        ImmutableBitSet.Builder columns = ImmutableBitSet.builder();
        for (int column = 0; column < program.getProjectList().size(); column++) {
            if (RelOptUtil.InputFinder.bits(
                            program.expandLocalRef(program.getProjectList().get(column)))
                    .intersects(inputColumns)) {
                columns.set(column);
            }
        }
        return columns.build();
    }
}
