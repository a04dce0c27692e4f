// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import java.nio.file.Path;
import java.util.Random;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RateLimiter;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** Simulates another job's RocksDB instance, whose compaction is throttled until {@link #close}. */
final class CompactingDatabase implements AutoCloseable {
    static {
        RocksDB.loadLibrary();
    }

    /** The number of level-0 files that triggers a compaction. */
    private static final int FILE_COUNT = 4;

    private final RateLimiter rateLimiter = new RateLimiter(10_000);
    private final Options options =
            new Options().setCreateIfMissing(true).setDisableAutoCompactions(true);
    private final RocksDB db;

    CompactingDatabase(Path directory) throws Exception {
        Random random = new Random(0);
        byte[] value = new byte[10_000];
        try (RocksDB initialDb = RocksDB.open(options, directory.toString());
                FlushOptions flush = new FlushOptions()) {
            for (int file = 0; file < FILE_COUNT; file++) {
                for (int key = 0; key < 256; key++) {
                    random.nextBytes(value);
                    initialDb.put(new byte[] {(byte) key}, value);
                }
                initialDb.flush(flush);
            }
        }
        db =
                RocksDB.open(
                        options.setDisableAutoCompactions(false).setRateLimiter(rateLimiter),
                        directory.toString());
        while (!isCompacting()) {
            Thread.sleep(10);
        }
    }

    boolean isCompacting() throws RocksDBException {
        return db.getLongProperty("rocksdb.num-running-compactions") > 0;
    }

    @Override
    public void close() {
        rateLimiter.setBytesPerSecond(Integer.MAX_VALUE);
        db.close();
        options.close();
        rateLimiter.close();
    }
}
