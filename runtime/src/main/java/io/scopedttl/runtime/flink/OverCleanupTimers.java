// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.VoidNamespaceSerializer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.KeyedProcessOperator;

/** Accesses the cleanup timer of the backend's current key in an open OVER window. */
public final class OverCleanupTimers {
    private final KeyedProcessOperator<Object, ?, ?> window;

    @SuppressWarnings("unchecked")
    public OverCleanupTimers(Object operator) {
        window = (KeyedProcessOperator<Object, ?, ?>) operator;
    }

    public void deleteTimer(long timeMillis) {
        getTimerService().deleteProcessingTimeTimer(VoidNamespace.INSTANCE, timeMillis);
    }

    public InternalTimerService<VoidNamespace> getTimerService() {

        return window.getInternalTimerService(
                "user-timers", VoidNamespaceSerializer.INSTANCE, window);
    }
}
