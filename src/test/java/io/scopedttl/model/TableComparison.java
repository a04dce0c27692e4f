// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.JobInput.ControlEvent;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.model.reference.ExpiryTimeline;
import io.scopedttl.model.reference.ModelViolation;
import io.scopedttl.model.reference.OperatorModelChecker;
import io.scopedttl.model.reference.RowChange;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.OperatorNode;
import io.scopedttl.support.RowCounts;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;

/** Compares the sink's table in a hinted run with that of stock Flink, after each tick. */
final class TableComparison {
    private final Query query;
    private final JobInput input;
    private final ExecutionTrace hintedTrace;
    private final ReferenceRuns references;
    private final ExecutionTrace noTtlTrace;
    private final SinkHistory actual;
    private final SinkHistory expected;
    private final int matchingTickCount;

    TableComparison(
            Query query, JobInput input, ExecutionTrace hintedTrace, ReferenceRuns references) {
        this.query = query;
        this.input = input;
        this.hintedTrace = hintedTrace;
        this.references = references;
        noTtlTrace = references.noTtlTrace;
        actual = createSinkHistory(hintedTrace);
        expected = createSinkHistory(noTtlTrace);
        matchingTickCount = actual.getCommonPrefixLength(expected);
    }

    /**
     * Returns true if the tables differ, and an operator's input differs in a way that Flink leaves
     * unspecified.
     */
    boolean mayDifferBySchedule() {
        return matchingTickCount < input.ticks().size()
                && query.hasTrait(Trait.DEPENDS_ON_ORDER)
                && (query.isBatched()
                        || hasDifferentRowOrder(noTtlTrace, matchingTickCount)
                        || hasRepeatedRowInDataStream(matchingTickCount));
    }

    /** Returns the violation, if any, and adds the outcome of the comparison to {@code notes}. */
    Optional<ModelViolation> findViolation(List<String> notes) {
        int unexpiredTickCount =
                countTicksWithoutExpiry(!query.hasTrait(Trait.EXPIRES_ACTIVE_ROWS));
        if (unexpiredTickCount == input.ticks().size()) {
            notes.add("nothing may expire");
        }
        if (matchingTickCount == input.ticks().size()) {
            return Optional.empty();
        }
        notes.add("expiry changes the table");
        String detail =
                "after tick %d the sink has %s for %s"
                        .formatted(
                                matchingTickCount,
                                actual.rowCountsByTick().get(matchingTickCount),
                                expected.rowCountsByTick().get(matchingTickCount));
        if (matchingTickCount < unexpiredTickCount) {
            return Optional.of(
                    new ModelViolation(
                            "incorrect table although no entry may expire",
                            detail + formatOutputComparison(matchingTickCount, noTtlTrace)));
        }
        // Stock Flink may be correct by coincidence, which rarely holds for a retention 1.5 times
        // as long too.
        boolean isBaselineCorrect =
                isComparableWithBaseline(matchingTickCount)
                        && !hasRestartedKey(references.getBaselineTrace(1), matchingTickCount)
                        && !hasTickAtCleanupTime(matchingTickCount)
                        && !hasUpdateOfExpiredKey(matchingTickCount)
                        && !hasPromotionOfExpiredRow(matchingTickCount)
                        && DoubleStream.of(1, 0.8, 0.667, 0)
                                .allMatch(clockRate ->
                                        createSinkHistory(references.getBaselineTrace(clockRate))
                                                        .getCommonPrefixLength(expected)
                                                > matchingTickCount);
        return isBaselineCorrect
                ? Optional.of(
                        new ModelViolation(
                                "incorrect table although the baseline's is correct",
                                detail
                                        + formatOutputComparison(
                                                matchingTickCount, references.getBaselineTrace(1))))
                : Optional.empty();
    }

    /**
     * Returns true if a tick is exactly 1.5 retentions after another. A temporal join's key must be
     * gone then, but Flink's cleanup timer fires a millisecond later.
     */
    private boolean hasTickAtCleanupTime(int lastTick) {
        Set<Long> times =
                input.ticks().subList(0, lastTick + 1).stream()
                        .map(JobInput.Tick::processingTimeMillis)
                        .collect(Collectors.toSet());
        return hintedTrace.getInitialPlan().nodes().stream()
                        .anyMatch(node -> node.getName().equals("TemporalJoin"))
                && times.stream()
                        .anyMatch(time -> times.contains(time + query.baseTtlMillis() * 3 / 2));
    }

    /**
     * Returns true if a DataStream has carried more rows than without a TTL, up to {@code
     * lastTick}.
     */
    private boolean hasRepeatedRowInDataStream(int lastTick) {
        return countDataStreamRows(hintedTrace, lastTick)
                > countDataStreamRows(noTtlTrace, lastTick);
    }

    private static long countDataStreamRows(ExecutionTrace trace, int lastTick) {
        return trace.getInitialPlan().nodes().stream()
                .filter(OperatorNode::isDataStreamOutput)
                .flatMap(node -> trace.getRows(node).stream())
                .filter(row -> row.tick() <= lastTick)
                .count();
    }

    /**
     * Returns true if an operator's net insert count differs from that of the run without a TTL. If
     * the sink is then correct, two errors have cancelled out.
     */
    private boolean hasRestartedKey(ExecutionTrace trace, int lastTick) {
        return noTtlTrace.getInitialPlan().nodes().stream()
                .filter(OperatorNode::isKeyed)
                .anyMatch(node ->
                        countNetInserts(trace, node, lastTick)
                                != countNetInserts(noTtlTrace, node, lastTick));
    }

    /**
     * Returns true if a two-phase aggregate has restarted a key at a retraction. Stock Flink
     * cancels that against the new row and loses it, although the sink may still show the old one.
     */
    private boolean hasUpdateOfExpiredKey(int tick) {
        return noTtlTrace.getInitialPlan().nodes().stream()
                .filter(node -> node.getName().equals("GlobalGroupAggregate"))
                .filter(node ->
                        countNetInserts(hintedTrace, node, tick)
                                > countNetInserts(noTtlTrace, node, tick))
                .flatMap(node -> RowChange.fromTrace(getLocalPhase(node), hintedTrace).stream())
                .anyMatch(change -> change.tick() == tick && !change.isAccumulate());
    }

    /**
     * Returns true if, without a TTL, a retracting Top-N has promoted a row that may have expired.
     * Flink's TTL retains such a row beyond the maximum retention if later rows have its sort key.
     */
    private boolean hasPromotionOfExpiredRow(int lastTick) {
        OperatorModelChecker checker = new OperatorModelChecker(query, input, hintedTrace);
        return hintedTrace.getInitialPlan().nodes().stream()
                .filter(node ->
                        node.description().matches("(?s)(Rank|SortLimit).*RetractStrategy.*"))
                .anyMatch(node ->
                        hasPromotionOfExpiredRow(node, checker.createTimeline(node, 0), lastTick));
    }

    private boolean hasPromotionOfExpiredRow(
            OperatorNode node, ExpiryTimeline timeline, int lastTick) {
        List<RowChange> changes =
                Stream.concat(
                                RowChange.fromTraceWithKeepAlives(node, hintedTrace).stream()
                                        .filter(change -> !change.isOutput()),
                                RowChange.fromTrace(node, noTtlTrace).stream()
                                        .filter(RowChange::isOutput))
                        .filter(change -> change.tick() <= lastTick)
                        .sorted(Comparator.comparingInt(RowChange::tick))
                        .toList();
        int inputFieldCount = node.getInput(0).rowType().getFieldCount();
        Map<List<Object>, Integer> lastAccessTicks = new HashMap<>();
        RowCounts<List<Object>> rankedRows = new RowCounts<>();
        for (RowChange change : changes) {
            List<Object> row = change.row().subList(0, inputFieldCount);
            Integer previousTick = lastAccessTicks.put(row, change.tick());
            if (change.isOutput()
                    && rankedRows.applyChange(change.kind(), row) == 1
                    && change.isAccumulate()
                    && previousTick != null
                    && timeline.mayBeExpired(previousTick, change.tick())) {
                return true;
            }
        }
        return false;
    }

    private static OperatorNode getLocalPhase(OperatorNode phase) {
        return phase.isKeyed() ? getLocalPhase(phase.getInput(0)) : phase;
    }

    private static long countNetInserts(ExecutionTrace trace, OperatorNode node, int lastTick) {
        return RowChange.fromTrace(node, trace).stream()
                .filter(change -> change.isOutput() && change.tick() <= lastTick)
                .mapToLong(change ->
                        change.kind() == RowKind.INSERT
                                ? 1
                                : change.kind() == RowKind.DELETE ? -1 : 0)
                .sum();
    }

    /**
     * Returns true if stock Flink is a valid baseline up to {@code tick}. It has no hint options, a
     * longer retention restores entries that it has not yet removed, its Top-N caches and its
     * retracting {@code FIRST_VALUE} and {@code LAST_VALUE} use the system clock, and the data
     * views of its OVER windows never expire.
     */
    private boolean isComparableWithBaseline(int tick) {
        return query.hints().stream().allMatch(hint -> hint.options().isEmpty())
                && hintedTrace.hasConstantRetentions()
                && hintedTrace.getInitialPlan().nodes().stream()
                        .noneMatch(node ->
                                node.description()
                                        .matches("OverAggregate.*DISTINCT.*|.*_VALUE_RETRACT.*"))
                && hintedTrace.getInitialPlan().nodes().stream()
                        .filter(node ->
                                node.description().contains("FastStrategy")
                                        || node.getName().matches("Limit|OverAggregate"))
                        .allMatch(node ->
                                new OperatorModelChecker(query, input, hintedTrace)
                                        .hasOnlyActiveKeys(node, tick));
    }

    /**
     * Returns the number of leading ticks in which nothing may expire, because the input is too
     * short or resends all rows within the retention.
     */
    private int countTicksWithoutExpiry(boolean hasKeepAlive) {
        List<ExpiryTimeline> timelines =
                new OperatorModelChecker(query, input, hintedTrace).getTimelines();
        int lastRefreshTick = 0;
        for (int tick = 0; tick < input.ticks().size(); tick++) {
            for (ExpiryTimeline timeline : timelines) {
                if (timeline.mayBeExpired(lastRefreshTick, tick)
                        || timeline.getRowTick(tick) < tick) {
                    return tick;
                }
            }
            if (input.ticks().get(tick).controlEvent() == ControlEvent.HEARTBEAT
                    && hasKeepAlive
                    && !hasUnretractedTop1Row(tick)) {
                lastRefreshTick = tick;
            }
        }
        return input.ticks().size();
    }

    /**
     * Returns true if an ascending Top-1 may have replaced a row that its consumers still store.
     */
    private boolean hasUnretractedTop1Row(int lastTick) {
        // Flink plans a Top-1 with several sort keys as insert-only too.
        return (query.hasTrait(Trait.ASCENDING_TOP_1) || query.insert().contains("rn <= 1"))
                && noTtlTrace.getInitialPlan().nodes().stream()
                        .filter(node -> node.getName().equals("Rank"))
                        .flatMap(node -> RowChange.fromTrace(node, noTtlTrace).stream())
                        .anyMatch(change ->
                                change.isOutput()
                                        && change.tick() <= lastTick
                                        && change.kind() == RowKind.UPDATE_AFTER);
    }

    /**
     * Formats each operator's output at {@code tick}, for the hinted run and for {@code baseline}.
     */
    private String formatOutputComparison(int tick, ExecutionTrace baseline) {
        StringBuilder text = new StringBuilder();
        for (ExecutionTrace trace : List.of(hintedTrace, baseline)) {
            text.append(trace == hintedTrace ? "\nhinted:" : "\nstock Flink:");
            for (OperatorNode node : trace.getInitialPlan().nodes()) {

                if (node.isKeyed()) {
                    text.append("\n  ")
                            .append(node.getName())
                            .append(" sent ")
                            .append(getOutputChanges(trace, node, tick));
                }
            }
        }
        return text.toString();
    }

    /**
     * Returns true if a join emitted the same rows in a different order than in {@code baseline}.
     * It uses hash map order, which is unspecified.
     */
    private boolean hasDifferentRowOrder(ExecutionTrace baseline, int lastTick) {
        for (OperatorNode node : hintedTrace.getInitialPlan().nodes()) {
            for (int tick = 0; tick <= lastTick && node.isRegularJoin(); tick++) {
                List<RowChange> actual = getOutputChanges(hintedTrace, node, tick);
                List<RowChange> baselineChanges = getOutputChanges(baseline, node, tick);
                if (!actual.equals(baselineChanges)
                        && actual.size() == baselineChanges.size()
                        && Set.copyOf(actual).equals(Set.copyOf(baselineChanges))) {
                    return true;
                }
            }
        }
        return false;
    }

    private static List<RowChange> getOutputChanges(
            ExecutionTrace trace, OperatorNode node, int tick) {
        return RowChange.fromTrace(node, trace).stream()
                .filter(change ->
                        change.tick() == tick && change.inputIndex() == ExecutionTrace.OUTPUT_INDEX)
                .toList();
    }

    private SinkHistory createSinkHistory(ExecutionTrace trace) {
        return SinkHistory.of(query, input, trace);
    }
}
