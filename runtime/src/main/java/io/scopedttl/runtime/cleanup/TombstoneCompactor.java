// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.cleanup;

import io.scopedttl.runtime.rocks.WriteBackCache;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.rocksdb.RocksDBException;

/** Frees the space of the entries that were deleted from one RocksDB state. */
final class TombstoneCompactor implements AutoCloseable {
    private final WriteBackCache cache;
    private final RocksFiles files;

    /** Set again by a background compaction that must be retried. */
    private volatile boolean hasTombstones;

    /** A range tombstone counts as one, however many entries it covers. */
    private final AtomicLong pendingRangeDeletionCount = new AtomicLong();

    TombstoneCompactor(WriteBackCache cache, String stateName) {
        this.cache = cache;
        this.files = new RocksFiles(cache.rocks, stateName);
    }

    void recordDeletion() {
        hasTombstones = true;
    }

    void recordRangeDeletion() {
        pendingRangeDeletionCount.incrementAndGet();
        recordDeletion();
    }

    /** Starts a compaction in the background if a deletion has been recorded since the last one. */
    void startIfNeeded() throws IOException {
        if (hasTombstones && files.isReady()) {
            hasTombstones = false;
            cache.flush();
            files.runInBackground(this::dropTombstones);
        }
    }

    /**
     * Rewrites all files if more than a third of their entries are tombstones, or a range was
     * deleted.
     */
    private void dropTombstones() throws RocksDBException {
        boolean isDone = false;
        long rangeDeletionCount = pendingRangeDeletionCount.get();
        try {
            if (files.tryFlush()) {
                List<SstFile> sstFiles = files.listFiles();
                if ((rangeDeletionCount > 0 && !sstFiles.isEmpty())
                        || 3 * RocksFiles.sumProperty(sstFiles, file -> file.tombstoneCount)
                                > RocksFiles.sumProperty(sstFiles, file -> file.entryCount)) {
                    files.compactFiles(sstFiles);
                }
                pendingRangeDeletionCount.addAndGet(-rangeDeletionCount);
                isDone = true;
            }
        } finally {
            if (!isDone) {
                hasTombstones = true;
            }
        }
    }

    @Override
    public void close() {
        files.close();
    }
}
