// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.StateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.core.memory.DataOutputViewStreamWrapper;
import org.apache.flink.runtime.state.StateEntry;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.jspecify.annotations.Nullable;

/**
 * A read-only view of a state as the backend stores it. A read refreshes and removes nothing, and
 * loads a bounded number of entries and bytes regardless of the key's state size.
 */
public final class RawState {
    /** A read stops after the entry that exceeds this total size. */
    public static final int MAX_READ_BYTES = 1 << 20;

    private static final int MAX_READ_ENTRIES = 4096;

    private final StateContext context;
    private final State state;
    private final StateDescriptor<?, ?> descriptor;
    private final @Nullable ExpiringState expiringState;

    /** One value, one element of a list or one entry of a map. */
    public final class Entry {
        private final @Nullable Object key;
        private final Object storedValue;

        private Entry(@Nullable Object key, Object storedValue) {
            this.key = key;
            this.storedValue = storedValue;
        }

        public @Nullable Object getMapKey() {
            return key;
        }

        public Object getUserValue() {
            return expiringState == null ? storedValue : ((TtlValue<?>) storedValue).getUserValue();
        }

        /** Returns false for the placeholder of a map or list, whose entries may have expired. */
        public boolean isLoaded() {
            return !(storedValue instanceof UnloadedValue);
        }

        private boolean isLive() {
            return expiringState == null
                    || !isLoaded()
                    || ((TtlValue<?>) storedValue).getLastAccessTimestamp()
                            >= expiringState.getExpiryCutoff();
        }

        /**
         * Returns the serialized size, or zero if serialization fails. A heap job without
         * checkpoints may hold values that cannot be serialized.
         */
        public int getSizeBytes() {
            if (storedValue instanceof UnloadedValue) {
                return ((UnloadedValue) storedValue).sizeBytes;
            }
            DataOutputViewStreamWrapper out =
                    new DataOutputViewStreamWrapper(OutputStream.nullOutputStream());
            try {
                if (descriptor instanceof MapStateDescriptor) {
                    serializeValue(
                            ((MapStateDescriptor<?, ?>) descriptor).getKeySerializer(), key, out);
                    serializeValue(
                            ((MapStateDescriptor<?, ?>) descriptor).getValueSerializer(),
                            storedValue,
                            out);
                } else if (descriptor instanceof ListStateDescriptor) {
                    serializeValue(
                            ((ListStateDescriptor<?>) descriptor).getElementSerializer(),
                            storedValue,
                            out);
                } else {
                    serializeValue(descriptor.getSerializer(), storedValue, out);
                }
                return out.size();
            } catch (IOException | RuntimeException e) {
                return 0;
            }
        }
    }

    RawState(
            StateContext context,
            State state,
            StateDescriptor<?, ?> descriptor,
            @Nullable ExpiringState expiringState) {
        this.context = context;
        this.state = state;
        this.descriptor = descriptor;
        this.expiringState = expiringState;
    }

    @SuppressWarnings("unchecked")
    private static <T> void serializeValue(
            TypeSerializer<T> serializer, @Nullable Object value, DataOutputView out)
            throws IOException {
        serializer.serialize((T) value, out);
    }

    /**
     * Returns the unexpired entries among the current key's first entries, up to {@code
     * MAX_READ_ENTRIES} and {@code MAX_READ_BYTES}.
     */
    public Iterator<Entry> iterateLiveEntries() throws Exception {
        long maxScannedBytes = getScannedBytes() + MAX_READ_BYTES;
        Iterator<Entry> allEntries = iterateEntries();
        return new Iterator<>() {
            private int readCount;
            private @Nullable Entry next;

            @Override
            public boolean hasNext() {
                while (next == null
                        && readCount < MAX_READ_ENTRIES
                        && (readCount == 0 || getScannedBytes() < maxScannedBytes)
                        && allEntries.hasNext()) {
                    Entry entry = allEntries.next();
                    readCount++;
                    next = entry.isLive() ? entry : null;
                }
                return next != null;
            }

            @Override
            public Entry next() {
                Entry entry = hasNext() ? next : null;
                if (entry == null) {
                    throw new NoSuchElementException();
                }
                next = null;
                return entry;
            }
        };
    }

    /**
     * Returns the bytes scanned by the RocksDB cache. Zero on the heap, where a read copies
     * nothing, and on ForSt, where no map is scanned.
     */
    private long getScannedBytes() {
        return context.cache == null ? 0 : context.cache.getScannedBytes();
    }

    private Iterator<Entry> iterateEntries() throws Exception {
        Stream<Entry> allEntries;
        if (!context.isOnHeap() && context.cache == null && !(state instanceof ValueState)) {
            // ForSt loads an entire list, and 128 entries of a map regardless of their size.
            boolean isEmpty = state instanceof MapState && ((MapState<?, ?>) state).isEmpty();
            allEntries =
                    isEmpty ? Stream.empty() : Stream.of(new Entry(null, new UnloadedValue(0)));
        } else if (state instanceof MapState) {
            allEntries =
                    toStream(((MapState<?, ?>) state).entries())
                            .filter(entry -> entry.getValue() != null)
                            .map(entry -> new Entry(entry.getKey(), entry.getValue()));
        } else if (state instanceof ListState) {
            allEntries = streamListElements().map(element -> new Entry(null, element));
        } else {
            allEntries =
                    Stream.ofNullable(((ValueState<?>) state).value())
                            .map(value -> new Entry(null, value));
        }
        return allEntries.iterator();
    }

    /**
     * Streams the list's elements, or one placeholder if it exceeds {@code MAX_READ_BYTES}. RocksDB
     * reads an entire list at once, whereas Flink's operator may only ever append to it.
     */
    private Stream<?> streamListElements() throws Exception {
        int sizeBytes =
                context.cache == null
                        ? 0
                        : context.cache.rocks.getStoredLength(descriptor.getName());
        return sizeBytes > MAX_READ_BYTES
                ? Stream.of(new UnloadedValue(sizeBytes))
                : toStream(((ListState<?>) state).get());
    }

    /**
     * A placeholder that counts as one live entry, for a map or list that may be too large to load.
     */
    private static final class UnloadedValue {
        final int sizeBytes;

        UnloadedValue(int sizeBytes) {
            this.sizeBytes = sizeBytes;
        }
    }

    /** Returns the value of {@code key} in a map state, or empty if it is absent or has expired. */
    @SuppressWarnings("unchecked")
    public Optional<Object> findLiveValue(Object key) throws Exception {
        return Optional.ofNullable(((MapState<Object, ?>) state).get(key))
                .map(storedValue -> new Entry(key, storedValue))
                .filter(Entry::isLive)
                .map(Entry::getUserValue);
    }

    private static <T> Stream<T> toStream(@Nullable Iterable<T> elements) {
        return elements == null
                ? Stream.empty()
                : StreamSupport.stream(elements.spliterator(), false);
    }

    /**
     * Returns the number of entries under all keys: exact on the heap, an estimate on RocksDB, and
     * zero on other backends.
     */
    public long countEntries() throws Exception {
        if (context.cache != null) {
            return context.cache.rocks.estimateEntryCount(descriptor.getName());
        }
        long count = 0;
        if (context.isOnHeap()) {
            InternalKvState.StateIncrementalVisitor<?, ?, ?> keys =
                    ((InternalKvState<?, ?, ?>) state).getStateIncrementalVisitor(Short.MAX_VALUE);
            while (keys.hasNext()) {
                context.checkNotCancelled();
                for (StateEntry<?, ?, ?> key : keys.nextEntries()) {
                    count += countEntries(key.getState());
                }
            }
        }
        return count;
    }

    private int countEntries(Object storedValue) {
        if (state instanceof MapState) {
            return ((Map<?, ?>) storedValue).size();
        }
        return state instanceof ListState ? ((List<?>) storedValue).size() : 1;
    }

    /** Returns the serializer of the keys of this state, which must be a map state. */
    @SuppressWarnings("unchecked")
    public TypeSerializer<Object> getMapKeySerializer() {
        return ((MapStateDescriptor<Object, ?>) descriptor).getKeySerializer();
    }
}
