// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import io.scopedttl.runtime.flink.StateBackendAccessor;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.jspecify.annotations.Nullable;

/**
 * The checkpointed state of an event-time clock. Its presence indicates that the TTL timestamps are
 * event times.
 *
 * <p>It is broadcast state, so that every subtask has a copy after any rescale.
 */
public final class SavedClock {
    private static final int CLOCK_KEY = 0;
    private static final int GUARD_KEY = 1;

    final long watermark;
    final long latestTime;
    final int parallelism;

    /** One bit for each input whose entries have event-time timestamps. */
    final long eventTimeInputMask;

    SavedClock(long watermark, long latestTime, int parallelism, long eventTimeInputMask) {
        this.watermark = watermark;
        this.latestTime = latestTime;
        this.parallelism = parallelism;
        this.eventTimeInputMask = eventTimeInputMask;
    }

    /**
     * Reads the saved clock and removes it from the operator's state, so that later snapshots need
     * not hold it and stock Flink can restore them.
     */
    public static @Nullable SavedClock readAndRemove(OperatorStateBackend backend)
            throws Exception {
        return StateBackendAccessor.readAndRemoveState(backend, createDescriptor()).get(CLOCK_KEY);
    }

    public void writeToBackend(OperatorStateBackend backend) throws Exception {
        backend.getBroadcastState(createDescriptor()).put(CLOCK_KEY, this);
    }

    /**
     * Sets whether stock Flink must reject the next snapshot of an operator under processing time,
     * because it still has event-time timestamps.
     */
    public static void setRestoreGuard(OperatorStateBackend backend, boolean isEnabled)
            throws Exception {
        StateBackendAccessor.readAndRemoveState(backend, createDescriptor());
        if (isEnabled) {
            backend.getBroadcastState(createDescriptor())
                    .put(GUARD_KEY, new SavedClockSerializer().createInstance());
        }
    }

    private static MapStateDescriptor<Integer, SavedClock> createDescriptor() {
        return new MapStateDescriptor<>(
                "scoped-ttl-event-time", IntSerializer.INSTANCE, new SavedClockSerializer());
    }
}
