// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import io.scopedttl.runtime.time.WatermarkClock;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * An operator's clock, which is read once per call.
 *
 * <p>Entries expire by {@link #getCurrentTime}, and their timestamps come from {@link
 * #getAccessTime}. Under processing time these are equal; under event time they are the watermark
 * and the time of the row.
 */
public final class ExpiryClock {
    private final TtlTimeProvider processingTimeProvider;
    private final boolean isEventTime;

    /** Null under processing time, and during {@link #runAtTime}. */
    private @Nullable WatermarkClock watermarkClock;

    private long cachedProcessingTime;
    private boolean isCaching;

    /**
     * Creates a clock that uses processing time if {@code watermarkClock} is null, and event time
     * otherwise.
     */
    public ExpiryClock(
            TtlTimeProvider processingTimeProvider, @Nullable WatermarkClock watermarkClock) {
        this.processingTimeProvider = processingTimeProvider;
        this.watermarkClock = watermarkClock;
        isEventTime = watermarkClock != null;
    }

    public boolean isEventTime() {
        return isEventTime;
    }

    /** Runs {@code action} while every reading of this clock returns {@code time}. */
    public void runAtTime(long time, ThrowingRunnable<Exception> action) throws Exception {
        WatermarkClock savedClock = watermarkClock;
        long savedTime = cachedProcessingTime;
        boolean wasCaching = isCaching;
        watermarkClock = null;
        cachedProcessingTime = time;
        isCaching = true;
        try {
            action.run();
        } finally {
            watermarkClock = savedClock;
            cachedProcessingTime = savedTime;
            isCaching = wasCaching;
        }
    }

    /** See {@link WatermarkClock#advanceToWatermark}. Has no effect under processing time. */
    public void advanceToWatermark(long watermark) throws Exception {
        if (watermarkClock != null) {
            watermarkClock.advanceToWatermark(watermark);
        }
    }

    /** Caches the next reading of the processing time until {@link #stopCachingTime}. */
    public void startCachingTime() {
        isCaching = true;
        cachedProcessingTime = ExpiringState.NO_TIMESTAMP;
    }

    public void stopCachingTime() {
        isCaching = false;
    }

    /**
     * Returns the processing time. It is read on each call unless cached, because Flink's timers
     * access the state without a call of {@link #startCachingTime}.
     */
    public long getProcessingTime() {
        if (!isCaching || cachedProcessingTime == ExpiringState.NO_TIMESTAMP) {
            cachedProcessingTime = processingTimeProvider.currentTimestamp();
        }
        return cachedProcessingTime;
    }

    public long getCurrentTime() {
        return watermarkClock == null ? getProcessingTime() : watermarkClock.getCurrentTime();
    }

    public long getAccessTime() {
        return watermarkClock == null ? getProcessingTime() : watermarkClock.getAccessTime();
    }

    /** Like {@link #getAccessTime}, but a row behind the watermark keeps its own time. */
    public long getRowTime() {
        return watermarkClock == null ? getProcessingTime() : watermarkClock.getRowTime();
    }

    /** Returns the access time for a row from the join input {@code inputIndex}. */
    public long getArrivalTime(int inputIndex) {
        return watermarkClock == null
                ? getProcessingTime()
                : watermarkClock.getAccessTime(inputIndex);
    }

    /** Returns an upper bound on the time at which any entry was written. */
    public long getLatestAccessTime() {
        return watermarkClock == null ? getProcessingTime() : watermarkClock.getLatestAccessTime();
    }

    /**
     * Under event time, makes {@code lastAccessTime} the minimum timestamp of the current key's
     * writes and results for the rest of this call.
     */
    public void recordLastAccess(long lastAccessTime) {
        if (watermarkClock != null) {
            watermarkClock.recordLastAccess(lastAccessTime);
        }
    }

    /**
     * Under event time, makes a row that a watermark releases count from its own {@code rowTime},
     * and not from that watermark.
     */
    public void beginReleasedRow(long rowTime) {
        if (watermarkClock != null) {
            watermarkClock.beginReleasedRow(rowTime);
        }
    }
}
