// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import java.util.function.LongSupplier;
import java.util.function.LongUnaryOperator;
import org.apache.flink.api.common.state.State;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Keyed state whose entries expire, in stock Flink's format: each entry has a last-access
 * timestamp.
 */
public abstract class ExpiringState implements State {
    /** A sentinel timestamp: the entry does not exist, or is to be removed. */
    public static final long NO_TIMESTAMP = Long.MIN_VALUE;

    /** Receives an entry of the current key. A value state has no map key. */
    public interface EntryListener {
        void onEntry(@Nullable Object mapKey, Object value, long timestamp) throws Exception;
    }

    public final String name;

    /** Changes only by {@link #replaceSchedule}. */
    public ExpirySchedule schedule;

    /** The backend's underlying state, whose entries have timestamps. */
    public final InternalKvState<Object, VoidNamespace, ?> backendState;

    final StateContext context;
    final ExpiryClock clock;
    final RefreshPolicy refreshPolicy;

    /** The maximum interval between keep-alives or writes of an active key. */
    final long maxWriteIntervalMillis;

    /**
     * Timestamps are rounded up to a multiple of this: {@code maxWriteIntervalMillis} if a key may
     * be active without a write, otherwise 1. Stock Flink then retains such a key for a full TTL
     * too.
     */
    private final long roundingMillis;

    private final boolean canTimestampLag;
    private final boolean tracksReads;
    private LongSupplier timeSource;
    private @Nullable EntryListener writeListener;
    private long latestTimestamp;

    /**
     * Most entries of a join or a DISTINCT have the count 1, so on the heap they can share one
     * object.
     */
    private TtlValue<?> lastCount = new TtlValue<>(0, NO_TIMESTAMP);

    // The key last read and its latest timestamp. Under event time, an older row that rewrites an
    // entry must not decrease the timestamp.
    private @Nullable Object lastReadKey;
    private long latestReadTimestamp;

    ExpiringState(
            StateContext context,
            String name,
            ExpirySchedule schedule,
            RefreshPolicy refreshPolicy,
            InternalKvState<Object, VoidNamespace, ?> backendState) {
        this.context = context;
        this.clock = context.clock;
        this.name = name;
        this.schedule = schedule;
        this.refreshPolicy = refreshPolicy;
        this.backendState = backendState;
        this.timeSource = clock::getAccessTime;
        this.tracksReads = clock.isEventTime() || context.settings.getKind() == OperatorKind.TOP_N;
        KeepAlivePolicy keepAlive = context.settings.getKeepAlive();
        long keepAlivePeriodMillis =
                clock.isEventTime()
                        ? keepAlive.getEventTimePeriodMillis()
                        : keepAlive.getProcessingTimePeriodMillis();
        long maxPeriodMillis =
                clock.isEventTime()
                        ? schedule.epochMillis
                        : Math.min(schedule.epochMillis, Epochs.MAX_KEEP_ALIVE_PERIOD_MILLIS);
        maxWriteIntervalMillis =
                keepAlivePeriodMillis == 0
                        ? maxPeriodMillis
                        : Math.min(keepAlivePeriodMillis, maxPeriodMillis);
        boolean canSkipWrites =
                context.settings.isReceivingKeepAlives() || refreshPolicy != RefreshPolicy.NONE;
        roundingMillis = canSkipWrites && !clock.isEventTime() ? maxWriteIntervalMillis : 1;
        canTimestampLag =
                refreshPolicy == RefreshPolicy.LOOKUP
                        || refreshPolicy == RefreshPolicy.SCAN
                        || context.settings.isReceivingKeepAlives()
                        || context.settings.getScopedStateNames().contains(name)
                        || (canSkipWrites && clock.isEventTime());
        latestTimestamp = roundUpTimestamp(clock.getLatestAccessTime());
    }

    /**
     * Sets the source of timestamps, for an operator that writes entries later than their rows
     * arrive.
     */
    public final void setTimeSource(LongSupplier time) {
        timeSource = time;
    }

    /**
     * Returns true if scoped-ttl has added this state, so that Flink's operator does not use it.
     */
    public final boolean isAuxiliary() {
        return name.startsWith(ExpiringStateStore.STATE_NAME_PREFIX);
    }

    /**
     * Sets a listener for each write or refresh of a map entry or a value, except those by {@link
     * #rewriteTimestamps}.
     */
    public final void setWriteListener(EntryListener listener) {
        writeListener = listener;
    }

    /**
     * Sets the schedule and returns the previous one, for a migration step that was created under
     * an earlier retention.
     */
    public final ExpirySchedule replaceSchedule(ExpirySchedule newSchedule) {
        ExpirySchedule previousSchedule = schedule;
        schedule = newSchedule;
        return previousSchedule;
    }

    /** Passes {@code entry} to the write listener, and returns it. */
    final <T> TtlValue<T> reportWrite(@Nullable Object mapKey, TtlValue<T> entry) {
        EntryListener listener = writeListener;
        if (listener != null) {
            ThrowingRunnable.unchecked(() ->
                            listener.onEntry(
                                    mapKey, entry.getUserValue(), entry.getLastAccessTimestamp()))
                    .run();
        }
        return entry;
    }

    /** Passes each entry of the current key, expired or not, to {@code visitor}. */
    public abstract void visitEntries(EntryListener visitor) throws Exception;

    /** Returns an upper bound on the timestamps of all entries that are not pinned. */
    public final long getLatestTimestamp() {
        return latestTimestamp;
    }

    /**
     * Returns the latest timestamp that the current key's live entries had when they were read.
     * Valid only for a Top-N, immediately after a read that found an entry.
     */
    public final long getLatestReadTimestamp() {
        return latestReadTimestamp;
    }

    /** Returns true if an entry may have been accessed later in its epoch than its timestamp. */
    public final boolean canTimestampLag() {
        return canTimestampLag;
    }

    /** Returns the earliest timestamp that has not expired. */
    public final long getExpiryCutoff() {
        return schedule.getExpiryCutoff(clock.getCurrentTime());
    }

    /**
     * Maps the timestamp of each entry of the current key, including expired ones, and removes the
     * entries that map to {@link #NO_TIMESTAMP}.
     */
    public abstract void rewriteTimestamps(LongUnaryOperator timestampMapper) throws Exception;

    /** Returns the latest timestamp among the current key's entries, expired or not. */
    public final long getLastAccessTime() throws Exception {
        long[] latest = {NO_TIMESTAMP};
        rewriteTimestamps(timestamp -> {
            latest[0] = Math.max(latest[0], timestamp);
            return timestamp;
        });
        return latest[0];
    }

    /** Returns true if the current key has no live entry. */
    public final boolean isExpired() throws Exception {
        return getLastAccessTime() < getExpiryCutoff();
    }

    /** Writes the deferred refreshes to the backend. */
    void flushPendingRefreshes() throws Exception {}

    /** Returns the timestamp for an entry that is written now. */
    public final long getWriteTimestamp() {
        long timestamp = roundUpTimestamp(timeSource.getAsLong());
        return clock.isEventTime()
                        && lastReadKey != null
                        && lastReadKey == context.backend.getCurrentKey()
                ? Math.max(timestamp, latestReadTimestamp)
                : timestamp;
    }

    private long roundUpTimestamp(long time) {
        return Epochs.getStartMillis(time, roundingMillis) + roundingMillis - 1;
    }

    /** Records that an entry is written with {@code timestamp}, and returns that. */
    final long recordTimestamp(long timestamp) {
        if (timestamp != PinnedTimestamps.PINNED) {
            latestTimestamp = Math.max(latestTimestamp, timestamp);
        }
        return timestamp;
    }

    @SuppressWarnings("unchecked")
    final <T> TtlValue<T> createTtlValue(@Nullable T value, long timestamp) {
        recordTimestamp(timestamp);
        if (!(value instanceof Integer || value instanceof Long)) {
            return new TtlValue<>(value, timestamp);
        }
        if (lastCount.getLastAccessTimestamp() != timestamp
                || !value.equals(lastCount.getUserValue())) {
            lastCount = new TtlValue<>(value, timestamp);
        }
        return (TtlValue<T>) lastCount;
    }

    /**
     * Records a read of {@code entry}. Returns false if it has expired, in which case the caller
     * must remove it.
     */
    final boolean recordRead(TtlValue<?> entry) {
        long timestamp = entry.getLastAccessTimestamp();

        if (timestamp < getExpiryCutoff()) {
            context.metrics.recordExpiredEntry();
            return false;
        }
        if (tracksReads && timestamp != PinnedTimestamps.PINNED) {
            Object key = context.backend.getCurrentKey();
            latestReadTimestamp =
                    Math.max(timestamp, key == lastReadKey ? latestReadTimestamp : NO_TIMESTAMP);
            lastReadKey = key;
            clock.recordLastAccess(timestamp);
        }
        return true;
    }

    /**
     * Returns true if {@code entry}, which has just been read, has a timestamp in a different epoch
     * than {@link #getWriteTimestamp}.
     */
    final boolean isFromEarlierEpoch(TtlValue<?> entry) {
        return !schedule.isSameEpoch(entry.getLastAccessTimestamp(), getWriteTimestamp());
    }
}
