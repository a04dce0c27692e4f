// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static java.util.stream.Collectors.toList;

import com.google.auto.service.AutoService;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.FindingContext;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.RetentionOrigin;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.util.List;

/** Finds a shared operator that has a longer retention than one of its scopes requested. */
@AutoService(Check.class)
public final class LengthenedBySharingCheck extends PlanCheck {
    public LengthenedBySharingCheck() {
        super("lengthened-by-sharing", Severity.WARNING, 7);
    }

    @Override
    List<Finding> checkOperator(CheckContext context, Operator operator) {
        if (!operator.hasStateWithOrigin(State.Origin.FRAGMENT)) {
            return List.of();
        }
        Job job = context.job;
        Retention actual = State.toEffectiveRetention(job.getFragment(operator).getRetention());
        return operator.getDependentFragmentIds().stream()
                .map(job.getFragments()::get)
                .filter(fragment ->
                        actual.isLongerThan(State.toEffectiveRetention(fragment.getRetention())))
                .map(shorter -> createFragmentFinding(job, operator, shorter))
                .collect(toList());
    }

    private Finding createFragmentFinding(Job job, Operator operator, Fragment shorter) {
        Fragment longest = job.getFragment(operator);
        SourcePosition position =
                shorter.getPosition().orElse(operator.getPosition()).orElse(job.getPosition());
        String message =
                String.format(
                        "%s has the retention %s and not %s, as it also serves the %s",
                        job.formatOperatorName(operator),
                        longest.getRetention(),
                        shorter.getRetention(),
                        longest.isScope()
                                ? RetentionOrigin.describeFragment(longest)
                                : "rest of the job");
        String suggestion =
                "To choose, write "
                        + operator.describeHint(shorter.getRetention())
                        + " at "
                        + operator.getPosition();
        return new Finding(this, position, message)
                .withContext(new FindingContext(job, operator))
                .withCause(List.of(this, shorter, longest))
                .withSuggestion(
                        suggestion, operator.createScopeChanges(longest.getRetention(), true));
    }
}
