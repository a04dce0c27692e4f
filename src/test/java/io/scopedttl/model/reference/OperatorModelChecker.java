// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.model.reference.AggregateKeyModel.Batching;
import io.scopedttl.model.reference.TopNModel.RankSpec;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.OperatorNode;
import io.scopedttl.model.run.OperatorPlan;
import io.scopedttl.model.run.ReportedRetention;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.types.RowKind;

/** Checks each operator of a run against the reference model for its kind. */
public final class OperatorModelChecker {
    private final Query query;
    private final JobInput input;
    private final ExecutionTrace trace;

    public OperatorModelChecker(Query query, JobInput input, ExecutionTrace trace) {
        this.query = query;
        this.input = input;
        this.trace = trace;
    }

    /**
     * Returns the violations of {@code node}. An operator without a model has none, and is covered
     * by the comparison of sink tables.
     *
     * @param plan the plan without hints, whose operator ids equal those of the plan that ran
     */
    public List<ModelViolation> checkOperator(OperatorPlan plan, OperatorNode node) {
        // Operator ids differ if hints prevent the reuse of a duplicate subplan.
        if (!node.isKeyed() || trace.getInitialPlan().nodes().size() != plan.nodes().size()) {
            return List.of();
        }
        OperatorNode local = node.getName().startsWith("Global") ? node.getInput(0) : node;
        List<RowChange> changes = new ArrayList<>(RowChange.fromTraceWithKeepAlives(local, trace));
        if (local != node) {
            RowChange.fromTraceWithKeepAlives(node, trace).stream()
                    .filter(RowChange::isOutput)
                    .forEach(changes::add);
        }
        return createOperatorModels(plan, node, changes).stream()
                .flatMap(model ->
                        model
                                .findViolations(
                                        node,
                                        changes,
                                        tick -> input.ticks().get(tick).hasEarlyRow())
                                .stream())
                .map(violation ->
                        new ModelViolation(
                                formatOperatorKind(node) + ": " + violation.kind(),
                                violation.detail()))
                .toList();
    }

    /** Returns one timeline per input of each stateful operator. */
    public List<ExpiryTimeline> getTimelines() {
        return trace.getInitialPlan().nodes().stream()
                .filter(OperatorNode::isKeyed)
                .flatMap(node ->
                        IntStream.range(0, node.vertex().getStatePartitioners().length)
                                .mapToObj(inputIndex -> createTimeline(node, inputIndex)))
                .toList();
    }

    /**
     * Returns true if no key of {@code node} recurs after its retention, up to {@code lastTick}.
     */
    public boolean hasOnlyActiveKeys(OperatorNode node, int lastTick) {
        int[] key = new OperatorDescription(node).getStateKeyColumns(0);
        ExpiryTimeline timeline = createTimeline(node, 0);
        Map<List<Object>, Integer> lastInputTicks = new HashMap<>();
        for (RowChange change : RowChange.fromTrace(node, trace)) {
            if (!change.isOutput() && change.tick() <= lastTick) {
                Integer previousTick =
                        lastInputTicks.put(RowChange.projectRow(change.row(), key), change.tick());
                if (previousTick != null && timeline.mayBeExpired(previousTick, change.tick())) {
                    return false;
                }
            }
        }
        return true;
    }

    private static String formatOperatorKind(OperatorNode node) {
        OperatorDescription description = new OperatorDescription(node);
        String variant =
                description.getAttribute("strategy")
                        + description.getAttribute("joinType")
                        + description.getAttribute("keep");
        return (node.getName() + " " + variant.replaceAll("\\W.*", "")).trim();
    }

    private List<OperatorModel> createOperatorModels(
            OperatorPlan plan, OperatorNode node, List<RowChange> changes) {
        OperatorDescription description = new OperatorDescription(node);
        if (node.isRegularJoin() && !node.description().matches("MultiJoin.*(LEFT| <>? ).*")) {
            JoinDefinition join =
                    JoinDefinition.of(
                            description,
                            inputIndex -> createTimeline(node, inputIndex),
                            query.isBatched());
            return List.of(new JoinModel(join), new LiveJoinModel(join));
        }
        if (node.getName().equals("TemporalJoin")
                && description.getAttribute("joinType").equals("LeftOuterJoin")) {
            return List.of(new TemporalJoinModel(description, createTimeline(node, 1)));
        }
        return Stream.of(createAtomicKeyModel(plan, description, changes), createBoundsModel(node))
                .filter(Objects::nonNull)
                .toList();
    }

    private OperatorModel createBoundsModel(OperatorNode node) {
        OperatorNode firstPhase =
                node.getName().equals("GlobalGroupAggregate") ? node.getInput(0) : node;
        if (!firstPhase.getName().matches("(Local)?GroupAggregate")) {
            return null;
        }
        OperatorDescription description = new OperatorDescription(firstPhase);
        int[] key = description.getColumnIndexes("groupBy");
        return new AggregateBoundsModel(
                key,
                new CallModels(
                        description,
                        node.rowType().getFieldCount() - key.length,
                        createTimeline(node, 0)));
    }

    private OperatorModel createAtomicKeyModel(
            OperatorPlan plan, OperatorDescription description, List<RowChange> changes) {
        OperatorNode node = description.node();
        ExpiryTimeline timeline = createTimeline(node, 0);
        Supplier<KeyModel> keyModelFactory = createKeyModelFactory(description, timeline);
        if (keyModelFactory == null) {
            return null;
        }
        int[] key =
                node.getName().startsWith("Global")
                        ? new OperatorDescription(node.getInput(0)).getColumnIndexes("groupBy")
                        : description.getStateKeyColumns(0);
        boolean retracts =
                changes.stream()
                                .noneMatch(change ->
                                        change.isOutput() && change.kind() == RowKind.UPDATE_AFTER)
                        || changes.stream()
                                .anyMatch(change ->
                                        change.isOutput()
                                                && change.kind() == RowKind.UPDATE_BEFORE);
        return new AtomicKeyModel(
                key,
                node.getName().contains("Group") ? IntStream.range(0, key.length).toArray() : key,
                keyModelFactory,
                timeline,
                new AtomicKeyModel.OutputContract(retracts, hasOnlyExternalConsumers(plan, node)),
                change ->
                        node.isPartialAggregate()
                                ? findLastGroupTick(node, key, change, changes)
                                : -1);
    }

    /**
     * Returns the last tick before {@code row} at which any bucket of its group had input, or -1.
     * The bucket numbers are the {@code INT} columns of {@code key}.
     */
    private static int findLastGroupTick(
            OperatorNode node, int[] key, RowChange row, List<RowChange> changes) {
        int[] group =
                IntStream.range(0, key.length)
                        .filter(i -> !node.rowType().getTypeAt(i).is(LogicalTypeRoot.INTEGER))
                        .map(i -> key[i])
                        .toArray();
        return changes.stream()
                .filter(change -> !change.isOutput() && change.tick() < row.tick())
                .filter(change ->
                        RowChange.projectRow(change.row(), group)
                                .equals(RowChange.projectRow(row.row(), group)))
                .mapToInt(RowChange::tick)
                .max()
                .orElse(-1);
    }

    private Supplier<KeyModel> createKeyModelFactory(
            OperatorDescription description, ExpiryTimeline timeline) {
        OperatorNode node = description.node();
        int resultCount =
                node.rowType().getFieldCount() - description.getAttributeList("groupBy").size();
        Supplier<CallModels> calls = () -> new CallModels(description, resultCount, timeline);
        switch (node.getName()) {
            case "GroupAggregate":
                Batching batching = query.isBatched() ? Batching.ORDERED : Batching.NONE;
                return () -> new GroupAggregateModel(calls, batching);
            case "GlobalGroupAggregate":
                OperatorDescription local = new OperatorDescription(node.getInput(0));
                Supplier<CallModels> localCalls =
                        () -> new CallModels(local, resultCount, timeline);
                Batching localBatching =
                        input.hasParallelDeployment() ? Batching.UNORDERED : Batching.ORDERED;
                return local.node().getName().startsWith("Local")
                        ? () -> new GroupAggregateModel(localCalls, localBatching)
                        : null;
            case "GroupTableAggregate":
                return () -> new TableAggregateModel(description.getColumnIndex("v"));
            case "OverAggregate":
                boolean isUnboundedProcessingTime =
                        description.getAttribute("window").contains("UNBOUNDED")
                                && description.getAttribute("orderBy").startsWith("pt");
                return isUnboundedProcessingTime ? () -> new OverWindowModel(calls.get()) : null;
            case "Deduplicate":
                return createDeduplicationModelFactory(description, timeline);
            case "ChangelogNormalize":
                return description.getAttribute("condition").isEmpty()
                        ? () -> new DeduplicationModel(true, -1, timeline)
                        : null;
            case "Rank", "SortLimit", "Limit":
                // Flink plans a deduplication of a deduplication as such a rank, and computes some
                // of them incorrectly.
                return description.getAttribute("orderBy").matches("pt DESC|(ts|ROWTIME) .*")
                        ? null
                        : () -> new TopNModel(RankSpec.of(description), timeline);
            case "SinkMaterializer":
                return query.hasTrait(Trait.KEEPS_FIRST_ON_CONFLICT)
                        ? null
                        : () -> createMaterializerModel(description);
            default:
                return null;
        }
    }

    private static KeyModel createMaterializerModel(OperatorDescription description) {
        return new MaterializerModel((int[]) description.readOperatorField("inputUpsertKey"));
    }

    /** Returns null for an append-only row-time deduplication, which waits for the watermark. */
    private static Supplier<KeyModel> createDeduplicationModelFactory(
            OperatorDescription description, ExpiryTimeline timeline) {
        boolean isRowTime = description.getAttribute("order").equals("ROWTIME");
        int timeColumn = isRowTime ? description.getColumnIndex("ts") : -1;
        if (timeColumn >= 0 && description.getAttribute("outputInsertOnly").equals("true")) {
            return null;
        }
        boolean keepsLastRow = description.getAttribute("keep").equals("LastRow");
        return () -> new DeduplicationModel(keepsLastRow, timeColumn, timeline);
    }

    public ExpiryTimeline createTimeline(OperatorNode node, int inputIndex) {
        return new ExpiryTimeline(
                query,
                input,
                trace,
                period -> {
                    List<ReportedRetention> retentions =
                            period.retentions().get(node.getOperatorId());
                    return retentions.isEmpty()
                            ? ReportedRetention.NEVER
                            : retentions.get(Math.min(inputIndex, retentions.size() - 1));
                });
    }

    private static boolean hasOnlyExternalConsumers(OperatorPlan plan, OperatorNode node) {
        return plan.getConsumers(node).stream()
                .allMatch(consumer ->
                        consumer.isDataStreamOutput()
                                || !consumer.isKeyed()
                                        && !consumer.getName().startsWith("Local")
                                        && hasOnlyExternalConsumers(plan, consumer));
    }
}
