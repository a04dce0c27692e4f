// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import io.scopedttl.support.RowCounts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One possible state of a join key, and the output that this state produces. */
final class JoinState {
    /**
     * All copies of one row. Its last refresh is between {@code earliestRefreshTick} and {@code
     * latestRefreshTick}.
     */
    record Entry(
            int inputIndex,
            List<Object> row,
            int count,
            int matchCount,
            int earliestRefreshTick,
            int latestRefreshTick) {

        Entry withRefreshTicks(int earliestTick, int latestTick) {
            return new Entry(inputIndex, row, count, matchCount, earliestTick, latestTick);
        }
    }

    final Map<List<Object>, Entry> entries;

    /** The net change in the count of each output row. */
    final Map<List<Object>, Integer> outputDeltas = new HashMap<>();

    /**
     * True after an input row whose effect depends on expired entries in more than one valid way.
     * {@link LiveJoinModel} checks the bounds of those.
     */
    boolean isUnconstrained;

    /**
     * True if a row replaced another without a retraction, in which case the join need not emit
     * one.
     */
    boolean hasReplacedRow;

    private final JoinDefinition join;

    JoinState(JoinDefinition join, Map<List<Object>, Entry> entries) {
        this.join = join;
        this.entries = new HashMap<>(entries);
    }

    /** Returns a state that has this one's output so far, and {@code newEntries}. */
    JoinState withEntries(Map<List<Object>, Entry> newEntries) {
        JoinState state = new JoinState(join, newEntries);
        state.outputDeltas.putAll(outputDeltas);
        state.isUnconstrained = isUnconstrained;
        state.hasReplacedRow = hasReplacedRow;
        return state;
    }

    /**
     * {@code copyCount} is the number of unretracted equal rows before {@code change}, expired or
     * not.
     */
    void applyChange(RowChange change, int copyCount, boolean isReadGuaranteed) {
        int inputIndex = change.inputIndex();
        int tick = change.tick();
        int sign = change.isAccumulate() ? 1 : -1;
        Entry old = entries.get(getEntryKey(inputIndex, change.row()));
        List<Entry> others =
                entries.values().stream().filter(entry -> entry.inputIndex != inputIndex).toList();
        if (change.isKeepAlive()) {
            applyRefresh(old, others, tick);
            return;
        }
        int matches =
                others.stream()
                        .filter(other -> isMatch(change, other))
                        .mapToInt(Entry::count)
                        .sum();
        if (old == null && !change.isAccumulate()) {
            isUnconstrained |= matches > 0 || join.tracksMatchCount(inputIndex) || join.batched();
            return;
        }
        boolean unique = join.inputs().get(inputIndex).uniqueKey() != null;
        if (old != null) {
            boolean replaces = unique && (change.isAccumulate() || !old.row.equals(change.row()));
            hasReplacedRow |= replaces;
            // The retraction may be that of an expired copy.
            isUnconstrained |= !unique && !change.isAccumulate() && copyCount > old.count;
            isUnconstrained |=
                    replaces
                            && (join.batched()
                                    || join.tracksMatchCount(0)
                                    || join.tracksMatchCount(1));
            isUnconstrained |=
                    join.tracksMatchCount(inputIndex) && old.matchCount > 0 != matches > 0;
        }
        emitRow(join.createUnjoinedRow(inputIndex, change.row(), matches > 0), sign);
        if (join.emitsJoinedRows()) {
            emitJoinedRows(change, 0, List.of(), sign);
        }
        for (Entry other : others) {
            updateOtherEntry(change, other, isMatch(change, other), isReadGuaranteed);
        }
        int count = (old == null || unique && change.isAccumulate() ? 0 : old.count) + sign;
        if (count == 0) {
            entries.remove(getEntryKey(inputIndex, change.row()));
        } else if (change.isAccumulate()) {
            putEntry(new Entry(inputIndex, change.row(), count, matches, tick, tick));
        } else {
            putEntry(
                    new Entry(
                            inputIndex,
                            old.row,
                            count,
                            old.matchCount,
                            old.earliestRefreshTick,
                            tick));
        }
    }

    /** Prolongs {@code entry} unless it is null. That may read or rewrite its matches. */
    private void applyRefresh(Entry entry, List<Entry> others, int tick) {
        if (entry != null) {
            putEntry(entry.withRefreshTicks(tick, tick));
        }
        for (Entry other : others) {
            if (isRefreshedOnRead(other, tick) || join.tracksMatchCount(other.inputIndex)) {
                putEntry(other.withRefreshTicks(other.earliestRefreshTick, tick));
            }
        }
    }

    private boolean isMatch(RowChange change, Entry other) {
        return join.isMatch(change.inputIndex(), change.row(), other.row);
    }

    private boolean isRefreshedOnRead(Entry entry, int tick) {
        return join.inputs().get(entry.inputIndex).timeline().getRetentionAt(tick).refreshOnRead();
    }

    /**
     * Emits every joined row that extends {@code prefix} with the inputs from {@code inputIndex}
     * on.
     */
    private void emitJoinedRows(RowChange change, int inputIndex, List<Object> prefix, int delta) {
        if (inputIndex == join.inputs().size()) {
            emitRow(prefix, delta);
        } else if (inputIndex == change.inputIndex()) {
            emitJoinedRows(
                    change, inputIndex + 1, JoinDefinition.concatRows(prefix, change.row()), delta);
        } else {
            entries.values().stream()
                    .filter(entry -> entry.inputIndex == inputIndex && isMatch(change, entry))
                    .forEach(entry ->
                            emitJoinedRows(
                                    change,
                                    inputIndex + 1,
                                    JoinDefinition.concatRows(prefix, entry.row),
                                    delta * entry.count));
        }
    }

    private void updateOtherEntry(
            RowChange change, Entry other, boolean matches, boolean isReadGuaranteed) {
        int tick = change.tick();
        int sign = !matches ? 0 : change.isAccumulate() ? 1 : -1;

        emitRow(
                join.createUnjoinedRow(other.inputIndex, other.row, other.matchCount > 0),
                -other.count);
        emitRow(
                join.createUnjoinedRow(other.inputIndex, other.row, other.matchCount + sign > 0),
                other.count);
        boolean refreshesOnRead = isRefreshedOnRead(other, tick);
        // Flink rewrites a row when it updates the row's match count.
        boolean written = refreshesOnRead || matches && join.tracksMatchCount(other.inputIndex);
        putEntry(
                new Entry(
                        other.inputIndex,
                        other.row,
                        other.count,
                        other.matchCount + sign,
                        refreshesOnRead && matches && isReadGuaranteed && change.isAccumulate()
                                ? tick
                                : other.earliestRefreshTick,
                        written ? tick : other.latestRefreshTick));
    }

    private void putEntry(Entry entry) {
        entries.put(getEntryKey(entry.inputIndex, entry.row), entry);
    }

    private List<Object> getEntryKey(int inputIndex, List<Object> row) {
        return List.of(inputIndex, join.inputs().get(inputIndex).getRowIdentity(row));
    }

    void emitRow(List<Object> row, int delta) {
        if (row != null && delta != 0) {
            new RowCounts<>(outputDeltas).addRow(row, delta);
        }
    }
}
