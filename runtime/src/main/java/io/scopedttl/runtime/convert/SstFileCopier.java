// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.convert;

import io.scopedttl.runtime.flink.RocksDbBackendAccessor;
import java.io.File;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.java.tuple.Tuple2;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.DBOptions;
import org.rocksdb.EnvOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksIterator;
import org.rocksdb.SstFileWriter;

/**
 * Converts a RocksDB state in one scan. The entries are already sorted, so they are written to SST
 * files that the new column family ingests, which needs no write buffer and no compaction.
 */
final class SstFileCopier implements EntryCopier {
    private static final long READAHEAD_BYTES = 2 << 20;

    private final Conversion conversion;
    private final RocksDbBackendAccessor rocks;
    private final SerializedValueConverter valueConverter;
    private final ReadOptions readOptions;
    private final RocksIterator source;

    /** The prefix of the database keys of the current operator key; empty before the first. */
    private byte[] keyPrefix = new byte[0];

    SstFileCopier(Conversion conversion, RocksDbBackendAccessor rocks) {
        this.conversion = conversion;
        this.rocks = rocks;
        valueConverter = new SerializedValueConverter(conversion);
        ColumnFamilyHandle columnFamily = rocks.getColumnFamily(conversion.descriptor.getName());
        readOptions = new ReadOptions().setFillCache(false).setReadaheadSize(READAHEAD_BYTES);
        source = rocks.db.newIterator(columnFamily, readOptions);
    }

    @Override
    public void copyEntries(State target) throws Exception {
        ColumnFamilyHandle columnFamily = rocks.getColumnFamily(conversion.descriptor.getName());
        // The backend deletes its directory when it is disposed, also after a failure.
        File file = new File(rocks.getWorkingDirectory(), "converted.sst");
        try (DBOptions databaseOptions = new DBOptions();
                ColumnFamilyOptions columnOptions = columnFamily.getDescriptor().getOptions();
                Options options = new Options(databaseOptions, columnOptions);
                EnvOptions envOptions = new EnvOptions();
                IngestExternalFileOptions ingestOptions = new IngestExternalFileOptions()) {
            ingestOptions.setMoveFiles(true);
            source.seekToFirst();
            while (source.isValid()) {
                boolean hasEntries;
                try (SstFileWriter writer = new SstFileWriter(envOptions, options)) {
                    writer.open(file.getPath());
                    hasEntries = writeFile(writer, columnOptions.targetFileSizeBase());
                }
                if (hasEntries) {
                    rocks.db.ingestExternalFile(
                            columnFamily, List.of(file.getPath()), ingestOptions);
                }
                Files.deleteIfExists(file.toPath());
            }
            source.status();
        }
    }

    /** Writes the next entries, about {@code maxBytes} of them. Returns false if none is live. */
    private boolean writeFile(SstFileWriter writer, long maxBytes) throws Exception {
        long writtenBytes = 0;
        for (; source.isValid() && writtenBytes < maxBytes; source.next()) {
            byte[] databaseKey = source.key();
            if (!conversion.addsTimestamps) {
                selectKey(databaseKey);
            }
            byte[] value = valueConverter.convertValue(source.value());
            if (value != null) {
                writer.put(databaseKey, value);
                writtenBytes += databaseKey.length + value.length;
            }
        }
        if (writtenBytes > 0) {
            writer.finish();
        }
        return writtenBytes > 0;
    }

    private void selectKey(byte[] databaseKey) throws Exception {
        if (keyPrefix.length == 0 || !RocksDbBackendAccessor.hasPrefix(databaseKey, keyPrefix)) {
            Tuple2<Object, Integer> keyAndLength = rocks.parseKey(databaseKey);
            keyPrefix = Arrays.copyOf(databaseKey, keyAndLength.f1);
            conversion.beginKey(keyAndLength.f0);
        }
    }

    @Override
    public void close() {
        source.close();
        readOptions.close();
    }
}
