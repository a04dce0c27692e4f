// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.ExecNodeAccessor;
import io.scopedttl.planner.flink.Nodes;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecLegacySink;

/** Finds the nodes whose retractions are only ever applied as deletions by an upsert key. */
final class UpsertPaths {
    private final Set<ExecNode<?>> nodesWithRetractConsumer = new HashSet<>();

    /** Analyzes {@code nodes}, which must be translated and in topological order, inputs first. */
    UpsertPaths(List<ExecNode<?>> nodes) {
        for (int i = nodes.size() - 1; i >= 0; i--) {
            if (!deletesByKey(nodes.get(i))) {
                nodesWithRetractConsumer.addAll(Nodes.getInputNodes(nodes.get(i)));
            }
        }
    }

    private boolean deletesByKey(ExecNode<?> consumer) {
        if (Nodes.hasKind(consumer, OperatorKind.SINK)) {
            return ExecNodeAccessor.deletesByUpsertKey(consumer);
        }
        boolean forwardsRetractions =
                Nodes.hasCategory(consumer, OperatorCategory.JOIN)
                        || Nodes.hasCategory(consumer, OperatorCategory.LOOKUP)
                        || (ExecNodeAccessor.findRowExpressions(consumer).isPresent()
                                && !(consumer instanceof CommonExecLegacySink));
        return forwardsRetractions && hasUpsertOutput(consumer);
    }

    boolean hasUpsertOutput(ExecNode<?> node) {
        return !nodesWithRetractConsumer.contains(node);
    }
}
