// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import static io.scopedttl.runtime.sample.JoinSide.LOW_BITS_MASK;
import static java.util.stream.Collectors.toList;

import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import io.scopedttl.runtime.hash.Fingerprints;
import io.scopedttl.runtime.state.RawState;
import io.scopedttl.usage.InputStateStats;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.types.RowKind;

/**
 * Tracks the rows of a join. A record reads the other inputs' rows under its key, and counts as a
 * miss if the oldest of them has expired. So one table samples keys, each with its first few rows
 * of each input. Another samples single rows, because the number of rows per key can be skewed.
 */
final class JoinAccessTracker extends AccessTracker {
    private static final int MAX_KEY_SLOTS = 24_576;
    private static final int MAX_ROW_SLOTS = 7680;

    /**
     * A column of the key table. It holds the row's hash, and in the low bits the number of
     * candidate retentions under which the row has expired, whether it has expired under the actual
     * retention, and its duplicate count.
     */
    private static final int ROW_COLUMN = SampleTable.FIRST_EXTRA_COLUMN;

    private static final long EXPIRED_CANDIDATES_MASK = 0x3F;
    private static final long EXPIRED_FLAG = 0x40;
    private static final long DUPLICATE_INCREMENT = 0x80;
    private static final long DUPLICATE_COUNT_MASK = LOW_BITS_MASK & -DUPLICATE_INCREMENT;
    private static final int LAST_READ_COLUMN = ROW_COLUMN + 1;

    /** A column of the row table: the number of equal rows. */
    private static final int ROW_COUNT_COLUMN = SampleTable.FIRST_EXTRA_COLUMN;

    private final Predicate<BinaryRowData> canMatch;
    private final JoinSide[] sides;
    private final SampleTable keyTable;
    private final SampleTable rowTable;

    JoinAccessTracker(
            Sampler sampler,
            List<JoinOperatorAccessor.InputSide> inputs,
            Predicate<BinaryRowData> canMatch,
            IntUnaryOperator auxiliaryEntriesPerRow) {
        super(sampler);
        this.canMatch = canMatch;
        sides =
                IntStream.range(0, inputs.size())
                        .mapToObj(inputIndex ->
                                new JoinSide(
                                        sampler,
                                        inputIndex,
                                        inputs.get(inputIndex),
                                        auxiliaryEntriesPerRow.applyAsInt(inputIndex)))
                        .toArray(JoinSide[]::new);
        long maxLiveAgeMillis =
                Arrays.stream(sides)
                        .mapToLong(side -> side.counters.getMaxLiveAgeMillis())
                        .max()
                        .orElseThrow();
        keyTable =
                new SampleTable(
                        MAX_KEY_SLOTS, 2, false, maxLiveAgeMillis, context.budget.createShare());
        rowTable =
                new SampleTable(
                        MAX_ROW_SLOTS, 1, false, maxLiveAgeMillis, context.budget.createShare());
    }

    @Override
    void onRow(int inputIndex, RowData row, long keyHash) throws Exception {
        JoinSide side = sides[inputIndex];
        long hash = Fingerprints.hashValue(keyHash + inputIndex, side.accessor.getRowIdentity(row));
        side.hasUpdates |= row.getRowKind() != RowKind.INSERT;
        if (RowDataUtil.isAccumulateMsg(row)) {
            sampler.reportNewRow();
        }
        if (keyTable.isSampled(keyHash) && sampler.hasTime()) {
            for (JoinSide joinSide : sides) {
                trackRestoredRows(joinSide, keyHash);
                if (joinSide != side
                        && canMatch.test((BinaryRowData) context.backend.getCurrentKey())) {
                    recordRead(joinSide, keyHash);
                }
            }
            updateKeyTable(side, keyHash, hash, RowDataUtil.isRetractMsg(row));
        }
        if (rowTable.isSampled(hash) && sampler.hasTime()) {
            updateRowTable(side, side.createEntryId(hash, 0), row);
        }
    }

    @Override
    void onRefresh(int inputIndex, RowData row, long keyHash) throws Exception {
        JoinSide side = sides[inputIndex];
        long hash = Fingerprints.hashValue(keyHash + inputIndex, side.accessor.getRowIdentity(row));
        long now = context.clock.getArrivalTime(inputIndex);
        for (int position = 0; position < side.getPositionCount(keyTable); position++) {
            int slot = keyTable.findSlot(side.createEntryId(keyHash, position));
            if (slot != SampleTable.ABSENT && hasRowHash(slot, hash)) {
                refreshUnlessExpired(side, slot, now);
            }
        }
        int rowSlot = rowTable.findSlot(side.createEntryId(hash, 0));
        if (rowSlot != SampleTable.ABSENT && !side.counters.hasExpired(rowTable.getTime(rowSlot))) {
            rowTable.refreshTime(rowSlot, now);
        }
    }

    private boolean hasRowHash(int slot, long hash) {
        return ((keyTable.getValue(slot, ROW_COLUMN) ^ hash) & ~LOW_BITS_MASK) == 0;
    }

    /** Starts tracking a key's restored rows, as if they had arrived when sampling began. */
    private void trackRestoredRows(JoinSide side, long keyHash) throws Exception {
        if (!side.counters.canHaveRestoredEntries(sampler.getObservedMillis())
                || !(side.accessor.isStoredByIdentity() || side.accessor.hasOneRowPerKey)
                || isKeyTracked(side, keyHash)) {
            return;
        }
        Iterator<RawState.Entry> storedEntries =
                sampler.sizeEstimator.iterateLiveEntries(side.accessor.stateName);
        for (int position = 0;
                position < side.getPositionCount(keyTable) && storedEntries.hasNext();
                position++) {
            Object identity = storedEntries.next().getMapKey();
            startTracking(
                    side.createEntryId(keyHash, position),
                    Fingerprints.hashValue(
                            keyHash + side.inputIndex,
                            side.accessor.hasOneRowPerKey ? null : identity),
                    sampler.getSamplingStartTime());
        }
    }

    private boolean isKeyTracked(JoinSide side, long keyHash) {
        return IntStream.range(0, side.getPositionCount(keyTable))
                .map(position -> keyTable.findSlot(side.createEntryId(keyHash, position)))
                .anyMatch(slot -> slot != SampleTable.ABSENT);
    }

    private void startTracking(long id, long hash, long time) {
        int slot = keyTable.add(id, time);
        if (slot != SampleTable.ABSENT) {
            keyTable.setValue(slot, ROW_COLUMN, hash & ~LOW_BITS_MASK);
            keyTable.setValue(slot, LAST_READ_COLUMN, time);
        }
    }

    private void recordRead(JoinSide side, long keyHash) {
        long now = context.clock.getAccessTime();
        int missedCandidateCount = 0;
        long oldestTime = Long.MAX_VALUE;
        long lastUseTime = Long.MAX_VALUE;
        double weight = 0;
        boolean hasExpiredRow = false;
        for (int position = 0; position < side.getPositionCount(keyTable); position++) {
            int slot = keyTable.findSlot(side.createEntryId(keyHash, position));
            if (slot == SampleTable.ABSENT) {
                continue;
            }
            missedCandidateCount =
                    Math.max(missedCandidateCount, countExpiredCandidates(slot, now));
            if (keyTable.getTime(slot) < oldestTime) {
                oldestTime = keyTable.getTime(slot);
                weight = keyTable.getWeight(slot, now);
                keyTable.recordReturnAge(slot, now);
            }
            long lastReadTime = keyTable.getValue(slot, LAST_READ_COLUMN);
            lastUseTime = Math.min(lastUseTime, Math.max(keyTable.getTime(slot), lastReadTime));
            hasExpiredRow |= isExpired(side, slot);
            keyTable.setValue(slot, LAST_READ_COLUMN, Math.max(now, lastReadTime));
            if (side.isRefreshedByReads) {
                refreshUnlessExpired(side, slot, now);
            }
        }
        side.recordReturn(missedCandidateCount, oldestTime, lastUseTime, weight);
        if (hasExpiredRow) {
            side.counters.recordAccessAfterExpiry(weight);
        }
    }

    private void refreshUnlessExpired(JoinSide side, int slot, long now) {
        keyTable.setValue(
                slot,
                ROW_COLUMN,
                (keyTable.getValue(slot, ROW_COLUMN) & ~EXPIRED_CANDIDATES_MASK)
                        | (isExpired(side, slot) ? EXPIRED_FLAG : 0)
                        | countExpiredCandidates(slot, now));
        keyTable.refreshTime(slot, now);
    }

    private int countExpiredCandidates(int slot, long now) {
        return Math.max(
                (int) (keyTable.getValue(slot, ROW_COLUMN) & EXPIRED_CANDIDATES_MASK),
                CandidateSchedules.countExpiredCandidates(keyTable.getTime(slot), now));
    }

    private boolean isExpired(JoinSide side, int slot) {
        return (keyTable.getValue(slot, ROW_COLUMN) & EXPIRED_FLAG) != 0
                || side.counters.hasExpired(keyTable.getTime(slot));
    }

    private void updateKeyTable(JoinSide side, long keyHash, long hash, boolean isRetraction) {
        long now = context.clock.getArrivalTime(side.inputIndex);
        int freePosition = -1;
        for (int position = side.getPositionCount(keyTable) - 1; position >= 0; position--) {
            int slot = keyTable.findSlot(side.createEntryId(keyHash, position));
            if (slot == SampleTable.ABSENT) {
                freePosition = position;
            } else if (hasRowHash(slot, hash)) {
                if (isRetraction && side.isRefreshedByReads) {
                    side.recordRetraction(
                            keyTable,
                            slot,
                            countExpiredCandidates(slot, now),
                            isExpired(side, slot));
                }
                updateTrackedRow(side, slot, isRetraction, now);
                return;
            }
        }
        if (!isRetraction && freePosition >= 0) {
            startTracking(side.createEntryId(keyHash, freePosition), hash, now);
        }
    }

    private void updateTrackedRow(JoinSide side, int slot, boolean isRetraction, long now) {
        long row = keyTable.getValue(slot, ROW_COLUMN);
        long duplicateBits = row & DUPLICATE_COUNT_MASK;
        if (isRetraction && duplicateBits == 0) {
            keyTable.remove(slot);
        } else if (side.accessor.hasUniqueKey()) {
            keyTable.setValue(slot, ROW_COLUMN, row & ~LOW_BITS_MASK);
            keyTable.refreshTime(slot, now);
        } else {
            long newDuplicateBits =
                    isRetraction
                            ? duplicateBits - DUPLICATE_INCREMENT
                            : Math.min(duplicateBits + DUPLICATE_INCREMENT, DUPLICATE_COUNT_MASK);
            if (isRetraction || side.accessor.countsDuplicates) {
                // A new duplicate does not restore duplicates that have expired.
                keyTable.setValue(
                        slot, ROW_COLUMN, (row & ~DUPLICATE_COUNT_MASK) | newDuplicateBits);
                refreshUnlessExpired(side, slot, now);
            } else {
                keyTable.setValue(slot, ROW_COLUMN, (row & ~LOW_BITS_MASK) | newDuplicateBits);
                keyTable.refreshTime(slot, now);
            }
        }
    }

    private void updateRowTable(JoinSide side, long id, RowData row) throws Exception {
        long now = context.clock.getArrivalTime(side.inputIndex);
        int slot = rowTable.findSlot(id);
        boolean isTracked = slot != SampleTable.ABSENT;
        if (isTracked) {
            side.counters.countIfExpired(rowTable.getTime(slot), rowTable.getWeight(slot, now));
        } else if (sampler.isRestored && row.getRowKind() != RowKind.INSERT) {
            if (RowDataUtil.isRetractMsg(row)
                    && !sampler.sizeEstimator.hasLiveEntry(List.of(side.accessor.stateName))) {
                side.counters.recordLostRetraction(rowTable.getWeight());
            } else {
                side.counters.recordRestoredAccess(rowTable.getWeight());
            }
        } else if (RowDataUtil.isRetractMsg(row) && rowTable.isExact()) {
            side.counters.recordLostRetraction(1);
        }
        if (RowDataUtil.isAccumulateMsg(row)) {
            side.recordRowSize((BinaryRowData) context.backend.getCurrentKey(), row);
            slot = isTracked ? slot : rowTable.add(id, now);
            if (slot != SampleTable.ABSENT) {
                rowTable.setValue(
                        slot,
                        ROW_COUNT_COLUMN,
                        side.accessor.hasUniqueKey()
                                ? 1
                                : rowTable.getValue(slot, ROW_COUNT_COLUMN) + 1);
                rowTable.refreshTime(slot, now);
            }
        } else if (isTracked) {
            long lastAccessTime = rowTable.getTime(slot);
            if (!side.isRefreshedByReads) {
                side.recordRetraction(rowTable, slot, 0, side.counters.hasExpired(lastAccessTime));
            }
            if (rowTable.getValue(slot, ROW_COUNT_COLUMN) == 1) {
                rowTable.remove(slot);
            } else {
                rowTable.setValue(
                        slot, ROW_COUNT_COLUMN, rowTable.getValue(slot, ROW_COUNT_COLUMN) - 1);
                rowTable.refreshTime(
                        slot, side.counters.hasExpired(lastAccessTime) ? lastAccessTime : now);
            }
        }
    }

    @Override
    List<SampleTable> getTables() {
        return List.of(keyTable, rowTable);
    }

    private JoinSide getSide(long id) {
        return sides[JoinSide.getInputIndex(id)];
    }

    @Override
    List<InputStateStats> snapshotStatistics(long now) {
        Arrays.stream(sides).forEach(side -> side.counters.beginSnapshot());
        // Reads are recorded only in the key table, so an input that is refreshed by reads is
        // counted from that table, provided that it has one row per key.
        Predicate<JoinSide> isCountedByKey =
                side -> side.isRefreshedByReads && side.accessor.hasOneRowPerKey;
        rowTable.forEach(slot -> {
            JoinSide side = getSide(rowTable.getId(slot));
            if (!isCountedByKey.test(side)) {
                countSlot(rowTable, slot, side.counters, now);
            }
        });
        if (Arrays.stream(sides).anyMatch(isCountedByKey)) {
            keyTable.forEach(slot -> {
                JoinSide side = getSide(keyTable.getId(slot));
                if (isCountedByKey.test(side)) {
                    double weight = keyTable.getWeight(slot, now);
                    side.counters.countUnit(
                            keyTable.getTime(slot),
                            (keyTable.getValue(slot, ROW_COLUMN) & EXPIRED_FLAG) == 0 ? weight : 0);
                    side.counters.recordRetained(
                            countExpiredCandidates(slot, now), CandidateSchedules.SIZE, weight);
                }
            });
        }
        boolean isExact = keyTable.isExact() && rowTable.isExact();
        return Arrays.stream(sides)
                .map(side -> createInputStats(side.counters, side.getAverageRowSize(), isExact))
                .collect(toList());
    }
}
