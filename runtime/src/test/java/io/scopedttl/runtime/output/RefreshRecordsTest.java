// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.time.EventTime;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RefreshRecordsTest {
    @ParameterizedTest
    @ValueSource(longs = {EventTime.EARLIEST, -62_135_596_800_000L, -1, 0, 1_700_000_000_000L})
    void preservesEventTimeAndRepeatability(long eventTime) {
        for (boolean isRepeatable : new boolean[] {false, true}) {
            StreamRecord<RowData> record =
                    RefreshRecords.createRecord(null, eventTime, isRepeatable);

            assertThat(RefreshRecords.isRefresh(record)).isTrue();
            assertThat(RefreshRecords.isRepeatable(record)).isEqualTo(isRepeatable);
            assertThat(RefreshRecords.getEventTime(record)).isEqualTo(eventTime);
        }
    }

    @ParameterizedTest
    @ValueSource(
            longs = {
                Long.MIN_VALUE,
                EventTime.EARLIEST,
                -1,
                0,
                1_700_000_000_000_000_000L,
                Long.MAX_VALUE
            })
    void treatsOrdinaryTimestampAsData(long timestamp) {
        assertThat(RefreshRecords.isRefresh(new StreamRecord<>("row", timestamp))).isFalse();
    }
}
