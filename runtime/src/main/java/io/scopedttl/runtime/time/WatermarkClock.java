// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.settings.ExpirySettings;
import java.util.List;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.jspecify.annotations.Nullable;

/**
 * The time by which an operator's entries expire under EVENT_TIME: its watermark, preserved across
 * restores.
 *
 * <p>Entries that have no event time, as they were restored from another time domain, count as
 * written at the first watermark. Until then nothing expires. After a watermark too far in the
 * future, the clock advances at the rate of processing time.
 */
public final class WatermarkClock {
    /**
     * A value of {@code SavedClock.eventTimeInputMask} which indicates that the timestamps are not
     * valid event times.
     */
    private static final long INVALID_TIMESTAMPS = Long.MIN_VALUE;

    /** Rewrites the timestamps of all entries. */
    public interface TimestampRewriter {
        /** Sets each timestamp below {@code threshold} to {@code replacement}. */
        void replaceTimestamps(long threshold, long replacement) throws Exception;
    }

    private final EventTime eventTime;
    private final TtlTimeProvider processingTimeProvider;
    private final int parallelism;
    private final long expiringInputMask;
    private final boolean isJoin;
    private final boolean isRestored;
    private final boolean isRescaled;
    private long latestRestoredTime;
    private long currentTime = EventTime.EARLIEST;
    private boolean hasUntimestampedEntries;
    private boolean hasInvalidTimestamps;

    /**
     * The clock's time minus the processing time while the watermark is invalid, otherwise null.
     */
    private @Nullable Long processingTimeOffsetMillis;

    /**
     * Whether the TTL of a join's rows starts no earlier than the start of all inputs, so that the
     * rows can be read and refreshed before they expire.
     */
    private final boolean waitsForAllInputs;

    private long latestInputStartTime = EventTime.EARLIEST;

    public WatermarkClock(
            EventTime eventTime,
            TtlTimeProvider processingTimeProvider,
            ExpirySettings settings,
            int parallelism,
            boolean isRestored,
            @Nullable SavedClock savedClock,
            long commonWatermark) {
        this.eventTime = eventTime;
        this.processingTimeProvider = processingTimeProvider;
        this.parallelism = parallelism;
        this.isRestored = isRestored;
        List<Retention> retentions = settings.getRetentions();
        long inputMask = 0;
        for (int inputIndex = 0; inputIndex < retentions.size(); inputIndex++) {
            inputMask |= retentions.get(inputIndex).isNever() ? 0 : 1L << inputIndex;
        }
        expiringInputMask = inputMask;
        isJoin = retentions.size() > 1 || settings.getKind() == OperatorKind.TEMPORAL_JOIN;
        isRescaled = savedClock != null && savedClock.parallelism != parallelism;
        latestRestoredTime = savedClock == null ? EventTime.EARLIEST : savedClock.latestTime;
        hasUntimestampedEntries =
                savedClock == null ? isRestored : (inputMask & ~savedClock.eventTimeInputMask) != 0;
        hasInvalidTimestamps =
                savedClock == null
                        ? isRestored
                        : savedClock.eventTimeInputMask == INVALID_TIMESTAMPS;
        waitsForAllInputs =
                isJoin
                        && settings.hasOption(Retention.Option.REFRESH_ON_READ)
                        && (savedClock == null || hasUntimestampedEntries);
        // After a rescale the saved watermark may be another subtask's, and ahead of the rows that
        // were in flight.
        if (savedClock != null && !hasUntimestampedEntries) {
            currentTime = isRescaled ? commonWatermark : savedClock.watermark;
        }
    }

    /**
     * Returns the maximum valid timestamp, for a snapshot whose timestamps may be in the future or
     * derive from an invalid row time. If no such limit is known, returns {@code Long.MAX_VALUE},
     * and all entries will be assigned new timestamps.
     */
    public long revalidateTimestamps() {
        if (isRescaled || !eventTime.isValidTimestamp(Math.max(latestRestoredTime, currentTime))) {
            hasUntimestampedEntries = true;
            hasInvalidTimestamps = true;
            currentTime = EventTime.EARLIEST;
            latestRestoredTime =
                    eventTime.isValidTimestamp(latestRestoredTime)
                            ? latestRestoredTime
                            : EventTime.EARLIEST;
        }
        return hasInvalidTimestamps ? Long.MAX_VALUE : latestRestoredTime;
    }

    /** Returns true if the first watermark will replace all restored timestamps. */
    public boolean hasInvalidTimestamps() {
        return hasInvalidTimestamps;
    }

    public long getCurrentTime() {
        return currentTime;
    }

    /** Returns the current record's own time, even if it is behind the watermark. */
    public long getRowTime() {
        return eventTime.getRowTime();
    }

    /** Returns the event time of the current write. */
    public long getAccessTime() {
        return Math.max(
                Math.max(currentTime, latestInputStartTime), eventTime.getCurrentTime(null));
    }

    /** Like {@link #getAccessTime}, for a row from the join input {@code inputIndex}. */
    public long getAccessTime(int inputIndex) {
        return Math.max(currentTime, eventTime.getCurrentInputTime(inputIndex));
    }

    /** Returns an upper bound on the time at which any entry was written. */
    public long getLatestAccessTime() {
        return Math.max(Math.max(latestRestoredTime, currentTime), eventTime.getLatestTime());
    }

    /**
     * Records {@code lastAccessTime}, so that a result is no older than the state that it replaces.
     * A join is exempt, as it replaces nothing that it reads.
     */
    public void recordLastAccess(long lastAccessTime) {
        if (!hasInvalidTimestamps && !isJoin) {
            eventTime.raiseLowerBound(lastAccessTime);
        }
    }

    /** See {@link EventTime#beginReleasedRow}. */
    public void beginReleasedRow(long rowTime) {
        eventTime.beginReleasedRow(rowTime);
    }

    public long getInvalidTimestampCount() {
        return eventTime.getInvalidTimestampCount();
    }

    public boolean isAdvancingByProcessingTime() {
        return eventTime.isWatermarkInvalid();
    }

    /**
     * Advances the clock to the watermark, between two calls of the operator. Returns true if the
     * time has changed.
     */
    public boolean advanceTime(TimestampRewriter rewriter) throws Exception {
        if (waitsForAllInputs && eventTime.getLatestInputStartTime() > latestInputStartTime) {
            latestInputStartTime = eventTime.getLatestInputStartTime();
            rewriter.replaceTimestamps(latestInputStartTime, latestInputStartTime);
        }
        long targetTime = computeTargetTime();
        // A restored job cannot distinguish an input that has not started from one that is idle.
        if (targetTime <= currentTime
                || (waitsForAllInputs
                        && !isRestored
                        && latestInputStartTime == EventTime.EARLIEST)) {
            return false;
        }
        if (hasPendingTimestamps()) {
            long time = Math.max(getLatestAccessTime(), targetTime);
            rewriter.replaceTimestamps(
                    hasInvalidTimestamps ? Long.MAX_VALUE : EventTime.EARLIEST / 2, time);
            hasInvalidTimestamps = false;
            hasUntimestampedEntries = false;
        }
        currentTime = targetTime;
        return true;
    }

    /**
     * Advances the clock to a {@code watermark} that the operator has received, and emits later.
     * The operator must have no state with timestamps.
     */
    public void advanceToWatermark(long watermark) throws Exception {
        eventTime.onWatermarkEmitted(watermark);
        advanceTime((threshold, replacement) -> {});
    }

    private long computeTargetTime() {
        if (!isAdvancingByProcessingTime()) {
            processingTimeOffsetMillis = null;
            return eventTime.getWatermark();
        }
        if (processingTimeOffsetMillis == null) {
            long lastValidTime = Math.max(currentTime, eventTime.getWatermark());
            long baseTime =
                    lastValidTime == EventTime.EARLIEST ? getLatestAccessTime() : lastValidTime;
            processingTimeOffsetMillis =
                    baseTime == EventTime.EARLIEST
                            ? 0
                            : baseTime - processingTimeProvider.currentTimestamp();
        }
        return processingTimeProvider.currentTimestamp() + processingTimeOffsetMillis;
    }

    private boolean hasPendingTimestamps() {
        return hasUntimestampedEntries
                || (currentTime == EventTime.EARLIEST && eventTime.hasUntimestampedRow());
    }

    public SavedClock createSnapshot() {
        boolean isUntimestamped =
                hasPendingTimestamps() || (waitsForAllInputs && currentTime == EventTime.EARLIEST);
        return new SavedClock(
                currentTime,
                getLatestAccessTime(),
                parallelism,
                hasInvalidTimestamps
                        ? INVALID_TIMESTAMPS
                        : isUntimestamped ? 0 : expiringInputMask);
    }
}
