// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.analysis;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.ExecNodeAccessor;
import io.scopedttl.planner.flink.Nodes;
import java.util.List;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.runtime.operators.join.FlinkJoinType;

/** Classifies the inputs of a join or multi-join by the join type. */
public final class JoinInputs {
    private JoinInputs() {}

    /**
     * Returns true if the output for a row of {@code input} depends on whether it has any match.
     * This holds for the preserved input of an outer join, and the left input of a semi or anti
     * join. A binary join stores such a row with its match count.
     */
    public static boolean isOuterInput(ExecNode<?> join, int input) {
        if (Nodes.hasKind(join, OperatorKind.MULTI_JOIN)) {
            List<FlinkJoinType> types = ExecNodeAccessor.getJoinTypes(join);
            return types.subList(input + 1, types.size()).contains(FlinkJoinType.LEFT);
        }
        FlinkJoinType type = ExecNodeAccessor.getJoinSpec(join).getJoinType();
        return input == 0
                ? type != FlinkJoinType.INNER && type != FlinkJoinType.RIGHT
                : type.isRightOuter();
    }

    /** Returns true if {@code join} emits the rows of {@code input} that have no match. */
    public static boolean canEmitUnmatchedRows(ExecNode<?> join, int input) {
        boolean isSemiJoin =
                Nodes.hasKind(join, OperatorKind.JOIN)
                        && ExecNodeAccessor.getJoinSpec(join).getJoinType() == FlinkJoinType.SEMI;
        return !isSemiJoin && isOuterInput(join, input);
    }
}
