// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.ReflectiveReplacer;
import io.scopedttl.planner.flink.Transformations;
import io.scopedttl.runtime.output.OutputRoute;
import io.scopedttl.runtime.output.OutputRoute.KeepAliveMode;
import io.scopedttl.runtime.output.OutputRoute.TimestampMode;
import io.scopedttl.runtime.output.RoutingSettings;
import io.scopedttl.runtime.settings.BucketSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.streaming.api.transformations.PartitionTransformation;
import org.apache.flink.streaming.api.transformations.SideOutputTransformation;
import org.apache.flink.streaming.api.transformations.UnionTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecCalc;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecExchange;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecUnion;
import org.apache.flink.util.OutputTag;

/**
 * Gives each consumer only the event-time timestamps and the refresh records that it understands.
 *
 * <p>If the producer's main output does not suit a consumer, that consumer reads a side output,
 * which adds no operator and changes no operator ID or chain. A sink always reads the main output,
 * because its connector can attach any number of operators, which cannot all be found.
 */
final class OutputRoutePlanner {
    private final KeepAlivePaths paths;
    private final EventTimePlanner eventTime;
    private final Map<Transformation<?>, OperatorOutputs> outputsByOperator = new HashMap<>();

    private static final class OperatorOutputs {
        final Map<String, OutputRoute> sideRoutesByTag = new TreeMap<>();
        TimestampMode timestampMode = TimestampMode.UNCHANGED;
        KeepAliveMode keepAliveMode = KeepAliveMode.NONE;
        boolean emitsUpdateBefore;

        /** If true, the main output has the form for a sink, and not the two modes above. */
        boolean feedsSink;

        boolean receivesRefreshes;
        boolean hasSideEffects;
        final List<BucketSettings> splitConsumers = new ArrayList<>();

        KeepAliveMode getMainKeepAliveMode() {
            return feedsSink ? selectKeepAliveMode(KeepAliveMode.REPEATED_ROW) : keepAliveMode;
        }

        KeepAliveMode selectKeepAliveMode(KeepAliveMode requestedMode) {
            return keepAliveMode == KeepAliveMode.NONE ? KeepAliveMode.NONE : requestedMode;
        }
    }

    /** Reroutes the inputs of {@code nodes}, which must be translated. */
    OutputRoutePlanner(List<ExecNode<?>> nodes, KeepAlivePaths paths, EventTimePlanner eventTime) {
        this.paths = paths;
        this.eventTime = eventTime;
        for (Transformation<?> operator : eventTime.getTransformations()) {
            getOrCreateOutputs(operator).timestampMode =
                    eventTime.isTimestampAssigner(operator)
                            ? TimestampMode.EVENT_TIME
                            : TimestampMode.ERASED;
        }
        nodes.stream()
                .filter(node -> paths.isSender(node) || paths.isReceiver(node))
                .forEach(this::planMainOutputs);
        for (ExecNode<?> node : nodes) {
            if (KeepAlivePaths.isSink(node)
                    && paths.getInputMode(node) == KeepAliveMode.REPEATED_ROW
                    && !eventTime.isParticipant(node)) {
                markSinkProducers(
                        Transformations.getLastTransformation(Nodes.getInputNodes(node).get(0)));
            }
        }
        // The consumers of an exchange or a union decide what it carries.
        nodes.stream()
                .filter(node ->
                        !(node instanceof CommonExecExchange || node instanceof CommonExecUnion))
                .forEach(this::rerouteInputs);
    }

    /** Returns the operators whose output the runtime must route. */
    Set<Transformation<?>> getTransformations() {
        return outputsByOperator.keySet();
    }

    RoutingSettings getSettings(Transformation<?> operator) {
        OperatorOutputs outputs = outputsByOperator.getOrDefault(operator, new OperatorOutputs());
        List<OutputRoute> routes = new ArrayList<>(outputs.sideRoutesByTag.values());
        routes.add(
                new OutputRoute(
                        null,
                        getMainTimestampMode(operator, outputs),
                        outputs.getMainKeepAliveMode()));
        return new RoutingSettings(routes, outputs.emitsUpdateBefore, outputs.receivesRefreshes)
                .withSplitConsumers(outputs.splitConsumers)
                .withSideEffects(outputs.hasSideEffects);
    }

    /** Makes {@code producer} refresh the busy groups of the split aggregate that it feeds. */
    void addGroupRefreshes(ExecNode<?> producer, BucketSettings buckets) {
        getOrCreateOutputs(Transformations.getLastTransformation(producer))
                .splitConsumers
                .add(buckets);
    }

    private OperatorOutputs getOrCreateOutputs(Transformation<?> operator) {
        return outputsByOperator.computeIfAbsent(operator, key -> new OperatorOutputs());
    }

    private void planMainOutputs(ExecNode<?> node) {
        List<Transformation<?>> operators = Transformations.getOperators(node);
        for (int i = 0; i < operators.size() && (i == 0 || paths.isReceiver(node)); i++) {
            OperatorOutputs outputs = getOrCreateOutputs(operators.get(i));
            KeepAliveMode mainMode =
                    paths.isSender(node) ? paths.getOutputMode(node) : KeepAliveMode.NONE;
            outputs.keepAliveMode = i == 0 ? mainMode : KeepAliveMode.REFRESH_RECORD;
            outputs.hasSideEffects = KeepAlivePaths.hasSideEffects(node);
            outputs.emitsUpdateBefore = paths.emitsUpdateBefore(node);
            outputs.receivesRefreshes = paths.isReceiver(node);
        }
    }

    private void markSinkProducers(Transformation<?> producer) {
        if (isVirtual(producer)) {
            producer.getInputs().forEach(this::markSinkProducers);
        } else if (outputsByOperator.containsKey(producer)) {
            getOrCreateOutputs(producer).feedsSink = true;
        }
    }

    private void rerouteInputs(ExecNode<?> node) {
        // A Calc discards record timestamps.
        boolean acceptsEventTime = eventTime.isParticipant(node) || node instanceof CommonExecCalc;
        List<Transformation<?>> transformations = Transformations.getTransformations(node);
        for (ExecNode<?> source : Nodes.getInputNodes(node)) {
            Transformation<?> input = Transformations.getLastTransformation(source);
            for (Transformation<?> transformation : transformations) {
                Transformation<?> rerouted =
                        transformation.getInputs().contains(input)
                                ? selectOutput(input, acceptsEventTime, paths.getInputMode(node))
                                : input;
                if (rerouted != input) {
                    ReflectiveReplacer.replaceInput(transformation, input, rerouted);
                }
            }
        }
    }

    /**
     * Returns {@code producer}, or its output in the requested form. An exchange or union is
     * copied, because other consumers can share it.
     */
    @SuppressWarnings("unchecked")
    private Transformation<RowData> selectOutput(
            Transformation<?> producer, boolean acceptsEventTime, KeepAliveMode mode) {
        if (!isVirtual(producer)) {
            return selectOperatorOutput((Transformation<RowData>) producer, acceptsEventTime, mode);
        }
        List<Transformation<RowData>> inputs =
                producer.getInputs().stream()
                        .map(input -> selectOutput(input, acceptsEventTime, mode))
                        .collect(Collectors.toList());
        if (inputs.equals(producer.getInputs())) {
            return (Transformation<RowData>) producer;
        }
        if (producer instanceof UnionTransformation) {
            return withSideOutputName(new UnionTransformation<>(inputs));
        }
        PartitionTransformation<RowData> exchange = (PartitionTransformation<RowData>) producer;
        return withSideOutputName(
                new PartitionTransformation<>(
                        inputs.get(0), exchange.getPartitioner(), exchange.getExchangeMode()));
    }

    private Transformation<RowData> selectOperatorOutput(
            Transformation<RowData> operator,
            boolean acceptsEventTime,
            KeepAliveMode requestedMode) {
        OperatorOutputs outputs = outputsByOperator.get(operator);
        if (outputs == null) {
            return operator;
        }
        KeepAliveMode keepAliveMode = outputs.selectKeepAliveMode(requestedMode);
        TimestampMode timestampMode = selectTimestampMode(operator, outputs, acceptsEventTime);
        if (timestampMode == getMainTimestampMode(operator, outputs)
                && keepAliveMode == outputs.getMainKeepAliveMode()) {
            return operator;
        }
        OutputTag<RowData> tag =
                new OutputTag<>(
                        Transformations.SIDE_OUTPUT_NAME
                                + "-"
                                + timestampMode
                                + "-"
                                + keepAliveMode,
                        operator.getOutputType());
        outputs.sideRoutesByTag.put(
                tag.getId(), new OutputRoute(tag, timestampMode, keepAliveMode));
        return withSideOutputName(new SideOutputTransformation<>(operator, tag));
    }

    private TimestampMode getMainTimestampMode(
            Transformation<?> operator, OperatorOutputs outputs) {
        return selectTimestampMode(operator, outputs, !outputs.feedsSink);
    }

    private TimestampMode selectTimestampMode(
            Transformation<?> operator, OperatorOutputs outputs, boolean acceptsEventTime) {
        if (outputs.timestampMode != TimestampMode.EVENT_TIME || acceptsEventTime) {
            return outputs.timestampMode;
        }
        return forwardsOriginalTimestamps(operator)
                ? TimestampMode.UNCHANGED
                : TimestampMode.ERASED;
    }

    /**
     * Returns true if the records of {@code operator} arrive with the timestamps that they have
     * without a hint, and keep them.
     */
    private boolean forwardsOriginalTimestamps(Transformation<?> operator) {
        return Transformations.hasSpecialOperator(
                        operator, Transformations.SpecialOperator.ASSIGNER)
                && operator.getInputs().stream().noneMatch(this::hasEventTime);
    }

    private boolean hasEventTime(Transformation<?> transformation) {
        return (isVirtual(transformation) || transformation instanceof SideOutputTransformation)
                ? transformation.getInputs().stream().anyMatch(this::hasEventTime)
                : eventTime.isTimestampAssigner(transformation);
    }

    private static boolean isVirtual(Transformation<?> transformation) {
        return transformation instanceof PartitionTransformation
                || transformation instanceof UnionTransformation;
    }

    static Transformation<RowData> withSideOutputName(Transformation<RowData> output) {
        output.setName(Transformations.SIDE_OUTPUT_NAME);
        return output;
    }
}
