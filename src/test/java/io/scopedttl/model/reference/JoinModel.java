// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import io.scopedttl.model.reference.JoinState.Entry;
import io.scopedttl.support.RowCounts;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;

/** Models a join, whose rows expire individually. */
final class JoinModel extends OperatorModel {
    /** A key with more possible states than this is no longer tracked. */
    private static final int MAX_STATES = 512;

    private final JoinDefinition join;

    JoinModel(JoinDefinition join) {
        this.join = join;
    }

    @Override
    List<Object> getKey(RowChange change) {
        return join.getJoinKey(change);
    }

    @Override
    KeyTracker createKeyTracker() {
        return new JoinKeyTracker();
    }

    /** {@code copyCounts} has the number of unretracted equal rows before each input row. */
    private record TickChanges(
            int tick, List<RowChange> in, List<Integer> copyCounts, List<RowChange> out) {}

    private final class JoinKeyTracker implements KeyTracker {
        private Set<Map<List<Object>, Entry>> possibleStates = Set.of(Map.of());
        private boolean isUnconstrained;
        private int lastInputTick;

        /** The copies of each input row that have not been retracted, expired or not. */
        private final RowCounts<List<Object>> unretractedRows = new RowCounts<>();

        @Override
        public void processTick(int tick, List<RowChange> in, List<RowChange> out)
                throws OutputMismatchException {
            if (isUnconstrained
                    && getInputIndexes()
                            .allMatch(
                                    inputIndex -> mustBeExpired(inputIndex, lastInputTick, tick))) {
                isUnconstrained = false;
                possibleStates = Set.of(Map.of());
            }
            lastInputTick = tick;
            List<Integer> copyCounts = new ArrayList<>();
            for (RowChange change : in) {
                List<Object> value = List.of(change.inputIndex(), change.row());
                copyCounts.add(unretractedRows.counts().getOrDefault(value, 0));
                if (!change.isKeepAlive()) {
                    unretractedRows.applyChange(change.kind(), value);
                }
            }
            Set<Map<List<Object>, Entry>> candidates =
                    isUnconstrained ? Set.of() : enumerateStatesAfterExpiry(possibleStates, tick);
            isUnconstrained |= candidates.size() > MAX_STATES;
            if (isUnconstrained) {
                return;
            }
            TickChanges changes = new TickChanges(tick, in, copyCounts, out);
            possibleStates = new HashSet<>();
            List<Object> mismatches = new ArrayList<>();
            for (Map<List<Object>, Entry> entries : candidates) {
                JoinState state = new JoinState(join, entries);
                applyInput(state, changes, 0, in.size());
                checkOutput(state, changes, mismatches);
            }
            // The rows that a watermark releases upstream arrive before it expires any entry.
            boolean mayPrecedeWatermark =
                    join.inputs().stream().anyMatch(input -> input.timeline().hasDelayedRows(tick));
            for (int index = 1;
                    mayPrecedeWatermark && index < in.size() && hasNoValidState();
                    index++) {
                for (Map<List<Object>, Entry> entries : candidates) {
                    checkExpiryBeforeInput(entries, changes, index, mismatches);
                }
            }
            if (hasNoValidState()) {
                throw new OutputMismatchException(
                        "unexpected rows", "expected minus actual output is " + mismatches.get(0));
            }
        }

        private boolean hasNoValidState() {
            return possibleStates.isEmpty() && !isUnconstrained;
        }

        /** Checks the states in which entries expire just before the input row at {@code index}. */
        private void checkExpiryBeforeInput(
                Map<List<Object>, Entry> entries,
                TickChanges changes,
                int index,
                List<Object> mismatches) {
            JoinState beforeExpiry = new JoinState(join, entries);
            applyInput(beforeExpiry, changes, 0, index);
            for (Map<List<Object>, Entry> remainingEntries :
                    enumerateStatesAfterExpiry(Set.of(beforeExpiry.entries), changes.tick)) {
                JoinState state = beforeExpiry.withEntries(remainingEntries);
                applyInput(state, changes, index, changes.in.size());
                checkOutput(state, changes, mismatches);
            }
        }

        /** Adds {@code state} to the possible states if it explains the output. */
        private void checkOutput(JoinState state, TickChanges changes, List<Object> mismatches) {
            changes.out.stream()
                    .filter(change -> !change.isKeepAlive())
                    .forEach(change -> state.emitRow(change.row(), change.isAccumulate() ? -1 : 1));
            isUnconstrained |= state.isUnconstrained;
            if (state.outputDeltas.isEmpty() || state.hasReplacedRow) {
                possibleStates.add(state.entries);
            } else {
                mismatches.add(state.outputDeltas);
            }
        }
    }

    private void applyInput(JoinState state, TickChanges changes, int fromIndex, int toIndex) {
        // A mini-batch may fold a row with its retraction, and a multi-join stops at the first
        // input without a match.
        boolean isReadGuaranteed =
                join.inputs().size() == 2
                        && (!join.batched()
                                || changes.in.stream().allMatch(RowChange::isAccumulate));
        for (int i = fromIndex; i < toIndex; i++) {
            state.applyChange(changes.in.get(i), changes.copyCounts.get(i), isReadGuaranteed);
        }
    }

    private Set<Map<List<Object>, Entry>> enumerateStatesAfterExpiry(
            Set<Map<List<Object>, Entry>> before, int tick) {
        Set<Map<List<Object>, Entry>> after = new HashSet<>();
        Deque<Map<List<Object>, Entry>> pending = new ArrayDeque<>(before);
        while (!pending.isEmpty() && after.size() <= MAX_STATES) {
            Map<List<Object>, Entry> state = new HashMap<>(pending.pop());
            state.values()
                    .removeIf(entry ->
                            mustBeExpired(entry.inputIndex(), entry.latestRefreshTick(), tick));
            if (after.add(state)) {
                state.forEach((entryKey, entry) -> {
                    if (mayBeExpired(entry, tick)) {
                        Map<List<Object>, Entry> reducedState = new HashMap<>(state);
                        reducedState.remove(entryKey);
                        pending.add(reducedState);
                    }
                });
            }
        }
        return after;
    }

    /**
     * Returns true if {@code entry} may have expired. An input's first watermark counts as its
     * first row, and here precedes all rows.
     */
    private boolean mayBeExpired(Entry entry, int tick) {
        int sinceTick = entry.earliestRefreshTick();
        return sinceTick < tick
                && join.inputs().get(entry.inputIndex()).timeline().mayBeExpired(sinceTick, tick);
    }

    private boolean mustBeExpired(int inputIndex, int sinceTick, int tick) {
        return join.inputs().get(inputIndex).mustBeExpired(sinceTick, tick);
    }

    private IntStream getInputIndexes() {
        return IntStream.range(0, join.inputs().size());
    }
}
