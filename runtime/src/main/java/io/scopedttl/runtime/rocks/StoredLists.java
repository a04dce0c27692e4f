// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import io.scopedttl.runtime.flink.RocksDbBackendAccessor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.LongUnaryOperator;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.RocksDBException;

/**
 * Changes a list state in its stored bytes, which take a fraction of the heap that its elements
 * would.
 */
public final class StoredLists {
    /** Separates the elements of a list. */
    public static final byte DELIMITER = ',';

    private StoredLists() {}

    /** Iterates over the byte ranges of a stored list's elements. */
    public static final class ElementCursor {
        private final DataInputDeserializer input;
        private final int prefixLength;
        private final TypeSerializer<?> serializer;
        private int startOffset;

        /** Each element is {@code prefixLength} bytes followed by a value of {@code serializer}. */
        public ElementCursor(byte[] list, int prefixLength, TypeSerializer<?> serializer) {
            input = new DataInputDeserializer(list);
            this.prefixLength = prefixLength;
            this.serializer = serializer;
        }

        /** Moves to the next element, and returns false if there is none. */
        public boolean moveToNext() throws IOException {
            if (input.getPosition() > 0) {
                // Skips the delimiter.
                input.skipBytes(1);
            }
            if (input.available() == 0) {
                return false;
            }
            startOffset = input.getPosition();
            input.skipBytesToRead(prefixLength);
            // Only the serializer can find the end of a value.
            serializer.deserialize(input);
            return true;
        }

        public int getStartOffset() {
            return startOffset;
        }

        /** Returns the offset after the current element's last byte. */
        public int getEndOffset() {
            return input.getPosition();
        }
    }

    /**
     * Maps the timestamp at the start of each element of the current key, and removes the elements
     * that map to {@code removalTimestamp}.
     */
    public static void rewriteTimestamps(
            RocksDbBackendAccessor rocks,
            String stateName,
            TypeSerializer<?> elementSerializer,
            LongUnaryOperator timestampMapper,
            long removalTimestamp)
            throws IOException, RocksDBException {
        ColumnFamilyHandle columnFamily = rocks.getColumnFamily(stateName);
        byte[] key = rocks.serializeCurrentKey();
        byte[] list = rocks.db.get(columnFamily, key);
        if (list == null) {
            return;
        }
        ElementCursor cursor = new ElementCursor(list, 0, elementSerializer);
        // The output never overtakes the input, so both use one array.
        ByteBuffer output = ByteBuffer.wrap(list);
        boolean hasChanged = false;
        while (cursor.moveToNext()) {
            int start = cursor.getStartOffset();
            long oldTimestamp = output.getLong(start);
            long timestamp = timestampMapper.applyAsLong(oldTimestamp);
            hasChanged |= timestamp != oldTimestamp;
            if (timestamp != removalTimestamp) {
                if (output.position() > 0) {
                    output.put(DELIMITER);
                }
                output.putLong(timestamp)
                        .put(list, start + Long.BYTES, cursor.getEndOffset() - start - Long.BYTES);
            }
        }
        if (output.position() == 0) {
            rocks.db.delete(columnFamily, rocks.writeOptions, key);
        } else if (hasChanged) {
            rocks.db.put(
                    columnFamily,
                    rocks.writeOptions,
                    key,
                    0,
                    key.length,
                    list,
                    0,
                    output.position());
        }
    }
}
