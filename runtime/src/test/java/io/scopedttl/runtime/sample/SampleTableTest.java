// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.scopedttl.runtime.memory.OperatorBudget;
import io.scopedttl.runtime.memory.SlotBudget;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SampleTableTest {
    private static final int MAX_SLOTS = 4096;
    private static final long TABLE_BYTES = 2L * Long.BYTES * MAX_SLOTS;

    private final OperatorBudget operatorBudget = new OperatorBudget(new SlotBudget(), TABLE_BYTES);

    @Test
    void matchesHashMapUnderRandomOperations() {
        SplittableRandom random = new SplittableRandom(1);
        long[] ids = random.longs(3000).map(id -> id | 1).toArray();
        SampleTable table =
                new SampleTable(MAX_SLOTS, 0, false, Long.MAX_VALUE, operatorBudget.createShare());
        Map<Long, Long> expected = new HashMap<>();
        for (long time = 0; time < 200_000; time++) {
            long id = ids[random.nextInt(ids.length)];
            int slot = table.findSlot(id);
            assertThat(slot == SampleTable.ABSENT ? null : table.getTime(slot))
                    .isEqualTo(expected.get(id));
            if (slot == SampleTable.ABSENT) {
                table.add(id, time);
                expected.put(id, time);
            } else if (random.nextInt(4) == 0) {
                table.remove(slot);
                expected.remove(id);
            }
        }
        assertThat(table.isExact()).isTrue();
    }

    /** One new key arrives each millisecond, and is live for 10,000 ms. */
    @ParameterizedTest
    @ValueSource(ints = {100_000, 1_000_000, 10_000_000})
    void estimatesLiveKeyCountWithBoundedSize(int keyCount) {
        SplittableRandom random = new SplittableRandom(2);
        SampleTable table =
                new SampleTable(MAX_SLOTS, 0, false, 10_000, operatorBudget.createShare());
        for (long time = 0; time < keyCount; time++) {
            long id = random.nextLong() | 1;
            if (table.isSampled(id)) {
                table.add(id, time);
            }
        }
        double[] liveAndTotalCounts = new double[2];
        table.forEach(slot -> {
            liveAndTotalCounts[0] +=
                    keyCount - table.getTime(slot) <= 10_000 ? table.getWeight(slot, keyCount) : 0;
            liveAndTotalCounts[1] += table.getWeight(slot, keyCount);
        });

        assertThat(table.size()).isLessThan(MAX_SLOTS);
        assertThat(liveAndTotalCounts[0]).isCloseTo(10_000, withinPercentage(20));
        assertThat(liveAndTotalCounts[1]).isCloseTo(keyCount, withinPercentage(15));
    }

    @Test
    void preservesEstimateWhenMemoryShareShrinks() {
        SampleTable table =
                new SampleTable(MAX_SLOTS, 0, false, Long.MAX_VALUE, operatorBudget.createShare());
        new SplittableRandom(3).longs(3000).forEach(id -> table.add(id | 1, 0));
        assertThat(table.getSizeBytes()).isEqualTo(TABLE_BYTES);

        for (int shareIndex = 0; shareIndex < 3; shareIndex++) {
            operatorBudget.createShare().reserveAvailableBytes();
        }
        table.shrinkToBudget(0);

        assertThat(table.getSizeBytes()).isEqualTo(TABLE_BYTES / 4);
        assertThat(table.size() * table.getWeight()).isCloseTo(3000, withinPercentage(15));
        table.forEach(slot -> assertThat(table.findSlot(table.getId(slot))).isEqualTo(slot));
    }

    /** One new key arrives each second, and one in 100 returns after five minutes. */
    @Test
    void keepsSamplingRareReturnsAndAdaptsToLongerGaps() {
        SampleTable table =
                new SampleTable(MAX_SLOTS, 0, false, Long.MAX_VALUE, operatorBudget.createShare());
        LongUnaryOperator toId = key -> new SplittableRandom(key).nextLong() | 1;
        int[] sampledCounts = new int[4];
        double[] estimatedCounts = new double[4];
        for (int key = 0; key < 2_000_000; key++) {
            int quarter = key / 500_000;
            int slot = table.findSlot(toId.applyAsLong(key - (quarter < 3 ? 300 : 20_000)));
            if (key % 100 == 0 && slot != SampleTable.ABSENT) {
                sampledCounts[quarter]++;
                estimatedCounts[quarter] += table.getWeight(slot, key * 1000L);
                table.recordReturnAge(slot, key * 1000L);
            }
            if (table.isSampled(toId.applyAsLong(key))) {
                table.add(toId.applyAsLong(key), key * 1000L);
            }
        }

        assertThat(sampledCounts[2]).isGreaterThan(500);
        assertThat(estimatedCounts[2]).isCloseTo(5000, withinPercentage(15));
        assertThat(estimatedCounts[3]).isCloseTo(5000, withinPercentage(30));
    }
}
