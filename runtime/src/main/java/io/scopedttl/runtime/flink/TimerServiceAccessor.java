// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;

/** Accesses the target on which one of Flink's timer services fires its timers. */
public final class TimerServiceAccessor {
    private static final String TARGET_FIELD = "triggerTarget";

    private TimerServiceAccessor() {}

    public static Triggerable<Object, VoidNamespace> getTarget(
            InternalTimerService<VoidNamespace> service) {
        return ReflectionAccess.readField(service, TARGET_FIELD);
    }

    public static void setTarget(
            InternalTimerService<VoidNamespace> service,
            Triggerable<Object, VoidNamespace> target) {
        ReflectionAccess.writeField(service, TARGET_FIELD, target);
    }
}
