// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RefreshRateLimiterTest {
    private static final long PERIOD_MILLIS = 4096;
    private static final int RANK_COUNT = 100;

    @Test
    void admitsEveryKeyWithinHalfOfCapacity() {
        assertThat(IntStream.of(countRefreshes(1000, 16))).containsOnly(16);
    }

    @Test
    void admitsEveryKeyOnceInEightPeriodsUnderOverload() {
        int[] refreshCounts = countRefreshes(6000, 16);

        assertThat(IntStream.of(refreshCounts).min().orElseThrow()).isGreaterThanOrEqualTo(2);
    }

    @Test
    void boundsRecordRateWhateverTheKeyCount() {
        int keyCount = 100_000;
        long recordCount = (long) RANK_COUNT * IntStream.of(countRefreshes(keyCount, 16)).sum();

        assertThat(recordCount).isLessThanOrEqualTo(17 * 50 * PERIOD_MILLIS + 16L * 4 * keyCount);
    }

    /** Lets all keys ask at the start of each period, and returns how often each was admitted. */
    private static int[] countRefreshes(int keyCount, int periodCount) {
        RefreshRateLimiter limiter = new RefreshRateLimiter(PERIOD_MILLIS);
        int[] refreshCounts = new int[keyCount];
        for (int period = 0; period < periodCount; period++) {
            for (int key = 0; key < keyCount; key++) {
                if (limiter.tryAcquire(key, period * PERIOD_MILLIS)) {
                    refreshCounts[key]++;
                    IntStream.range(0, RANK_COUNT).forEach(rank -> limiter.consumeToken());
                }
            }
        }
        return refreshCounts;
    }
}
