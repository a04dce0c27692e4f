// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime;

/**
 * Divides time into epochs, the granularity of expiry. All entries last accessed in one epoch
 * expire at the same time, whether they belong to one key or to two operators with the same
 * retention.
 *
 * <p>Each epoch length is a power of two, so a shorter epoch never crosses a boundary of a longer
 * one. A keep-alive in each of a producer's epochs therefore reaches its consumer in every epoch in
 * which the key is active.
 */
public final class Epochs {
    /**
     * The maximum period between an active key's keep-alives, about 33 seconds. Another job may
     * expire this job's output, so an active key must reach the sink within a minute.
     */
    public static final long MAX_KEEP_ALIVE_PERIOD_MILLIS = 1L << 15;

    private static final int MIN_EPOCHS_PER_TTL = 16;

    private Epochs() {}

    /** Returns the epoch length of {@code retention}, which must not be {@code NEVER}. */
    public static long getLengthMillis(Retention retention) {
        return Math.max(1, Long.highestOneBit(retention.getTtl().toMillis() / MIN_EPOCHS_PER_TTL));
    }

    /**
     * Returns the first millisecond of the epoch of {@code lengthMillis} that contains {@code
     * timeMillis}.
     */
    public static long getStartMillis(long timeMillis, long lengthMillis) {
        return timeMillis & -lengthMillis;
    }
}
