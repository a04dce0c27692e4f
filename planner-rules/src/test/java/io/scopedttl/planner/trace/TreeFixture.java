// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import io.scopedttl.planner.PlanFixture;
import java.util.List;
import java.util.function.UnaryOperator;

/** Builds operator trees from SQL, to represent the plans before and after an optimizer stage. */
final class TreeFixture {
    private TreeFixture() {}

    static OperatorTree buildTree(String sql) {
        return OperatorTreeBuilder.buildTree(PlanFixture.convertSql(sql));
    }

    /** Returns the single-input operators at the top of the tree of {@code sql}, bottom up. */
    static List<OperatorTree> buildChain(String sql) {
        return buildTree(sql).getNodes().stream()
                .filter(node -> !node.isLeaf())
                .toList()
                .reversed();
    }

    /** Returns a stage named {@code name} that leaves {@code plan} unchanged. */
    static Stage createStage(String name, OperatorTree plan) {
        return new Stage(name, UnaryOperator.identity(), plan.rel);
    }
}
