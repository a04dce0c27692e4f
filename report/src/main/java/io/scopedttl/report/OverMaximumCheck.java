// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import com.google.auto.service.AutoService;
import io.scopedttl.hint.HintFormatter;
import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds retentions that exceed the caller's maximum. {@link Report#withMaximum} runs it, so it is
 * in this package, on which the package of the other checks depends.
 */
@AutoService(Check.class)
public final class OverMaximumCheck extends Check {
    public OverMaximumCheck() {
        super("over-maximum", Severity.ERROR, 11);
    }

    List<Finding> checkJob(Job job, Retention maximum) {
        List<Finding> findings = new ArrayList<>();
        for (Operator operator : job.getOperators()) {
            if (operator.isInRetractingScope()) {
                findings.addAll(checkRetractingScope(job, operator, maximum));
                continue;
            }
            for (State state : operator.getStates()) {
                boolean isBoundedWithDefaultRetention =
                        state.hasTrait(State.Trait.BOUNDED)
                                && job.getFragment(operator).hasDefaultRetention();
                if (state.getRetention().isLongerThan(maximum) && !isBoundedWithDefaultRetention) {
                    findings.add(createStateFinding(job, operator, state, maximum));
                }
            }
        }
        return findings;
    }

    /** Has no edit, because under RETRACT_ON_EXPIRY the duration is part of the query. */
    private List<Finding> checkRetractingScope(Job job, Operator operator, Retention maximum) {
        boolean exceedsMaximum =
                operator.getCategory() == OperatorCategory.RETRACTION
                        ? operator.getRetentions().get(0).isLongerThan(maximum)
                        : operator.getRetentions().get(0).isNever()
                                && !maximum.isNever()
                                && !hasOnlyRetractedRows(job, operator);
        if (!exceedsMaximum) {
            return List.of();
        }
        return List.of(
                createFinding(
                                job,
                                operator,
                                "%s keeps the rows of an input of RETRACT_ON_EXPIRY past the maximum of %s",
                                operator,
                                maximum)
                        .withCause(List.of(this, job.getFragment(operator)))
                        .withSuggestion(
                                "Give each input of the scope at most "
                                        + HintFormatter.formatArguments(maximum)
                                        + ", which changes its result"));
    }

    private static boolean hasOnlyRetractedRows(Job job, Operator operator) {
        return operator.getCategory() == OperatorCategory.RETRACTION
                || (!operator.getInputIds().isEmpty()
                        && operator.getInputIds().stream()
                                .allMatch(id ->
                                        hasOnlyRetractedRows(job, job.getOperators().get(id))));
    }

    private Finding createStateFinding(Job job, Operator operator, State state, Retention maximum) {
        RetentionOrigin origin = RetentionOrigin.of(job, operator, state);
        Finding finding =
                createFinding(
                        job,
                        operator,
                        "%s has the retention %s (%s), and so keeps data past the maximum of %s",
                        operator,
                        state.getRetention(),
                        origin.describeState(),
                        maximum);
        if (state.getOrigin() == State.Origin.KEYED_HINT) {
            return finding.withSuggestion(
                    "Write " + HintFormatter.formatArguments(maximum) + " in the keyed hint",
                    state.createKeyedChange(maximum, false).map(List::of).orElse(List.of()));
        }
        Retention shorter = maximum.withOptions(state.getRetention().getOptions());
        return finding.withCause(List.of(this, job.getFragment(operator), state.getOrigin()))
                .withSuggestion(
                        "Write " + operator.describeHint(shorter),
                        operator.createScopeChanges(shorter, false));
    }

    @Override
    public String getSuggestionIfOverruled(Finding finding) {
        return "A right result needs more than the maximum. Bound the state with an update horizon, a window or a lookup join, or suppress this finding";
    }

    @Override
    public void addFix(Finding finding, FixBuilder fix) {
        finding.getRetentionChanges().forEach(fix::overrideRetention);
    }

    /** A maximum takes precedence over a retention that the user wrote, and over a default. */
    @Override
    public int getFixPriority() {
        return 2;
    }

    @Override
    public boolean canFixByDisablingExpiry(Finding finding) {
        return false;
    }
}
