// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.metrics;

import io.scopedttl.usage.OperatorStateStats;
import java.util.concurrent.TimeUnit;
import org.apache.flink.metrics.MetricGroup;

/** The metrics of an expiry clock that is driven by the watermark. */
public final class EventTimeMetrics {
    private static final long STALL_THRESHOLD_MILLIS = TimeUnit.MINUTES.toMillis(1);

    private volatile long lagMillis;
    private volatile boolean isStalled;
    private volatile long invalidTimestampCount;

    // The clock's time, the processing time and the latest row's time when the clock last advanced.
    private long lastClockTime = Long.MIN_VALUE;
    private long processingTimeAtAdvance;
    private long latestRowTimeAtAdvance;

    EventTimeMetrics(MetricGroup group) {
        group.gauge("eventTimeLagMs", () -> lagMillis);
        group.gauge("eventTimeStalled", () -> isStalled ? 1L : 0L);
        group.gauge("badTimestamps", () -> invalidTimestampCount);
    }

    /**
     * Updates the gauges. The clock is stalled if {@code now} does not advance while later rows
     * arrive. The lag is zero unless {@code hasStarted} is true.
     */
    public void updateGauges(
            long now,
            boolean hasStarted,
            long latestRowTime,
            long processingTime,
            long invalidTimestampCount) {
        if (now != lastClockTime) {
            lastClockTime = now;
            processingTimeAtAdvance = processingTime;
            latestRowTimeAtAdvance = latestRowTime;
        }
        if (latestRowTime == latestRowTimeAtAdvance) {
            processingTimeAtAdvance = processingTime;
        }
        lagMillis = hasStarted ? Math.max(0, processingTime - now) : 0;
        isStalled = processingTime - processingTimeAtAdvance >= STALL_THRESHOLD_MILLIS;
        this.invalidTimestampCount = invalidTimestampCount;
    }

    void copyToStats(OperatorStateStats stats) {
        stats.eventTime = true;
        stats.stalled = isStalled;
        stats.badTimestamps = invalidTimestampCount;
    }
}
