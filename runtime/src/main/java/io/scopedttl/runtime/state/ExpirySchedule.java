// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.Retention;

/**
 * Computes when the entries of one state expire: all entries of an epoch at once, one TTL or
 * slightly more after the epoch ends.
 */
public final class ExpirySchedule {
    /** The maximum TTL that is doubled, which keeps expiry times from overflowing. */
    private static final long MAX_DOUBLED_TTL_MILLIS = Long.MAX_VALUE / 8;

    public final long ttlMillis;
    public final long epochMillis;

    /**
     * The duration from the start of an epoch until its entries expire, which is at the start of a
     * later epoch.
     */
    public final long lifetimeMillis;

    public ExpirySchedule(long ttlMillis) {
        this.ttlMillis = ttlMillis;
        this.epochMillis = Epochs.getLengthMillis(Retention.ofMillis(ttlMillis));
        this.lifetimeMillis = Epochs.getStartMillis(ttlMillis - 1, epochMillis) + 2 * epochMillis;
    }

    /** Returns the TTL of an entry that must outlive one with {@code ttlMillis} by that TTL. */
    public static long doubleTtl(long ttlMillis) {
        return 2 * Math.min(ttlMillis, MAX_DOUBLED_TTL_MILLIS);
    }

    /** Returns the earliest timestamp that has not expired at {@code now}. */
    public long getExpiryCutoff(long now) {
        return Epochs.getStartMillis(now, epochMillis) - lifetimeMillis + epochMillis;
    }

    public long getExpiryTime(long timestamp) {
        return Epochs.getStartMillis(timestamp, epochMillis) + lifetimeMillis;
    }

    /**
     * Returns {@code timestamp} if it is in the epoch of {@code time}, which saves a write, and
     * otherwise {@code time}.
     */
    public long alignToEpoch(long time, long timestamp) {
        return isSameEpoch(time, timestamp) ? timestamp : time;
    }

    public boolean isSameEpoch(long time, long otherTime) {
        return Epochs.getStartMillis(time, epochMillis)
                == Epochs.getStartMillis(otherTime, epochMillis);
    }
}
