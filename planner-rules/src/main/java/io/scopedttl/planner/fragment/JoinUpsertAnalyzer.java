// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.ChangelogAnalyzer;
import io.scopedttl.planner.analysis.UniqueKeys;
import io.scopedttl.planner.flink.ExecNodeAccessor;
import io.scopedttl.planner.flink.Nodes;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.types.RowKind;

/** Determines whether a join input remains correct after a key has expired in its producer. */
public final class JoinUpsertAnalyzer {
    private JoinUpsertAnalyzer() {}

    /**
     * Returns true if each new row of {@code input} replaces the key's previous row in the join
     * state, and no row is ever retracted. An update is then equivalent to an insert.
     */
    public static boolean isUpsertOnly(FragmentNode join, int input) {
        ImmutableBitSet joinColumns = getJoinColumns(join, input);
        return UniqueKeys.getUpsertKeys(join.getOperator().getInput(input)).stream()
                        .anyMatch(key -> key.contains(joinColumns))
                && !ChangelogAnalyzer.hasPlannedRowKind(
                        join.getInputNode(input).getOperator(), RowKind.UPDATE_BEFORE)
                && !canEmitDeletes(join.getInputNode(input));
    }

    /**
     * Returns the columns of {@code input} in a multi-join's conditions. A multi-join keys a row by
     * all of them, including those that its exchange omits.
     */
    private static ImmutableBitSet getJoinColumns(FragmentNode join, int input) {
        if (!join.hasKind(OperatorKind.MULTI_JOIN)) {
            return ImmutableBitSet.of();
        }
        int start = 0;
        for (RelNode precedingInput : join.getInputs().subList(0, input)) {
            start += precedingInput.getRowType().getFieldCount();
        }
        int end = start + join.getInputNode(input).getRowType().getFieldCount();
        return RelOptUtil.InputFinder.bits(
                        ExecNodeAccessor.getJoinConditions(join.translateToExecNode()), null)
                .get(start, end)
                .shift(-start);
    }

    private static boolean canEmitDeletes(FragmentNode node) {
        RelNode rel = node.getOperator();
        // Flink declares deletes for a deduplication, although it emits none.
        if (!node.emitsUpdates() || node.hasKind(OperatorKind.DEDUPLICATION)) {
            return false;
        }
        if (rel instanceof Calc) {
            // If the filter rejects an updated row, only its retraction is emitted.
            return ((Calc) rel).getProgram().getCondition() != null
                    || canEmitDeletes(node.getInputNode(0));
        }
        if (rel instanceof Exchange) {
            return canEmitDeletes(node.getInputNode(0));
        }
        return !Nodes.hasTrait(rel, OperatorKind.Trait.SUPPRESSES_UNCHANGED_RESULTS)
                || ChangelogAnalyzer.hasPlannedRowKind(rel, RowKind.DELETE);
    }
}
