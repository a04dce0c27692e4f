// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import java.io.IOException;
import java.util.Objects;
import java.util.function.LongUnaryOperator;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.jspecify.annotations.Nullable;

/** A keyed value state whose value expires. */
public class ExpiringValueState<T> extends ExpiringState implements ValueState<T> {
    private final ValueState<TtlValue<T>> delegate;
    private long lastReadTimestamp = NO_TIMESTAMP;

    // A refresh is deferred until the next read or the end of the call, because a write often
    // follows and makes it redundant.
    private @Nullable Object pendingRefreshKey;
    private @Nullable TtlValue<T> pendingRefreshValue;

    ExpiringValueState(
            StateContext context,
            String name,
            ExpirySchedule schedule,
            RefreshPolicy refreshPolicy,
            InternalKvState<Object, VoidNamespace, ?> backendState,
            ValueState<TtlValue<T>> delegate) {
        super(context, name, schedule, refreshPolicy, backendState);
        this.delegate = delegate;
    }

    /**
     * Returns the timestamp of the value that was read last, or {@link #NO_TIMESTAMP} if there was
     * no value.
     */
    public final long getLastReadTimestamp() {
        return lastReadTimestamp;
    }

    /** Returns the stored entry, expired or not. */
    public final @Nullable TtlValue<T> getRawEntry() throws IOException {
        return delegate.value();
    }

    public final void update(T value, long timestamp) throws IOException {
        cancelRefreshOfCurrentKey();
        delegate.update(reportWrite(null, createTtlValue(value, timestamp)));
    }

    @Override
    public @Nullable T value() throws IOException {
        flushPendingRefreshes();
        lastReadTimestamp = NO_TIMESTAMP;
        TtlValue<T> entry = delegate.value();
        if (entry == null) {
            return null;
        }
        if (!recordRead(entry)) {
            delegate.clear();
            return null;
        }
        lastReadTimestamp = entry.getLastAccessTimestamp();
        if ((refreshPolicy == RefreshPolicy.LOOKUP || refreshPolicy == RefreshPolicy.SCAN)
                && isFromEarlierEpoch(entry)) {
            pendingRefreshKey = context.backend.getCurrentKey();
            pendingRefreshValue = createTtlValue(entry.getUserValue(), getWriteTimestamp());
        }
        return entry.getUserValue();
    }

    @Override
    public void update(@Nullable T value) throws IOException {
        if (value == null) {
            clear();
        } else {
            update(value, getWriteTimestamp());
        }
    }

    @Override
    public void clear() {
        cancelRefreshOfCurrentKey();
        delegate.clear();
    }

    private void cancelRefreshOfCurrentKey() {
        if (pendingRefreshKey != null
                && pendingRefreshKey.equals(context.backend.getCurrentKey())) {
            pendingRefreshKey = null;
        }
    }

    @Override
    final void flushPendingRefreshes() throws IOException {
        Object key = pendingRefreshKey;
        if (key != null) {
            pendingRefreshKey = null;
            TtlValue<T> entry = Objects.requireNonNull(pendingRefreshValue);
            context.runWithKey(key, () -> delegate.update(reportWrite(null, entry)));
        }
    }

    @Override
    public final void visitEntries(EntryListener visitor) throws Exception {
        TtlValue<T> entry = delegate.value();
        if (entry != null) {
            visitor.onEntry(null, entry.getUserValue(), entry.getLastAccessTimestamp());
        }
    }

    @Override
    public final void rewriteTimestamps(LongUnaryOperator timestampMapper) throws IOException {
        TtlValue<T> entry = delegate.value();
        if (entry != null) {
            long newTimestamp = timestampMapper.applyAsLong(entry.getLastAccessTimestamp());
            if (newTimestamp == NO_TIMESTAMP) {
                clear();
            } else if (newTimestamp != entry.getLastAccessTimestamp()) {
                cancelRefreshOfCurrentKey();
                delegate.update(createTtlValue(entry.getUserValue(), newTimestamp));
            }
        }
    }
}
