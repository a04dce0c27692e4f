// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.hash.Fingerprints;
import io.scopedttl.runtime.memory.MemoryShare;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.RawState;
import io.scopedttl.runtime.state.StateContext;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Estimates state size by reading the state of a few sampled keys, without refreshing or expiring
 * any entry.
 */
final class StateSizeEstimator {
    private static final int MAX_PROBES = 64;
    private static final int MAX_KEY_BYTES = 512;

    private static final int MAX_MEASURED_ENTRIES = 32;

    /** The memory for a probe's key of the maximum size, and its measurements. */
    private static final int BYTES_PER_PROBE = 1024;

    private final MemoryShare share;
    private int usedProbeCount;

    private final ExpiringStateStore store;
    private final StateContext context;
    private final Probe[] probes =
            Stream.generate(Probe::new).limit(MAX_PROBES).toArray(Probe[]::new);
    private int nextProbeIndex;

    /**
     * Holds the live key with the lowest hash among those offered to it, so that frequent keys do
     * not bias the sample.
     */
    private static final class Probe {
        @Nullable Object key;
        long rank = Long.MAX_VALUE;

        /**
         * For each state, the entry count and byte size of the last measured key that had entries.
         */
        Map<String, double[]> sizesByState = Map.of();
    }

    StateSizeEstimator(ExpiringStateStore store) {
        this.store = store;
        this.context = store.context;
        this.share = context.budget.createShare();
    }

    /** Offers the current key, whose hash is {@code hash}, as a candidate for measurement. */
    void offerCurrentKey(long hash) {
        Probe probe = probes[(int) (hash >>> Byte.SIZE) & (MAX_PROBES - 1)];
        if (hash >>> Integer.SIZE < probe.rank
                && getKeySize() <= MAX_KEY_BYTES
                && (probe.key != null
                        || share.tryReserve((usedProbeCount + 1L) * BYTES_PER_PROBE))) {
            usedProbeCount += probe.key == null ? 1 : 0;
            probe.rank = hash >>> Integer.SIZE;
            probe.key = context.backend.getCurrentKey();
        }
    }

    private int getKeySize() {
        return ((BinaryRowData) context.backend.getCurrentKey()).getSizeInBytes();
    }

    /**
     * Returns true if any state in {@code stateNames} has an unexpired entry for the current key.
     */
    boolean hasLiveEntry(List<String> stateNames) throws Exception {
        return hasLiveEntry(stateNames, entry -> true);
    }

    /** Like {@link #hasLiveEntry}, but ignores a map or list whose timestamps were not read. */
    boolean hasLoadedLiveEntry(List<String> stateNames) throws Exception {
        return hasLiveEntry(stateNames, RawState.Entry::isLoaded);
    }

    private boolean hasLiveEntry(List<String> stateNames, Predicate<RawState.Entry> filter)
            throws Exception {
        for (String state : stateNames) {
            Iterator<RawState.Entry> entries = iterateLiveEntries(state);
            if (entries.hasNext() && filter.test(entries.next())) {
                return true;
            }
        }
        return false;
    }

    Iterator<RawState.Entry> iterateLiveEntries(String state) throws Exception {
        return store.getRawState(state).iterateLiveEntries();
    }

    /**
     * Returns true if the current key has an unexpired list under {@code sortKey} in {@code state}
     * that contains {@code row}.
     */
    boolean containsRow(String state, RowData sortKey, RowData row) throws Exception {
        long rowFingerprint = Fingerprints.hashValue(0, row);
        return ((List<?>) store.getRawState(state).findLiveValue(sortKey).orElse(List.of()))
                .stream()
                        .anyMatch(storedRow ->
                                Fingerprints.hashValue(0, storedRow) == rowFingerprint);
    }

    /**
     * Measures the keys round-robin, until all are measured or {@code deadlineNanos} has passed.
     */
    void measureStateSize(long deadlineNanos) throws Exception {
        for (int remainingCount = MAX_PROBES; remainingCount > 0; remainingCount--) {
            int index = nextProbeIndex++ & (MAX_PROBES - 1);
            Probe probe = probes[index];
            if (probe.key != null && !share.tryReserve((long) usedProbeCount * BYTES_PER_PROBE)) {
                probes[index] = new Probe();
                usedProbeCount--;
            } else if (probe.key != null) {
                context.checkNotCancelled();
                context.runWithKey(probe.key, () -> measureStateSize(probe));
                if (System.nanoTime() - deadlineNanos > 0) {
                    return;
                }
            }
        }
    }

    private void measureStateSize(Probe probe) throws Exception {
        Map<String, double[]> sizes = new HashMap<>();
        for (Map.Entry<String, RawState> state : store.getRawStates().entrySet()) {
            int entryCount = 0;
            double bytes = 0;
            for (Iterator<RawState.Entry> liveEntries = state.getValue().iterateLiveEntries();
                    liveEntries.hasNext();
                    entryCount++) {
                RawState.Entry entry = liveEntries.next();
                if (entryCount < MAX_MEASURED_ENTRIES && bytes < RawState.MAX_READ_BYTES) {
                    bytes +=
                            AverageStateSize.ENTRY_OVERHEAD_BYTES
                                    + getKeySize()
                                    + entry.getSizeBytes();
                } else {
                    bytes += bytes / entryCount;
                }
            }
            if (entryCount > 0) {
                sizes.put(state.getKey(), new double[] {entryCount, bytes});
            }
        }
        if (sizes.isEmpty()) {
            // The key may still be buffered in a mini-batch, so it is retained until another is
            // offered.
            probe.rank = Long.MAX_VALUE;
        } else {
            probe.sizesByState = sizes;
        }
        if (sizes.values().stream().anyMatch(size -> size[1] > RawState.MAX_READ_BYTES)) {
            // Reading a key above MAX_READ_BYTES is slow, so its measurement is reused until
            // another key replaces it.
            probe.key = null;
            usedProbeCount--;
        }
    }

    /**
     * Returns the average state size per key in {@code stateNames}. Until a key has been measured,
     * that is one entry of zero bytes.
     */
    AverageStateSize getAverageStateSize(List<String> stateNames) {
        double entryCount = 0;
        double bytes = 0;
        int keyCount = 0;
        for (Probe probe : probes) {
            keyCount += probe.sizesByState.isEmpty() ? 0 : 1;
            for (String state : stateNames) {
                double[] size = probe.sizesByState.getOrDefault(state, new double[2]);
                entryCount += size[0];
                bytes += size[1];
            }
        }
        return entryCount == 0
                ? new AverageStateSize(1, 0)
                : new AverageStateSize(entryCount / keyCount, bytes / entryCount);
    }
}
