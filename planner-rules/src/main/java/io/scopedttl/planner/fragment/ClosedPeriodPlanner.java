// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import static java.util.stream.Collectors.toSet;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.TimeExpressions.TimeKind;
import io.scopedttl.planner.expiry.PeriodNodes;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.fragment.TimeLineage.Column;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Union;

/**
 * Marks each aggregate, Top-N and deduplication that expires by event time and whose key has a
 * period of the row's time. Also marks the operators upstream that must pass on the time of a late
 * row, which they otherwise replace with their watermark.
 */
public final class ClosedPeriodPlanner {
    private final TimeLineage lineage = new TimeLineage();
    private final Set<Column> visited = new HashSet<>();

    /** For each node, its output columns from which a period key is derived. */
    private final Map<FragmentNode, List<Column>> timeColumns = new HashMap<>();

    private ClosedPeriodPlanner() {}

    /** Marks the exec nodes of {@code plan}, whose retentions must be final. */
    public static void markNodes(FragmentedPlan plan) {
        ClosedPeriodPlanner planner = new ClosedPeriodPlanner();
        plan.getNodes().stream()
                .filter(ClosedPeriodPlanner::canClosePeriods)
                .forEach(planner::markPeriodKey);
        planner.timeColumns.forEach(ClosedPeriodPlanner::markTimeSource);
    }

    private static boolean canClosePeriods(FragmentNode node) {
        return Stream.of(
                                OperatorCategory.AGGREGATE,
                                OperatorCategory.PARTIAL_AGGREGATE,
                                OperatorCategory.TOP_N,
                                OperatorCategory.DEDUPLICATION)
                        .anyMatch(category -> Nodes.hasCategory(node.getOperator(), category))
                && node.getInputRetentions().stream()
                        .anyMatch(retention ->
                                retention.hasOption(Retention.Option.EVENT_TIME)
                                        && !retention.isEffectivelyInfinite());
    }

    private void markPeriodKey(FragmentNode node) {
        FragmentNode input = node.getInputNode(0);
        for (int key : Nodes.getDistributionKeys(input.getOperator())) {
            Column column = lineage.getColumn(input, key);
            if (column.kind == TimeKind.PERIOD) {
                PeriodNodes.setPeriodColumn(node.translateToExecNode(), key);
                collectTimeColumns(column);
                return;
            }
        }
    }

    private void collectTimeColumns(Column column) {
        if (!visited.add(column)) {
            return;
        }
        if (column.node != null && hasRuntimeOperator(column.node)) {
            timeColumns.computeIfAbsent(column.node, node -> new ArrayList<>()).add(column);
        }
        column.sources.forEach(this::collectTimeColumns);
    }

    private static boolean hasRuntimeOperator(FragmentNode node) {
        return !node.getInputs().isEmpty()
                && !(node.getOperator() instanceof Exchange)
                && !(node.getOperator() instanceof Union);
    }

    /**
     * A stateful operator can emit a stored row, so the row's own time column is preferred. A node
     * stays unmarked if the time is ambiguous, and none of its rows then counts as late.
     */
    private static void markTimeSource(FragmentNode node, List<Column> columns) {
        Set<Integer> inputs =
                columns.stream()
                        .map(column -> TimeLineage.findInputIndex(node, column.index))
                        .collect(toSet());
        Column first = columns.get(0);
        if (node.isStateful()
                && columns.size() == 1
                && !first.isJoined
                && TimeLineage.isRowTime(node, first.index)) {
            PeriodNodes.setTimeColumn(node.translateToExecNode(), first.index);
        } else if (inputs.size() == 1 && !canPromoteRows(node)) {
            PeriodNodes.setTimeInput(node.translateToExecNode(), inputs.iterator().next());
        }
    }

    /** Returns true if a late retraction can make {@code node} emit a row that is not late. */
    private static boolean canPromoteRows(FragmentNode node) {
        return node.hasKind(OperatorKind.TOP_N) && node.getInputNode(0).emitsUpdates();
    }
}
