// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import io.scopedttl.report.TableAccess;
import io.scopedttl.runtime.Retention;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Determines for each operator of a pipeline how long it can retract a row, and which state a
 * retraction needs.
 */
final class RetractionAnalysis {
    /** The operator categories that store a result per key in order to retract it later. */
    private static final Set<OperatorCategory> RETRACTING_CATEGORIES =
            EnumSet.of(
                    OperatorCategory.AGGREGATE,
                    OperatorCategory.DISTINCT,
                    OperatorCategory.DEDUPLICATION,
                    OperatorCategory.TOP_N,
                    OperatorCategory.NORMALIZER);

    private final Pipeline pipeline;
    private final ChangeBounds bounds;

    /** The retentions that replace those of the plan, in an analysis of proposed edits. */
    private final Map<State, Retention> assumedRetentions;

    /**
     * For each operator, the time after a key's last update during which its row can still be
     * retracted.
     */
    private final Map<Operator, RetractionWindow> retractionWindows = new HashMap<>();

    /**
     * For each operator, the operator at or upstream of it whose emitted results expire from state
     * first.
     */
    private final Map<Operator, Operator> earliestExpiringProducers = new HashMap<>();

    /**
     * The analysis without the extensions that no hint requests, or null if this is that analysis.
     * Such an extension adds retractions only for keys that would otherwise restart without one, so
     * a join that loses them has no worse result.
     */
    private final @Nullable RetractionAnalysis unextendedAnalysis;

    /**
     * Creates an empty analysis. The caller passes each operator of {@code pipeline} in order to
     * {@link #addOperator}, and can add to {@code assumedRetentions} in between.
     */
    RetractionAnalysis(
            Pipeline pipeline, ChangeBounds bounds, Map<State, Retention> assumedRetentions) {
        this(
                pipeline,
                bounds,
                assumedRetentions,
                new RetractionAnalysis(pipeline, bounds, assumedRetentions, null));
    }

    private RetractionAnalysis(
            Pipeline pipeline,
            ChangeBounds bounds,
            Map<State, Retention> assumedRetentions,
            @Nullable RetractionAnalysis unextendedAnalysis) {
        this.pipeline = pipeline;
        this.bounds = bounds;
        this.assumedRetentions = assumedRetentions;
        this.unextendedAnalysis = unextendedAnalysis;
    }

    void addOperator(Operator operator) {
        if (unextendedAnalysis != null) {
            unextendedAnalysis.addOperator(operator);
        }
        analyzeOperator(operator);
    }

    private Retention getRetention(State state) {
        return assumedRetentions.getOrDefault(state, state.getEffectiveRetention());
    }

    /** Returns the retention of the results that {@code producer} has emitted. */
    static Retention getResultRetention(Operator producer) {
        return producer.getStates().get(0).getEffectiveRetention();
    }

    /**
     * Returns how long after a key's last update {@code input} can retract its row; empty if it
     * never retracts.
     */
    Optional<RetractionWindow> findRetractionWindow(Operator consumer, int input) {
        if (unextendedAnalysis != null && consumer.getCategory() == OperatorCategory.JOIN) {
            return unextendedAnalysis.findRetractionWindow(consumer, input);
        }
        return Optional.ofNullable(retractionWindows.get(pipeline.getInput(consumer, input)));
    }

    /**
     * Returns the operator upstream of {@code input} whose emitted results expire from state first.
     */
    Optional<Operator> findEarliestExpiringProducer(Operator consumer, int input) {
        return Optional.ofNullable(
                earliestExpiringProducers.get(pipeline.getInput(consumer, input)));
    }

    /**
     * Returns true if a retraction on {@code input} can arrive after the state that it needs has
     * expired.
     */
    boolean canLoseRetraction(Operator consumer, int input) {
        Optional<RetractionWindow> window = findRetractionWindow(consumer, input);
        Optional<Retention> retention = findRetractionRetention(consumer, input);
        return window.isPresent()
                && retention.isPresent()
                && window.get().exceedsRetention(retention.get());
    }

    boolean canLoseAnyRetraction(Operator consumer) {
        return IntStream.range(0, consumer.countStatefulInputs())
                .anyMatch(input -> canLoseRetraction(consumer, input));
    }

    /** Returns the states of {@code consumer} that a retraction on {@code input} needs. */
    static List<State> getRetractionStates(Operator consumer, int input) {
        State state = consumer.getStates().get(input);
        return state.hasTrait(State.Trait.OUTER_SIDE) ? consumer.getStates() : List.of(state);
    }

    /**
     * Returns the shortest retention of the states that a retraction on {@code input} needs; empty
     * if it needs none.
     */
    Optional<Retention> findRetractionRetention(Operator consumer, int input) {
        if (consumer.isInRetractingScope()) {
            return Optional.empty();
        }
        OperatorCategory category = consumer.getCategory();
        if (category == OperatorCategory.JOIN) {
            return findJoinRetractionRetention(consumer, input);
        }
        // A normalizer and a sink store the latest row per key. Only deletes require that row;
        // updates do not.
        boolean storesLatestRow =
                category == OperatorCategory.NORMALIZER || category == OperatorCategory.SINK;
        boolean needsState =
                storesLatestRow
                        ? pipeline.getInput(consumer, input).getOutputMode()
                                == Operator.OutputMode.DELETES
                        : RETRACTING_CATEGORIES.contains(category);
        return needsState
                ? Optional.of(consumer.getStates().get(input).getEffectiveRetention())
                : Optional.empty();
    }

    private Optional<Retention> findJoinRetractionRetention(Operator join, int input) {
        State state = join.getStates().get(input);
        if (state.hasTrait(State.Trait.OUTER_SIDE)) {
            return join.getStates().stream()
                    .map(State::getEffectiveRetention)
                    .min(Retention.BY_DURATION);
        }
        // In an inner join, expiry is intended: it stops old rows from being updated by the other
        // input.
        boolean isInnerJoin =
                join.getStates().stream().noneMatch(side -> side.hasTrait(State.Trait.OUTER_SIDE));
        return isInnerJoin || isProducerExtendedByRefreshOnRead(join, input)
                ? Optional.empty()
                : Optional.of(state.getEffectiveRetention());
    }

    /**
     * Returns true if the retention of the producer of {@code input} is extended only because
     * {@code join} refreshes its rows on read. A row that still expires had no matches, so its
     * retraction is not required.
     */
    private boolean isProducerExtendedByRefreshOnRead(Operator join, int input) {
        return join.getRetentions().get(input).hasOption(Retention.Option.REFRESH_ON_READ)
                && findEarliestExpiringProducer(join, input)
                        .map(producer -> producer.getStates().get(0).getOrigin())
                        .equals(Optional.of(State.Origin.REFRESHING_JOIN));
    }

    private void analyzeOperator(Operator operator) {
        if (operator.isAppendOnly()) {
            return;
        }
        if (operator.getInputIds().isEmpty()) {
            analyzeSource(operator);
            return;
        }
        if (operator.isInRetractingScope()) {
            analyzeRetractingScope(operator);
            return;
        }
        if (RETRACTING_CATEGORIES.contains(operator.getCategory())
                && !operator.getStates().isEmpty()) {
            // On append-only input, DISTINCT is equivalent to a keep-first deduplication,
            // regardless of Flink's operator name.
            if (operator.getCategory() != OperatorCategory.DISTINCT
                    || findRetractionWindow(operator, 0).isPresent()) {
                analyzeProducer(operator);
            }
            return;
        }
        for (int input = 0; input < operator.getInputIds().size(); input++) {
            // A change in a lookup table never updates earlier results, so only the first input is
            // relevant.
            if (input == 0 || operator.getCategory() != OperatorCategory.LOOKUP) {
                propagateInput(operator, input);
            }
        }
        // An outer join retracts a null-padded row when a match arrives.
        operator.getStates().stream()
                .filter(side -> side.hasTrait(State.Trait.OUTER_SIDE))
                .forEach(side ->
                        extendRetractionWindow(
                                operator,
                                RetractionWindow.ofRetention(
                                        getAnalyzedRetention(operator, side), operator, true)));
    }

    /** No key restarts in such a scope, and a result changes only as long as its rows do. */
    private void analyzeRetractingScope(Operator operator) {
        for (int input = 0; input < operator.getInputIds().size(); input++) {
            Retention retention = operator.getRetentions().get(0);
            Retention duration = RetentionExtensions.copyClock(retention, retention);
            RetractionWindow ownWindow = RetractionWindow.ofRetention(duration, operator, true);
            extendRetractionWindow(
                    operator,
                    duration.isNever()
                            ? findRetractionWindow(operator, input).orElse(ownWindow)
                            : ownWindow);
        }
    }

    private void analyzeProducer(Operator producer) {
        State state = producer.getStates().get(0);
        Retention retention = getAnalyzedRetention(producer, state);
        Optional<RetractionWindow> inputWindow = findRetractionWindow(producer, 0);
        ChangeSpan span = bounds.findKeySpan(producer).orElse(null);
        Retention duration =
                span == null || span.toMinimumRetention().isLongerThan(retention)
                        ? retention
                        : span.toMinimumRetention();
        Operator origin =
                inputWindow
                        .filter(window -> !duration.isLongerThan(window.duration))
                        .map(window -> window.origin)
                        .orElse(producer);
        if (span != null && !span.toMinimumRetention().isLongerThan(retention)) {
            // No key returns after it has expired.
            retractionWindows.put(producer, RetractionWindow.ofSpan(span, origin));
            return;
        }
        // A key with a period does not stay busy.
        boolean repeatsRows =
                bounds.findKeyPeriod(producer).isPresent()
                        || (!KeepAliveConflictCheck.isNonRepeating(producer, retention)
                                && inputWindow.map(window -> window.repeatsRows).orElse(true));
        retractionWindows.put(
                producer, RetractionWindow.ofRetention(retention, origin, repeatsRows));
        if (isExtensionIgnored(state)) {
            propagateRetractionWindow(producer, 0);
        }
        earliestExpiringProducers.put(producer, producer);
    }

    private void analyzeSource(Operator source) {
        List<Operator> writers = pipeline.getWriters(source);
        retractionWindows.put(
                source,
                bounds.findRowSpan(source)
                        .map(span -> RetractionWindow.ofSpan(span, source))
                        .or(() ->
                                Pipeline.reduceAll(
                                        writers,
                                        writer -> findWrittenWindow(writer, source),
                                        RetractionWindow::mergeWindow))
                        .orElse(RetractionWindow.ofRetention(Retention.NEVER, source, true)));
        // An upsert replaces the row of a key that its writer has forgotten, but an insert does
        // not.
        if (pipeline.hasTableTrait(source, TableAccess.Trait.EMITS_UPDATE_BEFORE)
                && pipeline.getLocation(source).isTopic()) {
            writers.stream()
                    .map(earliestExpiringProducers::get)
                    .filter(Objects::nonNull)
                    .forEach(producer -> mergeProducer(source, producer));
        }
    }

    /**
     * Returns how long {@code writer} can retract a row of {@code source}; empty for any time. A
     * table other than a topic stores its rows, and so retracts one however late it is replaced.
     */
    private Optional<RetractionWindow> findWrittenWindow(Operator writer, Operator source) {
        if (!pipeline.getLocation(source).isTopic() || !pipeline.preservesRows(writer, source)) {
            return Optional.empty();
        }
        return Optional.ofNullable(retractionWindows.get(writer))
                .or(() ->
                        pipeline.findDeduplication(writer)
                                .map(deduplication ->
                                        RetractionWindow.ofRetention(
                                                getRetention(deduplication.getStates().get(0)),
                                                deduplication,
                                                true)))
                .filter(window -> window.repeatsRows)
                .map(window -> window.toReaderWindow(source));
    }

    private Retention getAnalyzedRetention(Operator operator, State state) {
        return isExtensionIgnored(state)
                ? State.toEffectiveRetention(
                        pipeline.getJob(operator).getFragment(operator).getRetention())
                : getRetention(state);
    }

    private boolean isExtensionIgnored(State state) {
        return unextendedAnalysis == null
                && (state.getOrigin() == State.Origin.MATCHING_JOIN
                        || state.getOrigin() == State.Origin.LAGGING_JOIN);
    }

    private void propagateRetractionWindow(Operator operator, int input) {
        findRetractionWindow(operator, input)
                .map(window -> capByOtherInputs(operator, input, window))
                .ifPresent(window -> extendRetractionWindow(operator, window));
    }

    private void propagateInput(Operator operator, int input) {
        propagateRetractionWindow(operator, input);
        findEarliestExpiringProducer(operator, input)
                .ifPresent(producer -> mergeProducer(operator, producer));
    }

    private void mergeProducer(Operator operator, Operator producer) {
        earliestExpiringProducers.merge(
                operator,
                producer,
                BinaryOperator.minBy(
                        Comparator.comparing(
                                RetractionAnalysis::getResultRetention, Retention.BY_DURATION)));
    }

    /**
     * Caps {@code retractionWindow} at the longest retention of the other inputs, because a join
     * propagates a retraction only while it retains the matching rows.
     */
    private RetractionWindow capByOtherInputs(
            Operator operator, int input, RetractionWindow retractionWindow) {
        List<State> states = operator.getStates();
        if (operator.getCategory() != OperatorCategory.JOIN
                || states.get(input).hasTrait(State.Trait.OUTER_SIDE)) {
            return retractionWindow;
        }
        Retention maxOtherRetention =
                IntStream.range(0, states.size())
                        .filter(other -> other != input)
                        .mapToObj(other -> getRetention(states.get(other)))
                        .max(Retention.BY_DURATION)
                        .orElseThrow();
        return retractionWindow.duration.isLongerThan(maxOtherRetention)
                ? RetractionWindow.ofRetention(maxOtherRetention, retractionWindow.origin, true)
                : retractionWindow;
    }

    private void extendRetractionWindow(Operator operator, RetractionWindow retractionWindow) {
        retractionWindows.merge(operator, retractionWindow, RetractionWindow::mergeWindow);
    }
}
