// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.FindingContext;
import io.scopedttl.report.FixBuilder;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.util.List;
import java.util.Objects;

/** Finds event-time retentions under which one idle source partition would stop all expiry. */
@AutoService(Check.class)
public final class StalledClockCheck extends PlanCheck {
    private static final String IDLE_TIMEOUT_KEY = "table.exec.source.idle-timeout";

    public StalledClockCheck() {
        super("stalled-clock", Severity.WARNING, 17);
    }

    @Override
    int getRunOrder() {
        return 20;
    }

    @Override
    List<Finding> checkOperator(CheckContext context, Operator operator) {
        if (!canStall(operator)) {
            return List.of();
        }
        SourcePosition position =
                context.job.getFragment(operator).getPosition().orElse(context.job.getPosition());
        String message =
                "One silent partition"
                        + context.job.formatTableSuffix(operator, input -> true)
                        + " stops the watermark, and then nothing expires under EVENT_TIME";
        return List.of(
                new Finding(this, position, message)
                        .withContext(new FindingContext(context.job, operator))
                        .withCause(List.of(this, context.job))
                        .withSuggestion("Set '" + IDLE_TIMEOUT_KEY + "'"));
    }

    private static boolean canStall(Operator operator) {
        return operator.getStates().stream()
                .filter(state -> state.hasTrait(State.Trait.WAITS_FOR_IDLE_SOURCES))
                .anyMatch(state ->
                        state.getEffectiveRetention().hasOption(Retention.Option.EVENT_TIME));
    }

    /**
     * Sets the idle timeout before the first affected job of the finding's script. It applies to
     * the later jobs too.
     */
    @Override
    public void addFix(Finding finding, FixBuilder fix) {
        String statement = "SET '" + IDLE_TIMEOUT_KEY + "' = '1 min';";
        String file = finding.findContext().orElseThrow().getJob().getPosition().getFile();
        fix.getJobs().stream()
                .filter(job -> Objects.equals(job.getPosition().getFile(), file))
                .filter(job ->
                        job.getOperators().stream()
                                .anyMatch(operator ->
                                        canStall(operator)
                                                && !job.isSuppressed(
                                                        this,
                                                        job.getFragment(operator).getPosition())))
                .findFirst()
                .ifPresent(job -> fix.insertStatementBefore(job, statement));
    }
}
