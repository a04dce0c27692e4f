// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static java.util.stream.Collectors.toList;

import io.scopedttl.connector.ConnectorProfile;
import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.planner.flink.Accumulators;
import io.scopedttl.planner.flink.Digests;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.StateFormats;
import io.scopedttl.planner.flink.Transformations;
import io.scopedttl.planner.fragment.FragmentNode;
import io.scopedttl.report.OperatorSignature;
import io.scopedttl.report.StateSchema;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.api.config.TableConfigOptions;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecValues;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/** Builds the signatures that determine the savepoint compatibility of a job's operators. */
final class OperatorSignatureBuilder {
    /** The instance for a plan that has no stream graph. It builds empty signatures. */
    static final OperatorSignatureBuilder UNKNOWN = new OperatorSignatureBuilder(null, "");

    private final @Nullable StreamGraph streamGraph;
    private final @Nullable OperatorIds ids;
    private final SemanticDigester semanticDigester = new SemanticDigester();

    private OperatorSignatureBuilder(@Nullable StreamGraph streamGraph, String uidFormat) {
        this.streamGraph = streamGraph;
        ids = streamGraph == null ? null : new OperatorIds(streamGraph, uidFormat);
    }

    static OperatorSignatureBuilder fromStreamGraph(
            StreamGraph streamGraph, ReadableConfig sessionConfig) {
        return new OperatorSignatureBuilder(
                streamGraph, sessionConfig.get(ExecutionConfigOptions.TABLE_EXEC_UID_FORMAT));
    }

    OperatorSignature buildSignature(FragmentNode node, OperatorCategory category) {
        if (streamGraph == null || ids == null) {
            return new OperatorSignature(List.of(), "", "", null, null, null, null);
        }
        ExecNode<?> execNode = node.translateToExecNode();
        boolean hasTable = category == OperatorCategory.SOURCE || category == OperatorCategory.SINK;
        String layoutDigest =
                category == OperatorCategory.SOURCE
                        ? ""
                        : Digests.computeDigest(formatLayout(node, category));
        String logicDigest = hasTable ? "" : Digests.computeLogicDigest(execNode);
        List<String> operatorIds = new ArrayList<>();
        Set<String> successorIds = new TreeSet<>();
        StateSchema stateSchema = null;
        String semanticDigest = null;
        for (Transformation<?> transformation : Transformations.getTransformations(execNode)) {
            StreamNode vertex = streamGraph.getStreamNode(transformation.getId());
            if (vertex != null && hasState(transformation, execNode, category)) {
                StateFormats formats =
                        category == OperatorCategory.SOURCE
                                        || !Transformations.hasOperator(transformation)
                                ? null
                                : new StateFormats(transformation);
                ids.findId(transformation.getId()).ifPresent(operatorIds::add);
                successorIds.addAll(ids.getStatelessSuccessorIds(vertex));
                stateSchema = buildStateSchema(transformation, vertex, formats, layoutDigest);
                semanticDigest = formats == null ? null : computeSemanticDigest(node, formats);
            }
        }
        return new OperatorSignature(
                operatorIds,
                layoutDigest,
                logicDigest,
                stateSchema,
                semanticDigest,
                List.copyOf(successorIds),
                canHaveWriterState(node.getOperator())
                        ? ids.getWriterIds(Transformations.getLastTransformation(execNode))
                        : null);
    }

    private String computeSemanticDigest(FragmentNode node, StateFormats formats) {
        return semanticDigester.computeDigest(
                node.getOperator(),
                node.translateToExecNode(),
                formats.canStoreRows(),
                getWindowTimeZone(node));
    }

    private static boolean canHaveWriterState(RelNode rel) {
        return rel instanceof Sink
                && !ConnectorProfile.isStatelessSinkClass(
                        ((Sink) rel).tableSink().getClass().getSimpleName());
    }

    /**
     * Returns the session time zone for a window over TIMESTAMP_LTZ, whose bounds depend on it, and
     * otherwise an empty string.
     */
    private static String getWindowTimeZone(FragmentNode node) {
        boolean usesLocalTimeZone =
                Nodes.getNodeName(node.getOperator()).contains("Window")
                        && node.getInputs().stream()
                                .flatMap(input -> input.getRowType().getFieldList().stream())
                                .map(field -> field.getType().getSqlTypeName())
                                .anyMatch(SqlTypeName.TIMESTAMP_WITH_LOCAL_TIME_ZONE::equals);
        return usesLocalTimeZone
                ? ShortcutUtils.unwrapTableConfig(node.getOperator())
                        .get(TableConfigOptions.LOCAL_TIME_ZONE)
                : "";
    }

    private static boolean hasState(
            Transformation<?> transformation, ExecNode<?> execNode, OperatorCategory category) {
        if (category == OperatorCategory.SOURCE) {
            return transformation.getInputs().isEmpty() && !(execNode instanceof StreamExecValues);
        } else if (category == OperatorCategory.SINK) {
            return Transformations.isKeyed(transformation)
                    && Transformations.isBuiltInStatefulOperator(transformation);
        }
        // An asynchronous lookup stores the rows with pending requests.
        return Transformations.isKeyed(transformation)
                || Transformations.hasSpecialOperator(
                        transformation, Transformations.SpecialOperator.ASYNCHRONOUS_CALL);
    }

    private static StateSchema buildStateSchema(
            Transformation<?> transformation,
            StreamNode vertex,
            @Nullable StateFormats formats,
            String layoutDigest) {
        Map<String, String> states = new HashMap<>();
        List<StateSchema.Trait> traits = new ArrayList<>();
        if (formats != null) {
            formats.getTypesByState()
                    .forEach((name, types) -> states.put(name, Digests.computeDigest(types)));
            if (states.isEmpty()) {
                // Include the layout of an unknown operator in the state name, so that a layout
                // change is not reported as a definite failure.
                states.put(formats.getFunctionName() + "-" + layoutDigest, "");
            }
            if (formats.isExpiredByTimers()) {
                traits.add(StateSchema.Trait.EXPIRED_BY_TIMERS);
            }
            if (formats.lacksTimestamps()) {
                traits.add(StateSchema.Trait.NO_TIMESTAMPS);
            }
            if (formats.isListStoredAsValue()) {
                traits.add(StateSchema.Trait.LIST_AS_VALUE);
            }
        }
        if (Transformations.hasAsynchronousState(transformation)) {
            traits.add(StateSchema.Trait.ASYNCHRONOUS);
        }
        int parallelism = Math.max(1, vertex.getParallelism());
        int maxParallelism = transformation.getMaxParallelism();
        if (maxParallelism > 0) {
            traits.add(StateSchema.Trait.FIXED_MAX_PARALLELISM);
        }
        String key = StateFormats.formatKeyType(transformation);
        return new StateSchema(
                key.isEmpty() ? key : Digests.computeDigest(key),
                states,
                parallelism,
                maxParallelism > 0
                        ? maxParallelism
                        : KeyGroupRangeAssignment.computeDefaultMaxParallelism(parallelism),
                traits);
    }

    /**
     * Formats the stored types: the key and accumulators for an aggregate, and the input rows for
     * other operators.
     */
    private static String formatLayout(FragmentNode node, OperatorCategory category) {
        RelNode rel = node.getOperator();
        List<Object> types = new ArrayList<>();
        for (RelNode input : rel.getInputs()) {
            types.add(formatFieldTypes(StateReportBuilder.getKeyFields(input)));
            if (category != OperatorCategory.AGGREGATE
                    && category != OperatorCategory.DISTINCT
                    && category != OperatorCategory.CLEANS_UP_BY_TIME) {
                types.add(formatFieldTypes(input.getRowType().getFieldList()));
            }
        }
        List<LogicalType> accumulators = Accumulators.getAccumulatorTypes(rel);
        if (accumulators != null) {
            types.add(accumulators);
        } else if (category != OperatorCategory.JOIN && category != OperatorCategory.TOP_N) {
            types.add(formatFieldTypes(rel.getRowType().getFieldList()));
        }
        return types.toString();
    }

    private static List<String> formatFieldTypes(List<RelDataTypeField> fields) {
        return fields.stream().map(field -> field.getType().getFullTypeString()).collect(toList());
    }
}
