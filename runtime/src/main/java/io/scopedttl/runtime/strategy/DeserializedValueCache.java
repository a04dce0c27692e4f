// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.memory.MemoryShare;
import io.scopedttl.runtime.state.StateContext;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.util.function.BiConsumerWithException;
import org.jspecify.annotations.Nullable;

/**
 * A write-back LRU cache of deserialized state values, by the current key and by a map key of the
 * type {@code K}. It is for collections that Flink would deserialize and serialize for each row.
 */
final class DeserializedValueCache<K, V, E extends Exception> {
    /** The heap size of the objects around a row's bytes, and of a collection's entry for it. */
    private static final long ROW_OVERHEAD_BYTES = 200;

    private final StateContext context;
    private final BiConsumerWithException<K, V, E> writer;
    private final MemoryShare share;
    private final Map<Tuple2<Object, K>, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private long totalBytes;

    /** The most recently used entry, which saves the lookup for a write after its read. */
    private @Nullable Entry newestEntry;

    private final class Entry {
        final Object key;
        final K mapKey;
        V value;
        long sizeBytes;
        boolean isDirty;

        Entry(Object key, K mapKey, V value) {
            this.key = key;
            this.mapKey = mapKey;
            this.value = value;
        }

        void writeIfDirty() throws E {
            if (isDirty) {
                isDirty = false;
                context.runWithKey(key, () -> writer.accept(mapKey, value));
            }
        }
    }

    /** {@code writer} writes a value of the current key to the state. */
    DeserializedValueCache(StateContext context, BiConsumerWithException<K, V, E> writer) {
        this.context = context;
        this.writer = writer;
        share = context.budget.createShare();
    }

    /** {@code row} must be binary, as each key is. */
    static long getHeapBytes(RowData row) {
        return ROW_OVERHEAD_BYTES + ((BinaryRowData) row).getSizeInBytes();
    }

    @Nullable V getValue(K mapKey) {
        Entry entry = findEntry(mapKey);
        return entry == null ? null : entry.value;
    }

    /** Caches {@code value}, which takes {@code valueBytes} of the heap with {@code mapKey}. */
    void putValue(K mapKey, V value, long valueBytes) throws E {
        Entry entry = findEntry(mapKey);
        if (entry == null) {
            entry = new Entry(context.backend.getCurrentKey(), mapKey, value);
            entries.put(Tuple2.of(entry.key, mapKey), entry);
            newestEntry = entry;
        }
        totalBytes -= entry.sizeBytes;
        entry.value = value;
        entry.sizeBytes = valueBytes + getHeapBytes((RowData) entry.key);
        entry.isDirty = true;
        totalBytes += entry.sizeBytes;
        // The newest entry stays, as Flink would load all of it again for its next row.
        while (entries.size() > 1 && !share.tryReserve(totalBytes)) {
            Entry oldest = entries.values().iterator().next();
            oldest.writeIfDirty();
            removeEntry(oldest);
        }
    }

    /** Removes a value without writing it. */
    void discardValue(K mapKey) {
        Entry entry = findEntry(mapKey);
        if (entry != null) {
            removeEntry(entry);
            newestEntry = null;
        }
    }

    /** Writes each changed value to the state. */
    void flush() throws E {
        for (Entry entry : entries.values()) {
            entry.writeIfDirty();
        }
    }

    private @Nullable Entry findEntry(K mapKey) {
        Object key = context.backend.getCurrentKey();
        Entry entry = newestEntry;
        if (entry != null
                && Objects.equals(entry.mapKey, mapKey)
                && Objects.equals(entry.key, key)) {
            return entry;
        }
        entry = entries.isEmpty() ? null : entries.get(Tuple2.of(key, mapKey));
        if (entry != null) {
            newestEntry = entry;
        }
        return entry;
    }

    private void removeEntry(Entry entry) {
        entries.remove(Tuple2.of(entry.key, entry.mapKey));
        totalBytes -= entry.sizeBytes;
    }
}
