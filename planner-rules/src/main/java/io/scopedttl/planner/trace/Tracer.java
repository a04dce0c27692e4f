// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import io.scopedttl.planner.scope.RelChildren;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.schema.IntermediateRelTable;
import org.jspecify.annotations.Nullable;

/**
 * Traces a query's operators through the recorded stages of the optimizer.
 *
 * <p>Flink optimizes a sub-plan that several sinks share separately, and its consumers scan it as a
 * table. Each sub-plan is traced once, and then instantiated for each use.
 */
final class Tracer {
    private final RecordingProgram recordingProgram;
    private final Map<RelNode, SubPlan> subPlans = new IdentityHashMap<>();

    Tracer(RecordingProgram recordingProgram) {
        this.recordingProgram = recordingProgram;
    }

    /**
     * The operator trees of a sub-plan. The origins of the nodes in {@code optimizedTree} are nodes
     * of {@code initialTree}.
     */
    private static final class SubPlan {
        final OperatorTree initialTree;
        final OperatorTree optimizedTree;

        SubPlan(OperatorTree initialTree, OperatorTree optimizedTree) {
            this.initialTree = initialTree;
            this.optimizedTree = optimizedTree;
        }
    }

    /**
     * Returns the operator tree of the sub-plan {@code optimized}, whose origins are nodes of
     * {@code query}.
     */
    OperatorTree traceQuery(OperatorTree query, RelNode optimized) {
        SubPlan subPlan = subPlans.computeIfAbsent(optimized, this::traceSubPlan);
        Map<OperatorTree, OperatorTree> queryNodes = new HashMap<>();
        // A leaf of the sub-plan may correspond to an inner node of the query.
        subPlan.initialTree.visitPairwise(query, queryNodes::put);
        return instantiateTree(subPlan.optimizedTree, queryNodes);
    }

    private SubPlan traceSubPlan(RelNode optimized) {
        List<Stage> stages = recordingProgram.getStages(optimized);
        OperatorTree initialTree =
                OperatorTreeBuilder.buildTree(stages.isEmpty() ? optimized : stages.get(0).input);
        initialTree.getNodes().forEach(node -> node.origins.add(node));
        initialTree.getNodes().forEach(Tracer::mergeEqualSubqueries);
        OperatorTree before = initialTree;
        for (Stage stage : stages) {
            OperatorTree after = OperatorTreeBuilder.buildTree(stage.output);
            StageMatcher.matchStage(stage, before, after);

            for (OperatorTree node : after.getNodes()) {
                // The stage has inserted a relation that has its own hints.
                if (node.assignment != null) {
                    node.origins.clear();
                    node.origins.add(node);
                    node.undecided = false;
                }
            }
            before = after;
        }
        return new SubPlan(initialTree, before);
    }

    /**
     * Adds the origins of all equal subqueries to the first one, because Flink computes only that
     * one.
     */
    private static void mergeEqualSubqueries(OperatorTree node) {
        if (node.kind == RelKind.CORRELATE) {
            List<Integer> canonicalIndexes = RelChildren.getCanonicalIndexes(node.rel);
            for (int i = 0; i < canonicalIndexes.size(); i++) {
                node.inputs
                        .get(canonicalIndexes.get(i))
                        .visitPairwise(node.inputs.get(i), OperatorTree::inheritOrigins);
            }
        }
    }

    private OperatorTree instantiateTree(
            OperatorTree node, Map<OperatorTree, OperatorTree> queryNodes) {
        RelNode scannedSubPlan = findScannedSubPlan(node);
        if (scannedSubPlan != null) {
            return traceUses(node, scannedSubPlan, queryNodes);
        }
        List<OperatorTree> inputs = new ArrayList<>();
        node.inputs.forEach(input -> inputs.add(instantiateTree(input, queryNodes)));
        OperatorTree instance = new OperatorTree(node.kind, node.rel, inputs);
        node.origins.forEach(
                origin -> instance.origins.add(queryNodes.getOrDefault(origin, origin)));
        instance.undecided = node.undecided;
        return instance;
    }

    private OperatorTree traceUses(
            OperatorTree scan, RelNode subPlan, Map<OperatorTree, OperatorTree> queryNodes) {
        List<OperatorTree> uses = new ArrayList<>();
        scan.origins.forEach(
                origin -> uses.add(traceQuery(queryNodes.getOrDefault(origin, origin), subPlan)));
        OperatorTree result = uses.get(0);
        for (OperatorTree other : uses.subList(1, uses.size())) {
            result.visitPairwise(
                    other,
                    (node, counterpart) ->
                            node.inheritCandidateOrigins(List.of(node, counterpart)));
        }
        return result;
    }

    private static @Nullable RelNode findScannedSubPlan(OperatorTree node) {
        RelOptTable table = node.kind == RelKind.SCAN ? node.rel.getTable() : null;
        return table instanceof IntermediateRelTable
                ? ((IntermediateRelTable) table).relNode()
                : null;
    }
}
