// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.cleanup;

import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.StateContext;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Spliterator;
import java.util.Spliterators;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.runtime.state.StateEntry;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalKvState.StateIncrementalVisitor;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.jspecify.annotations.Nullable;

/**
 * Sweeps a heap state up to four times per TTL, in short time slices between records. While no
 * entry can have expired, it sweeps only to count the entries.
 */
public final class HeapSweeper implements StateCleaner {
    static final int SWEEPS_PER_TTL = 4;

    static final int KEYS_PER_STEP = 32;

    /** A map with more entries is swept in chunks of this size. */
    private static final int ENTRIES_PER_STEP = 2048;

    private static final long MIN_COUNT_INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(10);
    private static final int COUNT_BACKOFF_FACTOR = 100;

    private final ExpiringState state;

    /** True if the metrics do not count the entries of {@code state}. */
    private final boolean isAuxiliary;

    private final StateContext context;
    private final BooleanSupplier isSnapshotRunning;
    private final Deque<LargeMap> largeMaps = new ArrayDeque<>();
    private @Nullable StateIncrementalVisitor<Object, VoidNamespace, Object> keyVisitor;

    private long nextExpiryMillis = Long.MIN_VALUE;
    private long nextCountNanos = System.nanoTime();
    private long expiryCutoff;
    private long sweepStartMillis;
    private long sweepDurationNanos;
    private long minTimestamp;
    private long visitedLiveCount;
    private long liveEntryCount;

    /** A key whose map is swept in chunks. */
    private static final class LargeMap {
        final Object key;
        final int chunkCount;
        int nextChunkIndex;

        LargeMap(Object key, int size) {
            this.key = key;
            this.chunkCount = 2 * Integer.highestOneBit(size / ENTRIES_PER_STEP);
        }
    }

    public HeapSweeper(
            ExpiringState state, StateContext context, BooleanSupplier isSnapshotRunning) {
        this.state = state;
        this.isAuxiliary = state.isAuxiliary();
        this.context = context;
        this.isSnapshotRunning = isSnapshotRunning;
    }

    /** Returns the number of live entries that the last complete sweep found. */
    public long getLiveEntryCount() {
        return liveEntryCount;
    }

    /** Discards the current sweep, and makes a new one due immediately. */
    public void restartSweep() {
        keyVisitor = null;
        largeMaps.clear();
        nextExpiryMillis = Long.MIN_VALUE;
    }

    @Override
    @SuppressWarnings("unchecked")
    public boolean runSlice() throws Exception {
        long now = context.clock.getCurrentTime();
        expiryCutoff = state.getExpiryCutoff();
        long sliceStartNanos = System.nanoTime();
        if (keyVisitor == null) {
            if (now < nextExpiryMillis && sliceStartNanos - nextCountNanos < 0) {
                return false;
            }
            keyVisitor =
                    (StateIncrementalVisitor<Object, VoidNamespace, Object>)
                            state.backendState.getStateIncrementalVisitor(KEYS_PER_STEP);
            sweepStartMillis = now;
            minTimestamp = now;
            visitedLiveCount = 0;
            sweepDurationNanos = 0;
        }
        boolean hasMoreWork;
        do {
            hasMoreWork = sweepNextBatch(keyVisitor);
        } while (hasMoreWork && System.nanoTime() - sliceStartNanos < SLICE_NANOS);
        sweepDurationNanos += System.nanoTime() - sliceStartNanos;
        if (!hasMoreWork && largeMaps.isEmpty()) {
            keyVisitor = null;
            liveEntryCount = visitedLiveCount;
            nextExpiryMillis =
                    Math.max(
                            sweepStartMillis + state.schedule.ttlMillis / SWEEPS_PER_TTL,
                            state.schedule.getExpiryTime(minTimestamp));
            nextCountNanos =
                    System.nanoTime()
                            + Math.max(
                                    MIN_COUNT_INTERVAL_NANOS,
                                    COUNT_BACKOFF_FACTOR * sweepDurationNanos);
        }
        return keyVisitor != null;
    }

    /**
     * Sweeps one batch of keys or one chunk of a large map. Returns false if no work can be done
     * now.
     */
    private boolean sweepNextBatch(
            StateIncrementalVisitor<Object, VoidNamespace, Object> keyVisitor) throws Exception {
        // While a snapshot references a map, accessing it would copy the entire map.
        if (!largeMaps.isEmpty() && !isSnapshotRunning.getAsBoolean()) {
            sweepNextChunk(largeMaps.element());
            return true;
        }
        Collection<StateEntry<Object, VoidNamespace, Object>> entries = keyVisitor.nextEntries();
        if (entries == null) {
            return false;
        }
        for (StateEntry<Object, VoidNamespace, Object> entry : entries) {
            sweepKey(keyVisitor, entry);
        }
        return true;
    }

    /** Never changes the visited value in place, because a running snapshot may share it. */
    private void sweepKey(
            StateIncrementalVisitor<Object, VoidNamespace, Object> keyVisitor,
            StateEntry<Object, VoidNamespace, Object> entry)
            throws Exception {
        Object stored = entry.getState();
        if (stored instanceof TtlValue) {
            if (recordSweptEntry(stored)) {
                keyVisitor.remove(entry);
            }
            return;
        }
        Collection<?> values =
                stored instanceof Map ? ((Map<?, ?>) stored).values() : (List<?>) stored;
        if (stored instanceof Map && values.size() > ENTRIES_PER_STEP) {
            largeMaps.add(new LargeMap(entry.getKey(), values.size()));
            return;
        }
        int expired = 0;
        for (Object value : values) {
            expired += recordSweptEntry(value) ? 1 : 0;
        }
        if (expired == values.size()) {
            keyVisitor.remove(entry);
        } else if (expired > 0) {
            context.backend.setCurrentKey(entry.getKey());
            state.rewriteTimestamps(
                    timestamp -> timestamp < expiryCutoff ? ExpiringState.NO_TIMESTAMP : timestamp);
        }
    }

    /**
     * Sweeps the next chunk of {@code largeMap}. Records between slices would invalidate an
     * iterator, so a new spliterator is split down to the chunk's range of the hash table. Entries
     * that a resize moves are left to the next sweep.
     */
    private void sweepNextChunk(LargeMap largeMap) throws Exception {
        context.backend.setCurrentKey(largeMap.key);
        Spliterator<Map.Entry<Object, TtlValue<Object>>> chunk =
                getMapState().entries().spliterator();
        for (int half = largeMap.chunkCount / 2; half > 0; half /= 2) {
            Spliterator<Map.Entry<Object, TtlValue<Object>>> lowerHalf = chunk.trySplit();
            if ((largeMap.nextChunkIndex & half) == 0) {
                chunk = lowerHalf == null ? Spliterators.emptySpliterator() : lowerHalf;
            }
        }
        List<Object> expired = new ArrayList<>();
        chunk.forEachRemaining(entry -> {
            if (recordSweptEntry(entry.getValue())) {
                expired.add(entry.getKey());
            }
        });
        for (Object key : expired) {
            getMapState().remove(key);
        }
        if (++largeMap.nextChunkIndex == largeMap.chunkCount) {
            largeMaps.remove();
        }
    }

    @SuppressWarnings("unchecked")
    private MapState<Object, TtlValue<Object>> getMapState() {
        return (MapState<Object, TtlValue<Object>>) state.backendState;
    }

    /** Returns true if the entry {@code stored} has expired, and counts it as expired or live. */
    private boolean recordSweptEntry(Object stored) {
        TtlValue<?> entry = (TtlValue<?>) stored;
        if (entry.getLastAccessTimestamp() < expiryCutoff) {
            if (!isAuxiliary) {
                context.metrics.recordExpiredEntry();
            }
            return true;
        }
        visitedLiveCount += isAuxiliary ? 0 : 1;
        minTimestamp = Math.min(minTimestamp, entry.getLastAccessTimestamp());
        return false;
    }
}
