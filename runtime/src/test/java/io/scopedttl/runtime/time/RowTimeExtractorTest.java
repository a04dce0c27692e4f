// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.TimestampData;
import org.junit.jupiter.api.Test;

class RowTimeExtractorTest {
    private final RowTimeExtractor column = RowTimeExtractor.fromColumn(0);

    @Test
    void readsColumnOrReturnsEarliestForNull() throws Exception {
        assertThat(
                        column.extractTimestamp(
                                new StreamRecord<>(
                                        GenericRowData.of(TimestampData.fromEpochMillis(7)))))
                .isEqualTo(7);
        assertThat(column.extractTimestamp(new StreamRecord<>(new GenericRowData(1))))
                .isEqualTo(EventTime.EARLIEST);
    }

    @Test
    void mergesDifferentInputsOnlyByColumn() {
        Set<RowTimeExtractor> record = Set.of(RowTimeExtractor.RECORD_TIMESTAMP);

        assertThat(RowTimeExtractor.mergeExtractors(List.of(record, record))).contains(record);
        assertThat(RowTimeExtractor.mergeExtractors(List.of(record, Set.of(column))))
                .contains(Set.of(column));
        assertThat(
                        RowTimeExtractor.mergeExtractors(
                                List.of(record, Set.of(RowTimeExtractor.fromExpression(null)))))
                .isEmpty();
    }
}
