// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import java.util.List;

/**
 * Finds a Top-1 that emits updates although Flink plans it as insert-only. The planner detects the
 * Flink bug.
 */
@AutoService(Check.class)
public final class UndeclaredUpdatesCheck extends PlanCheck {
    public UndeclaredUpdatesCheck() {
        super("undeclared-updates", Severity.WARNING, 18);
    }

    @Override
    List<Finding> checkOperator(CheckContext context, Operator operator) {
        if (!operator.getStates().get(0).hasTrait(State.Trait.UNDECLARED_UPDATES)) {
            return List.of();
        }
        Finding finding =
                createFinding(
                        context.job,
                        operator,
                        "Flink plans %s as if it only inserted, but a Top-1 updates its row. What reads it, such as a SUM or a sink for appends, keeps the old row beside the new",
                        operator);
        return List.of(
                finding.withSuggestion(
                        "Order by one expression with DESC, such as -price DESC, or turn mini-batch on"));
    }
}
