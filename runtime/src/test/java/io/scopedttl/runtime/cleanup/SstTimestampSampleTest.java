// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.cleanup;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.rocksdb.FlushOptions;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;

class SstTimestampSampleTest {

    private static final int KEY_GROUP_COUNT = 17;

    @ParameterizedTest
    @CsvSource({"500, 16", "2, 1000000"})
    void estimatesFractionWithoutCopyingValues(
            int entriesPerKeyGroup, int valueBytes, @TempDir Path directory) throws Exception {
        RocksDB.loadLibrary();
        try (Options options = new Options().setCreateIfMissing(true);
                RocksDB db = RocksDB.open(options, directory.toString());
                FlushOptions flush = new FlushOptions()) {
            // An entry's timestamp is its key group.
            for (short keyGroup = 0; keyGroup < KEY_GROUP_COUNT; keyGroup++) {
                for (int entry = 0; entry < entriesPerKeyGroup; entry++) {
                    db.put(
                            ByteBuffer.allocate(6).putShort(keyGroup).putInt(entry).array(),
                            ByteBuffer.allocate(valueBytes).putLong(1, keyGroup).array());
                }
            }
            db.flush(flush);
            SstFile file = new SstFile(db.getLiveFilesMetaData().get(0), 0);
            ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
            long allocatedBefore = threads.getCurrentThreadAllocatedBytes();

            SstTimestampSample sample = new SstTimestampSample(file, 1);

            assertThat(threads.getCurrentThreadAllocatedBytes() - allocatedBefore)
                    .isLessThan(2_000_000);
            assertThat(sample.getFractionUpTo(-1)).isZero();
            assertThat(sample.getFractionUpTo(7)).isCloseTo(0.5, within(0.05));
            assertThat(sample.getFractionUpTo(KEY_GROUP_COUNT)).isOne();
        }
    }
}
