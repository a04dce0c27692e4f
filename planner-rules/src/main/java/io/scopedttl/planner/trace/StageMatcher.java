// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Maps each operator after one optimizer stage to the operators before it from which it was
 * derived.
 *
 * <p>Matching proceeds bottom up. A multi-input node is derived from the lowest common ancestor, in
 * the old tree, of its inputs' first leaves. The single-input operators above it are derived from
 * those above that ancestor.
 */
final class StageMatcher {
    private final Stage stage;
    private final Map<OperatorTree, OperatorTree> oldLeaves;

    /** The old nodes that still have a leaf in the new plan. */
    private final Set<OperatorTree> survivingOldNodes = new HashSet<>();

    /** The new nodes that have a leaf of the old plan. */
    private final Set<OperatorTree> traceableNewNodes = new HashSet<>();

    /** Maps each new node to the old node that it corresponds to. */
    private final Map<OperatorTree, OperatorTree> predecessors = new HashMap<>();

    private StageMatcher(Stage stage, Map<OperatorTree, OperatorTree> oldLeaves) {
        this.stage = stage;
        this.oldLeaves = oldLeaves;
        oldLeaves.forEach((leaf, oldNode) -> {
            addWithAncestors(leaf, traceableNewNodes);
            addWithAncestors(oldNode, survivingOldNodes);
        });
    }

    private static void addWithAncestors(OperatorTree leaf, Set<OperatorTree> nodes) {
        OperatorTree node = leaf;
        while (node != null && nodes.add(node)) {
            node = node.parent;
        }
    }

    static void matchStage(Stage stage, OperatorTree before, OperatorTree after) {
        if (!stage.canPermuteEqualLeaves() && before.hasSameShape(after)) {
            after.visitPairwise(before, OperatorTree::inheritOrigins);
            return;
        }
        StageMatcher matcher =
                new StageMatcher(stage, LeafMatcher.matchLeaves(stage, before, after));
        if (!matcher.traceableNewNodes.isEmpty()) {
            matcher.matchSubtree(after);
        }
        matcher.matchRemainingNodes(after, before);
    }

    /**
     * The progress of matching a new subtree: its first leaf in the old tree, and the highest old
     * node matched so far.
     */
    private static final class MatchCursor {
        final OperatorTree leaf;
        final OperatorTree top;

        MatchCursor(OperatorTree leaf, OperatorTree top) {
            this.leaf = leaf;
            this.top = top;
        }
    }

    /**
     * Matches the new subtree at {@code top} bottom up. A multi-input node with only one traceable
     * input, such as a lookup join, is treated as part of a chain.
     */
    private MatchCursor matchSubtree(OperatorTree top) {
        List<OperatorTree> chain = new ArrayList<>();
        OperatorTree base = top;
        for (; getTraceableInputs(base).size() == 1; base = getTraceableInputs(base).get(0)) {
            chain.add(base);
        }
        Collections.reverse(chain);
        MatchCursor cursor = base.isLeaf() ? matchLeaf(base) : matchMultiInputNode(base);
        return chain.isEmpty() ? cursor : matchChain(chain, cursor);
    }

    private List<OperatorTree> getTraceableInputs(OperatorTree node) {
        return node.inputs.stream()
                .filter(traceableNewNodes::contains)
                .collect(Collectors.toList());
    }

    private MatchCursor matchLeaf(OperatorTree leaf) {
        OperatorTree oldNode = Objects.requireNonNull(oldLeaves.get(leaf));
        linkNodes(leaf, oldNode);
        return new MatchCursor(oldNode, oldNode);
    }

    private MatchCursor matchMultiInputNode(OperatorTree node) {
        List<MatchCursor> cursors =
                getTraceableInputs(node).stream()
                        .map(this::matchSubtree)
                        .collect(Collectors.toList());
        MatchCursor first = cursors.get(0);
        OperatorTree lowestCommonAncestor = first.leaf;
        OperatorTree top = first.top;
        for (MatchCursor cursor : cursors) {
            lowestCommonAncestor = lowestCommonAncestor.findLowestCommonAncestor(cursor.leaf);
            top = top.findLowestCommonAncestor(cursor.top);
        }
        if (lowestCommonAncestor.isLeaf()
                || (stage.canCopyOuterQueries() && !isInLeftInputOf(lowestCommonAncestor, first))) {
            linkNodes(node, findEnclosingSubquery(first.top, lowestCommonAncestor));
            return first;
        }
        linkNodes(node, lowestCommonAncestor);
        if (stage.canRegroupJoins()) {
            linkRegroupedJoin(node, top);
        }
        return new MatchCursor(first.leaf, top);
    }

    /**
     * Returns true if {@code cursor} is in the left input of the old node {@code
     * lowestCommonAncestor}. If not, decorrelation has joined a copy of the outer query inside a
     * subquery.
     */
    private boolean isInLeftInputOf(OperatorTree lowestCommonAncestor, MatchCursor cursor) {
        OperatorTree next = cursor.top.parent;
        while (next != null && !hasMultipleSurvivingInputs(next)) {
            next = next.parent;
        }
        return next == lowestCommonAncestor
                && getFirstSurvivingInput(lowestCommonAncestor).containsNode(cursor.leaf);
    }

    private OperatorTree getFirstSurvivingInput(OperatorTree multiInputNode) {
        return multiInputNode.inputs.stream()
                .filter(survivingOldNodes::contains)
                .findFirst()
                .orElse(multiInputNode);
    }

    /**
     * Returns the old subquery for which decorrelation added a join. {@code lowestCommonAncestor}
     * may be the wrong node, because the copied outer query may have been matched to an equal one
     * elsewhere.
     */
    private static OperatorTree findEnclosingSubquery(
            OperatorTree inner, OperatorTree lowestCommonAncestor) {
        OperatorTree innermost = null;
        for (OperatorTree node = inner; node.parent != null; node = node.parent) {
            if (node.parent.kind == RelKind.CORRELATE && node.parent.inputs.get(0) != node) {
                if (node.parent == lowestCommonAncestor) {
                    return lowestCommonAncestor;
                }
                innermost = innermost == null ? node.parent : innermost;
            }
        }
        return innermost == null ? lowestCommonAncestor : innermost;
    }

    /**
     * Links a merged or reordered join to each old join whose leaves are now distributed over
     * several of its inputs.
     */
    private void linkRegroupedJoin(OperatorTree node, OperatorTree oldTop) {
        List<Set<OperatorTree>> leavesByInput = new ArrayList<>();
        for (OperatorTree input : node.inputs) {
            leavesByInput.add(
                    input.getLeaves().stream().map(oldLeaves::get).collect(Collectors.toSet()));
        }
        linkSplitJoins(node, oldTop, leavesByInput);
    }

    private void linkSplitJoins(
            OperatorTree node, OperatorTree oldNode, List<Set<OperatorTree>> leavesByInput) {
        List<OperatorTree> leaves = oldNode.getLeaves();
        leaves.retainAll(survivingOldNodes);
        if (leavesByInput.stream().anyMatch(inputLeaves -> inputLeaves.containsAll(leaves))
                || leavesByInput.stream()
                        .allMatch(inputLeaves -> Collections.disjoint(inputLeaves, leaves))) {
            return;
        }
        if (oldNode.isMultiInput()) {
            linkNodes(node, oldNode);
        }
        oldNode.inputs.forEach(input -> linkSplitJoins(node, input, leavesByInput));
    }

    private MatchCursor matchChain(List<OperatorTree> chain, MatchCursor cursor) {
        List<OperatorTree> candidates = new ArrayList<>();
        OperatorTree ancestor = cursor.top.parent;
        for (;
                ancestor != null && !hasMultipleSurvivingInputs(ancestor);
                ancestor = ancestor.parent) {
            candidates.add(ancestor);
            if (ancestor.findLateralSort() != null) {

                // A lateral ORDER BY with LIMIT becomes a Top-N on the outer input.
                candidates.add(ancestor.findLateralSort());
            }
        }
        OperatorTree top = cursor.top;
        List<List<OperatorTree>> matches = ChainMatcher.matchChains(stage, chain, candidates);
        for (int i = 0; i < chain.size(); i++) {
            List<OperatorTree> oldNodes = matches.get(i);
            if (!oldNodes.isEmpty()) {
                chain.get(i).inheritCandidateOrigins(oldNodes);
                predecessors.put(chain.get(i), oldNodes.get(0));
                top = top.findLowestCommonAncestor(oldNodes.get(0));
            } else {
                OperatorTree multiInputNode = top.parent;
                while (multiInputNode != null && !multiInputNode.isMultiInput()) {
                    multiInputNode = multiInputNode.parent;
                }
                if (multiInputNode != null) {
                    linkNodes(chain.get(i), findAggregateOrigin(multiInputNode));
                }
            }
        }
        return new MatchCursor(cursor.leaf, top);
    }

    /**
     * Returns the origin of a new aggregate below {@code multiInputNode}: a subquery, or an
     * aggregate above it.
     */
    private static OperatorTree findAggregateOrigin(OperatorTree multiInputNode) {
        OperatorTree node = multiInputNode;
        while (node.kind == RelKind.JOIN && node.parent != null) {
            node = node.parent;
        }
        return node.kind == RelKind.AGGREGATE ? node : multiInputNode;
    }

    private boolean hasMultipleSurvivingInputs(OperatorTree oldNode) {
        return oldNode.inputs.stream().filter(survivingOldNodes::contains).count() > 1;
    }

    private void linkNodes(OperatorTree node, OperatorTree oldNode) {
        node.inheritOrigins(oldNode);
        predecessors.putIfAbsent(node, oldNode);
    }

    /**
     * Assigns origins to the nodes that bottom-up matching did not reach. Each is derived from an
     * unmatched old node of the same kind in {@code oldSubtree}, or else from its parent.
     */
    private void matchRemainingNodes(OperatorTree node, OperatorTree oldSubtree) {
        if (node.origins.isEmpty()) {
            List<OperatorTree> candidates = oldSubtree.getNodes();
            candidates.removeIf(oldNode ->
                    predecessors.containsValue(oldNode)
                            || oldNode.kind != node.kind
                            || (node.isLeaf()
                                    && !oldNode.getSourceName().equals(node.getSourceName())));
            // Prefer candidates above the first multi-input node, which are closer than any below
            // it.
            if (candidates.stream()
                    .anyMatch(oldNode -> oldNode.containsNode(oldSubtree.getChainBase()))) {
                candidates.removeIf(oldNode -> !oldNode.containsNode(oldSubtree.getChainBase()));
            }
            if (candidates.isEmpty()) {
                node.inheritOrigins(node.parent == null ? oldSubtree : node.parent);
            } else {
                node.inheritCandidateOrigins(candidates);
                predecessors.put(node, candidates.get(0));
            }
        }
        OperatorTree oldNode = predecessors.getOrDefault(node, oldSubtree);
        boolean hasSameInputCount =
                predecessors.containsKey(node) && oldNode.inputs.size() == node.inputs.size();
        for (int i = 0; i < node.inputs.size(); i++) {
            matchRemainingNodes(
                    node.inputs.get(i), hasSameInputCount ? oldNode.inputs.get(i) : oldNode);
        }
    }
}
