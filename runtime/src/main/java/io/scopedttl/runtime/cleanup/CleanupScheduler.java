// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.cleanup;

import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.time.BackendClock;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/**
 * Runs the cleaners of one operator's states. Backends other than heap and RocksDB are left to
 * Flink's own cleanup.
 */
public final class CleanupScheduler implements AutoCloseable {
    private static final long SLICE_DELAY_MILLIS = 4;
    private static final long MAX_DELAY_MILLIS = 1000;
    private static final int CHECKS_PER_TTL = 16;

    private final List<StateCleaner> cleaners = new ArrayList<>();
    private final List<HeapSweeper> sweepers = new ArrayList<>();

    /** The operator's time at the start of each snapshot that may still be running. */
    private final Map<Future<?>, Long> snapshotTimes = new IdentityHashMap<>();

    private int cleanerIndex;

    private final StateContext context;
    private final BackendClock backendClock;

    /** The time between two checks for expired entries, on the operator's clock. */
    private long checkPeriodMillis = Long.MAX_VALUE / 4;

    private long nextCheckMillis = Long.MAX_VALUE;

    /**
     * Starts {@code backendClock}, or leaves that to the first slice if {@code isMigrating} says
     * that timestamps are not final yet.
     */
    public CleanupScheduler(
            StateContext context,
            List<ExpiringState> states,
            List<StateCleaner> more,
            BackendClock backendClock,
            boolean isMigrating) {
        this.context = context;
        this.backendClock = backendClock;
        if (!isMigrating) {
            advanceBackendClock();
        }
        for (ExpiringState state : states) {
            checkPeriodMillis =
                    Math.min(checkPeriodMillis, state.schedule.ttlMillis / CHECKS_PER_TTL);
            if (context.isOnHeap()) {
                sweepers.add(new HeapSweeper(state, context, this::isSnapshotRunning));
            } else if (context.cache != null) {
                cleaners.add(new RocksCompactor(state, backendClock, context.cache));
            }
        }
        cleaners.addAll(sweepers);
        cleaners.addAll(more);
        if (!sweepers.isEmpty()) {
            context.metrics.setLiveEntryCountSupplier(
                    () -> sweepers.stream().mapToLong(HeapSweeper::getLiveEntryCount).sum());
        }
    }

    public void registerSnapshot(@Nullable Future<?> snapshot) {
        snapshotTimes.keySet().removeIf(Future::isDone);
        if (snapshot != null) {
            snapshotTimes.put(snapshot, context.clock.getCurrentTime());
        }
    }

    private boolean isSnapshotRunning() {
        snapshotTimes.keySet().removeIf(Future::isDone);
        return !snapshotTimes.isEmpty();
    }

    /**
     * Advances the clock by which the backend drops expired entries. A running snapshot still reads
     * the database, and the compaction filter ignores snapshots, so the clock stops at the start
     * time of the oldest running snapshot.
     */
    private void advanceBackendClock() {
        long now = context.clock.getCurrentTime();
        backendClock.setTime(
                isSnapshotRunning() ? Math.min(now, Collections.min(snapshotTimes.values())) : now);
    }

    /** Runs one cleanup slice, and returns the delay in milliseconds until the next call. */
    public long runSlice() throws Exception {
        nextCheckMillis = Long.MAX_VALUE;
        advanceBackendClock();
        if (context.cache != null) {
            context.cache.trimToBudget();
        }
        for (int i = 0; i < cleaners.size(); i++) {
            cleanerIndex = (cleanerIndex + 1) % cleaners.size();
            if (cleaners.get(cleanerIndex).runSlice()) {
                return SLICE_DELAY_MILLIS;
            }
        }
        return scheduleNextCheck();
    }

    private long scheduleNextCheck() {
        nextCheckMillis = context.clock.getCurrentTime() + checkPeriodMillis;
        return Math.max(SLICE_DELAY_MILLIS, Math.min(MAX_DELAY_MILLIS, checkPeriodMillis));
    }

    /**
     * Returns true if the operator's clock has passed {@code nextCheckMillis}, as it can in event
     * time before the timer fires. Returns true only once for each check.
     */
    public boolean pollOverdueCheck() {
        boolean isOverdue = context.clock.getCurrentTime() >= nextCheckMillis;
        nextCheckMillis = isOverdue ? Long.MAX_VALUE : nextCheckMillis;
        return isOverdue;
    }

    /** Sweeps all heap states to update the live entry count at the end of input. */
    public void runFinalSweep() throws Exception {
        for (HeapSweeper sweeper : sweepers) {
            sweeper.restartSweep();
            boolean more = true;
            while (more && !isSnapshotRunning()) {
                context.checkNotCancelled();
                more = sweeper.runSlice();
            }
        }
    }

    @Override
    public void close() {
        cleaners.forEach(StateCleaner::close);
    }
}
