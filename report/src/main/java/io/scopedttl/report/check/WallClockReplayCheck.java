// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.util.List;
import java.util.Set;

/** Finds state that expires in processing time although its input replays historical data. */
@AutoService(Check.class)
public final class WallClockReplayCheck extends PlanCheck {
    public WallClockReplayCheck() {
        super("wall-clock-replay", Severity.WARNING, 10);
    }

    @Override
    public boolean isWrongResult() {
        return true;
    }

    @Override
    int getRunOrder() {
        return 21;
    }

    @Override
    List<Finding> checkOperator(CheckContext context, Operator operator) {
        if (operator.getStates().stream()
                .noneMatch(WallClockReplayCheck::isReplayedInProcessingTime)) {
            return List.of();
        }
        Retention retention =
                context.job
                        .getFragment(operator)
                        .getRetention()
                        .withOptions(Set.of(Retention.Option.EVENT_TIME));
        Finding finding =
                createFinding(
                                context.job,
                                operator,
                                "%s expires on the wall clock in a replay, so what it keeps, and its result, depend on how fast the job runs",
                                operator)
                        .withCause(List.of(this, context.job.getFragment(operator)));
        return List.of(
                finding.withSuggestion(
                        "Write " + operator.describeHint(retention),
                        operator.createScopeChanges(retention, true)));
    }

    private static boolean isReplayedInProcessingTime(State state) {
        Retention retention = state.getEffectiveRetention();
        return !retention.isNever()
                && !retention.hasOption(Retention.Option.EVENT_TIME)
                && state.hasTrait(State.Trait.REPLAYED)
                && !state.hasTrait(State.Trait.BOUNDED)
                && state.hasTrait(State.Trait.CAN_USE_EVENT_TIME);
    }
}
