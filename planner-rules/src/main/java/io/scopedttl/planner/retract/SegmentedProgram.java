// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import io.scopedttl.planner.scope.RelChildren;
import io.scopedttl.release.FlinkCapability;
import io.scopedttl.runtime.flink.Proxies;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.plan.RelDigest;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Union;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkStreamProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;
import org.apache.flink.table.planner.plan.trait.MiniBatchIntervalTraitDef;

/**
 * Runs one stage of Flink's optimizer on each segment between the {@link RetractionMarker}s of a
 * plan, because Flink's rules and its changelog inference reject a node that they do not know. A
 * segment scans the ones below it as {@link PlaceholderTable}s.
 */
public final class SegmentedProgram {
    private final String stageName;
    private final FlinkChainedProgram<StreamOptimizeContext> stages;

    /** Equal markers get equal placeholders, because some rules compare subtrees. */
    private final Map<RelDigest, Integer> placeholderIndexes = new HashMap<>();

    public SegmentedProgram(FlinkChainedProgram<StreamOptimizeContext> stages, String stageName) {
        this.stageName = stageName;
        this.stages = stages;
    }

    public RelNode optimize(RelNode plan, StreamOptimizeContext context) {
        if (isStage(FlinkStreamProgram.DECORRELATE())) {
            return optimizeSegment(EmptyAggregateRewriter.rewriteJoins(plan), context);
        }
        if (!isStage(FlinkStreamProgram.TIME_INDICATOR())
                || RetractionMarker.findIn(plan).isEmpty()) {
            return SetOperationRules.runWithSafeRules(
                    stages.get(stageName).get(), plan, () -> optimizeSegment(plan, context));
        }
        RelNode lifted = MarkerLifter.liftAboveRowOperators(plan);
        RetractionValidator.validateConsumers(lifted);
        return optimizeSegment(ConsumerAdapter.adaptMarkers(lifted), context);
    }

    private boolean isStage(String name) {
        return stageName.equals(name);
    }

    private RelNode optimizeSegment(RelNode plan, StreamOptimizeContext context) {
        RelNode segment = replaceMarkers(plan);
        RelNode optimized;
        try {
            optimized = stages.get(stageName).get().optimize(segment, context);
        } catch (TableException failure) {
            throw RetractionValidator.explainFailure(plan, failure);
        }
        if (segment == plan) {
            return optimized;
        }
        RelNode marked = restoreMarkers(optimized);
        // The stage then pushes these filters and projections into the inputs.
        if (isStage(FlinkStreamProgram.PREDICATE_PUSHDOWN())
                || isStage(FlinkStreamProgram.LOGICAL())) {
            marked = MarkerLifter.liftForPushdown(marked);
        }
        return optimizeInputs(marked, context);
    }

    private RelNode replaceMarkers(RelNode rel) {
        boolean isTimeStage = isStage(FlinkStreamProgram.TIME_INDICATOR());
        if (!(rel instanceof RetractionMarker)) {
            RelNode replaced = RelChildren.mapChildren(rel, this::replaceMarkers);
            return isTimeStage && rel instanceof Union && replaced != rel
                    ? TimeAttributes.createMaterializingUnion((Union) replaced)
                    : replaced;
        }
        RetractionMarker marker = (RetractionMarker) rel;
        int index =
                placeholderIndexes.computeIfAbsent(
                        marker.getRelDigest(), digest -> placeholderIndexes.size());
        return isTimeStage
                ? TimeAttributes.createMaterializingScan(marker, index)
                : new PlaceholderTable(marker, index).createScan();
    }

    private static RelNode restoreMarkers(RelNode rel) {
        if (rel.getTable() instanceof PlaceholderTable) {
            RetractionMarker marker = ((PlaceholderTable) rel.getTable()).marker;
            return marker.copy(rel.getTraitSet(), marker.getInputs());
        }
        return RelChildren.mapChildren(rel, SegmentedProgram::restoreMarkers);
    }

    private RelNode optimizeInputs(RelNode rel, StreamOptimizeContext context) {
        if (!(rel instanceof RetractionMarker)) {
            return RelChildren.mapChildren(rel, child -> optimizeInputs(child, context));
        }
        RetractionMarker marker = (RetractionMarker) rel;
        StreamOptimizeContext inputContext = createInputContext(marker, context);
        if (isStage(FlinkStreamProgram.PREDICATE_PUSHDOWN())) {
            RelNode input = optimizeSegment(marker.getInput(), inputContext);
            return marker.withInput(
                    input, marker.getRowType(), deriveIdentity(input, inputContext));
        }
        if (!isStage(FlinkStreamProgram.PHYSICAL_REWRITE())) {
            return marker.withInput(optimizeSegment(marker.getInput(), inputContext));
        }
        // Flink adds a mini-batch assigner only below another node.
        RelNode root = RetractionOperators.createExchange(marker.getInput(), List.of());
        return marker.withInput(optimizeSegment(root, inputContext).getInput(0));
    }

    /**
     * Runs the remaining stages on {@code input} alone, as the segment above needs its key before
     * then. That must wait for the pushed filters, which turn ROW_NUMBER into a Top-N.
     */
    private RowIdentity deriveIdentity(RelNode input, StreamOptimizeContext context) {
        List<String> names = stages.getProgramNames();
        RelNode plan = input;
        for (String name : names.subList(names.indexOf(stageName) + 1, names.size())) {
            plan = new SegmentedProgram(stages, name).optimize(plan, context);
        }
        return RowIdentity.deriveFromPlan(RetractionOperators.replaceMarkers(plan));
    }

    private static StreamOptimizeContext createInputContext(
            RetractionMarker marker, StreamOptimizeContext context) {
        Map<String, Object> results = new HashMap<>();
        results.put("isUpdateBeforeRequired", true);
        // Materializes the processing time, so that the stored row has it.
        results.put("needFinalTimeIndicatorConversion", true);
        results.put(
                "getMiniBatchInterval",
                Objects.requireNonNull(
                                marker.getTraitSet().getTrait(MiniBatchIntervalTraitDef.INSTANCE()))
                        .getMiniBatchInterval());
        if (FlinkCapability.DUPLICATE_CHANGES.isAvailable()) {
            results.put("isAllowDuplicateChanges", false);
        }
        StreamOptimizeContext proxy = context;
        for (Map.Entry<String, Object> result : results.entrySet()) {
            proxy =
                    Proxies.createProxy(
                            StreamOptimizeContext.class,
                            proxy,
                            List.of(result.getKey()),
                            (arguments, call) -> result.getValue());
        }
        return proxy;
    }
}
