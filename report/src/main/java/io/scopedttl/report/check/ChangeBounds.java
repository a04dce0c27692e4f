// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.report.Operator;
import io.scopedttl.report.TimeColumn;
import java.time.Duration;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Determines how long keys and rows can change, from update horizons and the periods in keys. No
 * result depends on a retention, so a fix cannot move the bound that it has to cover.
 */
final class ChangeBounds {
    /** The categories whose rows with one key all have the key's period. */
    private static final Set<OperatorCategory> GROUPING_CATEGORIES =
            EnumSet.of(
                    OperatorCategory.AGGREGATE,
                    OperatorCategory.DISTINCT,
                    OperatorCategory.DEDUPLICATION,
                    OperatorCategory.TOP_N,
                    OperatorCategory.OVER);

    private final Pipeline pipeline;
    private final Map<Operator, KeyPeriod> keyPeriods = new HashMap<>();

    /** For each operator, how long after a row's own time it can emit or retract that row. */
    private final Map<Operator, ChangeSpan> outputDelays = new HashMap<>();

    /** For each stateful operator, the time from the first row of a key to its last. */
    private final Map<Operator, ChangeSpan> keySpans = new HashMap<>();

    /** For each updating operator, the time from the insertion of a row to its last change. */
    private final Map<Operator, ChangeSpan> rowSpans = new HashMap<>();

    /** The operators at or downstream of a regular join, in its job or in another one. */
    private final Set<Operator> joinedOperators = new HashSet<>();

    ChangeBounds(Pipeline pipeline) {
        this.pipeline = pipeline;
        for (Operator operator : pipeline.getOperators()) {
            if (operator.getCategory() == OperatorCategory.JOIN
                    || pipeline.getInputs(operator).stream().anyMatch(joinedOperators::contains)
                    || pipeline.getWriters(operator).stream().anyMatch(joinedOperators::contains)) {
                joinedOperators.add(operator);
            }
            if (operator.getInputIds().isEmpty()) {
                analyzeSource(operator);
            } else {
                analyzeOperator(operator);
            }
        }
    }

    static boolean isGrouping(Operator operator) {
        return GROUPING_CATEGORIES.contains(operator.getCategory());
    }

    Optional<KeyPeriod> findKeyPeriod(Operator operator) {
        return Optional.ofNullable(keyPeriods.get(operator));
    }

    /** Returns the time in which a key of {@code operator} gets rows; empty if it has no bound. */
    Optional<ChangeSpan> findKeySpan(Operator operator) {
        return Optional.ofNullable(keySpans.get(operator));
    }

    /** Returns the time in which a row of {@code operator} changes; empty if it has no bound. */
    Optional<ChangeSpan> findRowSpan(Operator operator) {
        return Optional.ofNullable(rowSpans.get(operator));
    }

    /**
     * Returns the update horizon of the append-only table that {@code operator} deduplicates. The
     * duplicates and versions of a row are the only updates that such a table has.
     */
    Optional<Duration> findDeduplicationHorizon(Operator operator) {
        if (operator.getCategory() != OperatorCategory.DEDUPLICATION
                || keyPeriods.containsKey(operator)) {
            return Optional.empty();
        }
        Operator input = pipeline.getInput(operator, 0);
        return input.getCategory() == OperatorCategory.SOURCE && input.isAppendOnly()
                ? pipeline.findUpdateHorizon(input)
                : Optional.empty();
    }

    private Optional<ChangeSpan> findOutputDelay(Operator operator) {
        return Optional.ofNullable(outputDelays.get(operator));
    }

    private void analyzeSource(Operator source) {
        List<Operator> writers = pipeline.getWriters(source);
        Optional<ChangeSpan> horizon = pipeline.findUpdateHorizon(source).map(ChangeSpan::ofDelay);
        Optional<ChangeSpan> writerDelay =
                Pipeline.reduceAll(writers, this::findOutputDelay, ChangeSpan::mergeSpan);
        Optional<ChangeSpan> delay;
        if (source.isAppendOnly()) {
            // A regular join writes a stored row whenever a match arrives, however old that row is.
            boolean isBounded =
                    writerDelay.isPresent()
                            || (writers.stream().allMatch(Operator::isAppendOnly)
                                    && !joinedOperators.contains(source));
            delay = horizon.isEmpty() && isBounded ? Optional.of(ChangeSpan.ZERO) : horizon;
        } else {
            delay =
                    horizon.or(() ->
                            Pipeline.reduceAll(
                                    writers,
                                    writer -> findWrittenRowSpan(writer, source),
                                    ChangeSpan::mergeSpan));
            delay.ifPresent(span -> rowSpans.put(source, span));
        }
        delay.ifPresent(span ->
                outputDelays.put(source, span.mergeSpan(writerDelay.orElse(ChangeSpan.ZERO))));
    }

    /** Returns the time in which {@code writer} changes a row that {@code source} reads. */
    private Optional<ChangeSpan> findWrittenRowSpan(Operator writer, Operator source) {
        Optional<ChangeSpan> span = Optional.empty();
        if (pipeline.preservesRows(writer, source)) {
            span =
                    findRowSpan(writer)
                            .or(() ->
                                    pipeline.findDeduplication(writer).flatMap(this::findKeySpan));
        }
        return span.or(() -> addKeyPeriod(writer, findOutputDelay(writer)));
    }

    private Optional<ChangeSpan> addKeyPeriod(Operator operator, Optional<ChangeSpan> inputDelay) {
        return findKeyPeriod(operator)
                .filter(period -> period.clock != TimeColumn.Clock.NONE)
                .flatMap(period -> inputDelay.map(ChangeSpan.ofPeriod(period.length)::mergeSpan));
    }

    private void analyzeOperator(Operator operator) {
        KeyPeriod.findPeriod(pipeline, operator)
                .ifPresent(period -> keyPeriods.put(operator, period));
        OperatorCategory category = operator.getCategory();
        // A change of a lookup table updates no result.
        List<Operator> inputs =
                category == OperatorCategory.LOOKUP
                        ? List.of(pipeline.getInput(operator, 0))
                        : pipeline.getInputs(operator);
        boolean forwardsRows = isForwarding(operator);
        if (inputs.size() > 1 && !forwardsRows) {
            // A join emits a stored row again whenever a match arrives.
            return;
        }
        Optional<ChangeSpan> delay =
                Pipeline.reduceAll(inputs, this::findOutputDelay, ChangeSpan::mergeSpan);
        Optional<ChangeSpan> span;
        if (isGrouping(operator)) {
            span =
                    findDeduplicationHorizon(operator)
                            .map(ChangeSpan::ofDelay)
                            .or(() -> addKeyPeriod(operator, delay));
        } else if (forwardsRows) {
            List<Operator> updatingInputs =
                    inputs.stream().filter(input -> !input.isAppendOnly()).collect(toList());
            span = Pipeline.reduceAll(updatingInputs, this::findRowSpan, ChangeSpan::mergeSpan);
        } else {
            span = Optional.empty();
        }
        // The key of a lookup or a partial aggregate is not the identity of a row.
        if (isGrouping(operator)
                || category == OperatorCategory.NORMALIZER
                || category == OperatorCategory.SINK) {
            span.ifPresent(keySpan -> keySpans.put(operator, keySpan));
        }
        boolean onlyInserts =
                operator.isAppendOnly()
                        || (category == OperatorCategory.DISTINCT && inputs.get(0).isAppendOnly());
        if (!operator.isAppendOnly()) {
            span.ifPresent(rowSpan -> rowSpans.put(operator, rowSpan));
        }
        (onlyInserts || forwardsRows ? delay : span.flatMap(bound -> delay.map(bound::mergeSpan)))
                .ifPresent(outputDelay -> outputDelays.put(operator, outputDelay));
    }

    /** Returns true if {@code operator} changes a row only when its input changes that row. */
    private static boolean isForwarding(Operator operator) {
        switch (operator.getCategory()) {
            case NORMALIZER:
            case SINK:
            case LOOKUP:
            case PARTIAL_AGGREGATE:
                return true;
            default:
                return operator.getName().equals("Union");
        }
    }
}
