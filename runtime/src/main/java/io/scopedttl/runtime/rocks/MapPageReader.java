// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import io.scopedttl.runtime.flink.RocksDbBackendAccessor;
import java.io.IOException;
import java.util.function.Predicate;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/** Reads a key's map from the database in pages of bounded entries and bytes. */
final class MapPageReader {

    /** The number of entries that Flink reads for a scan that stops at the first entry. */
    static final int PAGE_ENTRIES = 128;

    private static final int PAGE_BYTES = 256 << 10;

    private final RocksDbBackendAccessor rocks;
    private final Predicate<PackedEntries> fitsCache;
    private long scannedBytes;

    MapPageReader(RocksDbBackendAccessor rocks, Predicate<PackedEntries> fitsCache) {
        this.rocks = rocks;
        this.fitsCache = fitsCache;
    }

    long getScannedBytes() {
        return scannedBytes;
    }

    /**
     * Reads at most {@code maxEntries}, starting at the map key {@code startKey}. If that is more
     * than {@link #PAGE_ENTRIES}, the page may exceed its usual size for as long as it fits the
     * cache. A page that reaches the end of the map is marked complete.
     */
    PackedEntries readPage(
            ColumnFamilyHandle columnFamily, CachedKey key, byte[] startKey, int maxEntries)
            throws IOException {
        PackedEntries page = new PackedEntries();
        int prefixLength = key.bytes.length;
        try (RocksIterator iterator = rocks.db.newIterator(columnFamily, rocks.readOptions)) {
            for (iterator.seek(key.buildDatabaseKey(startKey, startKey.length));
                    iterator.isValid();
                    iterator.next()) {
                byte[] databaseKey = iterator.key();
                if (!RocksDbBackendAccessor.hasPrefix(databaseKey, key.bytes)) {
                    break;
                }
                byte[] value = iterator.value();
                scannedBytes += databaseKey.length + value.length;
                page.insertStoredEntry(
                        page.getCount(),
                        databaseKey,
                        prefixLength,
                        databaseKey.length - prefixLength,
                        value);
                if (isFull(page, maxEntries)) {
                    return page;
                }
            }
            iterator.status();
            page.isComplete = true;
            return page;
        } catch (RocksDBException e) {
            throw new IOException("Reading from RocksDB failed", e);
        }
    }

    private boolean isFull(PackedEntries page, int maxEntries) {
        boolean hasPageSize = page.getCount() >= PAGE_ENTRIES || page.getSizeBytes() >= PAGE_BYTES;
        return page.getCount() == maxEntries
                || (hasPageSize && (maxEntries <= PAGE_ENTRIES || !fitsCache.test(page)));
    }
}
