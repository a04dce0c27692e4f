// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.cleanup;

import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.runtime.state.StateContext;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.runtime.state.StateEntry;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.runtime.state.internal.InternalKvState.StateIncrementalVisitor;
import org.apache.flink.util.function.SupplierWithException;
import org.jspecify.annotations.Nullable;

/**
 * Removes entries that have no timestamps or are pinned, once those in another state have expired.
 */
public final class OrphanSweeper implements StateCleaner {
    /** Range tombstones slow RocksDB's reads, so a smaller map is deleted entry by entry. */
    private static final int MIN_RANGE_DELETION_ENTRIES = 4096;

    private final String stateName;
    private final State viewState;
    private final ExpirySchedule schedule;
    private SupplierWithException<Boolean, Exception> keyCleaner;
    private final StateContext context;
    private Stream<Object> keyStream = Stream.empty();
    private Iterator<Object> keys = Collections.emptyIterator();
    private BooleanSupplier isKeyUnfinished = () -> false;
    private @Nullable Object currentKey;
    private long nextSweepMillis = Long.MIN_VALUE;
    private final Map<String, TombstoneCompactor> compactors = new HashMap<>();

    /**
     * {@code keyCleaner} removes the current key's expired entries, and returns true if there were
     * any.
     */
    public OrphanSweeper(
            String stateName,
            State viewState,
            ExpirySchedule schedule,
            StateContext context,
            SupplierWithException<Boolean, Exception> keyCleaner) {
        this.stateName = stateName;
        this.viewState = viewState;
        this.schedule = schedule;
        this.keyCleaner = keyCleaner;
        this.context = context;
        addCleanedState(stateName);
    }

    /**
     * Makes the sweep call {@code keyCleaner} again for the same key while {@code condition} holds.
     */
    public void repeatKeyWhile(BooleanSupplier condition) {
        isKeyUnfinished = condition;
    }

    /** Declares that {@code keyCleaner} also removes entries from the state {@code name}. */
    public void addCleanedState(String name) {
        if (context.cache != null) {
            compactors.put(name, new TombstoneCompactor(context.cache, name));
        }
    }

    /**
     * Creates a sweeper that clears {@code viewState} for the keys whose accumulator has expired.
     */
    public static OrphanSweeper forViewOf(
            ExpiringState accumulatorState,
            String stateName,
            State viewState,
            StateContext context) {
        OrphanSweeper sweeper =
                new OrphanSweeper(
                        stateName, viewState, accumulatorState.schedule, context, () -> false);
        sweeper.keyCleaner =
                () -> {
                    boolean isExpired = accumulatorState.isExpired();
                    if (isExpired) {
                        sweeper.clearState(stateName, viewState);
                    }
                    return isExpired;
                };
        return sweeper;
    }

    @Override
    public boolean runSlice() throws Exception {
        if (!isSweeping() && context.clock.getCurrentTime() >= nextSweepMillis) {
            nextSweepMillis =
                    context.clock.getCurrentTime()
                            + schedule.ttlMillis / HeapSweeper.SWEEPS_PER_TTL;
            keyStream = context.isOnHeap() ? visitKeys() : context.streamKeys(stateName);
            keys = keyStream.iterator();
        }
        long sliceStartNanos = System.nanoTime();
        while (isSweeping() && System.nanoTime() - sliceStartNanos < SLICE_NANOS) {
            if (!isKeyUnfinished.getAsBoolean()) {
                currentKey = keys.next();
            }
            context.backend.setCurrentKey(currentKey);
            if (keyCleaner.get()) {
                compactors.values().forEach(TombstoneCompactor::recordDeletion);
            }
        }
        if (!isSweeping()) {
            endSweep();
            for (TombstoneCompactor compactor : compactors.values()) {
                compactor.startIfNeeded();
            }
        }
        return isSweeping();
    }

    private boolean isSweeping() {
        return isKeyUnfinished.getAsBoolean() || keys.hasNext();
    }

    /**
     * Streams the heap state's keys in small batches. A key that a rehash moves is left to the next
     * sweep.
     */
    private Stream<Object> visitKeys() {
        StateIncrementalVisitor<?, ?, ?> visitor =
                ((InternalKvState<?, ?, ?>) viewState)
                        .getStateIncrementalVisitor(HeapSweeper.KEYS_PER_STEP);
        return Stream.generate(visitor::nextEntries)
                .takeWhile(Objects::nonNull)
                .flatMap(entries -> entries.stream().map(StateEntry::getKey));
    }

    /**
     * Clears the current key in {@code state}, whose {@code name} must be that of a cleaned state.
     * Flink deletes a RocksDB map entry by entry, so a large one gets a range tombstone first.
     */
    public void clearState(String name, State state) throws Exception {
        TombstoneCompactor compactor = compactors.get(name);
        if (context.cache != null && compactor != null) {
            compactor.recordDeletion();
            if (state instanceof MapState && hasManyEntries((MapState<?, ?>) state)) {
                context.cache.rocks.deleteCurrentKeyRange(name);
                compactor.recordRangeDeletion();
            }
        }
        state.clear();
    }

    private static boolean hasManyEntries(MapState<?, ?> state) throws Exception {
        return StreamSupport.stream(state.keys().spliterator(), false)
                        .limit(MIN_RANGE_DELETION_ENTRIES)
                        .count()
                == MIN_RANGE_DELETION_ENTRIES;
    }

    @Override
    public void close() {
        endSweep();
        compactors.values().forEach(TombstoneCompactor::close);
    }

    private void endSweep() {
        keyStream.close();
        keys = Collections.emptyIterator();
    }
}
