// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import io.scopedttl.planner.scope.QueryBlock;
import io.scopedttl.planner.scope.RelChildren;
import io.scopedttl.planner.scope.ScopeAssignment;
import io.scopedttl.planner.scope.ScopeMarker;
import io.scopedttl.planner.scope.ScopeMarkerRemover;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Union;
import org.jspecify.annotations.Nullable;

/** Builds the {@link OperatorTree} of a plan, and resolves its scopes if it has markers. */
public final class OperatorTreeBuilder {
    private OperatorTreeBuilder() {}

    /**
     * Builds the tree of {@code marked}, assigning each node the scope of the innermost hint above
     * it.
     */
    public static OperatorTree resolveScopes(RelNode marked) {
        OperatorTree tree = buildSubtree(marked, ScopeAssignment.JOB, false);
        if (tree.kind == RelKind.SINK) {
            tree.assignment = findSinkAssignment(marked.getInput(0));
            tree.block = findTopBlock(marked);
        }
        return tree;
    }

    static OperatorTree buildTree(RelNode rel) {
        return buildSubtree(rel, null, false);
    }

    private static ScopeAssignment findSinkAssignment(RelNode rel) {
        ScopeAssignment assignment =
                rel instanceof ScopeMarker ? ((ScopeMarker) rel).findSinkAssignment() : null;
        if (assignment != null) {
            return assignment;
        }
        return rel.getInputs().size() == 1
                ? findSinkAssignment(rel.getInput(0))
                : ScopeAssignment.JOB;
    }

    private static @Nullable QueryBlock findTopBlock(RelNode rel) {
        QueryBlock block = rel instanceof ScopeMarker ? ((ScopeMarker) rel).getBlock() : null;
        return block != null || rel.getInputs().isEmpty() ? block : findTopBlock(rel.getInput(0));
    }

    private static OperatorTree buildSubtree(
            RelNode rel, @Nullable ScopeAssignment assignment, boolean appliesToTopOnly) {
        if (rel instanceof ScopeMarker) {
            ScopeMarker marker = (ScopeMarker) rel;
            OperatorTree subtree =
                    buildSubtree(
                            marker.getInput(),
                            marker.deriveAssignment(assignment),
                            marker.isOwnedByTopOnly(appliesToTopOnly));
            if (marker.getBlock() != null) {
                assignBlock(subtree, marker.getBlock());
                subtree.rootOfBlock = marker.getBlock();
            }
            Optional.ofNullable(marker.getViewSetting()).ifPresent(subtree.viewSettings::add);
            subtree.hasHintOnName |= marker.isHintOnName();
            return subtree;
        }
        List<RelNode> children = RelChildren.getChildren(rel);
        RelKind kind = ScopeMarkerRemover.isMarkerNode(rel) ? null : RelKind.of(rel);
        if (kind == null && children.size() == 1) {
            return buildSubtree(children.get(0), assignment, appliesToTopOnly);
        }
        List<OperatorTree> inputs = new ArrayList<>();
        for (RelNode child : children) {
            inputs.add(
                    buildSubtree(
                            child, appliesToTopOnly ? toInherited(assignment) : assignment, false));
        }
        if (kind == null || children.size() > rel.getInputs().size()) {
            OperatorTree subqueries = createNode(RelKind.CORRELATE, rel, inputs, assignment);
            return kind == RelKind.OVER
                    ? createNode(kind, rel, List.of(subqueries), assignment)
                    : subqueries;
        }
        OperatorTree node = createNode(kind, rel, inputs, assignment);
        return needsAggregate(rel)
                ? createNode(RelKind.AGGREGATE, rel, List.of(node), assignment)
                : node;
    }

    /**
     * Assigns {@code block} to the nodes that have none yet. Inner blocks are built first, so their
     * nodes keep their assignment.
     */
    private static void assignBlock(OperatorTree node, QueryBlock block) {
        if (node.block == null) {
            node.block = block;
            node.inputs.forEach(input -> assignBlock(input, block));
        }
    }

    private static boolean needsAggregate(RelNode rel) {
        return rel instanceof SetOp && !(rel instanceof Union && ((Union) rel).all);
    }

    private static @Nullable ScopeAssignment toInherited(@Nullable ScopeAssignment assignment) {
        return assignment == null ? null : assignment.toInherited();
    }

    private static OperatorTree createNode(
            RelKind kind,
            RelNode rel,
            List<OperatorTree> inputs,
            @Nullable ScopeAssignment assignment) {
        OperatorTree node = new OperatorTree(kind, rel, inputs);
        node.assignment = assignment;
        return node;
    }
}
