// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class ExpiryClockTest {
    @Test
    void readsProcessingTimeOncePerCall() {
        AtomicLong time = new AtomicLong();
        ExpiryClock clock = new ExpiryClock(time::incrementAndGet, null);

        clock.startCachingTime();
        assertThat(List.of(clock.getCurrentTime(), clock.getAccessTime(), clock.getArrivalTime(1)))
                .containsOnly(1L);
        clock.stopCachingTime();
        assertThat(List.of(clock.getCurrentTime(), clock.getLatestAccessTime()))
                .containsExactly(2L, 3L);
    }
}
