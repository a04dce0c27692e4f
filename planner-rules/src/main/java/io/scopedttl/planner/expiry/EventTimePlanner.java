// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.ExecNodeAccessor;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.Transformations;
import io.scopedttl.planner.flink.Transformations.SpecialOperator;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.runtime.time.EventTimeSettings;
import io.scopedttl.runtime.time.LateTimeSource;
import io.scopedttl.runtime.time.PeriodKey;
import io.scopedttl.runtime.time.RowTimeExtractor;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.planner.delegation.PlannerBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecAsyncCalc;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecUnion;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecMiniBatchAssigner;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecWatermarkAssigner;
import org.apache.flink.table.planner.plan.trait.MiniBatchInterval;
import org.apache.flink.table.planner.plan.trait.MiniBatchMode;
import org.apache.flink.table.runtime.operators.bundle.trigger.BundleTriggerCallback;
import org.jspecify.annotations.Nullable;

/**
 * Propagates row event times and watermarks from the sources to the operators that expire by event
 * time. It changes neither the rows nor the state format.
 */
final class EventTimePlanner {
    private static final int INTERVALS_PER_TTL = 16;
    private static final long NO_TTL = Long.MAX_VALUE;

    private final PlannerBase planner;
    private final Map<Transformation<?>, OperatorPlan> operatorPlans = new HashMap<>();

    /** For each node, the shortest event-time retention downstream of it. */
    private final Map<ExecNode<?>, Long> minDownstreamTtlMillis = new HashMap<>();

    /** Like {@link #minDownstreamTtlMillis}, but including the node's own retention. */
    private final Map<ExecNode<?>, Long> minTtlMillis = new HashMap<>();

    private final Map<ExecNode<?>, Set<RowTimeExtractor>> outputRowTimes = new HashMap<>();

    /** The nodes whose rows reach RETRACT_ON_EXPIRY, where a late row counts from its own time. */
    private final Set<ExecNode<?>> retractedNodes = new HashSet<>();

    private static final class OperatorPlan {
        List<Set<RowTimeExtractor>> inputs;
        long shortestTtlMillis = NO_TTL;
        boolean propagatesTimestamps;
        boolean replacesWatermarks;
        long flushPeriodMillis;
        @Nullable LateTimeSource lateTimeSource;
        @Nullable PeriodKey periodKey;

        OperatorPlan(Transformation<?> transformation) {
            inputs =
                    Collections.nCopies(
                            transformation.getInputs().size(),
                            Set.of(RowTimeExtractor.RECORD_TIMESTAMP));
        }

        EventTimeSettings toSettings() {
            return new EventTimeSettings(
                    inputs,
                    replacesWatermarks ? Math.max(1, shortestTtlMillis / INTERVALS_PER_TTL) : 0,
                    flushPeriodMillis,
                    lateTimeSource,
                    periodKey);
        }
    }

    private EventTimePlanner(PlannerBase planner) {
        this.planner = planner;
    }

    /**
     * Plans event-time propagation. {@code nodes} must be translated and in topological order,
     * inputs first.
     */
    static EventTimePlanner planEventTime(
            List<ExecNode<?>> nodes,
            Map<ExecNode<?>, ExpirySettings> expirySettings,
            PlannerBase planner) {
        EventTimePlanner plan = new EventTimePlanner(planner);
        expirySettings.forEach(plan::recordEventTimeTtl);
        for (int i = nodes.size() - 1; i >= 0; i--) {
            ExecNode<?> node = nodes.get(i);
            long ttlMillis =
                    Math.min(
                            plan.minTtlMillis.getOrDefault(node, NO_TTL),
                            plan.minDownstreamTtlMillis.getOrDefault(node, NO_TTL));
            if (ttlMillis != NO_TTL) {
                plan.minTtlMillis.put(node, ttlMillis);
                for (ExecNode<?> input : Nodes.getInputNodes(node)) {
                    plan.minDownstreamTtlMillis.merge(input, ttlMillis, Math::min);
                    if ((Nodes.hasKind(node, OperatorKind.RETRACTION)
                                    || plan.retractedNodes.contains(node))
                            && forwardsRows(input)) {
                        plan.retractedNodes.add(input);
                    }
                }
            }
        }
        for (ExecNode<?> node : nodes) {
            if (plan.minTtlMillis.containsKey(node)) {
                plan.outputRowTimes.put(
                        node,
                        node.getInputEdges().isEmpty()
                                ? plan.planSource(node)
                                : plan.planPropagation(node));
            }
        }
        plan.planMiniBatches(nodes);
        return plan;
    }

    /** Returns true if each result of {@code node} stands for one row of its first input. */
    private static boolean forwardsRows(ExecNode<?> node) {
        return Nodes.findKind(node).isEmpty()
                ? node.getInputEdges().size() < 2 || node instanceof CommonExecUnion
                : Nodes.hasCategory(node, OperatorCategory.NORMALIZER)
                        || Nodes.hasCategory(node, OperatorCategory.DEDUPLICATION)
                        || Nodes.hasCategory(node, OperatorCategory.LOOKUP);
    }

    /** A row that waits for a watermark has its own time only in its time column. */
    private static LateTimeSource createRowTimeSource(ExecNode<?> node) {
        boolean waitsForWatermark =
                Nodes.hasKind(node, OperatorKind.TEMPORAL_JOIN)
                        || Nodes.hasKind(node, OperatorKind.DEDUPLICATION);
        OptionalInt column =
                waitsForWatermark
                        ? SourceRowTimeResolver.findRowtimeColumn(Nodes.getInputNodes(node).get(0))
                        : OptionalInt.empty();
        return column.isPresent()
                ? LateTimeSource.fromOutputColumn(column.getAsInt(), LateTimeSource.ANY_LATENESS)
                : LateTimeSource.fromInput(0, LateTimeSource.ANY_LATENESS);
    }

    private void recordEventTimeTtl(ExecNode<?> node, ExpirySettings settings) {
        for (Retention retention : settings.getRetentions()) {
            if (retention.hasOption(Retention.Option.EVENT_TIME)) {
                minTtlMillis.merge(node, retention.getTtl().toMillis(), Math::min);
            }
        }
    }

    /** Returns the transformations that participate in event-time propagation. */
    Set<Transformation<?>> getTransformations() {
        return operatorPlans.keySet();
    }

    @Nullable EventTimeSettings findSettings(Transformation<?> transformation) {
        OperatorPlan operator = operatorPlans.get(transformation);
        return operator == null ? null : operator.toSettings();
    }

    /** Returns true if {@code node} expires by event time, or is upstream of one that does. */
    boolean isParticipant(ExecNode<?> node) {
        return minTtlMillis.containsKey(node);
    }

    boolean isTimestampAssigner(Transformation<?> transformation) {
        OperatorPlan operator = operatorPlans.get(transformation);
        return operator != null && operator.propagatesTimestamps;
    }

    private OperatorPlan getOrCreateOperatorPlan(Transformation<?> transformation) {
        return operatorPlans.computeIfAbsent(transformation, OperatorPlan::new);
    }

    private Set<RowTimeExtractor> planSource(ExecNode<?> source) {
        Set<RowTimeExtractor> rowTimes = SourceRowTimeResolver.resolveRowTimes(source, planner);
        if (!rowTimes.isEmpty()) {
            return rowTimes;
        }

        Transformations.getTransformations(source).stream()
                .filter(operator ->
                        Transformations.hasSpecialOperator(
                                operator, SpecialOperator.INPUT_CONVERSION))
                .findFirst()
                .map(this::getOrCreateOperatorPlan)
                .ifPresent(plan -> {
                    plan.propagatesTimestamps = true;
                    // A late row keeps its time, as in any other source.
                    plan.lateTimeSource =
                            LateTimeSource.fromInput(
                                    0,
                                    retractedNodes.contains(source)
                                            ? LateTimeSource.ANY_LATENESS
                                            : minTtlMillis.getOrDefault(source, NO_TTL));
                });
        return Set.of(RowTimeExtractor.RECORD_TIMESTAMP);
    }

    /**
     * Plans the propagation of event time through {@code node}, and returns how its consumers read
     * the row time.
     */
    private Set<RowTimeExtractor> planPropagation(ExecNode<?> node) {
        List<Set<RowTimeExtractor>> inputs = getInputRowTimes(node);
        List<Transformation<?>> operators = Transformations.getOperators(node);
        for (int i = operators.size() - 1; i >= 0; i--) {
            Transformation<?> operator = operators.get(i);
            // An asynchronous call preserves each record's timestamp, and a lookup also preserves
            // its columns.
            boolean isAsyncCall =
                    Transformations.hasSpecialOperator(operator, SpecialOperator.ASYNCHRONOUS_CALL);
            if (Transformations.hasSpecialOperator(operator, SpecialOperator.EVENT_TIME_UNSUPPORTED)
                    || (isAsyncCall
                            && node instanceof CommonExecAsyncCalc
                            && !inputs.equals(
                                    List.of(Set.of(RowTimeExtractor.RECORD_TIMESTAMP))))) {
                throw new ValidationException(
                        "EVENT_TIME cannot propagate the row time through the operator "
                                + operator.getName()
                                + ". Give the scopes from there on a retention without EVENT_TIME.");
            }
            if (!isAsyncCall) {
                if (!Transformations.hasSpecialOperator(
                        operator, SpecialOperator.TIMESTAMP_INSERTER)) {
                    OperatorPlan plan = getOrCreateOperatorPlan(operator);
                    plan.inputs = inputs;
                    plan.shortestTtlMillis = minTtlMillis.getOrDefault(node, NO_TTL);
                    plan.propagatesTimestamps = i > 0 || minDownstreamTtlMillis.containsKey(node);
                    plan.lateTimeSource =
                            retractedNodes.contains(node)
                                    ? createRowTimeSource(node)
                                    : PeriodNodes.findLateTimeSource(node, plan.shortestTtlMillis)
                                            .orElse(null);
                    plan.periodKey = PeriodNodes.findPeriodKey(node).orElse(null);
                }
                inputs = List.of(Set.of(RowTimeExtractor.RECORD_TIMESTAMP));
            }
        }
        return RowTimeExtractor.mergeExtractors(inputs)
                .orElseThrow(() ->
                        new ValidationException(
                                "EVENT_TIME cannot determine the row time after this UNION ALL, because a table's time column is computed and not selected. Select the time column in each branch."));
    }

    private List<Set<RowTimeExtractor>> getInputRowTimes(ExecNode<?> node) {
        if (node instanceof StreamExecWatermarkAssigner) {
            int column = ExecNodeAccessor.getRowtimeFieldIndex((StreamExecWatermarkAssigner) node);
            return List.of(Set.of(RowTimeExtractor.fromColumn(column)));
        }
        return Nodes.getInputNodes(node).stream().map(outputRowTimes::get).collect(toList());
    }

    /**
     * Configures processing-time mini-batch assigners to forward the event-time watermarks, which
     * they otherwise replace with their batch markers. A timer ends the batches behind them, and
     * those behind RETRACT_ON_EXPIRY, which also emits while an idle input has no markers.
     */
    private void planMiniBatches(List<ExecNode<?>> nodes) {
        Map<ExecNode<?>, Long> intervals = new HashMap<>();
        Set<ExecNode<?>> timerNodes = new HashSet<>();
        for (ExecNode<?> node : nodes) {
            List<ExecNode<?>> inputs = Nodes.getInputNodes(node);
            inputs.stream()
                    .filter(intervals::containsKey)
                    .forEach(input -> intervals.merge(node, intervals.get(input), Math::min));
            if (Nodes.hasKind(node, OperatorKind.RETRACTION)
                    || inputs.stream().anyMatch(timerNodes::contains)) {
                timerNodes.add(node);
            }
            if (node instanceof StreamExecMiniBatchAssigner) {
                MiniBatchInterval interval =
                        ExecNodeAccessor.getMiniBatchInterval((StreamExecMiniBatchAssigner) node);
                intervals.put(node, interval.getInterval());
                if (minDownstreamTtlMillis.containsKey(node)
                        && interval.getMode() == MiniBatchMode.ProcTime) {
                    timerNodes.add(node);
                    getOrCreateOperatorPlan(Transformations.getOperators(node).get(0))
                                    .replacesWatermarks =
                            true;
                }
            }
        }
        intervals.keySet().retainAll(timerNodes);
        intervals.forEach(this::setFlushPeriod);
    }

    private void setFlushPeriod(ExecNode<?> node, long periodMillis) {
        for (Transformation<?> operator : Transformations.getOperators(node)) {
            if (Transformations.getOperator(operator) instanceof BundleTriggerCallback) {
                getOrCreateOperatorPlan(operator).flushPeriodMillis = periodMillis;
            }
        }
    }
}
