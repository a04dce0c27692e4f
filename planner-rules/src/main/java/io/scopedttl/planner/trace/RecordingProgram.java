// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import io.scopedttl.planner.retract.SegmentedProgram;
import io.scopedttl.planner.scope.ScopeMarkerRemover;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkStreamProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;

/** Runs Flink's optimizer program unchanged, and records the plan after each stage. */
final class RecordingProgram extends FlinkChainedProgram<StreamOptimizeContext> {
    private final Supplier<FlinkChainedProgram<StreamOptimizeContext>> programSupplier;
    private final ScopeMarkerRemover markerRemover;
    private final Map<RelNode, List<Stage>> stagesByResult = new IdentityHashMap<>();

    RecordingProgram(
            Supplier<FlinkChainedProgram<StreamOptimizeContext>> programSupplier,
            ScopeMarkerRemover markerRemover) {
        this.programSupplier = programSupplier;
        this.markerRemover = markerRemover;
    }

    @Override
    public RelNode optimize(RelNode root, StreamOptimizeContext context) {
        FlinkChainedProgram<StreamOptimizeContext> chain = programSupplier.get();
        List<Stage> stages = new ArrayList<>();
        RelNode plan = root;
        for (String name : chain.getProgramNames()) {
            SegmentedProgram program = new SegmentedProgram(chain, name);
            Stage stage = new Stage(name, rel -> program.optimize(rel, context), plan);
            stages.add(stage);
            // This stage expands temporal table functions, whose tables may have hints.
            plan =
                    name.equals(FlinkStreamProgram.TEMPORAL_JOIN_REWRITE())
                            ? markerRemover.removeMarkers(stage.output)
                            : stage.output;
        }
        stagesByResult.put(plan, stages);
        return plan;
    }

    List<Stage> getStages(RelNode result) {
        return Objects.requireNonNull(
                stagesByResult.get(result),
                () -> "No optimizer stages were recorded for the plan " + result);
    }
}
