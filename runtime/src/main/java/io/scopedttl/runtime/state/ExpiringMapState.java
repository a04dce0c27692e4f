// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import java.util.AbstractMap;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.function.BiFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.jspecify.annotations.Nullable;

/** A keyed map state whose entries expire individually. */
public final class ExpiringMapState<K, V> extends ExpiringState implements MapState<K, V> {
    /** Intercepts each non-null value that Flink's operator puts. */
    public interface WriteFilter<K, V> {
        /**
         * Returns true to store {@code value}, or false to remove the entry of {@code key} instead.
         */
        boolean shouldStore(K key, V value) throws Exception;
    }

    private final MapState<K, TtlValue<V>> delegate;
    private @Nullable WriteFilter<K, V> writeFilter;
    private long scanCount;

    ExpiringMapState(
            StateContext context,
            String name,
            ExpirySchedule schedule,
            RefreshPolicy refreshPolicy,
            InternalKvState<Object, VoidNamespace, ?> backendState,
            MapState<K, TtlValue<V>> delegate) {
        super(context, name, schedule, refreshPolicy, backendState);
        this.delegate = delegate;
    }

    public void setWriteFilter(WriteFilter<K, V> writeFilter) {
        this.writeFilter = writeFilter;
    }

    /** Returns the number of scans of this state, over all keys. */
    public long getScanCount() {
        return scanCount;
    }

    /** Returns the stored entry of {@code key}, expired or not. */
    public @Nullable TtlValue<V> getRawEntry(K key) throws Exception {
        return delegate.get(key);
    }

    /** Returns the first stored entry of the current key, expired or not. */
    public @Nullable TtlValue<V> getFirstRawEntry() throws Exception {
        Iterator<Map.Entry<K, TtlValue<V>>> entries = delegate.iterator();
        return entries.hasNext() ? entries.next().getValue() : null;
    }

    /** Returns the current key's entries, expired or not. */
    public Map<K, V> getAllEntries() throws Exception {
        Map<K, V> allEntries = new HashMap<>();
        delegate.iterator()
                .forEachRemaining(
                        entry -> allEntries.put(entry.getKey(), entry.getValue().getUserValue()));
        return allEntries;
    }

    /** Removes the current key's entries, expired or not, whose keys fail {@code predicate}. */
    public void retainKeys(Predicate<K> predicate) throws Exception {
        rewriteEntryTimestamps(entry ->
                predicate.test(entry.getKey())
                        ? entry.getValue().getLastAccessTimestamp()
                        : NO_TIMESTAMP);
    }

    /**
     * Moves the entry of {@code key} to the epoch of {@code timestamp}. Returns true if the entry
     * exists.
     */
    public boolean refreshEntry(K key, long timestamp) throws Exception {
        TtlValue<V> entry = delegate.get(key);
        if (entry != null && !schedule.isSameEpoch(entry.getLastAccessTimestamp(), timestamp)) {
            put(key, entry.getUserValue(), timestamp);
        }
        return entry != null;
    }

    /**
     * Refreshes the entry of {@code key} as if it were written again now, and returns true, unless
     * it is absent or has expired.
     */
    public boolean refreshIfLive(K key) throws Exception {
        TtlValue<V> entry = delegate.get(key);
        if (entry == null) {
            return false;
        }
        if (!recordRead(entry)) {
            remove(key);
            return false;
        }
        if (isFromEarlierEpoch(entry)) {
            put(key, entry.getUserValue(), getWriteTimestamp());
        }
        return true;
    }

    public void put(K key, @Nullable V value, long timestamp) throws Exception {
        delegate.put(key, reportWrite(key, createTtlValue(value, timestamp)));
    }

    @Override
    public @Nullable V get(K key) throws Exception {
        TtlValue<V> entry = getLiveEntry(key);
        return entry == null ? null : entry.getUserValue();
    }

    @Override
    public boolean contains(K key) throws Exception {
        return getLiveEntry(key) != null;
    }

    private @Nullable TtlValue<V> getLiveEntry(K key) throws Exception {
        TtlValue<V> entry = delegate.get(key);
        if (entry == null) {
            return null;
        }
        if (!recordRead(entry)) {
            remove(key);
            return null;
        }
        if (refreshPolicy != RefreshPolicy.NONE && isFromEarlierEpoch(entry)) {
            put(key, entry.getUserValue(), getWriteTimestamp());
        }
        return entry;
    }

    @Override
    public void put(K key, @Nullable V value) throws Exception {
        if (writeFilter == null || value == null || writeFilter.shouldStore(key, value)) {
            put(key, value, getWriteTimestamp());
        } else {
            remove(key);
        }
    }

    @Override
    public void putAll(@Nullable Map<K, V> map) throws Exception {
        if (map != null) {
            for (Map.Entry<K, V> entry : map.entrySet()) {
                put(entry.getKey(), entry.getValue());
            }
        }
    }

    @Override
    public void remove(K key) throws Exception {
        delegate.remove(key);
    }

    @Override
    public Iterable<Map.Entry<K, V>> entries() throws Exception {
        return scanLiveEntries(
                (entry, value) -> new AbstractMap.SimpleEntry<>(entry.getKey(), value));
    }

    @Override
    public Iterable<K> keys() throws Exception {
        return scanLiveEntries((entry, value) -> entry.getKey());
    }

    @Override
    public Iterable<V> values() throws Exception {
        return scanLiveEntries((entry, value) -> value);
    }

    @Override
    public Iterator<Map.Entry<K, V>> iterator() throws Exception {
        return entries().iterator();
    }

    @Override
    public boolean isEmpty() throws Exception {
        return !values().iterator().hasNext();
    }

    @Override
    public void clear() {
        delegate.clear();
    }

    @Override
    public void visitEntries(EntryListener visitor) throws Exception {
        for (Map.Entry<K, TtlValue<V>> entry : delegate.entries()) {
            context.checkNotCancelled();
            TtlValue<V> value = entry.getValue();
            visitor.onEntry(entry.getKey(), value.getUserValue(), value.getLastAccessTimestamp());
        }
    }

    @Override
    public void rewriteTimestamps(LongUnaryOperator timestampMapper) throws Exception {
        rewriteEntryTimestamps(
                entry -> timestampMapper.applyAsLong(entry.getValue().getLastAccessTimestamp()));
    }

    private void rewriteEntryTimestamps(ToLongFunction<Map.Entry<K, TtlValue<V>>> timestampMapper)
            throws Exception {
        boolean hasRemainingEntries = false;
        Iterator<Map.Entry<K, TtlValue<V>>> entries = delegate.iterator();
        while (entries.hasNext()) {
            context.checkNotCancelled();
            Map.Entry<K, TtlValue<V>> entry = entries.next();
            TtlValue<V> value = entry.getValue();
            long newTimestamp = timestampMapper.applyAsLong(entry);
            hasRemainingEntries |= newTimestamp != NO_TIMESTAMP;
            if (newTimestamp == NO_TIMESTAMP) {
                entries.remove();
            } else if (newTimestamp != value.getLastAccessTimestamp()) {
                entry.setValue(createTtlValue(value.getUserValue(), newTimestamp));
            }
        }
        if (!hasRemainingEntries && context.isOnHeap()) {
            delegate.clear();
        }
    }

    private <R> Iterable<R> scanLiveEntries(BiFunction<Map.Entry<K, ?>, V, R> projection)
            throws Exception {
        scanCount++;
        Iterable<Map.Entry<K, TtlValue<V>>> entries = delegate.entries();
        return entries == null
                ? Collections.emptyList()
                : () -> new LiveEntryIterator<>(entries.iterator(), projection);
    }

    /** Iterates over the live entries, and removes the expired ones that it encounters. */
    private final class LiveEntryIterator<R> implements Iterator<R> {
        private final Iterator<Map.Entry<K, TtlValue<V>>> entries;
        private final BiFunction<Map.Entry<K, ?>, V, R> projection;
        private Map.@Nullable Entry<K, TtlValue<V>> next;
        private boolean canRemove;

        LiveEntryIterator(
                Iterator<Map.Entry<K, TtlValue<V>>> entries,
                BiFunction<Map.Entry<K, ?>, V, R> projection) {
            this.entries = entries;
            this.projection = projection;
        }

        @Override
        public boolean hasNext() {
            canRemove = false;
            while (next == null && entries.hasNext()) {
                Map.Entry<K, TtlValue<V>> entry = entries.next();
                TtlValue<V> value = entry.getValue();
                if (!recordRead(value)) {
                    entries.remove();
                    continue;
                }
                if (refreshPolicy == RefreshPolicy.SCAN && isFromEarlierEpoch(value)) {
                    entry.setValue(
                            reportWrite(
                                    entry.getKey(),
                                    createTtlValue(value.getUserValue(), getWriteTimestamp())));
                }
                next = entry;
            }
            return next != null;
        }

        @Override
        public R next() {
            if (!hasNext() || next == null) {
                throw new NoSuchElementException();
            }
            R result = projection.apply(next, next.getValue().getUserValue());
            next = null;
            canRemove = true;
            return result;
        }

        @Override
        public void remove() {
            if (!canRemove) {
                throw new IllegalStateException("remove() must come right after next()");
            }
            entries.remove();
        }
    }
}
