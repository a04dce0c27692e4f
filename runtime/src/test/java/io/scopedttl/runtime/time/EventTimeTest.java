// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.Test;

class EventTimeTest {
    private final EventTimeFixture fixture = new EventTimeFixture(2);
    private final EventTime eventTime = fixture.eventTime;

    @Test
    void usesWatermarkForLateRow() throws Exception {
        fixture.passWatermark(100);

        fixture.beginRecord(0, 101);
        assertThat(eventTime.getCurrentTime(null)).isEqualTo(101);
        fixture.beginRecord(0, 99);
        assertThat(eventTime.getCurrentTime(null)).isEqualTo(100);
    }

    @Test
    void replacesRowTimeMoreThanOneDayAhead() throws Exception {
        long maxValidTime = fixture.processingTime + EventTimeFixture.DAY_MILLIS;

        fixture.beginRecord(0, maxValidTime);
        assertThat(eventTime.getInvalidTimestampCount()).isZero();
        fixture.beginRecord(0, maxValidTime + 1);
        assertThat(eventTime.getInvalidTimestampCount()).isEqualTo(1);
        assertThat(eventTime.getCurrentTime(null)).isEqualTo(maxValidTime);
    }

    @Test
    void passesOnTimeOfLateRowFromTimeInputOnly() throws Exception {
        EventTimeFixture join = new EventTimeFixture(2, LateTimeSource.fromInput(1, 10));
        GenericRowData result = new GenericRowData(0);
        join.passWatermark(100);

        join.beginRecord(1, 90);
        assertThat(join.eventTime.getOutputTime(result)).isEqualTo(100);
        join.beginRecord(0, 89);
        assertThat(join.eventTime.getOutputTime(result)).isEqualTo(100);
        join.beginRecord(1, 89);
        assertThat(join.eventTime.getOutputTime(result)).isEqualTo(89);
        join.beginRecord(1, EventTime.EARLIEST);
        assertThat(join.eventTime.getOutputTime(result)).isEqualTo(100);
    }

    @Test
    void readsTimeOfLateResultFromItsColumn() throws Exception {
        EventTimeFixture topN = new EventTimeFixture(1, LateTimeSource.fromOutputColumn(0, 10));
        topN.passWatermark(100);
        topN.beginRecord(0, 105);

        assertThat(
                        topN.eventTime.getOutputTime(
                                GenericRowData.of(TimestampData.fromEpochMillis(90))))
                .isEqualTo(105);
        assertThat(
                        topN.eventTime.getOutputTime(
                                GenericRowData.of(TimestampData.fromEpochMillis(89))))
                .isEqualTo(89);
    }

    @Test
    void ignoresFinalWatermark() {
        fixture.passWatermark(100);
        fixture.passWatermark(Long.MAX_VALUE);

        assertThat(eventTime.getWatermark()).isEqualTo(100);
        assertThat(eventTime.isWatermarkInvalid()).isFalse();
    }

    @Test
    void timesWatermarkCallByMinimumOfActiveInputs() {
        eventTime.beginWatermark(0, 100);
        eventTime.beginWatermark(1, 50);
        assertThat(eventTime.getCurrentTime(null)).isEqualTo(50);

        eventTime.beginWatermarkStatus(1, true);
        assertThat(eventTime.getCurrentTime(null)).isEqualTo(100);
    }

    @Test
    void hasStartTimeOnceAllInputsHaveStarted() throws Exception {
        fixture.beginRecord(0, 10);
        assertThat(eventTime.getLatestInputStartTime()).isEqualTo(EventTime.EARLIEST);

        eventTime.beginWatermark(1, 20);
        assertThat(eventTime.getLatestInputStartTime()).isEqualTo(20);
        fixture.beginRecord(1, 30);
        fixture.beginRecord(1, 40);
        assertThat(eventTime.getLatestInputStartTime()).isEqualTo(30);
    }
}
