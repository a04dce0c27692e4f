// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.JoinInputs;
import io.scopedttl.planner.flink.ExecNodeAccessor;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.output.OutputRoute.KeepAliveMode;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;

/**
 * Determines how often each operator sends the keep-alive of an active key: once per epoch of every
 * operator that depends on it.
 */
final class KeepAlivePlanner {
    private final KeepAlivePaths paths;
    private final Retention jobRetention;
    private final Map<ExecNode<?>, Dependents> dependentsByNode = new HashMap<>();
    private final Set<ExecNode<?>> repeatableSenders = new HashSet<>();

    /** What depends on the keep-alives of one node. */
    private static final class Dependents {
        /** The finite retentions of the states that any keep-alive refreshes. */
        final Set<Retention> retentions = new HashSet<>();

        /** The finite retentions of the states that only a repeatable keep-alive refreshes. */
        final Set<Retention> repeatRetentions = new HashSet<>();

        boolean hasRepeatConsumer;
    }

    /** Analyzes {@code nodes}, which must be in topological order, inputs first. */
    KeepAlivePlanner(List<ExecNode<?>> nodes, KeepAlivePaths paths, Retention jobRetention) {
        this.paths = paths;
        this.jobRetention = jobRetention;
        for (int i = nodes.size() - 1; i >= 0; i--) {
            ExecNode<?> node = nodes.get(i);
            getDependents(node).hasRepeatConsumer |= Nodes.hasKind(node, OperatorKind.SINK);
            for (int input = 0; input < node.getInputEdges().size(); input++) {
                propagateToInput(node, input);
            }
        }
        for (ExecNode<?> node : nodes) {
            if (isRepeatedByFlink(node)
                    || (paths.isReceiver(node)
                            && paths.isSender(node)
                            && Nodes.getInputNodes(node).stream()
                                    .anyMatch(repeatableSenders::contains))) {
                repeatableSenders.add(node);
            }
        }
    }

    private void propagateToInput(ExecNode<?> node, int input) {
        KeepAliveMode mode = paths.getInputMode(node);
        if (mode == KeepAliveMode.NONE) {
            return;
        }
        Dependents downstream = getDependents(node);
        Dependents upstream = getDependents(Nodes.getInputNodes(node).get(input));
        List<Retention> retentions = HintedNodes.getRetentions(node, jobRetention);
        if (!retentions.isEmpty()) {
            addIfFinite(
                    mode.hasRefreshRecords() ? upstream.retentions : upstream.repeatRetentions,
                    retentions.get(Math.min(input, retentions.size() - 1)));
        }
        // Each row of an outer input stores the count of its matches in the other input.
        if (Nodes.hasKind(node, OperatorKind.JOIN) && JoinInputs.isOuterInput(node, 1 - input)) {
            upstream.hasRepeatConsumer |=
                    addIfFinite(upstream.repeatRetentions, retentions.get(1 - input));
        }
        boolean forwardsAll = paths.forwardsEveryKeepAlive(node);
        upstream.hasRepeatConsumer |= !forwardsAll;
        if (Nodes.emitsForInput(node, input)) {
            Set<Retention> refreshed =
                    forwardsAll ? upstream.retentions : upstream.repeatRetentions;
            refreshed.addAll(downstream.retentions);
            upstream.repeatRetentions.addAll(downstream.repeatRetentions);
            upstream.hasRepeatConsumer |= downstream.hasRepeatConsumer;
        }
    }

    private static boolean addIfFinite(Set<Retention> retentions, Retention retention) {
        if (!retention.isNever()) {
            retentions.add(retention);
        }
        return !retention.isNever();
    }

    KeepAlivePolicy getKeepAlive(ExecNode<?> node) {
        Dependents dependents = getDependents(node);
        boolean repeats = dependents.hasRepeatConsumer && repeatableSenders.contains(node);
        if (!paths.isSender(node) || (!repeats && dependents.retentions.isEmpty())) {
            return KeepAlivePolicy.NEVER;
        }
        Set<Retention> retentions = new HashSet<>(dependents.retentions);
        HintedNodes.getRetentions(node, jobRetention)
                .forEach(retention -> addIfFinite(retentions, retention));
        long processingTimePeriodMillis;
        if (repeats) {
            retentions.addAll(dependents.repeatRetentions);
            processingTimePeriodMillis =
                    Math.min(
                            Epochs.MAX_KEEP_ALIVE_PERIOD_MILLIS,
                            findShortestEpochMillis(retentions, false).orElse(Long.MAX_VALUE));
        } else {
            processingTimePeriodMillis = findShortestEpochMillis(retentions, false).orElse(0L);
        }
        return new KeepAlivePolicy(
                processingTimePeriodMillis,
                findShortestEpochMillis(retentions, true).orElse(0L),
                isRepeatedByFlink(node),
                !dependents.retentions.isEmpty(),
                repeats);
    }

    /**
     * Returns true if stock Flink would emit an unchanged result of {@code node} again. It does so
     * by skipping the comparison with the previous result when a TTL is set.
     */
    private boolean isRepeatedByFlink(ExecNode<?> node) {
        boolean comparesResults =
                Nodes.hasTrait(node, OperatorKind.Trait.SUPPRESSES_UNCHANGED_RESULTS)
                        && !Nodes.hasKind(node, OperatorKind.TOP_N)
                        && !(Nodes.hasKind(node, OperatorKind.DEDUPLICATION)
                                && ExecNodeAccessor.isOrderedByRowtime(node));
        return comparesResults
                && KeepAlivePaths.isOrigin(node)
                && !HintedNodes.getRetentions(node, jobRetention).get(0).isNever();
    }

    private Dependents getDependents(ExecNode<?> node) {
        return dependentsByNode.computeIfAbsent(node, key -> new Dependents());
    }

    private static Optional<Long> findShortestEpochMillis(
            Set<Retention> retentions, boolean byEventTime) {
        return retentions.stream()
                .filter(retention ->
                        retention.hasOption(Retention.Option.EVENT_TIME) == byEventTime)
                .map(Epochs::getLengthMillis)
                .min(Long::compare);
    }
}
