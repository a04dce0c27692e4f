// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.ChangelogAnalyzer;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.fragment.FragmentNode;
import io.scopedttl.report.Operator;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.nodes.calcite.LegacySink;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSort;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/** Maps Flink's physical operators to the categories and output modes of a report. */
final class OperatorClassifier {
    private OperatorClassifier() {}

    /** Returns the category of {@code node}, or null for a pass-through operator. */
    static @Nullable OperatorCategory classifyNode(FragmentNode node) {
        RelNode rel = node.getOperator();
        if (rel.getInputs().isEmpty()) {
            return OperatorCategory.SOURCE;
        } else if (Nodes.hasTimeBoundedState(rel)) {
            return OperatorCategory.CLEANS_UP_BY_TIME;
        } else if (rel instanceof LegacySink) {
            return OperatorCategory.SINK;
        } else if (Nodes.hasCategory(rel, OperatorCategory.AGGREGATE)
                && rel instanceof StreamPhysicalGroupAggregateBase
                && ((StreamPhysicalGroupAggregateBase) rel).aggCalls().isEmpty()) {
            return OperatorCategory.DISTINCT;
        }
        // Use the exec node, because a physical rank can translate to a deduplication since Flink
        // 2.0 (FLINK-34702).
        return Nodes.findKind(node.translateToExecNode())
                .filter(kind -> kind.getTtlLocation() != OperatorKind.TtlLocation.NONE)
                .map(OperatorKind::getCategory)
                .orElse(
                        rel instanceof StreamPhysicalSort || rel.getInputs().size() > 1
                                ? OperatorCategory.OTHER
                                : null);
    }

    static Operator.OutputMode getOutputMode(FragmentNode node) {
        switch (node.getUpdateKind()) {
            case DECLARED:
                return ChangelogAnalyzer.hasPlannedRowKind(node.getOperator(), RowKind.DELETE)
                        ? Operator.OutputMode.DELETES
                        : Operator.OutputMode.UPDATES;
            case UNDECLARED:
                return Operator.OutputMode.UPDATES;
            default:
                return Operator.OutputMode.APPENDS;
        }
    }
}
