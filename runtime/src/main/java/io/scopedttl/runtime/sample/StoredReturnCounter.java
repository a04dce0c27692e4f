// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.memory.MemoryShare;
import io.scopedttl.runtime.time.EventTime;
import io.scopedttl.usage.ReturnCounts;

/**
 * Counts the returns of a keep-first deduplication from the timestamps in its state, which are
 * those of the first rows. So it sees each return that finds its key, however many keys never
 * return, and adds no work for those.
 *
 * <p>Under a shorter retention a miss would restart the key. That is simulated only for frequent
 * keys, so for other keys that return repeatedly the misses are an upper bound.
 */
final class StoredReturnCounter {
    private static final int FREQUENT_KEY_COUNT = 512;
    private static final int MAX_FREQUENCY = 16;

    // The columns of a frequent key.
    private static final int HASH = 0;
    private static final int LAST_AGE = 1;
    private static final int FREQUENCY = 2;
    private static final int COLUMN_COUNT = 3;

    /** After this many counted returns the sampling rate is halved, down to 1/MAX_WEIGHT. */
    private static final int RETURNS_PER_RATE = 1 << 15;

    private static final int MAX_WEIGHT = 64;

    private final Sampler sampler;
    private final MemoryShare share;
    private final long[] missCounts = new long[CandidateSchedules.SIZE];
    private long[] frequentKeys = new long[COLUMN_COUNT];
    private int weight = 1;
    private long sampledCount;
    private long returnCount;
    private double squaredWeightSum;
    private long undelayedCount;
    private long maxAgeMillis;

    StoredReturnCounter(Sampler sampler) {
        this.sampler = sampler;
        share = sampler.context.budget.createShare();
    }

    /** Called when the current key has been found with {@code timestamp}. */
    void onReturn(long timestamp) {
        long keyHash = sampler.getCurrentKeyHash();
        if ((keyHash >>> 1 & (weight - 1)) != 0
                || timestamp < EventTime.EARLIEST / 2
                || !sampler.hasTime()) {
            return;
        }
        int currentWeight = weight;
        ArrivalClock clock = sampler.getArrivalClock();
        clock.runAtArrival(
                sampler.context.clock.getAccessTime(),
                time -> {
                    // A key's rows may be read in reverse order if they are in different splits.
                    boolean isReversed = timestamp - time <= clock.getMaxSkewMillis();
                    countReturn(
                            keyHash, isReversed ? Math.abs(time - timestamp) : 0, currentWeight);
                });
        if (++sampledCount % RETURNS_PER_RATE == 0) {
            weight = Math.min(MAX_WEIGHT, 2 * weight);
        }
    }

    private void countReturn(long keyHash, long ageMillis, int returnWeight) {
        returnCount += returnWeight;
        squaredWeightSum += returnWeight * returnWeight;
        undelayedCount += ageMillis == 0 ? returnWeight : 0;
        maxAgeMillis = Math.max(maxAgeMillis, ageMillis);
        long lastAgeMillis = replaceLastAge(keyHash, ageMillis);
        for (int index = 0; index < CandidateSchedules.SIZE; index++) {
            long ttlMillis = CandidateSchedules.getSchedule(index).ttlMillis;
            if (ageMillis <= ttlMillis) {
                break;
            }
            // A key misses at most once in each period of the retention.
            if (lastAgeMillis <= ttlMillis || ageMillis / ttlMillis > lastAgeMillis / ttlMillis) {
                missCounts[index] += returnWeight;
            }
        }
    }

    /** Returns the key's age at its previous return, or zero if it is not a frequent key. */
    private long replaceLastAge(long keyHash, long ageMillis) {
        boolean fitsBudget =
                share.tryReserve((long) FREQUENT_KEY_COUNT * COLUMN_COUNT * Long.BYTES);
        int keyCount = fitsBudget ? FREQUENT_KEY_COUNT : 1;
        if (frequentKeys.length != keyCount * COLUMN_COUNT) {
            frequentKeys = new long[keyCount * COLUMN_COUNT];
        }
        int offset = ((int) (keyHash >>> Short.SIZE) & (keyCount - 1)) * COLUMN_COUNT;
        long lastAgeMillis = 0;
        if (frequentKeys[offset + HASH] == keyHash) {
            lastAgeMillis = frequentKeys[offset + LAST_AGE];
            frequentKeys[offset + FREQUENCY] =
                    Math.min(MAX_FREQUENCY, frequentKeys[offset + FREQUENCY] + 1);
        } else if (frequentKeys[offset + FREQUENCY] > 0) {
            frequentKeys[offset + FREQUENCY]--;
            return 0;
        }
        frequentKeys[offset + HASH] = keyHash;
        frequentKeys[offset + LAST_AGE] = Math.max(lastAgeMillis, ageMillis);
        return lastAgeMillis;
    }

    long getMaxAgeMillis() {
        return maxAgeMillis;
    }

    /** {@code expiredCount} estimates the returns that found no state; each counts as a miss. */
    ReturnCounts snapshotCounts(long expiredCount) {
        ReturnCounts counts = new ReturnCounts();
        counts.returns = returnCount + expiredCount;
        counts.returnsSeen =
                Math.round((double) returnCount * returnCount / Math.max(1, squaredWeightSum));
        long skewMillis = sampler.getArrivalClock().getMaxSkewMillis();
        for (int index = 0; index < CandidateSchedules.SIZE; index++) {
            // If a retry is read before its original, the original returns without a delay. That
            // hides up to half of the gaps that are shorter than the skew.
            long hiddenCount =
                    CandidateSchedules.getSchedule(index).ttlMillis < skewMillis
                            ? Math.min(missCounts[index], undelayedCount)
                            : 0;
            counts.missed[index] = missCounts[index] + hiddenCount + expiredCount;
        }
        return counts;
    }
}
