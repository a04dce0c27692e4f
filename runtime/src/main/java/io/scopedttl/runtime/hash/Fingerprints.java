// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.hash;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Objects;
import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/** Computes 64-bit hashes. Flink's 32-bit hashes would collide for many keys. */
public final class Fingerprints {
    private static final VarHandle LONG_VIEW =
            MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    private Fingerprints() {}

    public static long hashBytes(long seed, byte[] bytes, int from, int to) {
        long hash = mixBits(seed) + to - from;
        int i = from;
        for (; i + Long.BYTES <= to; i += Long.BYTES) {
            hash = mixBits(hash ^ (long) LONG_VIEW.get(bytes, i));
        }
        long trailingBytes = 0;
        for (; i < to; i++) {
            trailingBytes = trailingBytes << Byte.SIZE | (bytes[i] & 0xFF);
        }
        return mixBits(mixBits(hash ^ trailingBytes));
    }

    /** Hashes a row's fields, ignoring its {@code RowKind}. */
    public static long hashRow(long seed, BinaryRowData row) {
        BinaryRowData contiguousRow = row.getSegments().length == 1 ? row : row.copy();
        MemorySegment bytes = contiguousRow.getSegments()[0];
        int from = contiguousRow.getOffset();
        int to = from + contiguousRow.getSizeInBytes();
        // The first byte is the RowKind.
        long hash = mixBits(seed + (bytes.getLongLittleEndian(from) >>> Byte.SIZE));
        for (int i = from + Long.BYTES; i + Long.BYTES <= to; i += Long.BYTES) {
            hash = mixBits(hash ^ bytes.getLong(i));
        }
        return mixBits(hash + to - from);
    }

    /** Hashes a value of one of Flink's internal data structures. */
    public static long hashValue(long seed, @Nullable Object value) {
        if (value instanceof BinaryRowData) {
            return hashRow(seed, (BinaryRowData) value);
        } else if (value instanceof GenericRowData) {
            long hash = seed;
            for (int fieldIndex = 0; fieldIndex < ((RowData) value).getArity(); fieldIndex++) {
                hash = hashValue(hash, ((GenericRowData) value).getField(fieldIndex));
            }
            return hash;
        } else if (value instanceof StringData || value instanceof byte[]) {
            byte[] bytes =
                    value instanceof byte[] ? (byte[]) value : ((StringData) value).toBytes();
            return hashBytes(seed, bytes, 0, bytes.length);
        }
        long bits = value instanceof Long ? (Long) value : Objects.hashCode(value);
        return mixBits(mixBits(mixBits(seed) ^ bits));
    }

    private static long mixBits(long value) {
        long product = (value ^ value >>> 32) * 0x9E3779B97F4A7C15L;
        return product ^ product >>> 29;
    }
}
