// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.retract;

import org.apache.flink.core.memory.MemorySegment;
import org.apache.flink.core.memory.MemorySegmentFactory;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Provides a key of eight bytes for each key group. A row's own key can be as large as the row, and
 * Flink caches thousands of timers with their keys on the heap, outside the memory budget.
 *
 * <p>Such a key has no readable fields. Flink only hashes, compares and copies its bytes.
 */
final class KeyGroupKeys {
    private final int arity;

    /** By key group, the positive number whose key is in it, or 0 if none has been found yet. */
    private final long[] numbers;

    private long lastNumber;

    KeyGroupKeys(int arity, int keyGroupCount) {
        this.arity = arity;
        numbers = new long[keyGroupCount];
    }

    BinaryRowData createKey(int keyGroup) {
        while (numbers[keyGroup] == 0) {
            lastNumber++;
            int foundGroup =
                    KeyGroupRangeAssignment.assignToKeyGroup(toKey(lastNumber), numbers.length);
            if (numbers[foundGroup] == 0) {
                numbers[foundGroup] = lastNumber;
            }
        }
        return toKey(numbers[keyGroup]);
    }

    private BinaryRowData toKey(long number) {
        MemorySegment segment = MemorySegmentFactory.allocateUnpooledSegment(Long.BYTES);
        // Leaves the first byte, which is the row kind, at 0.
        segment.putLongBigEndian(0, number);
        BinaryRowData key = new BinaryRowData(arity);
        key.pointTo(segment, 0, Long.BYTES);
        return key;
    }
}
