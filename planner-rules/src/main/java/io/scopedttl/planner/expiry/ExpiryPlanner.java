// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.Digests;
import io.scopedttl.planner.flink.ExecNodeAccessor;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.Tables;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.ScopedTtlOptions;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.runtime.settings.JoinChangelog;
import io.scopedttl.runtime.settings.SamplingSettings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * Creates the runtime settings of each operator. It reads only exec nodes, because a compiled plan
 * contains nothing else.
 */
final class ExpiryPlanner {
    private final KeepAlivePaths paths;
    private final KeepAlivePlanner keepAlivePlanner;
    private final UpsertPaths upsertPaths;
    private final Retention jobRetention;
    private final ReadableConfig sessionConfig;
    private final List<String> tableNames;
    private final Map<ExecNode<?>, ExpirySettings> settings = new HashMap<>();

    /** The joins that expire rows, and the nodes downstream of them. */
    private final Set<ExecNode<?>> unmatchedRetractionNodes = new HashSet<>();

    private ExpiryPlanner(
            List<ExecNode<?>> nodes,
            KeepAlivePaths paths,
            Retention jobRetention,
            ReadableConfig sessionConfig) {
        this.paths = paths;
        this.jobRetention = jobRetention;
        this.sessionConfig = sessionConfig;
        keepAlivePlanner = new KeepAlivePlanner(nodes, paths, jobRetention);
        upsertPaths = new UpsertPaths(nodes);
        tableNames =
                nodes.stream()
                        .flatMap(node -> Tables.findTableName(node).stream())
                        .distinct()
                        .collect(toList());
    }

    /**
     * Returns the settings of the nodes that require the runtime. {@code nodes} must be in
     * topological order, inputs first.
     */
    static Map<ExecNode<?>, ExpirySettings> planExpiry(
            List<ExecNode<?>> nodes,
            KeepAlivePaths paths,
            Retention jobRetention,
            ReadableConfig sessionConfig) {
        ExpiryPlanner planner = new ExpiryPlanner(nodes, paths, jobRetention, sessionConfig);
        for (ExecNode<?> node : nodes) {
            List<Retention> retentions = HintedNodes.getRetentions(node, jobRetention);
            planner.trackUnmatchedRetractions(node, retentions);
            if (HintedNodes.isMarked(node)
                    && !retentions.isEmpty()
                    && !Nodes.hasTrait(node, OperatorKind.Trait.EXPIRED_BY_FLINK)) {
                planner.addSettings(node, retentions);
                planner.getSettings(node).setRowKeyConsumers(HintedNodes.hasRowKeyConsumers(node));
                planner.getSettings(node)
                        .setBehindExpiringJoin(planner.unmatchedRetractionNodes.contains(node));
                ExecNode<?> producer = SplitAggregate.findProducer(node);
                if (canCancelRows(producer)) {
                    planner.addSettings(producer, retentions);
                }
            }
        }
        for (SplitAggregate split : SplitAggregate.findAll(nodes)) {
            planner.getSettings(split.finalNode)
                    .setSummedCountIndexes(split.findSummedCountIndexes());
            split.createBucketSettings(jobRetention)
                    .ifPresent(planner.getSettings(split.partialNode)::setBuckets);
        }
        return planner.settings;
    }

    private void trackUnmatchedRetractions(ExecNode<?> node, List<Retention> retentions) {
        if ((Nodes.hasCategory(node, OperatorCategory.JOIN)
                        && !retentions.stream().allMatch(Retention::isNever))
                || Nodes.getInputNodes(node).stream()
                        .anyMatch(unmatchedRetractionNodes::contains)) {
            unmatchedRetractionNodes.add(node);
        }
    }

    private ExpirySettings getSettings(ExecNode<?> node) {
        return Objects.requireNonNull(settings.get(node));
    }

    private List<Integer> findRestartingInputs(ExecNode<?> node, List<Retention> retentions) {
        return HintedNodes.getRetractingInputs(node).stream()
                .filter(input ->
                        expiresRowsWithin(
                                Nodes.getInputNodes(node).get(input), retentions.get(input)))
                .collect(toList());
    }

    /**
     * Returns true if {@code producer} cannot retract a row that has had no keep-alive for {@code
     * retention}.
     */
    private boolean expiresRowsWithin(ExecNode<?> producer, Retention retention) {
        if (!paths.isSender(producer)) {
            return false;
        }
        if (!Nodes.hasTrait(producer, OperatorKind.Trait.SUPPRESSES_UNCHANGED_RESULTS)) {
            return Nodes.findKind(producer).isEmpty()
                    && paths.forwardsEveryKeepAlive(producer)
                    && Nodes.getInputNodes(producer).stream()
                            .allMatch(input -> expiresRowsWithin(input, retention));
        }
        Retention producerRetention = HintedNodes.getRetentions(producer, jobRetention).get(0);
        return !producerRetention.isLongerThan(retention)
                && !producerRetention.hasDifferentClock(retention);
    }

    private Map<Integer, List<RowKind>> findRepeatKinds(ExecNode<?> node) {
        Map<Integer, List<RowKind>> kindsByInput = new HashMap<>();
        List<ExecNode<?>> inputs = Nodes.getInputNodes(node);
        for (int i = 0; i < inputs.size(); i++) {
            if (paths.hasExactKeepAlives(inputs.get(i))) {
                kindsByInput.put(
                        i,
                        paths.emitsUpdateBefore(inputs.get(i))
                                ? List.of(RowKind.UPDATE_BEFORE, RowKind.UPDATE_AFTER)
                                : List.of(RowKind.UPDATE_AFTER));
            }
        }
        return kindsByInput;
    }

    private void addSettings(ExecNode<?> node, List<Retention> retentions) {
        OperatorKind kind = Nodes.findKind(node).orElseThrow();
        List<AggregateCall> calls = ExecNodeAccessor.getAggregateCalls(node, kind);
        settings.put(
                node,
                new ExpirySettings(
                        kind,
                        retentions,
                        keepAlivePlanner.getKeepAlive(node),
                        paths.isDownstreamOfSender(node),
                        AggregateCalls.findExposedDistinctIndexes(calls),
                        findMutableResultType(node, kind, calls),
                        new SamplingSettings(
                                // The sampler cannot tell when a user function needs its state.
                                sessionConfig.get(ScopedTtlOptions.SAMPLE_ENABLED)
                                        && !kind.hasTrait(OperatorKind.Trait.HAS_USER_MANAGED_STATE)
                                        && !HintedNodes.isInRetractingScope(node),
                                HintedNodes.getSource(node),
                                kind == OperatorKind.SINK ? "" : Digests.computeLogicDigest(node),
                                tableNames),
                        new JoinChangelog(
                                HintedNodes.getRetractingInputs(node),
                                findRestartingInputs(node, retentions),
                                HintedNodes.getRetractingInputs(node).stream()
                                        .collect(
                                                toMap(
                                                        input -> input,
                                                        input ->
                                                                HintedNodes.getInexactColumns(
                                                                        node, input))),
                                findRepeatKinds(node),
                                upsertPaths.hasUpsertOutput(node),
                                kind == OperatorKind.JOIN
                                        && !ExecNodeAccessor.getJoinConditions(node).isEmpty())));
    }

    /**
     * Returns true if {@code node} is a local aggregate in which a retraction and an insertion can
     * cancel out.
     */
    private static boolean canCancelRows(ExecNode<?> node) {
        return Nodes.hasKind(node, OperatorKind.LOCAL_AGGREGATE)
                && ExecNodeAccessor.hasRetractingInput(node);
    }

    private static @Nullable RowType findMutableResultType(
            ExecNode<?> node, OperatorKind kind, List<AggregateCall> calls) {
        if (!kind.hasTrait(OperatorKind.Trait.SUPPRESSES_UNCHANGED_RESULTS)
                || calls.stream().noneMatch(AggregateCalls::hasMutableResult)) {
            return null;
        }
        List<RowType.RowField> fields = ((RowType) node.getOutputType()).getFields();
        return new RowType(
                fields.subList(ExecNodeAccessor.getGroupingKeyCount(node), fields.size()));
    }
}
