// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import io.scopedttl.runtime.flink.KeyedBackends;
import io.scopedttl.runtime.flink.StateBackendAccessor;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * The clock that a state backend is built with, which RocksDB's compaction filter reads. It returns
 * only times that the operator has set, and {@link EventTime#EARLIEST} before the first.
 *
 * <p>It never advances with processing time. RocksDB may compact as it opens, and its filter reuses
 * one reading for many entries. Also, an operator uses one time for an entire call, however long
 * back pressure blocks that call.
 */
public final class BackendClock implements TtlTimeProvider {

    private final TtlTimeProvider processingTimeProvider;
    private volatile long time = EventTime.EARLIEST;

    private BackendClock(TtlTimeProvider processingTimeProvider) {
        this.processingTimeProvider = processingTimeProvider;
    }

    /**
     * Restores an operator with a {@code BackendClock} in its backend. The compaction filters of
     * restored state keep the clock that they were created with.
     */
    public static void runRestore(
            StreamTaskStateInitializer initializer, ThrowingRunnable<Exception> restore)
            throws Exception {
        TtlTimeProvider originalClock = StateBackendAccessor.getClock(initializer);
        StateBackendAccessor.setClock(initializer, new BackendClock(originalClock));
        try {
            RuntimeOnlySerializer.runWithDeserializationEnabled(restore);
        } finally {
            StateBackendAccessor.setClock(initializer, originalClock);
        }
    }

    /** Returns the clock of a backend that was created under {@link #runRestore}. */
    public static BackendClock getFrom(KeyedStateBackend<?> backend) {
        TtlTimeProvider clock = StateBackendAccessor.getClock(backend);
        if (clock instanceof BackendClock) {
            return (BackendClock) clock;
        }
        if (!(backend instanceof HeapKeyedStateBackend)) {
            throw KeyedBackends.createUnsupportedSettingError(
                    "a state backend that replaces the TTL clock with a "
                            + clock.getClass().getName());
        }
        // The heap backend never reads its clock in the background.
        return new BackendClock(clock);
    }

    public TtlTimeProvider getProcessingTimeProvider() {
        return processingTimeProvider;
    }

    public void setTime(long time) {
        this.time = time;
    }

    @Override
    public long currentTimestamp() {
        return time;
    }
}
