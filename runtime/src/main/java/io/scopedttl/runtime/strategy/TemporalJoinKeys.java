// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.cleanup.OrphanSweeper;
import io.scopedttl.runtime.cleanup.StateCleaner;
import io.scopedttl.runtime.flink.TemporalJoinAccessor;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ForwardingValueState;
import io.scopedttl.runtime.state.LastAccessTimes;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.Triggerable;

/**
 * Expires the keys of a temporal join by their {@link LastAccessTimes}. A key does not expire while
 * one of its probe rows waits for a watermark.
 *
 * <p>Flink's cleanup timers stay registered, so that stock Flink expires the keys of a savepoint.
 * They fire on this class, because Flink's own handler would drop the waiting rows.
 */
final class TemporalJoinKeys implements Triggerable<Object, VoidNamespace> {
    private final ExpiringStateStore store;
    private final StateContext context;
    private final TemporalJoinAccessor accessor;
    private final LastAccessTimes accessTimes;

    TemporalJoinKeys(ExpiringStateStore store, TemporalJoinAccessor accessor) {
        this.store = store;
        this.context = store.context;
        this.accessor = accessor;
        accessTimes = new LastAccessTimes(store);
        accessor.enableCleanupTimers();
    }

    /** Wraps {@code cleanupTimes}, which Flink writes for a new key and clears for an empty one. */
    State wrapCleanupTimes(State cleanupTimes) {
        return new ForwardingValueState<Long>(cleanupTimes) {
            @Override
            protected void beforeWrite(Long cleanupTime) throws IOException {
                if (accessTimes.state.getRawEntry() == null) {
                    accessTimes.recordAccess();
                }
            }

            @Override
            protected void beforeClear() {
                accessTimes.state.clear();
                // The heap backend retains a map whose entries were removed by an iterator.
                if (context.isOnHeap() && accessor.isRowTime()) {
                    getWaitingRows().clear();
                }
            }
        };
    }

    /** Refreshes the current key and returns true, unless it is absent or has expired. */
    boolean refreshKey() throws Exception {
        if (accessTimes.refreshIfLive()) {
            return true;
        }
        if (getCleanupTimes().value() == null || tryRemoveKey()) {
            return false;
        }
        accessTimes.recordAccess();
        return true;
    }

    /** Removes the current key and returns true if it has expired. */
    private boolean removeKeyIfExpired() throws Exception {
        return !accessTimes.isLive() && tryRemoveKey();
    }

    private boolean tryRemoveKey() throws Exception {
        if (isRetainedByCleanupTimer() || !tryDeleteTimers()) {
            return false;
        }
        store.getStatesByName().values().forEach(State::clear);
        accessTimes.state.clear();
        return true;
    }

    private boolean isRetainedByCleanupTimer() throws IOException {
        Long cleanupTime = context.clock.isEventTime() ? null : getCleanupTimes().value();
        return cleanupTime != null
                && accessor.isRetainedByTimer(cleanupTime, accessTimes.state.schedule.ttlMillis);
    }

    /** Deletes the current key's timers and returns true, unless the key has a waiting row. */
    private boolean tryDeleteTimers() throws Exception {
        if (accessor.isRowTime()) {
            ValueState<Long> releaseTimes =
                    store.requireState(TemporalJoinAccessor.RELEASE_TIME_STATE_NAME);
            Long releaseTime = releaseTimes.value();
            if (releaseTime != null) {
                if (!getWaitingRows().isEmpty()) {
                    return false;
                }
                accessor.getTimerService()
                        .deleteEventTimeTimer(VoidNamespace.INSTANCE, releaseTime);
            }
        }
        Long cleanupTime = getCleanupTimes().value();
        if (cleanupTime != null) {
            accessor.getTimerService()
                    .deleteProcessingTimeTimer(VoidNamespace.INSTANCE, cleanupTime);
        }
        return true;
    }

    /**
     * The release of a row refreshes its key, as on stock Flink. Under event time it does not,
     * because a row counts from its own time, whenever it is released.
     */
    @Override
    public void onEventTime(InternalTimer<Object, VoidNamespace> timer) throws Exception {
        boolean isLive = context.clock.isEventTime() ? !removeKeyIfExpired() : refreshKey();
        if (isLive) {
            accessor.getTimerTarget().onEventTime(timer);
        }
    }

    @Override
    public void onProcessingTime(InternalTimer<Object, VoidNamespace> timer) throws Exception {
        if (!removeKeyIfExpired()) {
            accessor.registerCleanupTimer();
        }
    }

    /**
     * Gives the current key an access time and a cleanup timer, if it has restored state. The
     * retention that set a restored timer is unknown, so a key counts from the restore, or from its
     * timer if that is overdue.
     */
    void adoptCurrentKey(CleanupTimer timer, long timerTimeMillis) throws Exception {
        Long cleanupTime = timer.getTimeMillis();
        if (cleanupTime == null && !hasStoredEntry()) {
            return;
        }
        if (cleanupTime == null || context.clock.isEventTime()) {
            accessTimes.state.update(true);
        } else {
            accessTimes.state.update(true, Math.min(cleanupTime, context.clock.getCurrentTime()));
        }
        // Flink keeps a timer between one and one and a half retentions ahead.
        long ttlMillis = accessTimes.state.schedule.ttlMillis;
        if (cleanupTime == null || cleanupTime < timerTimeMillis + ttlMillis) {
            timer.rescheduleTimer(timerTimeMillis + ttlMillis + ttlMillis / 2);
        }
    }

    private boolean hasStoredEntry() throws Exception {
        for (String stateName : store.getStatesByName().keySet()) {
            if (store.getRawState(stateName).iterateLiveEntries().hasNext()) {
                return true;
            }
        }
        return false;
    }

    StateCleaner createCleaner() {
        String visitedName = TemporalJoinAccessor.CLEANUP_TIME_STATE_NAME;
        OrphanSweeper sweeper =
                new OrphanSweeper(
                        visitedName,
                        getCleanupTimes(),
                        accessTimes.state.schedule,
                        context,
                        this::removeKeyIfExpired);
        store.getStatesByName().keySet().stream()
                .filter(name -> !name.equals(visitedName))
                .forEach(sweeper::addCleanedState);
        return sweeper;
    }

    private ValueState<Long> getCleanupTimes() {
        return store.requireState(TemporalJoinAccessor.CLEANUP_TIME_STATE_NAME);
    }

    private MapState<?, ?> getWaitingRows() {
        return store.requireState(TemporalJoinAccessor.WAITING_ROWS_STATE_NAME);
    }
}
