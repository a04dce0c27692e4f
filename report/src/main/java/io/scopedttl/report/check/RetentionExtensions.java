// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.RetentionChange;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Builds the suggestion and the retention changes for the checks whose fix is a longer retention.
 */
final class RetentionExtensions {
    /** The retention that is suggested when no duration can be inferred. */
    static final Retention DEFAULT_RETENTION = Retention.of(Duration.ofDays(1));

    private RetentionExtensions() {}

    /**
     * Returns {@code finding} with a suggestion to extend all states of {@code operator} to at
     * least {@code required}.
     */
    static Finding suggestExtension(Finding finding, Operator operator, Retention required) {
        return suggestExtension(finding, operator, operator.getStates(), required);
    }

    /**
     * Returns {@code finding} with a suggestion to extend {@code states} to at least {@code
     * required}. Uses a keyed hint if possible, so that the other inputs are unchanged.
     */
    static Finding suggestExtension(
            Finding finding, Operator operator, List<State> states, Retention required) {
        List<RetentionChange> changes = new ArrayList<>();
        String suggestion = operator.describeHint(required);
        for (State state : states) {
            if (!canExpireLater(required, state.getEffectiveRetention())) {
                continue;
            }
            Retention retention = computeCoveringRetention(state, required);
            boolean hasKeyedHint = state.getOrigin() == State.Origin.KEYED_HINT;
            boolean isPerInput =
                    states.size() < operator.getStates().size()
                            && !required.hasDifferentClock(state.getEffectiveRetention());
            Optional<String> alias = state.findAlias();
            if ((isPerInput || hasKeyedHint) && alias.isPresent()) {
                state.createKeyedChange(retention, true).ifPresent(changes::add);
                suggestion =
                        HintFormatter.formatKeyedArgument(alias.get(), retention)
                                + " in the hint of its SELECT";
            } else if (hasKeyedHint && state.getSettingKey() != null) {
                // No hint can name this input, and a scope does not override its setting.
                suggestion =
                        "'" + retention.formatDuration() + "' in '" + state.getSettingKey() + "'";
            } else {
                changes.addAll(operator.createScopeChanges(retention, true));
                suggestion =
                        hasKeyedHint
                                ? "'" + retention.formatDuration() + "' in the keyed hint"
                                : operator.describeHint(retention);
            }
        }
        return finding.withSuggestion("Write " + suggestion, changes);
    }

    /**
     * Returns {@code finding} with a suggestion to give {@code operator} a hint with its current
     * retention. {@code effect} says what the hint enables.
     */
    static Finding suggestEqualHint(Finding finding, Job job, Operator operator, String effect) {
        Retention retention = job.getFragment(operator).getRetention();
        return finding.withSuggestion(
                "Write "
                        + operator.describeHint(retention)
                        + ", which keeps the retention and "
                        + effect,
                operator.createScopeChanges(retention, true));
    }

    /**
     * Returns a retention for {@code state} that covers {@code required}. If {@code required} uses
     * event time, the result uses EVENT_TIME too, or is {@code NEVER} if the state does not support
     * it. It is also {@code NEVER} if a keyed hint would have to change the clock, as that form has
     * no options.
     */
    private static Retention computeCoveringRetention(State state, Retention required) {
        Retention current = state.getEffectiveRetention();
        boolean requiresEventTime = required.hasOption(Retention.Option.EVENT_TIME);
        if (State.toEffectiveRetention(required).isNever()
                || (state.getOrigin() == State.Origin.KEYED_HINT
                        && required.hasDifferentClock(current))
                || (requiresEventTime && !state.hasTrait(State.Trait.CAN_USE_EVENT_TIME))) {
            return Retention.NEVER;
        }
        Retention extended =
                Retention.of((current.isLongerThan(required) ? current : required).getTtl())
                        .withOptions(current.getOptions());
        return requiresEventTime
                ? extended.withOptions(Set.of(Retention.Option.EVENT_TIME))
                : extended;
    }

    /**
     * Returns true if {@code first} can expire after {@code second}. This is always true for
     * different clocks: processing time is slower in a replay, and the watermark is slower in an
     * outage.
     */
    static boolean canExpireLater(Retention first, Retention second) {
        return first.isLongerThan(second) || first.hasDifferentClock(second);
    }

    /** Returns the duration of {@code retention} on the clock of {@code clockSource}. */
    static Retention copyClock(Retention retention, Retention clockSource) {
        Retention duration = Retention.of(retention.getTtl());
        return clockSource.hasOption(Retention.Option.EVENT_TIME)
                ? addEventTime(duration)
                : duration;
    }

    static Retention addEventTime(Retention retention) {
        return retention.withOptionsIfExpiring(Set.of(Retention.Option.EVENT_TIME));
    }
}
