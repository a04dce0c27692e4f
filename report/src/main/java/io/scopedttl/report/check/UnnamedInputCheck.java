// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static java.util.stream.Collectors.joining;

import com.google.auto.service.AutoService;
import io.scopedttl.hint.HintFormatter;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the inputs of a multi-join that never expire because its keyed hint names only other
 * inputs.
 */
@AutoService(Check.class)
public final class UnnamedInputCheck extends PlanCheck {
    public UnnamedInputCheck() {
        super("unnamed-input", Severity.WARNING, 8);
    }

    @Override
    int getRunOrder() {
        return 0;
    }

    @Override
    List<Finding> checkOperator(CheckContext context, Operator operator) {
        List<State> states = operator.getStates();
        String inputNumbers =
                IntStream.range(0, states.size())
                        .filter(input ->
                                states.get(input).getOrigin() == State.Origin.UNNAMED_INPUT)
                        .mapToObj(input -> String.valueOf(input + 1))
                        .collect(joining(" and "));
        if (inputNumbers.isEmpty()) {
            return List.of();
        }
        Fragment fragment = context.job.getFragment(operator);
        Retention retention =
                fragment.hasDefaultRetention()
                        ? RetentionExtensions.DEFAULT_RETENTION
                        : fragment.getRetention();
        String example =
                HintFormatter.formatCall(
                        List.of(
                                HintFormatter.formatArguments(
                                        RetentionExtensions.DEFAULT_RETENTION),
                                "'a' = …"));
        Finding finding =
                createFinding(
                        context.job,
                        operator,
                        "%s keeps input %s for ever, whatever the job's setting, as the keyed hint does not name it",
                        operator,
                        inputNumbers);
        return List.of(
                finding.withSuggestion(
                        "Give the others a duration: " + example,
                        operator.createScopeChanges(retention, false)));
    }
}
