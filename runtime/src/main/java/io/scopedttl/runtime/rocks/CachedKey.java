// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import io.scopedttl.runtime.hash.Fingerprints;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An operator key, with the cached entries of each of its states. */
final class CachedKey implements Comparable<CachedKey> {
    /** The size of this object, its arrays, and its entries in the cache's table and queues. */
    static final int OVERHEAD_BYTES = 152;

    private static final PackedEntries[] NO_STATES = {};

    final byte[] bytes;
    final long hash;

    /** The cached entries of each state, by state index. */
    @Nullable PackedEntries[] entriesByState = NO_STATES;

    boolean isReferenced;
    boolean isDirty;

    CachedKey(byte[] bytes) {
        this.bytes = bytes;
        this.hash = Fingerprints.hashBytes(0, bytes, 0, bytes.length);
    }

    /** Returns this key followed by the first {@code length} bytes of {@code entryKey}. */
    byte[] buildDatabaseKey(byte[] entryKey, int length) {
        if (length == 0) {
            return bytes;
        }
        byte[] databaseKey = Arrays.copyOf(bytes, bytes.length + length);
        System.arraycopy(entryKey, 0, databaseKey, bytes.length, length);
        return databaseKey;
    }

    @Override
    public int compareTo(CachedKey other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof CachedKey && Arrays.equals(bytes, ((CachedKey) other).bytes);
    }

    @Override
    public int hashCode() {
        return (int) hash;
    }
}
