// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import io.scopedttl.runtime.flink.RocksDbBackendAccessor;
import io.scopedttl.runtime.hash.Fingerprints;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLongArray;
import org.jspecify.annotations.Nullable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;

/**
 * A Bloom filter of the database's keys, so that a new key needs no database read.
 *
 * <p>It is filled from the database in the background, at startup and whenever it is full: by then
 * compactions have dropped the expired entries. Until the fill completes, and if the keys exceed
 * its capacity, it reports every key as possibly present.
 */
final class KeyFilter implements AutoCloseable {

    /** Separate from the compactions' pool, because reads are slower while a fill is queued. */
    private static final Executor POOL = BackgroundWorker.createPool("scoped-ttl-key-filter");

    private static final int ENTRIES_PER_WORD = 8;

    /** At this multiple of its capacity, the filter has a false positive rate of about 50%. */
    private static final int MAX_LOAD = 3;

    private static final int BACKOFF_PER_FILL_TIME = 20;
    private static final int MAX_WORDS = 1 << 26;

    /**
     * Bounds one native call, which cancellation cannot interrupt. A fill that reaches this limit
     * is retried.
     */
    private static final long MAX_SKIPPED_TOMBSTONES = 1 << 23;

    private final RocksDbBackendAccessor rocks;
    private final BackgroundWorker worker;

    /** Null while there is neither a filter nor a running fill. */
    private @Nullable BitArray bits;

    private boolean isComplete;
    private long entryCount;
    private long maxEntryCount;
    private long nextFillNanos = System.nanoTime();

    KeyFilter(RocksDbBackendAccessor rocks) {
        this.rocks = rocks;
        this.worker = new BackgroundWorker(POOL, rocks.resourceGuard);
    }

    long getSizeBytes() {
        return bits == null ? 0 : (long) bits.words.length() * Long.BYTES;
    }

    boolean mightContain(int stateIndex, CachedKey key, byte[] entryKey, int length) {
        return bits == null
                || !isComplete
                || stateIndex >= bits.columnFamilies.size()
                || bits.containsHash(hashEntry(stateIndex, key.hash, entryKey, 0, length));
    }

    /** Must be called for each entry that is written to the database. */
    void addEntry(int stateIndex, CachedKey key, PackedEntries entries, int index) {
        if (bits == null) {
            return;
        }
        entryCount +=
                bits.addHash(
                        hashEntry(stateIndex, key.hash, WriteBackCache.NO_KEY, 0, 0), isComplete);
        if (entries.getKeyLength(index) > 0) {
            entryCount += bits.addHash(entries.hashKey(index, key.hash + stateIndex), isComplete);
        }
    }

    /**
     * Hashes one entry of a key's map. With an empty {@code entryKey}, the hash represents the
     * operator key itself in that state.
     */
    private static long hashEntry(int stateIndex, long key, byte[] entryKey, int from, int to) {
        return Fingerprints.hashBytes(key + stateIndex, entryKey, from, to);
    }

    /**
     * Activates a finished fill, and starts a new one if the filter is missing, full, or more than
     * a third above {@code targetBytes}.
     */
    void refreshFilter(List<ColumnFamilyHandle> columnFamilies, long targetBytes) {
        int wordCount = (int) Math.min(MAX_WORDS, Math.max(1, targetBytes / Long.BYTES));
        if (bits != null && bits.words.length() > wordCount + wordCount / 3) {
            discardBits();
        }
        if (bits != null && !isComplete && !worker.isRunning()) {
            finishFill(bits);
        }
        if ((bits == null || (isComplete && entryCount > maxEntryCount))
                && System.nanoTime() - nextFillNanos >= 0
                && worker.isReady()) {
            discardBits();
            bits = new BitArray(wordCount, List.copyOf(columnFamilies));
            worker.submitTask(bits::fillFromDatabase);
        }
    }

    private void finishFill(BitArray filledBits) {
        nextFillNanos = System.nanoTime() + BACKOFF_PER_FILL_TIME * filledBits.fillNanos;
        long storedCount = filledBits.storedCount;
        if (storedCount < 0) {
            discardBits();
            return;
        }
        isComplete = true;
        entryCount += storedCount;
        // Only entries that set a new bit are counted, so too high a limit would never be reached.
        long capacity = filledBits.getCapacity();
        maxEntryCount = Math.max(capacity, storedCount + Math.min(storedCount, capacity) / 2);
    }

    private void discardBits() {
        if (bits != null) {
            bits.isDiscarded = true;
        }
        bits = null;
        isComplete = false;
        entryCount = 0;
    }

    @Override
    public void close() {
        discardBits();
    }

    /** The bit array, which the task thread and one background fill write concurrently. */
    private final class BitArray {
        final AtomicLongArray words;
        final List<ColumnFamilyHandle> columnFamilies;
        volatile boolean isDiscarded;

        /** The number of new hashes that the fill added, or -1 unless it has read every key. */
        long storedCount = -1;

        long fillNanos;

        BitArray(int wordCount, List<ColumnFamilyHandle> columnFamilies) {
            this.words = new AtomicLongArray(wordCount);
            this.columnFamilies = columnFamilies;
        }

        long getCapacity() {
            return (long) words.length() * ENTRIES_PER_WORD;
        }

        boolean containsHash(long hash) {
            long mask = getMask(hash);
            return (words.getPlain(getIndex(hash)) & mask) == mask;
        }

        private int addEntry(int stateIndex, long key, byte[] databaseKey, int from) {
            int addedCount = addHash(hashEntry(stateIndex, key, databaseKey, 0, 0), false);
            if (from < databaseKey.length) {
                addedCount +=
                        addHash(
                                hashEntry(stateIndex, key, databaseKey, from, databaseKey.length),
                                false);
            }
            return addedCount;
        }

        /**
         * {@code isOnlyWriter} avoids an atomic update, which would wait for each cache miss in
         * turn.
         */
        int addHash(long hash, boolean isOnlyWriter) {
            if (containsHash(hash)) {
                return 0;
            }
            if (isOnlyWriter) {
                words.setPlain(getIndex(hash), words.getPlain(getIndex(hash)) | getMask(hash));
                return 1;
            }
            words.accumulateAndGet(getIndex(hash), getMask(hash), (word, mask) -> word | mask);
            return 1;
        }

        private int getIndex(long hash) {
            return (int) (((hash >>> Integer.SIZE) * words.length()) >>> Integer.SIZE);
        }

        private long getMask(long hash) {
            return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12) | 1L << (hash >>> 18);
        }

        void fillFromDatabase() throws IOException, RocksDBException {
            long startNanos = System.nanoTime();
            try {
                storedCount = addStoredKeys();
            } finally {
                fillNanos = System.nanoTime() - startNanos;
            }
        }

        /**
         * Adds the database's keys, and returns the number of new hashes, or -1 if aborted. Holds
         * one key in memory at a time, and no value.
         */
        private long addStoredKeys() throws IOException, RocksDBException {
            long count = 0;
            for (int stateIndex = 0;
                    stateIndex < columnFamilies.size() && !isDiscarded;
                    stateIndex++) {
                ColumnFamilyHandle columnFamily = columnFamilies.get(stateIndex);
                try (ReadOptions options = createScanOptions();
                        RocksIterator iterator = rocks.db.newIterator(columnFamily, options)) {
                    for (iterator.seekToFirst(); iterator.isValid(); iterator.next()) {
                        byte[] databaseKey = iterator.key();
                        int length = rocks.parseKey(databaseKey).f1;
                        long keyHash = Fingerprints.hashBytes(0, databaseKey, 0, length);
                        count += addEntry(stateIndex, keyHash, databaseKey, length);
                        if (isDiscarded || count > MAX_LOAD * getCapacity()) {
                            return -1;
                        }
                    }
                    iterator.status();
                }
            }
            return isDiscarded ? -1 : count;
        }
    }

    private static ReadOptions createScanOptions() {
        return new ReadOptions()
                .setFillCache(false)
                .setMaxSkippableInternalKeys(MAX_SKIPPED_TOMBSTONES);
    }
}
