// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import static java.util.stream.Collectors.toList;

import io.scopedttl.planner.retract.RetractionOperators;
import io.scopedttl.planner.scope.ScopeMarkerRemover;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.api.PlannerConfig;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.TableException;
import org.apache.flink.table.planner.calcite.CalciteConfig;
import org.apache.flink.table.planner.calcite.CalciteConfig$;
import org.apache.flink.table.planner.delegation.StreamPlanner;
import org.apache.flink.table.planner.plan.optimize.RelNodeBlock;
import org.apache.flink.table.planner.plan.optimize.StreamCommonSubGraphBasedOptimizer;
import org.apache.flink.table.planner.plan.optimize.program.FlinkChainedProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkStreamProgram;
import org.apache.flink.table.planner.plan.optimize.program.StreamOptimizeContext;
import org.apache.flink.table.planner.utils.TableConfigUtils;
import scala.collection.JavaConverters;
import scala.collection.Seq;

/**
 * Extends Flink's optimizer to trace each physical operator back to the query operators from which
 * it was derived.
 */
public final class TracingOptimizer extends StreamCommonSubGraphBasedOptimizer {
    private final TableConfig config;
    private final CalciteConfig userCalciteConfig;
    private final RecordingProgram recordingProgram;
    private final List<RelNode> optimizedBlocks = new ArrayList<>();

    public TracingOptimizer(StreamPlanner planner, ScopeMarkerRemover markerRemover) {
        super(planner);
        config = planner.getTableConfig();
        userCalciteConfig = TableConfigUtils.getCalciteConfig(config);
        recordingProgram = new RecordingProgram(this::getStreamProgram, markerRemover);
    }

    private FlinkChainedProgram<StreamOptimizeContext> getStreamProgram() {
        return userCalciteConfig.getStreamProgram().isDefined()
                ? userCalciteConfig.getStreamProgram().get()
                : FlinkStreamProgram.buildProgram(config);
    }

    @Override
    public Seq<RelNodeBlock> doOptimize(Seq<RelNode> roots) {
        PlannerConfig original = config.getPlannerConfig();
        config.setPlannerConfig(
                CalciteConfig$.MODULE$
                        .createBuilder(userCalciteConfig)
                        .replaceStreamProgram(recordingProgram)
                        .build());
        try {
            Seq<RelNodeBlock> blocks =
                    RetractionOperators.runWithoutBlockReuse(
                            config,
                            JavaConverters.seqAsJavaList(roots),
                            () -> super.doOptimize(roots));
            for (RelNodeBlock block : JavaConverters.seqAsJavaList(blocks)) {
                RelNode plan = block.getOptimizedPlan();
                // Flink later replaces the inputs of the returned root in place, so return a copy
                // and record the original.
                optimizedBlocks.add(plan);
                block.setOptimizedPlan(
                        plan.getInputs().isEmpty()
                                ? plan
                                : plan.copy(plan.getTraitSet(), plan.getInputs()));
            }
            return blocks;
        } finally {
            config.setPlannerConfig(original);
        }
    }

    @Override
    public Seq<RelNode> postOptimize(Seq<RelNode> expanded) {
        return JavaConverters.asScalaBuffer(
                JavaConverters.seqAsJavaList(super.postOptimize(expanded)).stream()
                        .map(RetractionOperators::replaceMarkers)
                        .collect(toList()));
    }

    /**
     * Returns the operator trees of the {@code optimized} roots, whose origins are nodes of {@code
     * queries}.
     */
    public List<OperatorTree> traceQueries(List<OperatorTree> queries, List<RelNode> optimized) {
        Tracer tracer = new Tracer(recordingProgram);
        List<OperatorTree> traced = new ArrayList<>();
        for (int i = 0; i < queries.size(); i++) {
            traced.add(tracer.traceQuery(queries.get(i), optimizedBlocks.get(i)));
        }
        if (optimized.size() < traced.size()) {
            traced = SinkMerger.mergeSinks(traced);
        }
        // After its stages, Flink only reuses equal sub-plans.
        List<OperatorTree> trees = new ArrayList<>();
        for (int i = 0; i < optimized.size(); i++) {
            OperatorTree tree = OperatorTreeBuilder.buildTree(optimized.get(i));
            if (traced.size() != optimized.size() || !tree.hasSameShape(traced.get(i))) {
                throw new TableException(
                        "Cannot map the STATE_TTL hints to operators, because root "
                                + i
                                + " of the plan changed after optimization. Please report this statement.");
            }
            tree.visitPairwise(traced.get(i), OperatorTree::inheritOrigins);
            trees.add(tree);
        }
        return trees;
    }
}
