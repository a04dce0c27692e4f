// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.convert;

import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.strategy.CleanupTimer;
import io.scopedttl.runtime.strategy.OverExpiryStrategy;
import java.util.Iterator;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.runtime.state.ttl.TtlValue;

/**
 * Adds or deletes the cleanup timers of an OVER window, and removes its expired DISTINCT values.
 */
final class OverWindowRepairer {
    private final OverExpiryStrategy strategy;
    private final ExpiringStateStore store;
    private final StateContext context;
    private final StateConverter converter;
    private final RetiredStates retiredStates;

    OverWindowRepairer(
            OverExpiryStrategy strategy, StateConverter converter, RetiredStates retiredStates) {
        this.strategy = strategy;
        this.converter = converter;
        this.retiredStates = retiredStates;
        store = strategy.store;
        context = store.context;
    }

    void repairKeys() throws Exception {
        for (String name : store.getStatesByName().keySet()) {
            if (retiredStates.findSchedule(ExpiringStateStore.STATE_NAME_PREFIX + name) != null) {
                removeExpiredDistinctValues(name);
            }
        }
        for (String name : retiredStates.getNames()) {
            if (AggregateFunctionAccessor.isCleanupTimeState(name)) {
                deleteCleanupTimers(name);
            }
        }
        CleanupTimer timer = strategy.getCleanupTimer();
        if (timer != null
                && !converter.isRestored(strategy.findCleanupTimeStateName().orElseThrow())) {
            addCleanupTimers(timer);
        }
    }

    private void removeExpiredDistinctValues(String setName) throws Exception {
        String accessTimesName = ExpiringStateStore.STATE_NAME_PREFIX + setName;
        MapState<Object, Object> values = store.requireState(setName);
        MapState<Object, TtlValue<Boolean>> accessTimes =
                retiredStates.openMap(
                        accessTimesName,
                        store.getRawState(setName).getMapKeySerializer(),
                        BooleanSerializer.INSTANCE);
        context.forEachKey(
                setName,
                () -> {
                    for (Iterator<Object> iterator = values.keys().iterator();
                            iterator.hasNext(); ) {
                        context.checkNotCancelled();
                        if (!retiredStates.isLive(
                                accessTimesName, accessTimes.get(iterator.next()))) {
                            iterator.remove();
                        }
                    }
                });
    }

    /** A remaining timer would clear a busy key after a later change back to a duration. */
    private void deleteCleanupTimers(String stateName) throws Exception {
        ValueState<Long> cleanupTimes = retiredStates.openCleanupTimes(stateName);
        context.forEachKey(
                stateName, () -> strategy.cleanupTimers.deleteTimer(cleanupTimes.value()));
    }

    /** Flink sets a timer only for a row, so an idle key would never expire. */
    private void addCleanupTimers(CleanupTimer timer) throws Exception {
        long cleanupTime =
                timer.service.currentProcessingTime()
                        + context.settings.getRetentions().get(0).getTtl().toMillis();
        // A key whose rows all wait for a watermark gets its timer when they are released.
        context.forEachKey(strategy.getKeyStateName(), () -> timer.rescheduleTimer(cleanupTime));
    }
}
