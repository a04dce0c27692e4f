// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.memory;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Timestamps by an operator's key, whose size counts against a {@link MemoryShare}. The map evicts
 * nothing by itself: the owner must clear it when it {@link #isFull}.
 */
public final class KeyTimestamps {

    private static final int MAX_KEYS = 1 << 16;

    /**
     * The size of a map entry, its array of timestamps, and the objects that wrap a row's bytes.
     */
    private static final int ENTRY_OVERHEAD_BYTES = 224;

    private final MemoryShare share;
    private Map<Object, long[]> timestampsByKey = new HashMap<>();
    private long sizeBytes;

    public KeyTimestamps(MemoryShare share) {
        this.share = share;
    }

    /** Returns the mutable timestamps of {@code key}, or null if it has none. */
    public long @Nullable [] get(@Nullable Object key) {
        return timestampsByKey.get(key);
    }

    /** Like {@link #get}, but gives a new key {@code count} copies of {@code initial}. */
    public long[] getOrCreate(@Nullable Object key, int count, long initial) {
        long[] timestamps = timestampsByKey.get(key);
        if (timestamps == null) {
            timestamps = new long[count];
            Arrays.fill(timestamps, initial);
            timestampsByKey.put(key, timestamps);
            sizeBytes +=
                    ENTRY_OVERHEAD_BYTES
                            + (key instanceof BinaryRowData
                                    ? ((BinaryRowData) key).getSizeInBytes()
                                    : 0);
        }
        return timestamps;
    }

    public boolean isFull() {
        return timestampsByKey.size() >= MAX_KEYS || !share.tryReserve(sizeBytes);
    }

    public void clear() {
        if (sizeBytes > 0) {
            timestampsByKey = new HashMap<>();
            sizeBytes = 0;
        }
    }
}
