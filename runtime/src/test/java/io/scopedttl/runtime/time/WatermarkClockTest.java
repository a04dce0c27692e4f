// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import io.scopedttl.runtime.state.HeapStateFixture;
import java.util.Set;
import org.junit.jupiter.api.Test;

class WatermarkClockTest {
    private static final Retention TTL =
            HeapStateFixture.TTL.withOptions(Set.of(Retention.Option.EVENT_TIME));

    private final EventTimeFixture fixture = new EventTimeFixture(2);
    private long storedTimestamp = 5;

    @Test
    void advancesOnlyWithWatermark() throws Exception {
        WatermarkClock clock = createClock(false, null, TTL);
        fixture.beginRecord(0, 500);
        assertThat(advanceClock(clock)).isFalse();

        fixture.passWatermark(100);

        assertThat(advanceClock(clock)).isTrue();
        assertThat(clock.getCurrentTime()).isEqualTo(100);
        assertThat(clock.getLatestAccessTime()).isEqualTo(500);
        assertThat(storedTimestamp).isEqualTo(5);
    }

    @Test
    void followsProcessingTimeAfterInvalidWatermark() throws Exception {
        WatermarkClock clock = createClock(false, null, TTL);
        fixture.passWatermark(100);
        fixture.passWatermark(9 * EventTimeFixture.DAY_MILLIS);
        advanceClock(clock);

        fixture.processingTime += 70;
        advanceClock(clock);

        assertThat(clock.isAdvancingByProcessingTime()).isTrue();
        assertThat(clock.createSnapshot().watermark).isEqualTo(170);
    }

    @Test
    void assignsFirstWatermarkToEntriesRestoredFromProcessingTime() throws Exception {
        WatermarkClock clock = createClock(true, null, TTL);
        assertThat(clock.revalidateTimestamps()).isEqualTo(Long.MAX_VALUE);

        fixture.passWatermark(100);
        advanceClock(clock);
        fixture.passWatermark(200);
        advanceClock(clock);

        assertThat(storedTimestamp).isEqualTo(100);
    }

    @Test
    void resumesFromCommonWatermarkOnlyAfterRescale() {
        assertThat(createClock(true, new SavedClock(300, 400, 1, 1), TTL).getCurrentTime())
                .isEqualTo(300);
        assertThat(createClock(true, new SavedClock(300, 400, 2, 1), TTL).getCurrentTime())
                .isEqualTo(42);
    }

    @Test
    void startsRefreshedJoinRowsAtFirstRowOfOtherInput() throws Exception {
        Retention refreshed = TTL.withOptions(Set.of(Retention.Option.REFRESH_ON_READ));
        WatermarkClock clock = createClock(false, null, refreshed, refreshed);
        fixture.beginRecord(0, 5);
        fixture.passWatermark(100);
        assertThat(advanceClock(clock)).isFalse();

        fixture.beginRecord(1, 900);

        assertThat(advanceClock(clock)).isTrue();
        assertThat(storedTimestamp).isEqualTo(900);
    }

    private WatermarkClock createClock(
            boolean isRestored, SavedClock savedClock, Retention... retentions) {
        return new WatermarkClock(
                fixture.eventTime,
                () -> fixture.processingTime,
                HeapStateFixture.createSettings(
                        OperatorKind.JOIN, KeepAlivePolicy.NEVER, retentions),
                1,
                isRestored,
                savedClock,
                42);
    }

    private boolean advanceClock(WatermarkClock clock) throws Exception {
        return clock.advanceTime((threshold, replacement) ->
                storedTimestamp = storedTimestamp < threshold ? replacement : storedTimestamp);
    }
}
