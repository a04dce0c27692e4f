// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.flink.TimerServiceAccessor;
import io.scopedttl.runtime.strategy.CleanupTimer;
import io.scopedttl.runtime.strategy.ExpiryStrategy;
import java.util.Objects;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.Triggerable;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Runs a migration for a key before the operator accesses its state.
 *
 * <p>It listens for the backend's selection of a key, which precedes every access. But Flink
 * selects a timer's key before it removes the first timer from the queue, so a migration that moves
 * timers cannot run then. An operator with a {@link CleanupTimer} accesses a key only for a record
 * or a timer, so those are intercepted instead.
 */
final class KeyAccessInterceptor
        implements KeyedStateBackend.KeySelectionListener<Object>,
                Triggerable<Object, VoidNamespace> {
    private final KeyedStateBackend<Object> backend;
    private final @Nullable CleanupTimer cleanupTimer;
    private final ThrowingRunnable<Exception> migration;
    private boolean isSuspended;
    private boolean hasInterceptedAccess;

    KeyAccessInterceptor(ExpiryStrategy strategy, ThrowingRunnable<Exception> migration) {
        backend = strategy.store.context.backend;
        cleanupTimer = strategy.getCleanupTimer();
        this.migration = migration;
    }

    void startIntercepting() {
        if (cleanupTimer == null) {
            backend.registerKeySelectionListener(this);
        } else {
            TimerServiceAccessor.setTarget(cleanupTimer.service, this);
        }
    }

    void stopIntercepting() {
        if (cleanupTimer == null) {
            backend.deregisterKeySelectionListener(this);
        } else {
            TimerServiceAccessor.setTarget(cleanupTimer.service, cleanupTimer.target);
        }
    }

    /** Runs {@code action}, whose selections of keys are not intercepted. */
    void runSuspended(ThrowingRunnable<Exception> action) throws Exception {
        isSuspended = true;
        try {
            action.run();
        } finally {
            isSuspended = false;
        }
    }

    /** Returns true if the operator has accessed a key since the last call. */
    boolean pollAccess() {
        boolean wasAccessed = hasInterceptedAccess;
        hasInterceptedAccess = false;
        return wasAccessed;
    }

    private void interceptAccess() throws Exception {
        hasInterceptedAccess = true;
        runSuspended(migration);
    }

    /** Must be called before each record, with its key as the current key. */
    void beforeRecord() throws Exception {
        if (cleanupTimer != null) {
            interceptAccess();
        }
    }

    /** The backend calls this before it changes its current key. */
    @Override
    public void keySelected(Object key) {
        if (!isSuspended && key != backend.getCurrentKey()) {
            ThrowingRunnable.unchecked(
                            () -> {
                                runSuspended(() -> backend.setCurrentKey(key));
                                interceptAccess();
                            })
                    .run();
        }
    }

    @Override
    public void onEventTime(InternalTimer<Object, VoidNamespace> timer) throws Exception {
        interceptAccess();
        Objects.requireNonNull(cleanupTimer).target.onEventTime(timer);
    }

    /** Drops a cleanup timer that the migration has moved or fired. */
    @Override
    public void onProcessingTime(InternalTimer<Object, VoidNamespace> timer) throws Exception {
        CleanupTimer cleanup = Objects.requireNonNull(cleanupTimer);
        Long oldTimeMillis = cleanup.getTimeMillis();
        interceptAccess();
        if (oldTimeMillis == null
                || oldTimeMillis != timer.getTimestamp()
                || oldTimeMillis.equals(cleanup.getTimeMillis())) {
            cleanup.target.onProcessingTime(timer);
        }
    }
}
