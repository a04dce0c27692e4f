// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.flink.table.planner.plan.nodes.calcite.WatermarkAssigner;

/** Removes scope markers, producing the relational tree of the same SQL without hints. */
public final class ScopeMarkerRemover {
    /**
     * Caches the result for each node, so that shared subtrees stay shared. Flink detects subtrees
     * shared between sinks by object identity.
     */
    private final Map<RelNode, RelNode> resultCache = new IdentityHashMap<>();

    private final MarkerInventory inventory = new MarkerInventory();

    public RelNode removeMarkers(RelNode rel) {
        RelNode result = resultCache.get(rel);
        if (result == null) {
            result = rebuildNode(rel);
            resultCache.put(rel, result);
        }
        return result;
    }

    /** Returns the scopes and blocks of the markers removed so far. */
    public MarkerInventory getInventory() {
        return inventory;
    }

    /**
     * Returns true if {@code rel} is a {@link ScopeMarker} or an {@link IdleSort}, which the
     * unmarked tree omits.
     */
    public static boolean isMarkerNode(RelNode rel) {
        return rel instanceof ScopeMarker || rel instanceof IdleSort;
    }

    /**
     * Adds always-true filters to subqueries that differ only in their hints, because Flink would
     * otherwise compute them once as equal subqueries.
     */
    private static RelNode preventSubqueryMerging(RelNode marked, RelNode unmarked) {
        List<Integer> canonicalIndexes = RelChildren.getCanonicalIndexes(marked);
        List<Integer> unmarkedCanonicalIndexes =
                marked == unmarked ? canonicalIndexes : RelChildren.getCanonicalIndexes(unmarked);
        if (canonicalIndexes.equals(unmarkedCanonicalIndexes)) {
            return unmarked;
        }
        PrimitiveIterator.OfInt index = IntStream.range(0, canonicalIndexes.size()).iterator();
        return RelChildren.mapChildren(
                unmarked,
                child -> {
                    int i = index.nextInt();
                    return addTrueFilters(
                            child, canonicalIndexes.get(i) - unmarkedCanonicalIndexes.get(i));
                });
    }

    /**
     * Adds {@code filterCount} always-true filters above {@code subquery}, unless it is stateless.
     */
    private static RelNode addTrueFilters(RelNode subquery, int filterCount) {
        RelNode result = subquery;
        for (int i = 0; i < filterCount && canKeepState(subquery); i++) {
            result =
                    LogicalFilter.create(
                            result, subquery.getCluster().getRexBuilder().makeLiteral(true));
        }
        return result;
    }

    private static boolean canKeepState(RelNode rel) {
        boolean isStateless =
                rel.getInputs().isEmpty()
                        || rel instanceof Filter
                        || rel instanceof WatermarkAssigner
                        || (rel instanceof Project && !((Project) rel).containsOver());
        List<RelNode> children = RelChildren.getChildren(rel);
        return !isStateless
                || children.size() > 1
                || children.stream().anyMatch(ScopeMarkerRemover::canKeepState);
    }

    private RelNode rebuildNode(RelNode rel) {
        if (!isMarkerNode(rel)) {
            return preventSubqueryMerging(rel, RelChildren.mapChildren(rel, this::removeMarkers));
        }
        if (rel instanceof ScopeMarker) {
            inventory.addMarker((ScopeMarker) rel);
        }
        RelNode input = shortenInheritPaths(removeMarkers(rel.getInput(0)), 0);
        // Flink's own hints refer to an alias, which it attached to the root node even if that is a
        // marker.
        List<RelHint> hints = ((Hintable) rel).getHints();
        return hints.isEmpty() || !(input instanceof Hintable)
                ? input
                : ((Hintable) input).attachHints(hints);
    }

    /**
     * Removes a marker's step from the inherit paths of the hints in {@code rel}, which is {@code
     * depth} levels below that marker's input. When Flink rewrites a subquery to a join, it
     * propagates hints again, and compares path lengths to keep them out of nested query blocks.
     */
    private static RelNode shortenInheritPaths(RelNode rel, int depth) {
        List<RelNode> inputs =
                rel.getInputs().stream()
                        .map(input -> shortenInheritPaths(input, depth + 1))
                        .collect(toList());
        RelNode result = inputs.equals(rel.getInputs()) ? rel : rel.copy(rel.getTraitSet(), inputs);
        List<RelHint> hints = rel instanceof Hintable ? ((Hintable) rel).getHints() : List.of();
        List<RelHint> shortenedHints =
                hints.stream().map(hint -> removePathStep(hint, depth)).collect(toList());
        return shortenedHints.equals(hints)
                ? result
                : ((Hintable) result).withHints(shortenedHints);
    }

    /** Removes the step that precedes the last {@code depth} steps of the path of {@code hint}. */
    private static RelHint removePathStep(RelHint hint, int depth) {
        if (hint.inheritPath.size() <= depth) {
            return hint;
        }
        List<Integer> path = new ArrayList<>(hint.inheritPath);
        path.remove(/* index */ path.size() - depth - 1);
        return hint.copy(path);
    }
}
