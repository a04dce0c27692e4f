// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import io.scopedttl.runtime.flink.RocksDbBackendAccessor;
import io.scopedttl.runtime.memory.MemoryShare;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDBException;

/**
 * Caches the serialized entries of an operator's active keys in front of RocksDB. It is independent
 * of expiry.
 *
 * <p>Dirty entries are written in sorted batches: when they reach a limit, when a dirty key is
 * evicted, and before any other code reads the database.
 */
public final class WriteBackCache implements AutoCloseable {
    static final byte[] NO_KEY = {};

    private static final int FILTER_BUDGET_DIVISOR = 4;
    private static final int STATE_BUDGET_DIVISOR = 8;
    private static final int MAX_ENTRIES_PER_STATE = 8192;
    private static final int NEW_KEYS_PER_REFRESH = 256;

    /**
     * Low, because a new key follows the idle ones in its bucket, and each of them is a CPU cache
     * miss.
     */
    private static final float KEY_TABLE_LOAD_FACTOR = 0.25f;

    public final RocksDbBackendAccessor rocks;
    private final KeyedStateBackend<Object> backend;
    private final MemoryShare share;
    private final KeyFilter filter;
    private final DirtyEntries dirtyEntries;
    private final MapPageReader pageReader;
    private final List<ColumnFamilyHandle> columnFamilies = new ArrayList<>();
    private final Map<CachedKey, CachedKey> keys = new HashMap<>(0, KEY_TABLE_LOAD_FACTOR);

    /** The keys in eviction order, for the second-chance algorithm. */
    private final Deque<CachedKey> evictionQueue = new ArrayDeque<>();

    private final DataInputDeserializer input = new DataInputDeserializer();
    private final Counter hits;
    private final Counter misses;
    private long sizeBytes;
    private long maxSizeBytes;
    private long newKeyCount;

    private boolean isWriteThrough;

    private @Nullable Object backendKey;
    private @Nullable CachedKey currentKey;

    public WriteBackCache(
            KeyedStateBackend<Object> backend, MemoryShare share, MetricGroup metrics) {
        this.backend = backend;
        this.share = share;
        this.rocks = new RocksDbBackendAccessor(backend);
        this.filter = new KeyFilter(rocks);
        this.dirtyEntries = new DirtyEntries(rocks, columnFamilies, filter);
        this.pageReader =
                new MapPageReader(rocks, page -> canCache(page.getCount(), page.getSizeBytes()));
        this.hits = metrics.counter("cacheHits");
        this.misses = metrics.counter("cacheMisses");
        metrics.gauge("cacheBytes", () -> sizeBytes + filter.getSizeBytes());
    }

    /**
     * Returns the backend state {@code stored} wrapped by this cache. A list state is returned
     * unwrapped, because RocksDB appends to it without a read.
     */
    @SuppressWarnings("unchecked")
    public State wrapState(String stateName, State stored) {
        if (!(stored instanceof MapState || stored instanceof ValueState)) {
            return stored;
        }
        columnFamilies.add(rocks.getColumnFamily(stateName));
        return stored instanceof MapState
                ? new CachedMapState<>(
                        this,
                        columnFamilies.size() - 1,
                        (InternalMapState<Object, VoidNamespace, Object, Object>) stored)
                : new CachedValueState<>(
                        this,
                        columnFamilies.size() - 1,
                        (InternalKvState<Object, VoidNamespace, Object>) stored);
    }

    /**
     * Returns the index of the state in {@code columnFamily}, or -1 if that state is not cached.
     */
    int findStateIndex(ColumnFamilyHandle columnFamily) {
        return columnFamilies.indexOf(columnFamily);
    }

    private CachedKey getCurrentKey() throws IOException {
        if (currentKey == null || backendKey != backend.getCurrentKey()) {
            backendKey = backend.getCurrentKey();
            CachedKey lookupKey = new CachedKey(rocks.serializeCurrentKey());
            CachedKey existingKey = keys.putIfAbsent(lookupKey, lookupKey);
            currentKey = existingKey == null ? lookupKey : existingKey;
            if (existingKey == null) {
                evictionQueue.add(lookupKey);
                sizeBytes += CachedKey.OVERHEAD_BYTES + lookupKey.bytes.length;
                if (newKeyCount++ % NEW_KEYS_PER_REFRESH == 0) {
                    refreshLimits();
                }
            } else {
                existingKey.isReferenced = true;
            }
        }
        return currentKey;
    }

    private void refreshLimits() {
        long availableBytes = share.reserveAvailableBytes();
        filter.refreshFilter(columnFamilies, availableBytes / FILTER_BUDGET_DIVISOR);
        maxSizeBytes = availableBytes - filter.getSizeBytes();
    }

    /** Evicts entries to release memory that is now granted to other operators of the slot. */
    public void trimToBudget() throws IOException {
        refreshLimits();
        evictToLimit();
    }

    /**
     * Returns the current key's cached entries for {@code stateIndex}. They are valid until the
     * next call of this method.
     */
    PackedEntries getEntries(int stateIndex) throws IOException {
        dirtyEntries.checkNoLostWrites();
        CachedKey key = getCurrentKey();
        evictToLimit();
        if (stateIndex >= key.entriesByState.length) {
            key.entriesByState = Arrays.copyOf(key.entriesByState, columnFamilies.size());
        }
        PackedEntries entries = key.entriesByState[stateIndex];
        if (entries == null) {
            entries = new PackedEntries();
            entries.isComplete = !filter.mightContain(stateIndex, key, NO_KEY, 0);
            key.entriesByState[stateIndex] = entries;
            sizeBytes += entries.getSizeBytes();
        } else if (entries.getCount() > 1
                && !canCache(entries.getCount(), entries.getSizeBytes())) {
            entries.fitsInCache = false;
            evictState(stateIndex, entries);
        }
        return entries;
    }

    boolean canCache(int entries, long size) {
        return entries <= MAX_ENTRIES_PER_STATE && size <= maxSizeBytes / STATE_BUDGET_DIVISOR;
    }

    private boolean mightBeInDatabase(
            int stateIndex, PackedEntries entries, byte[] key, int keyLength) throws IOException {
        return !entries.isComplete
                && filter.mightContain(stateIndex, getCurrentKey(), key, keyLength);
    }

    /**
     * Returns the value for the first {@code keyLength} bytes of {@code key}, or null. It must be
     * read before the next call.
     */
    @Nullable DataInputView getValue(int stateIndex, byte[] key, int keyLength) throws IOException {
        PackedEntries entries = getEntries(stateIndex);
        int index = entries.findIndex(key, keyLength);
        if (index >= 0 || !mightBeInDatabase(stateIndex, entries, key, keyLength)) {
            hits.inc();
            return index >= 0 ? entries.readValue(index, input) : null;
        }
        misses.inc();
        try {
            byte[] value =
                    rocks.db.get(
                            columnFamilies.get(stateIndex),
                            getCurrentKey().buildDatabaseKey(key, keyLength));
            sizeBytes -= entries.getSizeBytes();
            entries.insertStoredEntry(-index - 1, key, 0, keyLength, value);
            sizeBytes += entries.getSizeBytes();
            return entries.readValue(-index - 1, input);
        } catch (RocksDBException e) {
            throw new IOException("Reading from RocksDB failed", e);
        }
    }

    /**
     * Stores {@code entry}, which contains the key followed by the value. A {@code valueLength} of
     * {@link PackedEntries#ABSENT} removes the entry.
     */
    void putEntry(int stateIndex, byte[] entry, int keyLength, int valueLength) throws IOException {
        PackedEntries entries = getEntries(stateIndex);
        int index = entries.findIndex(entry, keyLength);
        boolean stored =
                index >= 0
                        ? entries.hasFlag(index, PackedEntries.MAY_BE_STORED)
                        : mightBeInDatabase(stateIndex, entries, entry, keyLength);
        if (index >= 0
                ? entries.hasValue(index, entry, keyLength, valueLength)
                : valueLength == PackedEntries.ABSENT && !stored) {
            return;
        }
        sizeBytes -= entries.getSizeBytes();
        if (index < 0) {
            index = -index - 1;
            entries.insertEntry(index, entry, 0, keyLength, valueLength);
        } else if (entries.hasFlag(index, PackedEntries.DIRTY)) {
            dirtyEntries.removeEntry(entries, index);
        }
        entries.setValue(index, entry, keyLength, valueLength);
        sizeBytes += entries.getSizeBytes();
        if (valueLength == PackedEntries.ABSENT && !stored) {
            entries.removeEntry(index);
            return;
        }
        entries.setFlags(index, PackedEntries.DIRTY | (stored ? PackedEntries.MAY_BE_STORED : 0));
        dirtyEntries.addEntry(getCurrentKey(), entries, index);
        if (isWriteThrough) {
            flush();
        }
        while (dirtyEntries.isFull()) {
            writeNextBatch();
        }
    }

    private void writeNextBatch() throws IOException {
        dirtyEntries.writeNextBatch();
        refreshLimits();
    }

    void removeEntry(int stateIndex, PackedEntries entries, int index) throws IOException {
        putEntry(
                stateIndex,
                entries.copyKey(index, NO_KEY),
                entries.getKeyLength(index),
                PackedEntries.ABSENT);
    }

    /** Reads a page of the current key's map from the database, as {@link MapPageReader} does. */
    PackedEntries readPage(int stateIndex, PackedEntries cached, byte[] startKey, int maxEntries)
            throws IOException {
        evictState(stateIndex, cached);
        misses.inc();
        return pageReader.readPage(
                columnFamilies.get(stateIndex), getCurrentKey(), startKey, maxEntries);
    }

    /** Returns the bytes that map scans have read from the database so far. */
    public long getScannedBytes() {
        return pageReader.getScannedBytes();
    }

    /** Replaces the entries of {@code cached} with those of a complete map. */
    void cacheCompleteMap(PackedEntries cached, PackedEntries whole) {
        sizeBytes -= cached.getSizeBytes();
        cached.replaceEntries(whole);
        sizeBytes += cached.getSizeBytes();
    }

    void recordHit() {
        hits.inc();
    }

    /** Evicts one state of the current key, after writing its dirty entries. */
    void evictState(int stateIndex, PackedEntries entries) throws IOException {
        if (IntStream.range(0, entries.getCount())
                .anyMatch(index -> entries.hasFlag(index, PackedEntries.DIRTY))) {
            dirtyEntries.writeState(getCurrentKey(), stateIndex);
        }
        sizeBytes -= entries.getSizeBytes();
        entries.clear();
        sizeBytes += entries.getSizeBytes();
    }

    private void evictToLimit() throws IOException {
        while (sizeBytes > maxSizeBytes && evictionQueue.size() > 1) {
            CachedKey oldest = evictionQueue.remove();
            if (oldest.isReferenced || oldest == currentKey) {
                oldest.isReferenced = false;
                evictionQueue.add(oldest);
                continue;
            }
            while (oldest.isDirty) {
                writeNextBatch();
            }
            keys.remove(oldest);
            sizeBytes -= CachedKey.OVERHEAD_BYTES + oldest.bytes.length;
            for (PackedEntries entries : oldest.entriesByState) {
                sizeBytes -= entries == null ? 0 : entries.getSizeBytes();
            }
        }
    }

    /** Writes all changes to the database. */
    public void flush() throws IOException {
        if (dirtyEntries.writeAll()) {
            refreshLimits();
        }
    }

    /**
     * Flushes, and sets whether each change is written at once. Some operators write state during a
     * snapshot, which must include those writes.
     */
    public void setWriteThrough(boolean isEnabled) throws IOException {
        isWriteThrough = isEnabled;
        flush();
    }

    @Override
    public void close() {
        filter.close();
    }
}
