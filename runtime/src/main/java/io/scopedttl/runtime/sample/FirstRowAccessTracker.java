// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.usage.InputStateStats;
import java.util.List;

/**
 * Tracks the keys of a keep-first deduplication. Which row counts as the first depends on the
 * retention, so for each candidate retention a key stores the low bits of the epoch number of its
 * first row.
 */
final class FirstRowAccessTracker extends KeyAccessTracker {
    private static final int MAX_SLOTS = 14_336;

    /**
     * The number of low bits stored of an epoch number. A retention spans fewer epochs than these
     * bits can represent.
     */
    private static final int EPOCH_BITS = 6;

    private static final long EPOCH_MASK = (1 << EPOCH_BITS) - 1;
    private static final int EPOCHS_PER_COLUMN = Long.SIZE / EPOCH_BITS;
    private static final int ACTUAL_TIMESTAMP_COLUMN = SampleTable.FIRST_EXTRA_COLUMN;
    private static final int FIRST_EPOCH_COLUMN = ACTUAL_TIMESTAMP_COLUMN + 1;

    final StoredReturnCounter storedReturns;

    FirstRowAccessTracker(Sampler sampler, List<String> stateNames) {
        super(
                sampler,
                stateNames,
                stateNames,
                MAX_SLOTS,
                1 + (CandidateSchedules.SIZE + EPOCHS_PER_COLUMN - 1) / EPOCHS_PER_COLUMN);
        storedReturns = new StoredReturnCounter(sampler);
    }

    @Override
    long getTimestamp(int slot) {
        return table.getValue(slot, ACTUAL_TIMESTAMP_COLUMN);
    }

    @Override
    void onTrackingStarted(int slot, long now) {
        table.setValue(slot, ACTUAL_TIMESTAMP_COLUMN, now);
    }

    @Override
    void onWrite(int slot, long now) {
        super.onWrite(slot, now);
        for (int candidateIndex = 0; candidateIndex < CandidateSchedules.SIZE; candidateIndex++) {
            setFirstRowEpoch(slot, candidateIndex, now);
        }
    }

    @Override
    void recordReaccess(int slot, long now, boolean isExpired, double weight) {
        recordReturn(slot, now, weight);
        if (isExpired) {
            counters.countIfExpired(getTimestamp(slot), weight);
            table.setValue(slot, ACTUAL_TIMESTAMP_COLUMN, now);
        }
        table.refreshTime(slot, now);
    }

    @Override
    void onReturn(int slot, long now, double weight) {
        long last = table.getArrivalTime(slot);
        counters.recordReaccess(0, now - last, weight);
        // Nothing expires within an epoch, and epochs nest, so the loop can stop at the first
        // candidate whose epoch has not changed.
        for (int candidateIndex = 0;
                candidateIndex < CandidateSchedules.SIZE
                        && now > last
                        && !CandidateSchedules.getSchedule(candidateIndex).isSameEpoch(last, now);
                candidateIndex++) {
            if (hasExpiredAt(slot, candidateIndex, now)) {
                counters.recordMiss(candidateIndex, candidateIndex + 1, weight);
                setFirstRowEpoch(slot, candidateIndex, now);
            }
        }
    }

    private void setFirstRowEpoch(int slot, int candidateIndex, long now) {
        int column = FIRST_EPOCH_COLUMN + candidateIndex / EPOCHS_PER_COLUMN;
        int shift = candidateIndex % EPOCHS_PER_COLUMN * EPOCH_BITS;
        table.setValue(
                slot,
                column,
                (table.getValue(slot, column) & ~(EPOCH_MASK << shift))
                        | ((getEpochNumber(now, candidateIndex) & EPOCH_MASK) << shift));
    }

    private boolean hasExpiredAt(int slot, int candidateIndex, long now) {
        long firstRowEpoch =
                table.getValue(slot, FIRST_EPOCH_COLUMN + candidateIndex / EPOCHS_PER_COLUMN)
                        >>> (candidateIndex % EPOCHS_PER_COLUMN * EPOCH_BITS);
        long last = getEpochNumber(table.getArrivalTime(slot), candidateIndex);
        ExpirySchedule schedule = CandidateSchedules.getSchedule(candidateIndex);
        return schedule.getExpiryTime(
                        (last - ((last - firstRowEpoch) & EPOCH_MASK)) * schedule.epochMillis)
                <= now;
    }

    private static long getEpochNumber(long time, int candidateIndex) {
        return time
                >> Long.numberOfTrailingZeros(
                        CandidateSchedules.getSchedule(candidateIndex).epochMillis);
    }

    @Override
    void countKey(int slot, long now) {
        double weight = table.getWeight(slot, now);
        counters.countUnit(getTimestamp(slot), weight);
        int expiredCandidateCount =
                CandidateSchedules.countExpiredCandidates(table.getArrivalTime(slot), now);
        counters.recordRetained(expiredCandidateCount, CandidateSchedules.SIZE, weight);
        // No key has expired under a retention longer than the age of the sample.
        for (int candidateIndex = expiredCandidateCount;
                candidateIndex < CandidateSchedules.SIZE
                        && CandidateSchedules.getSchedule(candidateIndex).ttlMillis
                                <= sampler.getSampleAgeMillis(now);
                candidateIndex++) {
            if (hasExpiredAt(slot, candidateIndex, now)) {
                counters.recordRetained(candidateIndex, candidateIndex + 1, -weight);
            }
        }
    }

    @Override
    List<InputStateStats> snapshotStatistics(long now) {
        List<InputStateStats> parts = super.snapshotStatistics(now);
        InputStateStats stats = parts.get(0);
        if (!stats.exact) {
            stats.stored = storedReturns.snapshotCounts(stats.returnedAfterExpiry);
            stats.maxIdleMs =
                    stats.returns == 0 ? storedReturns.getMaxAgeMillis() : stats.maxIdleMs;
        }
        return parts;
    }
}
