// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;

/**
 * One executed stage of Flink's optimizer: its input plan, its output plan, and the rewrites that
 * it can apply.
 */
final class Stage {
    /** Stages that may add and remove operators, but preserve the order of the leaves. */
    private static final Set<String> ORDER_PRESERVING_STAGES =
            Set.of(
                    "temporal_join_rewrite",
                    "decorrelate",
                    "default_rewrite",
                    "predicate_pushdown",
                    "project_rewrite",
                    "logical_rewrite",
                    "time_indicator",
                    "physical",
                    "physical_rewrite");

    /** Stages that move the joins of subqueries, which changes the plan's multi-input nodes. */
    private static final Set<String> SUBQUERY_MOVING_STAGES = Set.of("subquery_rewrite", "logical");

    private static final String MULTI_JOIN_STAGE = "multi_join";

    final RelNode input;
    final RelNode output;
    private final String name;
    private final UnaryOperator<RelNode> program;

    Stage(String name, UnaryOperator<RelNode> program, RelNode input) {
        this.name = name;
        this.program = program;
        this.input = input;
        this.output = program.apply(input);
    }

    RelNode rerunProgram(RelNode plan) {
        return program.apply(plan);
    }

    boolean canCopyOuterQueries() {
        return name.equals("decorrelate");
    }

    /**
     * Returns true for the cost-based stage, whose rewrites include removing and moving aggregates.
     */
    boolean isCostBased() {
        return name.equals("logical");
    }

    boolean isLeafOrderPreserved() {
        return ORDER_PRESERVING_STAGES.contains(name);
    }

    /**
     * Returns true for the stages that merge or reorder joins, and for a user-defined stage, whose
     * behavior is unknown.
     */
    boolean canRegroupJoins() {
        return !isLeafOrderPreserved() && !SUBQUERY_MOVING_STAGES.contains(name);
    }

    /**
     * Returns true if this stage can swap two scans of the same table without changing the shape of
     * the plan.
     */
    boolean canPermuteEqualLeaves() {
        return canRegroupJoins() && !name.equals(MULTI_JOIN_STAGE);
    }
}
