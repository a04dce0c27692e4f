// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.model.reference.ExpiryTimeline;
import io.scopedttl.model.reference.ModelViolation;
import io.scopedttl.model.reference.OperatorModelChecker;
import io.scopedttl.model.reference.RowChange;
import io.scopedttl.model.run.ChangelogGenerator;
import io.scopedttl.model.run.ChangelogGenerator.SourceChange;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.OperatorNode;
import io.scopedttl.support.RowCounts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * Compares the part of a sink's table that only live rows make up with that of a job without a TTL,
 * for the queries whose rows show their origin.
 */
final class LiveRowsCheck {
    private final Query query;
    private final JobInput input;
    private final ExecutionTrace trace;
    private final OperatorModelChecker checker;
    private final List<Map<List<Object>, Integer>> actualTables;
    private final List<Map<List<Object>, Integer>> expectedTables;

    LiveRowsCheck(
            Query query, JobInput input, ExecutionTrace hintedTrace, ExecutionTrace noTtlTrace) {
        this.query = query;
        this.input = input;
        trace = hintedTrace;
        checker = new OperatorModelChecker(query, input, trace);
        actualTables = SinkHistory.of(query, input, hintedTrace).rowCountsByTick();
        expectedTables = SinkHistory.of(query, input, noTtlTrace).rowCountsByTick();
    }

    Optional<ModelViolation> findViolation() {
        for (int tick = 0; tick < input.ticks().size(); tick++) {
            if (query.hasTrait(Trait.JOIN_IN_ONE_SCOPE) && !hasResultsOfLiveFacts(tick)) {
                return createViolation(
                        "incorrect result of a live fact and a kept dimension", tick);
            }
            if (query.hasTrait(Trait.JOIN_IN_ONE_SCOPE) && hasNewResultOfStaleDimension(tick)) {
                return createViolation("new result of a replaced or deleted dimension row", tick);
            }
            if (query.hasTrait(Trait.SPLIT_AGGREGATE) && !hasResultsOfBusyKeys(tick)) {
                return createViolation("incorrect result of a busy key in a split aggregate", tick);
            }
        }
        return Optional.empty();
    }

    private Optional<ModelViolation> createViolation(String kind, int tick) {
        return Optional.of(
                new ModelViolation(
                        kind,
                        "after tick %d the sink has %s for %s"
                                .formatted(
                                        tick, actualTables.get(tick), expectedTables.get(tick))));
    }

    /**
     * A result starts with its fact's id and k, which are also the first columns of the join's
     * input.
     */
    private boolean hasResultsOfLiveFacts(int tick) {
        OperatorNode join = getJoin();
        if (trace.getPeriods().stream()
                .anyMatch(period ->
                        period.retentions().get(join.getOperatorId()).get(1).millis() > 0)) {
            return true;
        }
        ExpiryTimeline timeline = checker.createTimeline(join, 0);
        Set<List<Object>> expiredFacts =
                RowChange.fromTrace(join, trace).stream()
                        .filter(change ->
                                change.inputIndex() == 0
                                        && timeline.mayBeExpired(change.tick(), tick))
                        .map(change -> change.row().subList(0, 2))
                        .collect(Collectors.toSet());
        Predicate<List<Object>> isLive =
                row -> row.get(0) != null && !expiredFacts.contains(row.subList(0, 2));
        return filterRows(actualTables.get(tick), isLive)
                .equals(filterRows(expectedTables.get(tick), isLive));
    }

    /** Does not apply to an aggregated dimension, whose key restarts with another value. */
    private boolean hasNewResultOfStaleDimension(int tick) {
        if (tick == 0 || query.insert().contains("GROUP BY") || !trace.hasConstantRetentions()) {
            return false;
        }
        Set<List<Object>> sharedRows = findSharedDimensionRows(tick);
        return actualTables.get(tick).entrySet().stream()
                .filter(entry -> !sharedRows.contains(entry.getKey().subList(1, 3)))
                .anyMatch(entry ->
                        entry.getKey().get(0) != null
                                && entry.getValue()
                                        > Math.max(
                                                0,
                                                actualTables
                                                        .get(tick - 1)
                                                        .getOrDefault(entry.getKey(), 0))
                                && !expectedTables.get(tick).containsKey(entry.getKey()));
    }

    private OperatorNode getJoin() {
        return trace.getInitialPlan().nodes().stream()
                .filter(OperatorNode::isRegularJoin)
                .findFirst()
                .orElseThrow();
    }

    /**
     * Returns the dimension rows whose entry in the join has held several copies. That entry
     * expires as one value (rule 3), from the last change of any copy, so it can outlive the
     * producer's key of another copy.
     */
    private Set<List<Object>> findSharedDimensionRows(int lastTick) {
        RowCounts<List<Object>> rows = new RowCounts<>();
        Set<List<Object>> sharedRows = new HashSet<>();
        for (RowChange change : RowChange.fromTrace(getJoin(), trace)) {
            if (change.inputIndex() == 1
                    && change.tick() <= lastTick
                    && rows.applyChange(change.kind(), change.row()) > 1) {
                sharedRows.add(change.row());
            }
        }
        return sharedRows;
    }

    /**
     * A list of distinct values must be exact. A maximum may be too low, because the values below
     * it expire.
     */
    private boolean hasResultsOfBusyKeys(int tick) {
        Set<Object> idleKeys = findIdleKeys(tick);
        Predicate<List<Object>> isBusy = row -> !idleKeys.contains(row.get(1));
        Map<List<Object>, Integer> actual = filterRows(actualTables.get(tick), isBusy);
        Map<List<Object>, Integer> expected = filterRows(expectedTables.get(tick), isBusy);
        if (!query.insert().contains("MAX")) {
            return actual.equals(expected);
        }
        return actual.keySet().stream()
                .allMatch(row ->
                        row.get(2) == null
                                || expected.keySet().stream()
                                        .anyMatch(other ->
                                                Objects.equals(row.get(1), other.get(1))
                                                        && other.get(2) instanceof Long maximum
                                                        && maximum >= (Long) row.get(2)));
    }

    /** Returns the values of k that may have expired in some operator before one of their rows. */
    private Set<Object> findIdleKeys(int lastTick) {
        List<ExpiryTimeline> timelines = checker.getTimelines();
        Map<Object, Integer> lastInputTicks = new HashMap<>();
        Set<Object> idleKeys = new HashSet<>();
        ChangelogGenerator changelog = new ChangelogGenerator();
        for (int i = 0; i <= lastTick; i++) {
            int tick = i;
            for (SourceChange change : changelog.generateChanges(input.ticks().get(tick))) {
                Object key = change.row().getField(1);
                Integer previousTick = lastInputTicks.put(key, tick);
                if (previousTick != null
                        && timelines.stream()
                                .anyMatch(timeline -> timeline.mayBeExpired(previousTick, tick))) {
                    idleKeys.add(key);
                }
            }
        }
        return idleKeys;
    }

    private static Map<List<Object>, Integer> filterRows(
            Map<List<Object>, Integer> table, Predicate<List<Object>> predicate) {
        Map<List<Object>, Integer> rows = new HashMap<>(table);
        rows.keySet().removeIf(predicate.negate());
        return rows;
    }
}
