// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.cleanup;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileReader;
import org.rocksdb.SstFileReaderIterator;

/** The distribution of the timestamps in an SST file. A file never changes, so it is read once. */
final class SstTimestampSample {

    private static final int RANGE_COUNT = 8;
    private static final int MAX_ENTRIES_PER_RANGE = 256;
    private static final int MAX_BYTES_PER_RANGE = 256 << 10;
    private static final int QUANTILE_COUNT = 32;

    /** Receives the start of a key or value, so that a large one is never copied to the heap. */
    private static final ThreadLocal<ByteBuffer> PREFIX_BUFFER =
            ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(2 * Long.BYTES));

    /** The timestamp quantiles in ascending order. Empty if the file contains only tombstones. */
    private final long[] quantiles;

    /**
     * @param timestampOffset the offset of the timestamp in a value
     */
    SstTimestampSample(SstFile file, int timestampOffset) throws RocksDBException {
        LongStream.Builder timestamps = LongStream.builder();
        try (Options options = new Options().setMergeOperatorName("stringappendtest");
                SstFileReader reader = new SstFileReader(options);
                ReadOptions readOptions = new ReadOptions()) {
            reader.open(file.directory + file.name);
            try (SstFileReaderIterator entries = reader.newIterator(readOptions)) {
                for (int range = 0; range < RANGE_COUNT; range++) {
                    // Keys start with their key group, so they are spread evenly.
                    int prefixSpan = file.lastKeyPrefix - file.firstKeyPrefix;
                    int prefix = file.firstKeyPrefix + prefixSpan * range / RANGE_COUNT;
                    entries.seek(ByteBuffer.allocate(Short.BYTES).putShort((short) prefix).array());
                    readRange(entries, timestampOffset, timestamps);
                }
            }
        }
        long[] sorted = timestamps.build().sorted().toArray();
        quantiles =
                IntStream.range(0, sorted.length == 0 ? 0 : QUANTILE_COUNT)
                        .mapToLong(i ->
                                sorted[Math.round(i * (sorted.length - 1f) / (QUANTILE_COUNT - 1))])
                        .toArray();
    }

    private static void readRange(
            SstFileReaderIterator entries, int timestampOffset, LongStream.Builder timestamps)
            throws RocksDBException {
        ByteBuffer buffer = PREFIX_BUFFER.get();
        long bytesRead = 0;
        for (int count = 0; count < MAX_ENTRIES_PER_RANGE && entries.isValid(); count++) {
            bytesRead += entries.key(buffer.clear());
            bytesRead += entries.value(buffer.clear());
            timestamps.add(buffer.getLong(timestampOffset));
            if (bytesRead >= MAX_BYTES_PER_RANGE) {
                return;
            }
            entries.next();
        }
        entries.status();
    }

    boolean isEmpty() {
        return quantiles.length == 0;
    }

    /** Returns the fraction of timestamps up to {@code time}, or 1 if the file has none. */
    double getFractionUpTo(long time) {
        return isEmpty()
                ? 1
                : (double) Arrays.stream(quantiles).filter(timestamp -> timestamp <= time).count()
                        / quantiles.length;
    }
}
