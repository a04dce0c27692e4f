// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import io.scopedttl.runtime.hash.Fingerprints;
import java.io.DataOutput;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.jspecify.annotations.Nullable;

/**
 * The cached database entries of one state of one key, in database order.
 *
 * <p>The entries are packed into one array, which takes a third of the memory that objects would.
 * An entry never moves within that array, so a scan can continue over it while the map changes.
 */
final class PackedEntries {
    /**
     * The value length of an entry that does not exist in the database, or is to be deleted from
     * it.
     */
    static final int ABSENT = -1;

    static final int DIRTY = 1;

    /** The database may hold this entry. Without this flag, removing the entry needs no write. */
    static final int MAY_BE_STORED = 2;

    /** The size of this object and the headers of its arrays. */
    private static final int OVERHEAD_BYTES = 80;

    // An entry's layout is: flags, key length, value length, key, value.
    private static final int KEY_LENGTH_OFFSET = 1;
    private static final int VALUE_LENGTH_OFFSET = KEY_LENGTH_OFFSET + Integer.BYTES;
    private static final int HEADER_BYTES = VALUE_LENGTH_OFFSET + Integer.BYTES;
    private static final VarHandle INT_VIEW =
            MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.nativeOrder());
    private static final int[] NO_OFFSETS = {};

    /** True if the database has no other entry for this state and key. */
    boolean isComplete;

    /** True if the last scan found this map small enough for the next scan to cache it fully. */
    boolean fitsInCache;

    private byte[] data = WriteBackCache.NO_KEY;
    private int endOffset;
    private int[] offsets = NO_OFFSETS;
    private int count;

    int getCount() {
        return count;
    }

    int getSizeBytes() {
        return OVERHEAD_BYTES + data.length + Integer.BYTES * offsets.length;
    }

    /** Takes ownership of the arrays of {@code completeEntries}, which must not be used again. */
    void replaceEntries(PackedEntries completeEntries) {
        data = completeEntries.data;
        endOffset = completeEntries.endOffset;
        offsets = completeEntries.offsets;
        count = completeEntries.count;
        isComplete = true;
    }

    /**
     * Returns the index of the first entry at or after {@code index} that has a value, or {@code
     * count} if there is none.
     */
    int findNextPresentIndex(int index) {
        int next = index;
        while (next < count && getValueLength(next) == ABSENT) {
            next++;
        }
        return next;
    }

    /** Returns a snapshot of the current entries for a scan. It shares the data array. */
    PackedEntries createSnapshot() {
        PackedEntries snapshot = new PackedEntries();
        snapshot.data = data;
        snapshot.offsets = Arrays.copyOf(offsets, count);
        snapshot.count = count;
        snapshot.isComplete = isComplete;
        return snapshot;
    }

    /**
     * Searches for the first {@code length} bytes of {@code key}. The result is as in {@link
     * Arrays#binarySearch}.
     */
    int findIndex(byte[] key, int length) {
        int low = 0;
        int high = count - 1;
        while (low <= high) {
            int middle = (low + high) >>> 1;
            int comparison =
                    Arrays.compareUnsigned(
                            data,
                            offsets[middle] + HEADER_BYTES,
                            getValueOffset(middle),
                            key,
                            0,
                            length);
            if (comparison == 0) {
                return middle;
            } else if (comparison < 0) {
                low = middle + 1;
            } else {
                high = middle - 1;
            }
        }
        return -low - 1;
    }

    boolean hasFlag(int index, int flag) {
        return (data[offsets[index]] & flag) != 0;
    }

    void setFlags(int index, int flags) {
        data[offsets[index]] = (byte) flags;
    }

    int getKeyLength(int index) {
        return (int) INT_VIEW.get(data, offsets[index] + KEY_LENGTH_OFFSET);
    }

    int getValueLength(int index) {
        return (int) INT_VIEW.get(data, offsets[index] + VALUE_LENGTH_OFFSET);
    }

    private int getValueOffset(int index) {
        return offsets[index] + HEADER_BYTES + getKeyLength(index);
    }

    private int getEntryLength(int index) {
        return HEADER_BYTES + getKeyLength(index) + Math.max(0, getValueLength(index));
    }

    /** Returns {@code prefix} followed by the key of the entry at {@code index}. */
    byte[] copyKey(int index, byte[] prefix) {
        byte[] key = Arrays.copyOf(prefix, prefix.length + getKeyLength(index));
        System.arraycopy(
                data, offsets[index] + HEADER_BYTES, key, prefix.length, getKeyLength(index));
        return key;
    }

    void writeKey(int index, DataOutput out) throws IOException {
        out.write(data, offsets[index] + HEADER_BYTES, getKeyLength(index));
    }

    void writeValue(int index, DataOutput out) throws IOException {
        out.write(data, getValueOffset(index), getValueLength(index));
    }

    /**
     * Returns the hash of the key of the entry at {@code index}, as {@link Fingerprints#hashBytes}
     * computes it.
     */
    long hashKey(int index, long seed) {
        return Fingerprints.hashBytes(
                seed, data, offsets[index] + HEADER_BYTES, getValueOffset(index));
    }

    DataInputView readKey(int index, DataInputDeserializer in) {
        in.setBuffer(data, offsets[index] + HEADER_BYTES, getKeyLength(index));
        return in;
    }

    /**
     * Positions {@code in} at the value of the entry at {@code index} and returns it, or returns
     * null if the value is absent.
     */
    @Nullable DataInputView readValue(int index, DataInputDeserializer in) {
        if (getValueLength(index) == ABSENT) {
            return null;
        }
        in.setBuffer(data, getValueOffset(index), getValueLength(index));
        return in;
    }

    boolean hasValue(int index, byte[] value, int sourceOffset, int length) {
        return length == getValueLength(index)
                && (length == ABSENT
                        || Arrays.equals(
                                data,
                                getValueOffset(index),
                                getValueOffset(index) + length,
                                value,
                                sourceOffset,
                                sourceOffset + length));
    }

    /**
     * Inserts an entry that was read from the database. A null {@code value} records that the
     * database has none.
     */
    void insertStoredEntry(
            int index, byte[] key, int sourceOffset, int keyLength, byte @Nullable [] value) {
        insertEntry(index, key, sourceOffset, keyLength, value == null ? ABSENT : value.length);
        if (value != null) {
            setValue(index, value, 0, value.length);
            setFlags(index, MAY_BE_STORED);
        }
    }

    /**
     * Inserts an entry for {@code key} at {@code index}, with space for {@code valueLength} bytes.
     */
    void insertEntry(int index, byte[] key, int sourceOffset, int keyLength, int valueLength) {
        int entryOffset = allocateEntry(HEADER_BYTES + keyLength + Math.max(0, valueLength));
        if (count == offsets.length) {
            offsets = Arrays.copyOf(offsets, count + 2 + count / 2);
        }
        System.arraycopy(offsets, index, offsets, index + 1, count++ - index);
        offsets[index] = entryOffset;
        INT_VIEW.set(data, entryOffset + KEY_LENGTH_OFFSET, keyLength);
        INT_VIEW.set(data, entryOffset + VALUE_LENGTH_OFFSET, valueLength);
        System.arraycopy(key, sourceOffset, data, entryOffset + HEADER_BYTES, keyLength);
    }

    void setValue(int index, byte[] value, int sourceOffset, int length) {
        if (length > Math.max(0, getValueLength(index))) {
            byte[] oldData = data;
            int entryOffset = offsets[index];
            int keyLength = getKeyLength(index);
            removeEntry(index);
            insertEntry(index, oldData, entryOffset + HEADER_BYTES, keyLength, length);
            setFlags(index, oldData[entryOffset]);
        }
        INT_VIEW.set(data, offsets[index] + VALUE_LENGTH_OFFSET, length);
        if (length > 0) {
            System.arraycopy(value, sourceOffset, data, getValueOffset(index), length);
        }
    }

    void removeEntry(int index) {
        System.arraycopy(offsets, index + 1, offsets, index, --count - index);
    }

    void clear() {
        data = WriteBackCache.NO_KEY;
        offsets = NO_OFFSETS;
        endOffset = 0;
        count = 0;
        isComplete = false;
    }

    /**
     * Allocates {@code length} bytes for an entry and returns their offset. If the array is full,
     * only the current entries are copied to a new one.
     */
    private int allocateEntry(int length) {
        if (length > data.length - endOffset) {
            int liveBytes = 0;
            for (int i = 0; i < count; i++) {
                liveBytes += getEntryLength(i);
            }
            byte[] next = new byte[liveBytes + length + liveBytes / 2];
            endOffset = 0;
            for (int i = 0; i < count; i++) {
                int entryLength = getEntryLength(i);
                System.arraycopy(data, offsets[i], next, endOffset, entryLength);
                offsets[i] = endOffset;
                endOffset += entryLength;
            }
            data = next;
        }
        endOffset += length;
        return endOffset - length;
    }
}
