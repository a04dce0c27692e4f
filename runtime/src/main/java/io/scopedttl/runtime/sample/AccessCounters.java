// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.usage.InputStateStats;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The counters of one {@link InputStateStats}. They count units, which are keys, values or rows.
 * Each sampled unit has a weight: the number of units that it represents.
 */
final class AccessCounters {
    private final int inputIndex;
    private final String unit;
    private final long retentionMillis;
    private final @Nullable ExpirySchedule actualSchedule;
    private final StateContext context;

    // Each element is the difference from the previous candidate retention, so adding to a range of
    // candidates takes two additions.
    private final double[] missDeltas = new double[CandidateSchedules.SIZE + 1];
    private final double[] retainedDeltas = new double[CandidateSchedules.SIZE + 1];

    private final double[] reorderedDeltas = new double[CandidateSchedules.SIZE + 1];

    private double reaccessCount;
    private double squaredWeightSum;
    private double accessAfterExpiryCount;
    private double lostRetractionCount;
    private long maxIdleMillis;
    private double liveCount;
    private double expiredCount;

    /** Entries with timestamps below this value have already been counted as expired. */
    private long countedExpiryCutoff = Long.MIN_VALUE;

    /**
     * The number of restored entries, and the number of restored units that records have accessed
     * since.
     */
    private double restoredEntryCount;

    private double accessedRestoredCount;

    AccessCounters(StateContext context, int inputIndex, String unit) {
        this.context = context;
        this.inputIndex = inputIndex;
        this.unit = unit;
        retentionMillis = context.settings.getRetentions().get(inputIndex).getTtl().toMillis();
        actualSchedule = retentionMillis == 0 ? null : new ExpirySchedule(retentionMillis);
    }

    long getMaxLiveAgeMillis() {
        return actualSchedule == null ? Long.MAX_VALUE : actualSchedule.lifetimeMillis;
    }

    /** Returns true if {@code timestamp} has expired under the operator's actual retention. */
    boolean hasExpired(long timestamp) {
        return actualSchedule != null
                && actualSchedule.getExpiryTime(timestamp) <= context.clock.getCurrentTime();
    }

    /**
     * Records a repeated access to a unit, which is a miss under the {@code missedCandidateCount}
     * shortest candidate retentions.
     */
    void recordReaccess(int missedCandidateCount, long idleMillis, double weight) {
        if (weight > 0) {
            reaccessCount += weight;
            squaredWeightSum += weight * weight;
            recordMiss(0, missedCandidateCount, weight);
            maxIdleMillis = Math.max(maxIdleMillis, idleMillis);
            context.metrics.recordIdleTime(idleMillis, weight);
        }
    }

    /** Records an access at {@code time} to a unit that was last refreshed at {@code lastTime}. */
    void recordGap(long lastTime, long time, double weight) {
        recordReaccess(
                CandidateSchedules.countExpiredCandidates(lastTime, time), time - lastTime, weight);
    }

    /** Records a read at {@code time} of a row from {@code rowTime}, in case that is later. */
    void recordIfReordered(long rowTime, long time, double weight) {
        reorderedDeltas[0] += weight;
        reorderedDeltas[CandidateSchedules.countExpiredCandidates(time, rowTime)] -= weight;
    }

    void recordMiss(int fromCandidateIndex, int toCandidateIndex, double weight) {
        missDeltas[fromCandidateIndex] += weight;
        missDeltas[toCandidateIndex] -= weight;
    }

    /** Records an access to a unit that has expired under the operator's actual retention. */
    void recordAccessAfterExpiry(double weight) {
        accessAfterExpiryCount +=
                context.metrics.lossMetrics.recordAccessAfterExpiry(
                        context.backend.getCurrentKey(), weight);
    }

    void recordLostRetraction(double weight) {
        lostRetractionCount += weight;
        context.metrics.lossMetrics.recordLostRetraction(weight);
    }

    /**
     * Counts an expiry that no statistics snapshot has counted yet. Called before a timestamp is
     * replaced or removed, and for each timestamp in a snapshot.
     */
    void countIfExpired(long timestamp, double weight) {
        if (timestamp >= countedExpiryCutoff && hasExpired(timestamp)) {
            expiredCount += weight;
        }
    }

    void setRestoredEntryCount(long entryCount) {
        restoredEntryCount = (double) entryCount;
    }

    boolean canHaveRestoredEntries(long observedMillis) {
        return restoredEntryCount > 0 && observedMillis < getMaxLiveAgeMillis();
    }

    void recordRestoredAccess(double weight) {
        accessedRestoredCount += weight;
    }

    void beginSnapshot() {
        Arrays.fill(retainedDeltas, 0);
        liveCount = 0;
    }

    /** Counts a unit as live or expired under the operator's actual retention. */
    void countUnit(long timestamp, double weight) {
        liveCount += hasExpired(timestamp) ? 0 : weight;
        countIfExpired(timestamp, weight);
    }

    void recordRetained(int fromCandidateIndex, int toCandidateIndex, double weight) {
        retainedDeltas[fromCandidateIndex] += weight;
        retainedDeltas[toCandidateIndex] -= weight;
    }

    /**
     * Finishes the statistics snapshot, and returns its result.
     *
     * @param maxReaccessCount caps the estimate of re-accesses, which a hot key in the sample would
     *     inflate
     */
    InputStateStats finishSnapshot(
            AverageStateSize size, long observedMillis, double maxReaccessCount) {
        InputStateStats stats = new InputStateStats();
        stats.input = inputIndex;
        stats.unit = unit;
        stats.retentionMs = retentionMillis;
        double unaccessedRestoredCount =
                Math.max(0, restoredEntryCount - accessedRestoredCount * size.entryCount)
                        * estimateLiveRestoredFraction(observedMillis);
        stats.entries = Math.round(liveCount * size.entryCount + unaccessedRestoredCount);
        stats.bytes = Math.round(stats.entries * size.bytesPerEntry);
        stats.returns = Math.round(Math.min(reaccessCount, maxReaccessCount));
        stats.returnsSeen =
                Math.round(reaccessCount * reaccessCount / Math.max(1, squaredWeightSum));
        stats.returnedAfterExpiry = Math.round(accessAfterExpiryCount);
        stats.lostRetractions = Math.round(lostRetractionCount);
        stats.maxIdleMs = maxIdleMillis;
        // Each candidate is finite, so its entries have an 8-byte timestamp.
        double timestampedEntryBytes =
                size.bytesPerEntry + (actualSchedule == null ? Long.BYTES : 0);
        double missCount = 0;
        double reorderedCount = 0;
        double retainedCount = 0;
        for (int candidateIndex = 0; candidateIndex < CandidateSchedules.SIZE; candidateIndex++) {
            missCount += missDeltas[candidateIndex];
            reorderedCount += reorderedDeltas[candidateIndex];
            stats.reordered[candidateIndex] = Math.round(reorderedCount);
            retainedCount += retainedDeltas[candidateIndex];
            stats.missed[candidateIndex] = Math.min(Math.round(missCount), stats.returns);
            stats.heldEntries[candidateIndex] = Math.round(retainedCount * size.entryCount);
            stats.heldBytes[candidateIndex] =
                    Math.round(retainedCount * size.entryCount * timestampedEntryBytes);
        }
        context.metrics.recordSampledExpirations(expiredCount * size.entryCount);
        expiredCount = 0;
        countedExpiryCutoff =
                actualSchedule == null
                        ? countedExpiryCutoff
                        : actualSchedule.getExpiryCutoff(context.clock.getCurrentTime());
        return stats;
    }

    /** Assumes that the restored entries expire at a constant rate. */
    private double estimateLiveRestoredFraction(long observedMillis) {
        return actualSchedule == null
                ? 1
                : Math.max(0, 1 - (double) observedMillis / actualSchedule.lifetimeMillis);
    }
}
