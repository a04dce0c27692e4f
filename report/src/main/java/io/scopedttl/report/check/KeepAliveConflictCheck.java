// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import com.google.auto.service.AutoService;
import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.report.Check;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.ScopedTtlOptions;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds state that stock Flink can expire while its key is active upstream, because the producer
 * does not repeat an unchanged result. The runtime sends keep-alives, so any hint resolves this.
 */
@AutoService(Check.class)
public final class KeepAliveConflictCheck extends PlanCheck {
    public KeepAliveConflictCheck() {
        super("keep-alive-conflict", Severity.WARNING, 12);
    }

    @Override
    public boolean isWrongResult() {
        return true;
    }

    @Override
    List<Finding> checkInput(CheckContext context, Operator consumer, int input) {
        Job job = context.job;
        if (!consumer.getStates().get(input).hasTrait(State.Trait.STOCK_EXPIRY)
                || !requiresKeepAlives(consumer, input)) {
            return List.of();
        }
        Operator producer =
                findNonRepeatingProducer(job, job.getInput(consumer, input), new HashSet<>())
                        .orElse(null);
        if (producer == null) {
            return List.of();
        }
        Finding finding =
                createFinding(
                                job,
                                consumer,
                                "On stock Flink, %s does not send a busy key's unchanged row again, so %s may forget a key that is still busy",
                                producer,
                                consumer)
                        .withCause(List.of(this, producer));
        if (job.hasScope()) {
            return List.of(
                    finding.withSuggestion(
                            "Set '" + ScopedTtlOptions.RUNTIME_ENABLED.key() + "' to 'true'"));
        }
        return List.of(
                RetentionExtensions.suggestEqualHint(
                        finding, job, consumer, "turns keep-alives on"));
    }

    private static boolean requiresKeepAlives(Operator operator, int input) {
        return operator.hasTrait(OperatorKind.Trait.ACCEPTS_REFRESHES)
                && input < operator.countStatefulInputs()
                && !operator.getStates().get(input).getEffectiveRetention().isNever();
    }

    /**
     * Searches {@code operator} and its inputs. The search stops at an input that requires
     * keep-alives, because that input has its own finding.
     */
    private static Optional<Operator> findNonRepeatingProducer(
            Job job, Operator operator, Set<Operator> visited) {
        if (!visited.add(operator)
                || operator.getCategory() == OperatorCategory.CLEANS_UP_BY_TIME) {
            return Optional.empty();
        }
        if (!operator.getStates().isEmpty()
                && isNonRepeating(operator, operator.getRetentions().get(0))) {
            return Optional.of(operator);
        }
        int inputCount = operator.getInputIds().size();
        Optional<Operator> producer = Optional.empty();
        for (int input = 0; input < inputCount && producer.isEmpty(); input++) {
            if (operator.emitsForInput(input) && !requiresKeepAlives(operator, input)) {
                producer = findNonRepeatingProducer(job, job.getInput(operator, input), visited);
            }
        }
        return producer;
    }

    /**
     * Returns true if stock Flink repeats no unchanged row of {@code operator} under {@code
     * retention}.
     */
    static boolean isNonRepeating(Operator operator, Retention retention) {
        if (operator.isAppendOnly()
                || !operator.hasTrait(OperatorKind.Trait.SUPPRESSES_UNCHANGED_RESULTS)) {
            return false;
        }
        State state = operator.getStates().get(0);
        return operator.getCategory() == OperatorCategory.TOP_N
                || state.hasTrait(State.Trait.ORDERED_BY_ROW_TIME)
                || (retention.isNever() && state.getOrigin() != State.Origin.IGNORED);
    }
}
