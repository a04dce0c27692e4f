// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Values;
import org.apache.flink.table.api.TableException;

/**
 * Maps each leaf after an optimizer stage to the corresponding leaf before it.
 *
 * <p>The table name or the leaf order is usually sufficient. Otherwise the stage runs again on a
 * copy with numbered leaves. That copy is only inspected: the job is built from the unmodified
 * plan.
 */
final class LeafMatcher {

    private LeafMatcher() {}

    /**
     * Maps the leaves of {@code after} to those of {@code before}. A leaf that {@code stage}
     * created, or whose match is ambiguous, has no entry.
     */
    static Map<OperatorTree, OperatorTree> matchLeaves(
            Stage stage, OperatorTree before, OperatorTree after) {
        boolean inOrder =
                stage.isLeafOrderPreserved()
                        || (!stage.canPermuteEqualLeaves()
                                && before.hasSameShapeIgnoringChains(after));
        Map<OperatorTree, OperatorTree> matches = new HashMap<>();
        List<OperatorTree> oldLeaves = before.getLeaves();
        if (!matchBySource(oldLeaves, after.getLeaves(), inOrder, matches)) {
            try {
                matchByNumber(stage, before, after, matches);

            } catch (TableException e) {
                // Flink can plan a lateral ORDER BY with LIMIT only if it reads exactly what the
                // outer query reads, and numbering the leaves breaks that. It becomes a Top-N on
                // the outer query, so match again without its leaves.
                before.getNodes().stream()
                        .map(OperatorTree::findLateralSort)
                        .filter(Objects::nonNull)
                        .forEach(sort -> oldLeaves.removeAll(sort.getLeaves()));
                matchBySource(oldLeaves, after.getLeaves(), inOrder, matches);
            }
        }
        return matches;
    }

    /**
     * Adds to {@code matches} by source and order. Returns true if numbering the leaves could not
     * match any more of them.
     */
    private static boolean matchBySource(
            List<OperatorTree> before,
            List<OperatorTree> after,
            boolean inOrder,
            Map<OperatorTree, OperatorTree> matches) {
        Map<String, List<OperatorTree>> oldLeaves = groupBySource(before);
        boolean isComplete = true;
        for (List<OperatorTree> leaves : groupBySource(after).values()) {
            List<OperatorTree> candidates =
                    oldLeaves.getOrDefault(leaves.get(0).getSourceName(), List.of());

            if (candidates.size() == 1) {
                leaves.forEach(leaf -> matches.put(leaf, candidates.get(0)));
            } else if (candidates.size() == leaves.size() && inOrder) {
                for (int i = 0; i < leaves.size(); i++) {
                    matches.put(leaves.get(i), candidates.get(i));
                }
            } else if (!candidates.isEmpty() && LeafNumbers.canBeNumbered(candidates.get(0).rel)) {
                isComplete = false;
            }
        }
        return isComplete;
    }

    private static Map<String, List<OperatorTree>> groupBySource(List<OperatorTree> leaves) {
        // Rules replace any pruned subtree with an empty VALUES, so such a leaf does not identify a
        // position.
        return leaves.stream()
                .filter(leaf -> !(leaf.rel instanceof Values && Values.isEmpty((Values) leaf.rel)))
                .collect(Collectors.groupingBy(OperatorTree::getSourceName));
    }

    private static void matchByNumber(
            Stage stage,
            OperatorTree before,
            OperatorTree after,
            Map<OperatorTree, OperatorTree> matches) {
        RelNode numberedPlan = stage.rerunProgram(LeafNumbers.writeNumbers(stage));
        if (!after.hasSameShapeIgnoringChains(OperatorTreeBuilder.buildTree(numberedPlan))) {
            return;
        }
        List<OperatorTree> oldLeaves = before.getLeaves();
        List<OperatorTree> leaves = after.getLeaves();
        List<Optional<Integer>> numbers = LeafNumbers.readNumbers(numberedPlan);
        for (int i = 0; i < leaves.size(); i++) {
            OperatorTree leaf = leaves.get(i);
            numbers.get(i)
                    .filter(number -> number < oldLeaves.size())
                    .map(oldLeaves::get)
                    .filter(candidate -> candidate.getSourceName().equals(leaf.getSourceName()))
                    .ifPresent(candidate -> matches.put(leaf, candidate));
        }
    }
}
