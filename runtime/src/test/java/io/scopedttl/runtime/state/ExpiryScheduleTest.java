// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class ExpiryScheduleTest {
    @Test
    void retainsEntryForAtLeastTtlAndAtMostOneAndHalf() {
        Random random = new Random(1);
        for (int i = 0; i < 10_000; i++) {
            long ttlMillis = 16 + random.nextLong(1L << random.nextInt(1, 40));
            long timestamp = random.nextLong(-(1L << 42), 1L << 42);
            long idleMillis = new ExpirySchedule(ttlMillis).getExpiryTime(timestamp) - timestamp;

            assertThat(idleMillis)
                    .as("ttlMillis %d", ttlMillis)
                    .isBetween(ttlMillis, ttlMillis * 3 / 2);
        }
    }

    @Test
    void movesCutoffPastTimestampExactlyAtItsExpiryTime() {
        ExpirySchedule schedule = new ExpirySchedule(60_000);
        for (long timestamp : new long[] {-2049, -1, 0, 2047, 2048, 1_600_000_000_000L}) {
            long expiryTime = schedule.getExpiryTime(timestamp);

            assertThat(schedule.getExpiryCutoff(expiryTime - 1)).isLessThanOrEqualTo(timestamp);
            assertThat(schedule.getExpiryCutoff(expiryTime)).isGreaterThan(timestamp);
        }
    }

    @Test
    void keepsTimestampOnlyWithinItsEpoch() {
        ExpirySchedule schedule = new ExpirySchedule(16_384);

        assertThat(schedule.alignToEpoch(1023, 5)).isEqualTo(5);
        assertThat(schedule.alignToEpoch(1024, 5)).isEqualTo(1024);
    }
}
