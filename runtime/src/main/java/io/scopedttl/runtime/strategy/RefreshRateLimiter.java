// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import java.util.concurrent.TimeUnit;

/**
 * Limits the refresh records that one row may fan out to, as the ranks of a Top-N or the matches of
 * a join. Without a limit, a slower job would find a new period at more of its rows, and become
 * slower still.
 *
 * <p>It is a token bucket that holds one period's tokens. Once half are used, keys take turns, so
 * that each is still refreshed twice in a retention.
 */
final class RefreshRateLimiter {
    private static final long TOKENS_PER_MILLISECOND = 50;
    private static final long TOKENS_PER_REQUEST = 4;
    private static final long MIN_CAPACITY = 100_000;
    private static final int TURN_COUNT = 8;

    private final long periodMillis;
    private final double capacity;
    private double tokenCount;
    private long lastTimeMillis = Long.MIN_VALUE;

    RefreshRateLimiter(long periodMillis) {
        this.periodMillis = Math.max(1, periodMillis);
        capacity = Math.max(MIN_CAPACITY, (double) TOKENS_PER_MILLISECOND * periodMillis);
        tokenCount = capacity;
    }

    /** Returns true if the key with {@code keyHash} may send its records, however many. */
    boolean tryAcquire(int keyHash, long timeMillis) {
        double elapsedMillis = Math.max(0, (double) timeMillis - lastTimeMillis);
        lastTimeMillis = Math.max(lastTimeMillis, timeMillis);
        tokenCount =
                Math.min(
                        capacity,
                        tokenCount + TOKENS_PER_REQUEST + TOKENS_PER_MILLISECOND * elapsedMillis);
        boolean hasTurn = Math.floorMod(keyHash + timeMillis / periodMillis, TURN_COUNT) == 0;
        return tokenCount > (hasTurn ? 0 : capacity / 2);
    }

    void consumeToken() {
        tokenCount--;
    }

    /** Consumes the tokens of twice {@code durationNanos}. */
    void consumeTime(long durationNanos) {
        tokenCount -=
                2.0 * TOKENS_PER_MILLISECOND * durationNanos / TimeUnit.MILLISECONDS.toNanos(1);
    }
}
