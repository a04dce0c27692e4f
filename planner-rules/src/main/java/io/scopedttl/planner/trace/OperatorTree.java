// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import io.scopedttl.planner.scope.FromClauseItem;
import io.scopedttl.planner.scope.QueryBlock;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeAssignment;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.TableFunctionScan;
import org.apache.calcite.rel.core.Values;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexNode;
import org.apache.flink.table.planner.plan.schema.FlinkPreparingTableBase;
import org.apache.flink.table.planner.plan.schema.IntermediateRelTable;
import org.jspecify.annotations.Nullable;

/**
 * A plan reduced to its leaves, its multi-input nodes and the operators that may keep state.
 *
 * <p>It is a tree even if the plan is a DAG: each use of a shared operator is a separate node,
 * because each may be in a different scope.
 */
public final class OperatorTree {
    final RelKind kind;
    final RelNode rel;
    final List<OperatorTree> inputs;
    @Nullable OperatorTree parent;

    /** Set on the nodes of a tree that had scope markers. */
    @Nullable ScopeAssignment assignment;

    @Nullable QueryBlock block;

    /** The outermost query block whose root is this node. */
    @Nullable QueryBlock rootOfBlock;

    /** The table-ttl settings of the views whose root is this node, innermost first. */
    final List<Scope> viewSettings = new ArrayList<>();

    /** True if this node is the root of a relation whose name has a hint. */
    boolean hasHintOnName;

    /** The TTL in milliseconds that Flink's keyed hint requests, by input index. */
    Map<Integer, Long> keyedTtlMillis = Map.of();

    /** The nodes of the tree at the start of tracing from which this node was derived. */
    final Set<OperatorTree> origins = new LinkedHashSet<>();

    /** True if tracing was ambiguous, in which case {@code origins} contains all candidates. */
    boolean undecided;

    OperatorTree(RelKind kind, RelNode rel, List<OperatorTree> inputs) {
        this.kind = kind;
        this.rel = rel;
        this.inputs = inputs;
        for (OperatorTree input : inputs) {
            input.parent = this;
        }
    }

    public RelNode getRel() {
        return rel;
    }

    public List<OperatorTree> getInputs() {
        return inputs;
    }

    public boolean isUndecided() {
        return undecided;
    }

    /** Returns the scope assignments of this operator's origins. */
    public Set<ScopeAssignment> getAssignments() {
        Set<ScopeAssignment> assignments = new LinkedHashSet<>();
        origins.forEach(origin -> assignments.add(origin.getAssignment()));
        return assignments;
    }

    ScopeAssignment getAssignment() {
        return assignment == null ? ScopeAssignment.JOB : assignment;
    }

    /** Returns the query blocks of this operator's origins, omitting blocks without a marker. */
    public Set<QueryBlock> getBlocks() {
        return origins.stream()
                .map(origin -> origin.block)
                .filter(Objects::nonNull)
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    /**
     * Returns the FROM clause item that each input of this physical operator is derived from, by
     * input index.
     */
    public Map<Integer, FromClauseItem> getFromClauseItems() {
        Map<Integer, FromClauseItem> itemsByInput = new HashMap<>();
        for (OperatorTree origin : origins) {
            for (OperatorTree originInput : origin.inputs) {
                QueryBlock relation = originInput.rootOfBlock;
                QueryBlock enclosingBlock = origin.block;
                for (int input = 0;
                        relation != null && enclosingBlock != null && input < inputs.size();
                        input++) {
                    if (inputs.get(input).isDerivedFrom(originInput)) {
                        itemsByInput.putIfAbsent(
                                input, new FromClauseItem(relation, enclosingBlock));
                    }
                }
            }
        }
        return itemsByInput;
    }

    /**
     * Returns true if all origins of this node's leaves are in the subtree of {@code originalNode},
     * a node of the unoptimized query.
     */
    boolean isDerivedFrom(OperatorTree originalNode) {
        return isLeaf()
                ? origins.stream().allMatch(originalNode::containsNode)
                : inputs.stream().allMatch(input -> input.isDerivedFrom(originalNode));
    }

    void inheritOrigins(OperatorTree oldNode) {
        origins.addAll(oldNode.origins);
        undecided |= oldNode.undecided;
    }

    void inheritCandidateOrigins(Collection<OperatorTree> candidates) {
        candidates.forEach(this::inheritOrigins);
        undecided |= candidates.size() > 1;
    }

    boolean isLeaf() {
        return inputs.isEmpty();
    }

    /**
     * Returns true for a node with several inputs, and for a lookup join, whose second input the
     * physical plan omits.
     */
    boolean isMultiInput() {
        return inputs.size() > 1 || kind == RelKind.JOIN;
    }

    /**
     * Returns the ORDER BY with LIMIT that is the right input of this lateral join, or null if
     * there is none.
     */
    @Nullable OperatorTree findLateralSort() {
        return kind == RelKind.CORRELATE && inputs.get(1).kind == RelKind.SORT
                ? inputs.get(1)
                : null;
    }

    /**
     * Returns a name for the table, function or values that this leaf reads, independent of any
     * pushdown.
     */
    String getSourceName() {
        RelOptTable table = rel.getTable();
        if (table instanceof IntermediateRelTable) {
            return table.getQualifiedName().get(0);
        }
        if (table != null) {
            return table instanceof FlinkPreparingTableBase
                    ? ((FlinkPreparingTableBase) table).getNames().toString()
                    : table.getQualifiedName().toString();
        }
        if (rel instanceof TableFunctionScan) {
            RexNode call = ((TableFunctionScan) rel).getCall();
            return call instanceof RexCall ? ((RexCall) call).getOperator().getName() : "";
        }
        return rel instanceof Values ? ((Values) rel).getTuples().toString() : "";
    }

    /** Returns this node and all its descendants in pre-order. */
    List<OperatorTree> getNodes() {
        List<OperatorTree> nodes = new ArrayList<>();
        visitPairwise(this, (node, same) -> nodes.add(node));
        return nodes;
    }

    List<OperatorTree> getLeaves() {
        List<OperatorTree> leaves = getNodes();
        leaves.removeIf(node -> !node.isLeaf());
        return leaves;
    }

    /**
     * Calls {@code visitor} with each pair of corresponding nodes of this tree and {@code other},
     * which must have the same shape.
     */
    void visitPairwise(OperatorTree other, BiConsumer<OperatorTree, OperatorTree> visitor) {
        visitor.accept(this, other);
        for (int i = 0; i < inputs.size(); i++) {
            inputs.get(i).visitPairwise(other.inputs.get(i), visitor);
        }
    }

    boolean hasSameShape(OperatorTree other) {
        return matchesTree(other, false);
    }

    /**
     * Returns true if this tree and {@code other} differ at most in their chains of single-input
     * operators.
     */
    boolean hasSameShapeIgnoringChains(OperatorTree other) {
        return matchesTree(other, true);
    }

    private boolean matchesTree(OperatorTree other, boolean skipChains) {
        OperatorTree a = skipChains ? getChainBase() : this;
        OperatorTree b = skipChains ? other.getChainBase() : other;
        if (a.kind != b.kind
                || a.inputs.size() != b.inputs.size()
                || a.isRightJoin() != b.isRightJoin()) {
            return false;
        }
        for (int i = 0; i < a.inputs.size(); i++) {
            if (!a.inputs.get(i).matchesTree(b.inputs.get(i), skipChains)) {
                return false;
            }
        }
        return !a.isLeaf() || a.getSourceName().equals(b.getSourceName());
    }

    /**
     * Returns true for a right join. Matching distinguishes it because the rule that rewrites it to
     * a left join swaps its inputs.
     */
    private boolean isRightJoin() {
        return rel instanceof Join && ((Join) rel).getJoinType() == JoinRelType.RIGHT;
    }

    /** Returns the first leaf or multi-input node at or below this node. */
    OperatorTree getChainBase() {
        return isLeaf() || isMultiInput() ? this : inputs.get(0).getChainBase();
    }

    boolean containsNode(OperatorTree node) {
        OperatorTree ancestor = node;
        while (ancestor != null && ancestor != this) {
            ancestor = ancestor.parent;
        }
        return ancestor == this;
    }

    OperatorTree findLowestCommonAncestor(OperatorTree other) {
        Set<OperatorTree> ancestors = new LinkedHashSet<>();
        for (OperatorTree node = other; node != null; node = node.parent) {
            ancestors.add(node);
        }
        OperatorTree common = this;
        while (!ancestors.contains(common) && common.parent != null) {
            common = common.parent;
        }
        return common;
    }
}
