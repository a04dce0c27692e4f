// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.TimerServiceAccessor;
import io.scopedttl.runtime.state.ExpiringStateStore;
import java.io.IOException;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.TimerHeapInternalTimer;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.jspecify.annotations.Nullable;

/**
 * The processing-time timer by which Flink's operator clears the current key, and its stored time.
 */
public final class CleanupTimer {
    public final InternalTimerService<VoidNamespace> service;

    /** The handler of all timers of {@link #service}. */
    public final Triggerable<Object, VoidNamespace> target;

    private final ValueState<Long> cleanupTimes;
    private final KeyedStateBackend<Object> backend;

    CleanupTimer(
            InternalTimerService<VoidNamespace> service,
            ExpiringStateStore store,
            String stateName) {
        this.service = service;
        target = TimerServiceAccessor.getTarget(service);
        cleanupTimes = store.requireState(stateName);
        backend = store.context.backend;
    }

    /** Returns null if the current key has no timer. */
    public @Nullable Long getTimeMillis() throws IOException {
        return cleanupTimes.value();
    }

    /** Moves the current key's timer to {@code timeMillis}, or creates it. */
    public void rescheduleTimer(long timeMillis) throws IOException {
        Long oldTimeMillis = getTimeMillis();
        if (oldTimeMillis != null) {
            if (oldTimeMillis == timeMillis) {
                return;
            }
            service.deleteProcessingTimeTimer(VoidNamespace.INSTANCE, oldTimeMillis);
        }
        service.registerProcessingTimeTimer(VoidNamespace.INSTANCE, timeMillis);
        cleanupTimes.update(timeMillis);
    }

    /** Fires the current key's timer if its time is before {@code nowMillis}. */
    public void fireIfOverdue(long nowMillis) throws Exception {
        Long timeMillis = getTimeMillis();
        if (timeMillis != null && timeMillis < nowMillis) {
            service.deleteProcessingTimeTimer(VoidNamespace.INSTANCE, timeMillis);
            target.onProcessingTime(
                    new TimerHeapInternalTimer<>(
                            timeMillis, backend.getCurrentKey(), VoidNamespace.INSTANCE));
        }
    }
}
