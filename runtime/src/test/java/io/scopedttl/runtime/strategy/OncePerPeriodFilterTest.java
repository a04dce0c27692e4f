// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.memory.OperatorBudget;
import io.scopedttl.runtime.memory.SlotBudget;
import io.scopedttl.runtime.strategy.OncePerPeriodFilter.Occurrence;
import org.apache.flink.table.data.binary.BinaryRowDataUtil;
import org.junit.jupiter.api.Test;

class OncePerPeriodFilterTest {

    private final SlotBudget slotBudget = new SlotBudget();
    private final OncePerPeriodFilter filter =
            new OncePerPeriodFilter(new OperatorBudget(slotBudget, 10_000).createShare());

    @Test
    void retainsTrackedKeysAtCapacity() {
        fillPeriod(0);

        assertThat(recordAccess(0, 0)).isEqualTo(Occurrence.REPEATED);
        assertThat(recordAccess(999, 0)).isEqualTo(Occurrence.UNTRACKED);
    }

    @Test
    void resumesTrackingInNextPeriodAfterFarFutureRow() {
        assertThat(recordAccess(0, 100)).isEqualTo(Occurrence.FIRST);
        fillPeriod(0);

        assertThat(recordAccess(999, 1)).isEqualTo(Occurrence.FIRST);
        assertThat(recordAccess(999, 1)).isEqualTo(Occurrence.REPEATED);
    }

    @Test
    void evictsKeysWhenMemoryShareShrinks() {
        fillPeriod(0);

        new OperatorBudget(slotBudget, 10_000).createShare().reserveAvailableBytes();

        assertThat(recordAccess(0, 0)).isEqualTo(Occurrence.FIRST);
    }

    @Test
    void admitsHotKeyToFullSetIfCallerHasNoFallback() {
        fillPeriod(0);

        assertThat(filter.isFirstAccess(BinaryRowDataUtil.EMPTY_ROW, 999, 0)).isTrue();
        assertThat(filter.isFirstAccess(BinaryRowDataUtil.EMPTY_ROW, 999, 0)).isFalse();
    }

    private void fillPeriod(long period) {
        for (int subKey = 0; subKey < 1000; subKey++) {
            assertThat(recordAccess(subKey, period)).isNotEqualTo(Occurrence.REPEATED);
        }
    }

    private Occurrence recordAccess(int subKey, long period) {
        return filter.recordAccess(BinaryRowDataUtil.EMPTY_ROW, subKey, period);
    }
}
