// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import java.io.IOException;
import org.apache.flink.util.function.FunctionUtils;

/**
 * The time of each key's last access, for an operator whose states Flink stores without timestamps.
 * A key whose entry is absent has expired.
 */
public final class LastAccessTimes {
    public static final String STATE_NAME = ExpiringStateStore.STATE_NAME_PREFIX + "last-access";

    public final ExpiringValueState<Boolean> state;

    /**
     * The policy of {@code store} must give {@link #STATE_NAME} a finite retention and {@link
     * RefreshPolicy#LOOKUP}.
     */
    public LastAccessTimes(ExpiringStateStore store) {
        state = FunctionUtils.uncheckedSupplier(() -> store.createFlagState(STATE_NAME)).get();
    }

    /** Refreshes the current key and returns true, unless it is absent or has expired. */
    public boolean refreshIfLive() throws IOException {
        boolean isLive = state.value() != null;
        state.flushPendingRefreshes();
        return isLive;
    }

    /** Returns true if the current key is present and has not expired. It refreshes nothing. */
    public boolean isLive() throws Exception {
        return !state.isExpired();
    }

    /** Refreshes the current key, or adds it. */
    public void recordAccess() throws IOException {
        if (!refreshIfLive()) {
            state.update(true);
        }
    }
}
