// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.hash.Fingerprints;
import io.scopedttl.runtime.memory.MemoryShare;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.util.collections.LongHashSet;

/**
 * Detects the first occurrence of a key in a period. It tracks as many keys as fit in its share of
 * the memory budget, and reports the others as untracked.
 */
final class OncePerPeriodFilter {

    /** Whether a key has already occurred in a period. */
    enum Occurrence {
        FIRST,
        REPEATED,
        UNTRACKED
    }

    private static final int MAX_ENTRIES = 1 << 17;

    /** The hash table's slot count is a power of two, and its load factor is at most 0.75. */
    private static final int MAX_BYTES_PER_ENTRY = 22;

    private final MemoryShare share;

    /** Stores fingerprints, as storing the keys would reduce a Top-N's throughput by a quarter. */
    private LongHashSet fingerprints = new LongHashSet();

    private long fingerprintCount;
    private long latestPeriod = Long.MIN_VALUE;

    /** The earliest period in the set. Under event time, periods come out of order. */
    private long earliestPeriod = Long.MAX_VALUE;

    OncePerPeriodFilter(MemoryShare share) {
        this.share = share;
    }

    /**
     * Records an occurrence of {@code key} in {@code period}, and returns whether it is the first.
     *
     * @param subKey distinguishes entries under one key that are tracked separately, such as a
     *     join's rows
     */
    Occurrence recordAccess(Object key, long subKey, long period) {
        if (period > latestPeriod
                || !tryReserveEntries(fingerprintCount)
                || (period > earliestPeriod && !tryReserveEntries(fingerprintCount + 1))) {
            latestPeriod = Math.max(latestPeriod, period);
            clearKeys();
        }
        long fingerprint =
                Fingerprints.hashRow(Fingerprints.hashValue(period, subKey), (BinaryRowData) key);
        if (!tryReserveEntries(fingerprintCount + 1)) {
            return fingerprints.contains(fingerprint) ? Occurrence.REPEATED : Occurrence.UNTRACKED;
        }
        if (!fingerprints.add(fingerprint)) {
            return Occurrence.REPEATED;
        }
        fingerprintCount++;
        earliestPeriod = Math.min(earliestPeriod, period);
        return Occurrence.FIRST;
    }

    /**
     * Like {@link #recordAccess}, for a caller that must treat an untracked key as first. A full
     * set is cleared, so that a hot key counts as first once more, and not for each of its rows.
     */
    boolean isFirstAccess(Object key, long subKey, long period) {
        Occurrence occurrence = recordAccess(key, subKey, period);
        if (occurrence == Occurrence.UNTRACKED) {
            clearKeys();
            occurrence = recordAccess(key, subKey, period);
        }
        return occurrence != Occurrence.REPEATED;
    }

    private void clearKeys() {
        earliestPeriod = Long.MAX_VALUE;
        fingerprints = new LongHashSet();
        fingerprintCount = 0;
    }

    private boolean tryReserveEntries(long entryCount) {
        return entryCount <= MAX_ENTRIES && share.tryReserve(entryCount * MAX_BYTES_PER_ENTRY);
    }
}
