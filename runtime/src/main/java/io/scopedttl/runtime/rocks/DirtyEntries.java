// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import io.scopedttl.runtime.flink.RocksDbBackendAccessor;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.rocksdb.ColumnFamilyHandle;

/**
 * Tracks the cached entries that differ from the database, and writes them in sorted batches, the
 * oldest keys first.
 */
final class DirtyEntries {
    /** This limit and the next bound the time that the flush before a snapshot takes. */
    private static final int MAX_ENTRIES = 80_000;

    private static final int MAX_BYTES = 8 << 20;

    /** A batch has this fraction of the dirty keys, so that the others collect further changes. */
    private static final int BATCH_DIVISOR = 8;

    private final RocksDbBackendAccessor rocks;
    private final List<ColumnFamilyHandle> columnFamilies;
    private final KeyFilter filter;

    /** In the order in which they became dirty. */
    private final Deque<CachedKey> keys = new ArrayDeque<>();

    private int entryCount;
    private long sizeBytes;

    /** True while a batch is being written, and permanently if that write fails. */
    private boolean hasUnwrittenBatch;

    DirtyEntries(
            RocksDbBackendAccessor rocks,
            List<ColumnFamilyHandle> columnFamilies,
            KeyFilter filter) {
        this.rocks = rocks;
        this.columnFamilies = columnFamilies;
        this.filter = filter;
    }

    /**
     * Records that the entry at {@code index} of {@code entries}, which belong to {@code key}, has
     * become dirty.
     */
    void addEntry(CachedKey key, PackedEntries entries, int index) {
        updateCounts(entries, index, 1);
        if (!key.isDirty) {
            key.isDirty = true;
            keys.add(key);
        }
    }

    /** Must be called before a dirty entry is changed or removed. */
    void removeEntry(PackedEntries entries, int index) {
        updateCounts(entries, index, -1);
    }

    private void updateCounts(PackedEntries entries, int index, int sign) {
        entryCount += sign;
        sizeBytes += (long) sign * (entries.getKeyLength(index) + entries.getValueLength(index));
    }

    boolean isFull() {
        return entryCount >= MAX_ENTRIES || sizeBytes >= MAX_BYTES;
    }

    /** Requires a dirty key. */
    void writeNextBatch() throws IOException {
        writeOldestKeys(1 + keys.size() / BATCH_DIVISOR);
    }

    /** Returns true if a key was dirty. */
    boolean writeAll() throws IOException {
        checkNoLostWrites();
        boolean hasDirtyKeys = !keys.isEmpty();
        if (hasDirtyKeys) {
            writeOldestKeys(keys.size());
        }
        return hasDirtyKeys;
    }

    void writeState(CachedKey key, int stateIndex) throws IOException {
        writeBatch(List.of(key), stateIndex, stateIndex + 1);
    }

    private void writeOldestKeys(int keyCount) throws IOException {
        List<CachedKey> batchKeys = new ArrayList<>(keyCount);
        while (batchKeys.size() < keyCount) {
            CachedKey key = keys.remove();
            key.isDirty = false;
            batchKeys.add(key);
        }
        Collections.sort(batchKeys);
        writeBatch(batchKeys, 0, columnFamilies.size());
    }

    private void writeBatch(List<CachedKey> batchKeys, int firstStateIndex, int endStateIndex)
            throws IOException {
        hasUnwrittenBatch = true;
        BatchWriter writer = new BatchWriter(rocks);
        for (int stateIndex = firstStateIndex; stateIndex < endStateIndex; stateIndex++) {
            int columnFamilyId = columnFamilies.get(stateIndex).getID();
            for (CachedKey key : batchKeys) {
                writeEntries(writer, columnFamilyId, stateIndex, key);
            }
        }
        writer.flush();
        hasUnwrittenBatch = false;
    }

    private void writeEntries(BatchWriter writer, int columnFamilyId, int stateIndex, CachedKey key)
            throws IOException {
        PackedEntries entries =
                stateIndex < key.entriesByState.length ? key.entriesByState[stateIndex] : null;
        for (int i = 0; entries != null && i < entries.getCount(); i++) {
            if (entries.hasFlag(i, PackedEntries.DIRTY)) {
                removeEntry(entries, i);
                writer.addEntry(columnFamilyId, key, entries, i);
                if (entries.getValueLength(i) == PackedEntries.ABSENT) {
                    entries.removeEntry(i--);
                } else {
                    filter.addEntry(stateIndex, key, entries, i);
                    entries.setFlags(i, PackedEntries.MAY_BE_STORED);
                }
            }
        }
    }

    /**
     * Throws if an earlier batch failed, because its entries remain marked as written. Its
     * exception may have been caught by the sampler, which does not rethrow it, so no later read or
     * checkpoint may succeed.
     */
    void checkNoLostWrites() throws IOException {
        if (hasUnwrittenBatch) {
            throw new IOException("An earlier write to RocksDB failed");
        }
    }
}
