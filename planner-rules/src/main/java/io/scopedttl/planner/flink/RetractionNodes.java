// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import io.scopedttl.release.FlinkCapability;
import io.scopedttl.runtime.flink.ReflectionAccess;
import io.scopedttl.runtime.retract.RetractingOperator;
import io.scopedttl.runtime.retract.RetractionMode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.StreamOperatorFactory;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.apache.flink.table.planner.plan.nodes.exec.InputProperty;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecChangelogNormalize;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;

/**
 * The exec nodes of RETRACT_ON_EXPIRY. A compiled plan can contain only Flink's own nodes, so each
 * is a normalizer with settings in its configuration, whose operator is replaced.
 */
public final class RetractionNodes {
    private static final ConfigOption<RetractionMode> MODE =
            ConfigOptions.key("scoped-ttl.retraction-mode")
                    .enumType(RetractionMode.class)
                    .noDefaultValue();

    private static final ConfigOption<Integer> SEQUENCE_COLUMN =
            ConfigOptions.key("scoped-ttl.sequence-column").intType().defaultValue(-1);

    private RetractionNodes() {}

    /** {@code sequenceColumn} is negative if the rows have none. */
    public static ExecNode<?> createNode(
            ReadableConfig config,
            RetractionMode mode,
            List<Integer> key,
            int sequenceColumn,
            RowType rowType,
            String description) {
        int[] keyColumns = key.stream().mapToInt(Integer::intValue).toArray();
        ExecNode<?> node =
                FlinkCapability.NORMALIZER_FILTER.isAvailable()
                        ? new StreamExecChangelogNormalize(
                                config,
                                keyColumns,
                                true,
                                null,
                                InputProperty.DEFAULT,
                                rowType,
                                description)
                        : ReflectionAccess.invokeConstructor(
                                StreamExecChangelogNormalize.class,
                                config,
                                keyColumns,
                                true,
                                InputProperty.DEFAULT,
                                rowType,
                                description);
        Configuration nodeConfig = (Configuration) ((ExecNodeBase<?>) node).getPersistedConfig();
        nodeConfig.set(MODE, mode);
        if (sequenceColumn >= 0) {
            nodeConfig.set(SEQUENCE_COLUMN, sequenceColumn);
        }
        return node;
    }

    /** Returns empty unless {@code node} is an exec node of RETRACT_ON_EXPIRY. */
    public static Optional<RetractionMode> findMode(Object node) {
        return node instanceof StreamExecChangelogNormalize
                ? ((ExecNodeBase<?>) node).getPersistedConfig().getOptional(MODE)
                : Optional.empty();
    }

    /**
     * Replaces the operator of each node of RETRACT_ON_EXPIRY in {@code nodes}, which must be
     * translated and in topological order, inputs first.
     */
    public static void replaceOperators(List<ExecNode<?>> nodes) {
        if (nodes.stream().allMatch(node -> findMode(node).isEmpty())) {
            return;
        }
        Map<ExecNode<?>, Long> sinkPathCounts = new HashMap<>();
        for (int index = nodes.size() - 1; index >= 0; index--) {
            long pathCount = sinkPathCounts.computeIfAbsent(nodes.get(index), sink -> 1L);
            Nodes.getInputNodes(nodes.get(index))
                    .forEach(input -> sinkPathCounts.merge(input, pathCount, Long::sum));
        }
        Map<ExecNode<?>, Long> sourcePathCounts = new HashMap<>();
        for (ExecNode<?> node : nodes) {
            long pathCount =
                    Math.max(
                            1,
                            Nodes.getInputNodes(node).stream()
                                    .mapToLong(sourcePathCounts::get)
                                    .sum());
            sourcePathCounts.put(node, pathCount);
            findMode(node)
                    .ifPresent(mode ->
                            replaceOperator(
                                    node, mode, pathCount * sinkPathCounts.getOrDefault(node, 1L)));
        }
    }

    @SuppressWarnings("unchecked")
    private static void replaceOperator(ExecNode<?> node, RetractionMode mode, long pathCount) {
        Transformation<?> transformation = Transformations.getLastTransformation(node);
        if (Transformations.getOperator(transformation) instanceof RetractingOperator) {
            return;
        }
        StreamOperatorFactory<RowData> factory =
                SimpleOperatorFactory.of(
                        new RetractingOperator(
                                mode,
                                pathCount,
                                ((ExecNodeBase<?>) node).getPersistedConfig().get(SEQUENCE_COLUMN),
                                (InternalTypeInfo<RowData>) transformation.getOutputType(),
                                (InternalTypeInfo<RowData>)
                                        ((OneInputTransformation<RowData, ?>) transformation)
                                                .getStateKeyType()));
        Transformations.wrapFactory(transformation, normalizer -> factory);
        transformation.setName(
                transformation.getName().replace("ChangelogNormalize", Nodes.getNodeName(node)));
    }
}
