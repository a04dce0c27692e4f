// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static java.util.stream.Collectors.toList;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptRule;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.rules.CoreRules;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.tools.RuleSet;
import org.apache.calcite.tools.RuleSets;
import org.apache.flink.table.planner.plan.optimize.program.FlinkOptimizeProgram;
import org.apache.flink.table.planner.plan.optimize.program.FlinkRuleSetProgram;

/**
 * Keeps Flink from pushing a projection that drops a column into the inputs of EXCEPT ALL or
 * INTERSECT ALL, which would then not compare that column.
 */
final class SetOperationRules {
    private static final RuleSet FLINK_RULES = RuleSets.ofList(CoreRules.PROJECT_SET_OP_TRANSPOSE);
    private static final RuleSet SAFE_RULES =
            RuleSets.ofList(
                    createRule("Union", Union.class, project -> true),
                    createRule("AllColumns", SetOp.class, SetOperationRules::retainsAllColumns));

    private SetOperationRules() {}

    private static RelOptRule createRule(
            String name, Class<? extends SetOp> inputClass, Predicate<LogicalProject> predicate) {
        return CoreRules.PROJECT_SET_OP_TRANSPOSE
                .config
                .withOperandSupplier(project ->
                        project.operand(LogicalProject.class)
                                .predicate(predicate)
                                .oneInput(input -> input.operand(inputClass).anyInputs()))
                .withDescription("ProjectSetOpTransposeRule:" + name)
                .toRule();
    }

    private static boolean retainsAllColumns(LogicalProject project) {
        List<RexNode> columns =
                project.getProjects().stream()
                        .map(column ->
                                RexUtil.isLosslessCast(column)
                                        ? RexUtil.removeCast(column)
                                        : column)
                        .collect(toList());
        return columns.stream().allMatch(RexUtil::isDeterministic)
                && columns.containsAll(
                        project.getCluster()
                                .getRexBuilder()
                                .identityProjects(project.getInput().getRowType()));
    }

    /**
     * Runs {@code optimization}. If {@code plan} has a marker and such a set operation, {@code
     * stage} has the safe rules meanwhile.
     */
    static RelNode runWithSafeRules(
            FlinkOptimizeProgram<?> stage, RelNode plan, Supplier<RelNode> optimization) {
        if (!(stage instanceof FlinkRuleSetProgram)
                || !((FlinkRuleSetProgram<?>) stage).contains(CoreRules.PROJECT_SET_OP_TRANSPOSE)
                || !comparesMultisets(plan)
                || RetractionMarker.findIn(plan).isEmpty()) {
            return optimization.get();
        }
        replaceRules((FlinkRuleSetProgram<?>) stage, FLINK_RULES, SAFE_RULES);
        try {
            return optimization.get();
        } finally {
            replaceRules((FlinkRuleSetProgram<?>) stage, SAFE_RULES, FLINK_RULES);
        }
    }

    private static boolean comparesMultisets(RelNode rel) {
        return (rel instanceof SetOp && !(rel instanceof Union) && ((SetOp) rel).all)
                || rel.getInputs().stream().anyMatch(SetOperationRules::comparesMultisets);
    }

    private static void replaceRules(
            FlinkRuleSetProgram<?> stage, RuleSet rules, RuleSet replacements) {
        stage.remove(rules);
        stage.add(replacements);
    }
}
