// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.output.RoutingOutput;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.strategy.OncePerPeriodFilter.Occurrence;
import io.scopedttl.runtime.time.EventTime;
import java.util.Objects;
import org.apache.flink.api.common.state.State;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/** Decides when the unchanged result of an active key needs a keep-alive, and sends it. */
public final class KeepAliveEmitter {
    final KeepAlivePolicy policy;

    private final StateContext context;
    private final @Nullable EventTime eventTime;
    final RoutingOutput output;
    private final OncePerPeriodFilter processingTimeFilter;
    private final OncePerPeriodFilter eventTimeFilter;
    private final RefreshRateLimiter rateLimiter;
    private boolean hasUsedTimestamp;

    /** A restore may have advanced timestamps up to this one, without a keep-alive. */
    private long maxMigratedTimestamp = Long.MIN_VALUE;

    /**
     * True once a write may have occurred without a repeatable keep-alive, so that a timestamp no
     * longer identifies the period of the last one.
     */
    private boolean hasUnrepeatableAccess;

    public KeepAliveEmitter(
            StateContext context, @Nullable EventTime eventTime, RoutingOutput output) {
        this.policy = context.settings.getKeepAlive();
        this.context = context;
        this.eventTime = eventTime;
        this.output = output;
        processingTimeFilter = new OncePerPeriodFilter(context.budget.createShare());
        eventTimeFilter = new OncePerPeriodFilter(context.budget.createShare());
        rateLimiter =
                new RefreshRateLimiter(
                        policy.getEventTimePeriodMillis() > 0
                                ? policy.getEventTimePeriodMillis()
                                : policy.getProcessingTimePeriodMillis());
    }

    /**
     * Returns true if the current key's keep-alive is due. {@code state} must just have been read,
     * as its timestamp, if it has one, identifies the period of the last keep-alive.
     */
    boolean isDue(State state, boolean isRepeatable) {
        hasUnrepeatableAccess |= !isRepeatable;
        boolean hasTimestamp =
                state instanceof ExpiringValueState && !(isRepeatable && hasUnrepeatableAccess);
        long timestamp =
                hasTimestamp
                        ? ((ExpiringValueState<?>) state).getLastReadTimestamp()
                        : ExpiringState.NO_TIMESTAMP;
        return policy.isNeeded(isRepeatable) && isDue(isRepeatable ? 1 : 0, timestamp, true);
    }

    /**
     * Returns true if the keep-alive of the current key's entry {@code subKey} is due. It is not
     * repeatable.
     */
    boolean isEntryDue(long subKey) {
        return policy.isNeeded(false) && isDue(subKey, ExpiringState.NO_TIMESTAMP, true);
    }

    /**
     * Returns true if the keep-alive of a Top-N partition that was just loaded is due. {@code
     * timestamp} is not rewritten in each period, so it is used only if the partition is not
     * tracked in memory. {@link #hasUsedTimestamp} then returns true, and the caller must rewrite
     * it.
     */
    boolean isDueOnLoad(long timestamp) {
        hasUsedTimestamp = false;
        return policy.isNeeded(false) && isDue(0, timestamp, false);
    }

    /** Records that a restore has advanced an entry's timestamp to {@code timestamp}. */
    public void recordMigratedTimestamp(long timestamp) {
        maxMigratedTimestamp = Math.max(maxMigratedTimestamp, timestamp);
    }

    boolean hasUsedTimestamp() {
        return hasUsedTimestamp;
    }

    private boolean isDue(long subKey, long timestamp, boolean isTimestampExact) {
        boolean isEventTime = context.clock.isEventTime();
        boolean due = false;
        if (policy.getProcessingTimePeriodMillis() > 0) {
            due |=
                    isFirstInPeriod(
                            processingTimeFilter,
                            subKey,
                            context.clock.getProcessingTime(),
                            policy.getProcessingTimePeriodMillis(),
                            isEventTime ? ExpiringState.NO_TIMESTAMP : timestamp,
                            isTimestampExact);
        }
        if (policy.getEventTimePeriodMillis() > 0) {
            due |=
                    isFirstInPeriod(
                            eventTimeFilter,
                            subKey,
                            getCurrentEventTime(),
                            policy.getEventTimePeriodMillis(),
                            isEventTime ? timestamp : ExpiringState.NO_TIMESTAMP,
                            isTimestampExact);
        }
        return due;
    }

    private boolean isFirstInPeriod(
            OncePerPeriodFilter filter,
            long subKey,
            long time,
            long periodMillis,
            long timestamp,
            boolean isTimestampExact) {
        long periodStart = Epochs.getStartMillis(time, periodMillis);
        Object key = context.backend.getCurrentKey();
        if (timestamp == ExpiringState.NO_TIMESTAMP || timestamp <= maxMigratedTimestamp) {
            return filter.isFirstAccess(key, subKey, periodStart);
        }
        if (!isTimestampExact) {
            Occurrence occurrence = filter.recordAccess(key, subKey, periodStart);
            if (occurrence != Occurrence.UNTRACKED) {
                return occurrence == Occurrence.FIRST;
            }
        }
        hasUsedTimestamp = true;
        return Epochs.getStartMillis(timestamp, periodMillis) != periodStart;
    }

    /** Returns the event time that a downstream operator would assign to a result emitted now. */
    long getCurrentEventTime() {
        return context.clock.isEventTime()
                ? context.clock.getAccessTime()
                : Objects.requireNonNull(eventTime).getCurrentTime(null);
    }

    /**
     * Returns true if the current key may send many keep-alives that stock Flink would not send.
     */
    boolean tryBeginFanOut() {
        long time =
                policy.getEventTimePeriodMillis() > 0
                        ? getCurrentEventTime()
                        : context.clock.getProcessingTime();
        boolean isAllowed =
                rateLimiter.tryAcquire(context.backend.getCurrentKey().hashCode(), time);
        if (!isAllowed) {
            context.metrics.lossMetrics.recordSkippedKeepAlive();
        }
        return isAllowed;
    }

    void emitKeepAlive(RowData row, boolean isRepeatable) {
        if (!isRepeatable) {
            rateLimiter.consumeToken();
        }
        output.emitKeepAlive(row, isRepeatable);
    }
}
