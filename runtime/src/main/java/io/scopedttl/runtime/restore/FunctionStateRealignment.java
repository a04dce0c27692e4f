// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.state.ExpiringState;
import java.util.List;

/** Moves all entries of each key of a process table function to the epoch of the latest one. */
final class FunctionStateRealignment {
    private FunctionStateRealignment() {}

    /**
     * @param mayContainExpiredEntries true if the snapshot's TTL is unknown, so that entries which
     *     the function could no longer see have not been removed
     */
    static void realignCurrentKey(List<ExpiringState> states, boolean mayContainExpiredEntries)
            throws Exception {

        for (ExpiringState state : states) {
            long minTimestamp = mayContainExpiredEntries ? state.getExpiryCutoff() : Long.MIN_VALUE;
            realignState(states, state, minTimestamp);
        }
    }

    private static void realignState(
            List<ExpiringState> states, ExpiringState state, long minTimestamp) throws Exception {
        long lastAccessTime = getLastAccessTime(states);
        state.rewriteTimestamps(timestamp ->
                timestamp < minTimestamp
                        ? ExpiringState.NO_TIMESTAMP
                        : state.schedule.alignToEpoch(lastAccessTime, timestamp));
    }

    private static long getLastAccessTime(List<ExpiringState> states) throws Exception {
        long lastAccessTime = ExpiringState.NO_TIMESTAMP;
        for (ExpiringState state : states) {
            lastAccessTime = Math.max(lastAccessTime, state.getLastAccessTime());
        }
        return lastAccessTime;
    }
}
