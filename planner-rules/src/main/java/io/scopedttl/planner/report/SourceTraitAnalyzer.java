// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import io.scopedttl.connector.ConnectorProfile;
import io.scopedttl.connector.ConnectorTrait;
import io.scopedttl.planner.fragment.FragmentNode;
import io.scopedttl.report.State.Trait;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Values;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;
import org.apache.flink.table.planner.utils.ShortcutUtils;

/** Derives state traits for the nodes of a plan from the properties of their upstream sources. */
final class SourceTraitAnalyzer {

    private final Set<RelNode> constantNodes = new HashSet<>();
    private final Set<RelNode> finiteNodes = new HashSet<>();
    private final Set<RelNode> replayedNodes = new HashSet<>();
    private final Set<RelNode> idleBlockedNodes = new HashSet<>();

    /** Analyzes {@code nodes}, which must be in topological order, inputs first. */
    SourceTraitAnalyzer(List<FragmentNode> nodes) {
        for (FragmentNode node : nodes) {
            List<RelNode> inputs = node.getInputs();
            RelNode rel = node.getOperator();
            if (inputs.isEmpty() ? rel instanceof Values : constantNodes.containsAll(inputs)) {
                constantNodes.add(node);
            }
            if (inputs.isEmpty() ? isBounded(rel) : finiteNodes.containsAll(inputs)) {
                finiteNodes.add(node);
            }
            if (inputs.isEmpty()
                    ? ConnectorProfile.isReplaySource(getTableOptions(rel))
                    : replayedNodes.containsAll(inputs)) {
                replayedNodes.add(node);
            }
            if (inputs.isEmpty()
                    ? !finiteNodes.contains(node) && canBlockWatermark(rel)
                    : !Collections.disjoint(inputs, idleBlockedNodes)) {
                idleBlockedNodes.add(node);
            }
        }
    }

    List<Trait> getTraits(FragmentNode node, int input) {
        List<Trait> traits = new ArrayList<>();
        if (constantNodes.contains(node)) {
            traits.add(Trait.BOUNDED);
        }
        if (finiteNodes.contains(node.getInput(input))) {
            traits.add(Trait.FINITE);
        }
        if (replayedNodes.contains(node)) {
            traits.add(Trait.REPLAYED);
        }
        if (idleBlockedNodes.contains(node)) {
            traits.add(Trait.WAITS_FOR_IDLE_SOURCES);
        }
        return traits;
    }

    private static boolean isBounded(RelNode source) {
        return source instanceof Values
                || ConnectorProfile.isBoundedSource(getTableOptions(source));
    }

    /**
     * Returns true if {@code source} blocks the watermark when idle. Returns false for a
     * DataStream, which has no options and can handle idleness itself.
     */
    private static boolean canBlockWatermark(RelNode source) {
        Map<String, String> options = getTableOptions(source);
        return !options.isEmpty()
                && !ConnectorProfile.forOptions(options).hasTrait(ConnectorTrait.GENERATOR)
                && !options.containsKey("scan.watermark.idle-timeout")
                && ShortcutUtils.unwrapTableConfig(source)
                        .get(ExecutionConfigOptions.TABLE_EXEC_SOURCE_IDLE_TIMEOUT)
                        .isZero();
    }

    private static Map<String, String> getTableOptions(RelNode source) {
        if (!(source.getTable() instanceof TableSourceTable)) {
            return Map.of();
        }
        return ConnectorTables.getOptions(
                ((TableSourceTable) source.getTable()).contextResolvedTable());
    }
}
