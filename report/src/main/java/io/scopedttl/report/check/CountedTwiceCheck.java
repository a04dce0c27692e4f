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
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Finds a producer whose key can expire before its row does in a consumer. If the key recurs, the
 * producer emits a new row without retracting the old one. Each producer is reported once, for its
 * first affected consumer.
 */
@AutoService(Check.class)
public final class CountedTwiceCheck extends PlanCheck {
    private static final Set<OperatorCategory> ACCUMULATING_CATEGORIES =
            EnumSet.of(
                    OperatorCategory.AGGREGATE,
                    OperatorCategory.DISTINCT,
                    OperatorCategory.TOP_N,
                    OperatorCategory.OVER);

    public CountedTwiceCheck() {
        super("counted-twice", Severity.WARNING, 2);
    }

    @Override
    public boolean isWrongResult() {
        return true;
    }

    @Override
    List<Finding> checkInput(CheckContext context, Operator consumer, int input) {
        Operator producer = findExpiringProducer(context, consumer, input).orElse(null);
        if (producer == null || affectsEarlierInput(context, producer, consumer, input)) {
            return List.of();
        }
        return List.of(
                createProducerFinding(
                        context, producer, consumer, consumer.getStates().get(input)));
    }

    /** Checks the versioned table of a temporal join, which has one state for both inputs. */
    @Override
    List<Finding> checkOperator(CheckContext context, Operator operator) {
        State state = operator.getStates().get(0);
        if (!operator.hasKind(OperatorKind.TEMPORAL_JOIN)
                || state.hasTrait(State.Trait.ONLY_REPLACED)) {
            return List.of();
        }
        return context.retractions
                .findEarliestExpiringProducer(operator, 1)
                .filter(producer -> !RetractionAnalysis.getResultRetention(producer).isNever())
                .filter(producer -> !context.retractions.canLoseAnyRetraction(producer))
                .map(producer -> List.of(createProducerFinding(context, producer, operator, state)))
                .orElse(List.of());
    }

    private Finding createProducerFinding(
            CheckContext context, Operator producer, Operator consumer, State state) {
        Job job = context.pipeline.getJob(producer);
        boolean isSameJob = job.equals(context.job);
        boolean hasLongerRetention =
                RetentionExtensions.canExpireLater(
                        adaptClock(context, state.getEffectiveRetention(), producer),
                        RetractionAnalysis.getResultRetention(producer));
        Finding finding =
                createFinding(
                                job,
                                producer,
                                "%s forgets a key after %s, but %s %s. A key that returns later %s, as its old row is never taken back",
                                producer,
                                RetractionAnalysis.getResultRetention(producer),
                                isSameJob
                                        ? consumer
                                        : context.job.formatOperatorName(consumer)
                                                + " at "
                                                + consumer.getPosition(),
                                hasLongerRetention
                                        ? "has the retention " + state.getEffectiveRetention()
                                        : "can keep its row for longer",
                                isAccumulating(consumer, state)
                                        ? "counts twice there"
                                        : "may stay there when it should go")
                        .withCause(getCause(context, producer));
        Optional<ChangeSpan> span = context.bounds.findKeySpan(producer);
        if (span.isPresent()) {
            // Once the span is covered, no key returns, whatever the consumer's retention is.
            Retention covering =
                    RetentionExtensions.copyClock(
                            span.get().toCoveringRetention(),
                            RetractionAnalysis.getResultRetention(producer));
            return RetentionExtensions.suggestExtension(finding, producer, covering);
        }
        if (!hasLongerRetention && isSameJob && !job.hasScope()) {
            return RetentionExtensions.suggestEqualHint(
                    finding, job, consumer, "extends that of " + producer);
        }
        return RetentionExtensions.suggestExtension(
                finding, producer, adaptClock(context, getRowRetention(consumer, state), producer));
    }

    /** If the retention of {@code producer} has a finding of its own, that has the same cause. */
    private Object getCause(CheckContext context, Operator producer) {
        if (context.retractions.canLoseRetraction(producer, 0)) {
            return LostRetractionCheck.getCause(
                    context.retractions.findRetractionWindow(producer, 0).orElseThrow());
        }
        return EarlyExpiryCheck.findUncoveredSpan(context, producer).isPresent()
                ? EarlyExpiryCheck.getCause(context, producer)
                : List.of(this, producer);
    }

    /**
     * Two jobs share no clock, so only the duration of {@code retention} counts for another job.
     */
    private static Retention adaptClock(
            CheckContext context, Retention retention, Operator producer) {
        return context.pipeline.getJob(producer).equals(context.job)
                ? retention
                : RetentionExtensions.copyClock(
                        retention, RetractionAnalysis.getResultRetention(producer));
    }

    /**
     * Returns true if {@code producer} is reported for an input that precedes {@code input} of
     * {@code consumer}.
     */
    private static boolean affectsEarlierInput(
            CheckContext context, Operator producer, Operator consumer, int input) {
        int firstId = context.pipeline.getJob(producer).equals(context.job) ? producer.getId() : 0;
        for (Operator other : context.job.getOperators().subList(firstId, consumer.getId() + 1)) {
            int inputCount = other == consumer ? input : other.countStatefulInputs();
            for (int otherInput = 0; otherInput < inputCount; otherInput++) {
                if (findExpiringProducer(context, other, otherInput)
                        .equals(Optional.of(producer))) {
                    return true;
                }
            }
        }
        return false;
    }

    /**
     * Returns the producer whose expiry can leave an obsolete row in the state of {@code input}.
     */
    private static Optional<Operator> findExpiringProducer(
            CheckContext context, Operator consumer, int input) {
        Operator producer =
                context.retractions.findEarliestExpiringProducer(consumer, input).orElse(null);
        if (producer == null) {
            return Optional.empty();
        }
        State state = consumer.getStates().get(input);
        // Even if a new row replaces the old one, a delete or a filter can leave a stale row in the
        // join.
        boolean canRetainStaleRows =
                consumer.getCategory() == OperatorCategory.JOIN
                        && !state.hasTrait(State.Trait.ONLY_REPLACED)
                        && !context.retractions.canLoseAnyRetraction(producer);
        boolean expiresFirst =
                RetentionExtensions.canExpireLater(
                        adaptClock(context, getRowRetention(consumer, state), producer),
                        RetractionAnalysis.getResultRetention(producer));
        return expiresFirst && (isAccumulating(consumer, state) || canRetainStaleRows)
                ? Optional.of(producer)
                : Optional.empty();
    }

    private static boolean isAccumulating(Operator consumer, State state) {
        return ACCUMULATING_CATEGORIES.contains(consumer.getCategory())
                || (consumer.getCategory() == OperatorCategory.JOIN
                        && !state.hasTrait(State.Trait.UNIQUE_KEY));
    }

    /**
     * Returns how long {@code state} can retain a row, by the clock of the row's producer. A join
     * can retain it indefinitely if reads or matches refresh it, which they do not in its producer,
     * or if the watermark of another input lags.
     */
    private static Retention getRowRetention(Operator consumer, State state) {
        Retention retention = state.getEffectiveRetention();
        boolean isRefreshedByMatches =
                consumer.hasKind(OperatorKind.TEMPORAL_JOIN)
                        || (consumer.hasKind(OperatorKind.JOIN)
                                && state.hasTrait(State.Trait.OUTER_SIDE));
        boolean isRetainedByOption =
                consumer.getCategory() == OperatorCategory.JOIN
                        && (retention.hasOption(Retention.Option.REFRESH_ON_READ)
                                || retention.hasOption(Retention.Option.EVENT_TIME));
        return isRefreshedByMatches || isRetainedByOption ? Retention.NEVER : retention;
    }
}
