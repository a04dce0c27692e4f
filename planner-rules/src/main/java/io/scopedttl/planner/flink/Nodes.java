// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.ImmutableIntList;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.nodes.exec.ExecEdge;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalSink;

/** Classifies physical nodes and exec nodes. */
public final class Nodes {
    private static final Set<String> TIME_BOUNDED_NODE_NAMES =
            Set.of("IntervalJoin", "Match", "TemporalSort");

    private Nodes() {}

    /**
     * Returns the simple class name of {@code node} without the StreamPhysical or StreamExec
     * prefix.
     */
    public static String getNodeName(Object node) {
        if (RetractionNodes.findMode(node).isPresent()) {
            return OperatorKind.RETRACTION.getNodeNames().get(0);
        }
        return node.getClass()
                .getSimpleName()
                .replace("StreamPhysical", "")
                .replace("StreamExec", "");
    }

    public static Optional<OperatorKind> findKind(Object node) {
        return OperatorKind.findByNodeName(getNodeName(node));
    }

    public static boolean hasKind(Object node, OperatorKind kind) {
        return kind.getNodeNames().contains(getNodeName(node));
    }

    public static boolean hasTrait(Object node, OperatorKind.Trait trait) {
        return findKind(node).filter(kind -> kind.hasTrait(trait)).isPresent();
    }

    /** Returns {@link OperatorKind#emitsForInput}, or true if {@code node} has no kind. */
    public static boolean emitsForInput(Object node, int inputIndex) {
        return findKind(node).map(kind -> kind.emitsForInput(inputIndex)).orElse(true);
    }

    public static boolean hasCategory(Object node, OperatorCategory category) {
        return findKind(node).filter(kind -> kind.getCategory() == category).isPresent();
    }

    public static OperatorKind.TtlLocation getTtlLocation(Object node) {
        return findKind(node)
                .map(OperatorKind::getTtlLocation)
                .orElse(OperatorKind.TtlLocation.NONE);
    }

    /** Returns true if {@code rel} has state that is subject to the idle-state retention. */
    public static boolean isStateful(RelNode rel) {
        if (rel instanceof StreamPhysicalSink) {
            return ((StreamPhysicalSink) rel).upsertMaterialize();
        }
        if (rel instanceof CommonPhysicalLookupJoin) {
            return ((CommonPhysicalLookupJoin) rel).upsertMaterialize();
        }
        return getTtlLocation(rel) != OperatorKind.TtlLocation.NONE;
    }

    /**
     * Returns true if {@code rel} has state that is not subject to a retention, as a window does.
     */
    public static boolean hasTimeBoundedState(RelNode rel) {
        String name = getNodeName(rel);
        return TIME_BOUNDED_NODE_NAMES.contains(name)
                || RelNodeAccessor.isBoundedRangeWindow(rel)
                || (name.contains("Window")
                        && !name.startsWith("Local")
                        && !name.equals("WindowTableFunction"));
    }

    public static RelDataType getColumnType(RelNode rel, int column) {
        return rel.getRowType().getFieldList().get(column).getType();
    }

    /**
     * Returns the columns by which {@code input} is partitioned; empty unless it is an exchange.
     */
    public static List<Integer> getDistributionKeys(RelNode input) {
        return input instanceof Exchange
                ? ((Exchange) input).getDistribution().getKeys()
                : List.of();
    }

    /** Returns the columns of the primary key of {@code sink}; empty if it has none. */
    public static List<Integer> getPrimaryKey(Sink sink) {
        return ImmutableIntList.of(
                sink.contextResolvedTable().getResolvedSchema().getPrimaryKeyIndexes());
    }

    public static List<ExecNode<?>> getInputNodes(ExecNode<?> node) {
        return node.getInputEdges().stream().map(ExecEdge::getSource).collect(toList());
    }

    /** Returns the configuration that a compiled plan persists with {@code node}. */
    public static Configuration getPersistedConfig(ExecNode<?> node) {
        return (Configuration) ((ExecNodeBase<?>) node).getPersistedConfig();
    }
}
