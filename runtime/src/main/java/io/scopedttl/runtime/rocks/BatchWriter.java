// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import io.scopedttl.runtime.flink.RocksDbBackendAccessor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/**
 * Writes entries to RocksDB in batches that it serializes itself, because a native call for each
 * entry costs about as much as the insertion. The format is that of RocksDB's write-ahead log: a
 * header, and for each entry a tag, its column family, its key and its value.
 */
final class BatchWriter {
    /** The header is a sequence number, which RocksDB assigns, and the number of entries. */
    private static final int COUNT_OFFSET = Long.BYTES;

    private static final int HEADER_BYTES = COUNT_OFFSET + Integer.BYTES;
    private static final int DELETION_TAG = 4;
    private static final int VALUE_TAG = 5;
    private static final int INITIAL_BYTES = 256;
    private static final int MAX_BATCH_BYTES = 128 << 10;
    private static final int VARINT_BITS = 7;
    private static final int VARINT_CONTINUATION = 1 << VARINT_BITS;

    private final RocksDbBackendAccessor rocks;
    private final DataOutputSerializer out = new DataOutputSerializer(INITIAL_BYTES);
    private int entryCount;

    BatchWriter(RocksDbBackendAccessor rocks) throws IOException {
        this.rocks = rocks;
        out.skipBytesToWrite(HEADER_BYTES);
    }

    /** Adds the entry at {@code index} of {@code entries}, as a deletion if it has no value. */
    void addEntry(int columnFamilyId, CachedKey key, PackedEntries entries, int index)
            throws IOException {
        int valueLength = entries.getValueLength(index);
        out.write(valueLength == PackedEntries.ABSENT ? DELETION_TAG : VALUE_TAG);
        writeVarint(columnFamilyId);
        writeVarint(key.bytes.length + entries.getKeyLength(index));
        out.write(key.bytes);
        entries.writeKey(index, out);
        if (valueLength != PackedEntries.ABSENT) {
            writeVarint(valueLength);
            entries.writeValue(index, out);
        }
        entryCount++;
        if (out.length() >= MAX_BATCH_BYTES) {
            flush();
        }
    }

    private void writeVarint(int value) throws IOException {
        int remaining = value;
        for (; remaining >= VARINT_CONTINUATION; remaining >>>= VARINT_BITS) {
            out.write(remaining | VARINT_CONTINUATION);
        }
        out.write(remaining);
    }

    /** Writes the entries that were added since the last call. */
    void flush() throws IOException {
        byte[] bytes = out.getCopyOfBuffer();
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).putInt(COUNT_OFFSET, entryCount);
        try (WriteBatch batch = new WriteBatch(bytes)) {
            rocks.db.write(rocks.writeOptions, batch);
        } catch (RocksDBException e) {
            throw new IOException("Writing to RocksDB failed", e);
        }
        out.setPosition(HEADER_BYTES);
        entryCount = 0;
    }
}
