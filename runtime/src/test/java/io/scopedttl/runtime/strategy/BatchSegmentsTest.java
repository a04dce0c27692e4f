// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchSegmentsTest {
    private static final BatchSegments.Accumulation SUM =
            (total, addend) ->
                    GenericRowData.of(addend.getInt(0) + (total == null ? 0 : total.getInt(0)));

    @ParameterizedTest
    @CsvSource({
        "'1 2',                ,  0, 3",
        "'-5',               -5, -1,",
        "'-5 6 -6 7',        -5, -1, 7",
        "'-5 6 -10 11',      -9, -1, 11",
        "'1 2 -1 -2 -4 8 16', -4, -1, 24",
        "'-1 2 4 -2',        -1, -1, 4",
        "'1 -2',             -1,  0,"
    })
    void endsHeadAtLastMinimumOfRowCount(
            String signedValues, Integer expectedHead, long expectedHeadCount, Integer expectedTail)
            throws Exception {
        BatchSegments segments = new BatchSegments();
        for (String text : signedValues.split(" ")) {
            int value = Integer.parseInt(text);
            if (value > 0 && segments.isAtEndOfHead()) {
                segments.deferInsertion(GenericRowData.of(value));
            } else {
                segments.addInput(GenericRowData.of(value), Integer.signum(value), SUM, SUM);
            }
        }
        segments.completeTail(SUM);

        assertThat(getSum(segments.head)).isEqualTo(expectedHead);
        assertThat(segments.headCount).isEqualTo(expectedHeadCount);
        assertThat(getSum(segments.tail)).isEqualTo(expectedTail);
    }

    private static Integer getSum(RowData accumulator) {
        return accumulator == null ? null : accumulator.getInt(0);
    }
}
