// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Intersect;
import org.apache.calcite.rel.core.Minus;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.planner.plan.PartialFinalType;
import org.apache.flink.table.planner.plan.nodes.calcite.Rank;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalAggregate;

/**
 * Matches a chain of single-input operators with the chain at the same position before an optimizer
 * stage.
 *
 * <p>No rule reorders them, so equal chains match one to one. If operators were removed or added,
 * the match minimizes the differences in keys and results.
 */
final class ChainMatcher {
    // Each cost exceeds any sum of the smaller ones.
    private static final long KEY_MISMATCH_COST = 1L << 12;
    private static final long REDUNDANT_AGGREGATE_COST = 1L << 24;
    private static final long RESULT_MISMATCH_COST = 1L << 32;
    private static final long UNMATCHED_COST = 1L << 44;
    private static final long INCOMPATIBLE_COST = 1L << 56;

    private final Stage stage;
    private final List<OperatorTree> chain;
    private final List<OperatorTree> oldChain;
    private final long[][] pairCosts;

    private ChainMatcher(Stage stage, List<OperatorTree> chain, List<OperatorTree> oldChain) {
        this.stage = stage;
        this.chain = chain;
        this.oldChain = oldChain;
        this.pairCosts = new long[chain.size()][oldChain.size()];
        LineageComparator lineage = new LineageComparator();
        for (int i = 0; i < chain.size(); i++) {
            for (int j = 0; j < oldChain.size(); j++) {
                pairCosts[i][j] = computePairCost(lineage, i, j);
            }
        }
    }

    /**
     * Returns the candidate origins in {@code oldChain} for each node of {@code chain}, bottom up:
     * one, none if the node is new, or several of equal cost.
     */
    static List<List<OperatorTree>> matchChains(
            Stage stage, List<OperatorTree> chain, List<OperatorTree> oldChain) {
        if (getKinds(chain).equals(getKinds(oldChain))) {
            return oldChain.stream().map(List::of).collect(Collectors.toList());
        }
        // The partial aggregate of a split DISTINCT aggregate has the same match as the final
        // aggregate directly above it.
        int partialIndex =
                IntStream.range(0, chain.size() - 1)
                        .filter(i -> isPartialAggregate(chain.get(i)))
                        .findFirst()
                        .orElse(-1);
        if (partialIndex >= 0 && oldChain.stream().noneMatch(ChainMatcher::isPartialAggregate)) {
            List<OperatorTree> remainingNodes = new ArrayList<>(chain);
            remainingNodes.remove(partialIndex);
            List<List<OperatorTree>> matches =
                    new ArrayList<>(matchChains(stage, remainingNodes, oldChain));
            matches.add(partialIndex, matches.get(partialIndex));
            return matches;
        }
        return new ChainMatcher(stage, chain, oldChain).findMinCostMatches();
    }

    private static List<RelKind> getKinds(List<OperatorTree> chain) {
        return chain.stream().map(node -> node.kind).collect(Collectors.toList());
    }

    private static boolean isPartialAggregate(OperatorTree node) {
        return node.rel instanceof FlinkLogicalAggregate
                && ((FlinkLogicalAggregate) node.rel).partialFinalType()
                        == PartialFinalType.PARTIAL;
    }

    private long computePairCost(LineageComparator lineage, int i, int j) {
        OperatorTree node = chain.get(i);
        OperatorTree oldNode = oldChain.get(j);
        if (node.kind != oldNode.kind && !canBeRewrittenTo(oldNode, node)) {
            return INCOMPATIBLE_COST;
        }
        if (node.isMultiInput()) {
            return node.kind == oldNode.kind ? 0 : KEY_MISMATCH_COST;
        }
        long cost =
                lineage.countNewResultTokens(node, oldNode) * RESULT_MISMATCH_COST
                        + lineage.countKeyDifferences(node, oldNode) * KEY_MISMATCH_COST;
        if (node.kind != RelKind.AGGREGATE) {
            return cost;
        }
        // Of two similar aggregates, prefer the lower. It makes the upper one's keys unique, so
        // Flink drops the upper.
        return cost
                + j
                + (stage.isCostBased() && isRedundantAggregate(oldNode.rel)
                        ? REDUNDANT_AGGREGATE_COST
                        : 0);
    }

    /**
     * Returns true if each group of {@code rel} has one row, in which case Flink may remove the
     * aggregate.
     */
    private static boolean isRedundantAggregate(RelNode rel) {
        ImmutableBitSet keys;
        if (rel instanceof Aggregate) {
            keys = ((Aggregate) rel).getGroupSet();
        } else if (rel instanceof Intersect || rel instanceof Minus) {
            keys = ImmutableBitSet.range(rel.getRowType().getFieldCount());
        } else {
            return false;
        }
        return Boolean.TRUE.equals(
                rel.getCluster().getMetadataQuery().areColumnsUnique(rel.getInput(0), keys));
    }

    private static boolean canBeRewrittenTo(OperatorTree oldNode, OperatorTree node) {
        return node.isMultiInput()
                ? oldNode.isMultiInput()
                : node.rel instanceof Rank && oldNode.kind == RelKind.SORT;
    }

    /**
     * Returns the cost of leaving node {@code i} unmatched. It is lower for higher nodes, because
     * rules add their own aggregates on top.
     */
    private long getUnmatchedCost(int i) {
        return UNMATCHED_COST - i;
    }

    private List<List<OperatorTree>> findMinCostMatches() {
        int m = chain.size();
        int n = oldChain.size();
        long[][] bottomUpCosts = computeCostTable(false);
        long[][] topDownCosts = computeCostTable(true);
        List<List<OperatorTree>> matches = new ArrayList<>();
        for (int i = 0; i < m; i++) {
            List<OperatorTree> candidates = new ArrayList<>();
            for (int j = 0; j < n; j++) {
                if (bottomUpCosts[i][j] + pairCosts[i][j] + topDownCosts[m - 1 - i][n - 1 - j]
                        == bottomUpCosts[m][n]) {
                    candidates.add(oldChain.get(j));
                }
            }
            matches.add(candidates);
        }
        return matches;
    }

    /**
     * Returns a table of the minimum cost of matching the first i new nodes within the first j old
     * nodes, counted from the top if {@code fromTop}, else from the bottom.
     */
    private long[][] computeCostTable(boolean fromTop) {
        int m = chain.size();
        int n = oldChain.size();
        long[][] cost = new long[m + 1][n + 1];
        for (int i = 1; i <= m; i++) {
            int node = fromTop ? m - i : i - 1;
            cost[i][0] = cost[i - 1][0] + getUnmatchedCost(node);
            for (int j = 1; j <= n; j++) {
                long paired = cost[i - 1][j - 1] + pairCosts[node][fromTop ? n - j : j - 1];
                long unmatched = cost[i - 1][j] + getUnmatchedCost(node);
                cost[i][j] = Math.min(Math.min(paired, unmatched), cost[i][j - 1]);
            }
        }
        return cost;
    }
}
