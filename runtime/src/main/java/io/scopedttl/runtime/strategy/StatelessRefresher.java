// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.output.Refresh;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs a stateless operator on the row of a refresh record, and forwards its results as refresh
 * records.
 *
 * <p>A lookup or a user's function can take any time. So the records that stock Flink would not
 * have sent get at most half of the operator's time, and none if it may have side effects.
 */
public final class StatelessRefresher {
    private static final Logger LOG = LoggerFactory.getLogger(StatelessRefresher.class);

    private final RefreshRateLimiter rateLimiter =
            new RefreshRateLimiter(Epochs.MAX_KEEP_ALIVE_PERIOD_MILLIS);
    private final boolean hasSideEffects;
    private boolean hasLoggedSkip;

    public StatelessRefresher(boolean hasSideEffects) {
        this.hasSideEffects = hasSideEffects;
    }

    public void processRefresh(Refresh refresh) throws Exception {
        if (refresh.isRepeatable) {
            refresh.runOperator(refresh.row, refresh::forwardResult);
            return;
        }
        if (hasSideEffects) {
            return;
        }
        long startNanos = System.nanoTime();
        // The row's class may have no hash code, so the turns are random.
        if (rateLimiter.tryAcquire(
                Long.hashCode(startNanos), TimeUnit.NANOSECONDS.toMillis(startNanos))) {
            refresh.runOperator(refresh.row, refresh::forwardResult);
            rateLimiter.consumeTime(System.nanoTime() - startNanos);
        } else if (!hasLoggedSkip) {
            hasLoggedSkip = true;
            LOG.warn(
                    "Keep-alives take half of a stateless operator's time, so some are skipped. Downstream state of active keys may expire.");
        }
    }
}
