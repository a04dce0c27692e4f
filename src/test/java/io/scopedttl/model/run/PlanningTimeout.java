// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.util.IOUtils;

/**
 * Aborts an optimizer whose rules never reach a fixed point. Calcite ignores interrupts, so the
 * timeout is checked in the hook that runs whenever a rule creates a {@code RelBuilder}.
 */
public final class PlanningTimeout {
    /** With {@code flink-table-planner-loader}, only this class loader has Calcite. */
    private static final ClassLoader PLANNER_CLASS_LOADER =
            ((TableEnvironmentImpl) TableEnvironment.create(EnvironmentSettings.inStreamingMode()))
                    .getPlanner()
                    .getClass()
                    .getClassLoader();

    private PlanningTimeout() {}

    /** Thrown in the planning thread when its CPU time exceeds the timeout. */
    public static final class PlanningTimeoutException extends RuntimeException {
        private static final long serialVersionUID = 1L;

        PlanningTimeoutException(Duration timeout) {
            super("Planning exceeded the CPU timeout of " + timeout.toMillis() + " ms");
        }
    }

    /** Runs {@code planner}. {@code timeout} is CPU time, so that load cannot cause a failure. */
    public static <T> T runPlanner(Duration timeout, Supplier<T> planner) {
        long deadlineNanos = getThreadCpuNanos() + timeout.toNanos();
        Consumer<Object> deadlineCheck =
                value -> {
                    if (getThreadCpuNanos() > deadlineNanos) {
                        throw new PlanningTimeoutException(timeout);
                    }
                };
        AutoCloseable registration = registerThreadHook(deadlineCheck);
        try {
            return planner.get();
        } finally {
            IOUtils.closeQuietly(registration);
        }
    }

    private static AutoCloseable registerThreadHook(Consumer<Object> handler) {
        try {
            Class<?> hookClass = PLANNER_CLASS_LOADER.loadClass("org.apache.calcite.runtime.Hook");
            Object hook = hookClass.getField("REL_BUILDER_SIMPLIFY").get(null);
            return (AutoCloseable)
                    hookClass.getMethod("addThread", Consumer.class).invoke(hook, handler);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static long getThreadCpuNanos() {
        return ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
    }
}
