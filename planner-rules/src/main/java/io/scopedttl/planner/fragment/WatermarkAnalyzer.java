// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.abilities.source.SourceWatermarkSpec;
import org.apache.flink.table.planner.plan.abilities.source.WatermarkPushDownSpec;
import org.apache.flink.table.planner.plan.nodes.calcite.WatermarkAssigner;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/** Determines which nodes of a plan receive watermarks. */
public final class WatermarkAnalyzer {
    private WatermarkAnalyzer() {}

    /** Returns the first source upstream of {@code node} that has no watermarks, if any. */
    public static Optional<RelNode> findSourceWithoutWatermarks(FragmentNode node) {
        Set<RelNode> visited = new HashSet<>();
        Deque<RelNode> pending = new ArrayDeque<>(List.of(node));
        while (!pending.isEmpty()) {
            FragmentNode next = (FragmentNode) pending.remove();
            if (visited.add(next) && !isWatermarkGenerator(next.getOperator())) {
                if (next.getInputs().isEmpty()) {
                    return Optional.of(next.getOperator());
                }
                pending.addAll(next.getInputs());
            }
        }
        return Optional.empty();
    }

    /**
     * Returns true if {@code rel} is a watermark assigner or a source that generates watermarks.
     */
    private static boolean isWatermarkGenerator(RelNode rel) {
        return rel instanceof WatermarkAssigner
                || (rel.getInputs().isEmpty() && hasRowtimeColumn(rel))
                || hasPushedWatermarks(rel);
    }

    private static boolean hasRowtimeColumn(RelNode rel) {
        return rel.getRowType().getFieldList().stream()
                .anyMatch(field -> FlinkTypeFactory.isRowtimeIndicatorType(field.getType()));
    }

    private static boolean hasPushedWatermarks(RelNode rel) {
        if (!(rel.getTable() instanceof TableSourceTable)) {
            return false;
        }
        return Arrays.stream(((TableSourceTable) rel.getTable()).abilitySpecs())
                .anyMatch(spec ->
                        spec instanceof WatermarkPushDownSpec
                                || spec instanceof SourceWatermarkSpec);
    }
}
