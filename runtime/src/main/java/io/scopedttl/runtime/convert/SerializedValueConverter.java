// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.convert;

import io.scopedttl.runtime.rocks.StoredLists;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.jspecify.annotations.Nullable;

/**
 * Inserts or removes the timestamps in the values that RocksDB stores. A timestamp is 8 bytes
 * before the user's value. A map's value starts with a null flag, and a list has a delimiter
 * between its elements.
 */
final class SerializedValueConverter {

    private final Conversion conversion;
    private final boolean isMap;

    /** Null unless the state is a list, whose elements are deserialized to find their ends. */
    private final @Nullable TypeSerializer<?> elementSerializer;

    private final DataOutputSerializer output = new DataOutputSerializer(256);

    SerializedValueConverter(Conversion conversion) {
        this.conversion = conversion;
        isMap = conversion.descriptor instanceof MapStateDescriptor;
        elementSerializer =
                conversion.descriptor instanceof ListStateDescriptor
                        ? ((ListStateDescriptor<?>) conversion.descriptor).getElementSerializer()
                        : null;
    }

    /** Returns the converted value, or null if all of it had expired. */
    byte @Nullable [] convertValue(byte[] storedValue) throws IOException {
        output.clear();
        if (elementSerializer != null) {
            StoredLists.ElementCursor cursor =
                    new StoredLists.ElementCursor(
                            storedValue,
                            conversion.addsTimestamps ? 0 : Long.BYTES,
                            elementSerializer);
            while (cursor.moveToNext()) {
                appendIfLive(storedValue, cursor.getStartOffset(), cursor.getEndOffset());
            }
        } else if (isMap && storedValue[0] != 0) {
            // Flink's own migration gives a null value no timestamp.
            return conversion.addsTimestamps ? serializeTimestampedNull() : storedValue;
        } else {
            appendIfLive(storedValue, isMap ? 1 : 0, storedValue.length);
        }
        return output.length() > 0 ? output.getCopyOfBuffer() : null;
    }

    /**
     * Converts the entry from {@code startOffset} up to {@code endOffset}, unless it had expired.
     */
    private void appendIfLive(byte[] storedValue, int startOffset, int endOffset)
            throws IOException {
        conversion.recordEntry();
        if (!conversion.addsTimestamps
                && !conversion.checkLive(ByteBuffer.wrap(storedValue).getLong(startOffset))) {
            return;
        }
        if (isMap) {
            output.writeBoolean(false);
        } else if (output.length() > 0) {
            output.writeByte(StoredLists.DELIMITER);
        }
        int valueOffset = startOffset;
        if (conversion.addsTimestamps) {
            output.writeLong(conversion.newTimestamp);
        } else {
            valueOffset += Long.BYTES;
        }
        output.write(storedValue, valueOffset, endOffset - valueOffset);
    }

    /** Returns what a put of null stores in a map with timestamps. */
    private byte[] serializeTimestampedNull() throws IOException {
        output.writeBoolean(false);
        output.writeLong(conversion.newTimestamp);
        ((MapStateDescriptor<?, ?>) conversion.descriptor)
                .getValueSerializer()
                .serialize(null, output);
        return output.getCopyOfBuffer();
    }
}
