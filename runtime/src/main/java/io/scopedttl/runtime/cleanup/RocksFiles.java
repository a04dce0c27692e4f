// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.cleanup;

import io.scopedttl.runtime.flink.RocksDbBackendAccessor;
import io.scopedttl.runtime.rocks.BackgroundWorker;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import org.apache.flink.util.function.ThrowingRunnable;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.CompactionOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.FlushOptions;
import org.rocksdb.LevelMetaData;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileMetaData;

/**
 * Lists, flushes and compacts the files of one RocksDB state. These calls may block or fail, so
 * they belong in {@link #runInBackground}. RocksDB's own compactions share one queue for all
 * databases, and cancelling a task cannot take one out of that queue.
 */
final class RocksFiles implements AutoCloseable {

    private static final Executor POOL = BackgroundWorker.createPool("scoped-ttl-compaction");

    private static final long MIN_OUTPUT_FILE_LIMIT_BYTES = 16 << 20;

    private final RocksDB db;
    private final ColumnFamilyHandle columnFamily;
    private final BackgroundWorker worker;
    private volatile boolean closed;

    RocksFiles(RocksDbBackendAccessor rocks, String stateName) {
        this.db = rocks.db;
        this.columnFamily = rocks.getColumnFamily(stateName);
        this.worker = new BackgroundWorker(POOL, rocks.resourceGuard);
    }

    boolean isReady() {
        return worker.isReady();
    }

    boolean isClosed() {
        return closed;
    }

    /** Submits {@code task} to the background worker. Requires {@link #isReady}. */
    void runInBackground(ThrowingRunnable<Exception> task) {
        worker.submitTask(() -> {
            if (!closed) {
                task.run();
            }
        });
    }

    /** Returns a number that changes with each flush and compaction. */
    long getVersion() throws RocksDBException {
        return db.getLongProperty(columnFamily, "rocksdb.current-super-version-number");
    }

    /** Returns the files from the newest to the oldest. */
    List<SstFile> listFiles() {
        List<SstFile> files = new ArrayList<>();
        for (LevelMetaData level : db.getColumnFamilyMetaData(columnFamily).levels()) {
            for (SstFileMetaData file : level.files()) {
                files.add(new SstFile(file, level.level()));
            }
        }
        return files;
    }

    static long sumProperty(List<SstFile> files, ToLongFunction<SstFile> property) {
        return files.stream().mapToLong(property).sum();
    }

    /**
     * Flushes the memtable to a file. Returns false without flushing if RocksDB is behind with its
     * own flushes or compactions, because another file would then stall the operator's writes.
     */
    boolean tryFlush() throws RocksDBException {
        if (db.getLongProperty(columnFamily, "rocksdb.num-immutable-mem-table") > 0
                || db.getLongProperty(columnFamily, "rocksdb.is-write-stopped") > 0
                || db.getLongProperty(columnFamily, "rocksdb.actual-delayed-write-rate") > 0) {
            return false;
        }
        // Without allowWriteStall, the call would wait in RocksDB's shared compaction queue.
        try (FlushOptions options =
                new FlushOptions().setWaitForFlush(true).setAllowWriteStall(true)) {
            db.flush(options, columnFamily);
        }
        return true;
    }

    /**
     * Merges the files, which are in the order of {@link #listFiles}, into the level of the last.
     */
    void compactFiles(List<SstFile> files) throws RocksDBException {
        SstFile last = files.get(files.size() - 1);
        try (CompactionOptions options =
                new CompactionOptions()
                        // Despite its name, this constant selects the state's configured
                        // compression.
                        .setCompression(CompressionType.DISABLE_COMPRESSION_OPTION)
                        .setOutputFileSizeLimit(
                                Math.max(MIN_OUTPUT_FILE_LIMIT_BYTES, last.sizeBytes))) {
            db.compactFiles(
                    options,
                    columnFamily,
                    files.stream().map(file -> file.name).collect(Collectors.toList()),
                    last.level,
                    0,
                    null);
        }
    }

    @Override
    public void close() {
        closed = true;
        if (worker.isRunning()) {
            db.cancelAllBackgroundWork(false);
        }
    }
}
