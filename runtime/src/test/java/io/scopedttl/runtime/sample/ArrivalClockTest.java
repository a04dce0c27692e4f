// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArrivalClockTest {
    private Object channel = "leading";
    private final ArrivalClock clock = new ArrivalClock(() -> channel);
    private final List<Long> arrivalTimes = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(ints = {1, ArrivalClock.REWIND_ROW_COUNT, 1000})
    void assignsFrontierToBurstOfRetries(int retryCount) {
        sendNewRows(0, 5000);
        LongStream.range(0, retryCount).forEach(this::sendRetry);
        sendNewRows(5000, 5001);

        assertThat(arrivalTimes).hasSize(retryCount).containsOnly(4999L);
        assertThat(clock.getMaxSkewMillis()).isZero();
    }

    @Test
    void assignsFrontierOfLaggingSplit() {
        sendNewRows(5000, 5100);
        sendNewRows(100, 102);
        sendRetry(50);
        sendNewRows(102, 200);
        sendRetry(60);
        sendNewRows(200, 201);

        assertThat(arrivalTimes).containsExactly(101L, 199L);
        assertThat(clock.getMaxSkewMillis()).isBetween(4900L, 5000L);
    }

    @Test
    void keepsBurstLateIfOutOfOrderRowFollows() {
        sendNewRows(0, 5000);
        LongStream.range(0, 20).forEach(this::sendRetry);
        sendNewRows(4990, 4991);

        assertThat(arrivalTimes).hasSize(20).containsOnly(4999L);
    }

    @Test
    void assignsFrontierOfChannelToNewRowButNotToRetry() {
        sendNewRows(5000, 5100);
        channel = "lagging";
        for (long time : new long[] {100, 90}) {
            clock.onRow(time);
            clock.runAtArrivalOfNewRow(time, arrivalTimes::add);
        }
        sendRetry(50);
        channel = "leading";
        sendNewRows(5100, 5101);

        assertThat(arrivalTimes).containsExactly(100L, 100L, 5099L);
    }

    private void sendNewRows(long fromTime, long toTime) {
        for (long time = fromTime; time < toTime; time++) {
            clock.onRow(time);
            clock.onNewRow();
        }
    }

    private void sendRetry(long time) {
        clock.onRow(time);
        clock.runAtArrival(time, arrivalTimes::add);
    }
}
