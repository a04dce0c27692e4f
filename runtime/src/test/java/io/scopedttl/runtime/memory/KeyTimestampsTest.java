// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.junit.jupiter.api.Test;

class KeyTimestampsTest {

    private final KeyTimestamps timestamps =
            new KeyTimestamps(new OperatorBudget(new SlotBudget(), 100_000).createShare());

    @Test
    void returnsExistingTimestampsForSameKey() {
        timestamps.getOrCreate(createKey(1, 16), 2, 7)[1] = 9;

        assertThat(timestamps.getOrCreate(createKey(1, 16), 2, 0)).containsExactly(7, 9);
        assertThat(timestamps.get(createKey(2, 16))).isNull();
    }

    @Test
    void countsKeyBytesAgainstTheBudget() {
        timestamps.getOrCreate(createKey(1, 60_000), 1, 0);
        assertThat(timestamps.isFull()).isFalse();

        timestamps.getOrCreate(createKey(2, 60_000), 1, 0);
        assertThat(timestamps.isFull()).isTrue();

        timestamps.clear();
        assertThat(timestamps.isFull()).isFalse();
    }

    private static BinaryRowData createKey(long id, int sizeBytes) {
        BinaryRowData key = new BinaryRowData(1);
        key.pointTo(MemorySegmentFactory.wrap(new byte[sizeBytes]), 0, sizeBytes);
        key.setLong(0, id);
        return key;
    }
}
