// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.convert;

import io.scopedttl.runtime.flink.TemporalJoinAccessor;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.runtime.state.LastAccessTimes;
import io.scopedttl.runtime.strategy.TemporalJoinExpiryStrategy;
import java.io.IOException;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.util.function.SupplierWithException;

/** Removes the cleanup timers and the expired keys of a temporal join that no longer expires. */
final class TemporalJoinRepairer {
    private TemporalJoinRepairer() {}

    static void repairKeys(
            TemporalJoinExpiryStrategy strategy, RetiredStates retiredStates, boolean wasEventTime)
            throws Exception {
        String stateName = TemporalJoinAccessor.CLEANUP_TIME_STATE_NAME;
        if (!retiredStates.containsState(stateName)) {
            return;
        }
        TemporalJoinAccessor accessor = strategy.accessor;
        ValueState<Long> cleanupTimes = retiredStates.openCleanupTimes(stateName);
        ExpirySchedule schedule = retiredStates.findSchedule(LastAccessTimes.STATE_NAME);
        SupplierWithException<Boolean, IOException> isExpired = retiredStates.openKeyExpiryTest();
        strategy.store.context.forEachKey(
                stateName,
                () -> {
                    long cleanupTime = cleanupTimes.value();
                    accessor.getTimerService()
                            .deleteProcessingTimeTimer(VoidNamespace.INSTANCE, cleanupTime);
                    if (schedule != null
                            && isExpired != null
                            && isExpired.get()
                            && (wasEventTime
                                    || !accessor.isRetainedByTimer(cleanupTime, schedule.ttlMillis))
                            && !hasWaitingRows(strategy.store, accessor)) {
                        strategy.store.getStatesByName().values().forEach(State::clear);
                    }
                });
    }

    private static boolean hasWaitingRows(ExpiringStateStore store, TemporalJoinAccessor accessor)
            throws Exception {
        return accessor.isRowTime()
                && !store.<MapState<?, ?>>requireState(TemporalJoinAccessor.WAITING_ROWS_STATE_NAME)
                        .isEmpty();
    }
}
