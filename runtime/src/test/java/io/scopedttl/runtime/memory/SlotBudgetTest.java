// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.memory;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class SlotBudgetTest {

    private static final long SLOT_BYTES = 1_200_000;

    private final SlotBudget slot = new SlotBudget();
    private final OperatorBudget operatorBudget = new OperatorBudget(slot, SLOT_BYTES);

    @Test
    void splitsRemainingBudgetAmongCaches() {
        MemoryShare firstCache = operatorBudget.createShare();
        MemoryShare secondCache = operatorBudget.createShare();
        assertThat(firstCache.reserveAvailableBytes()).isEqualTo(SLOT_BYTES);
        assertThat(secondCache.reserveAvailableBytes()).isEqualTo(SLOT_BYTES / 2);

        assertThat(operatorBudget.createShare().tryReserve(200_000)).isTrue();

        assertThat(firstCache.reserveAvailableBytes()).isEqualTo(500_000);
    }

    @Test
    void grantsAtMostEqualShareUnderContention() {
        operatorBudget.createShare().reserveAvailableBytes();
        MemoryShare share = operatorBudget.createShare();

        assertThat(share.tryReserve(SLOT_BYTES / 2)).isTrue();
        assertThat(share.tryReserve(SLOT_BYTES / 2 + 1)).isFalse();
    }

    @Test
    void revokesGrantUntilTheOtherOperatorCloses() {
        MemoryShare share = operatorBudget.createShare();
        assertThat(share.tryReserve(SLOT_BYTES)).isTrue();

        try (OperatorBudget other = new OperatorBudget(slot, SLOT_BYTES)) {
            other.createShare().reserveAvailableBytes();
            assertThat(share.tryReserve(SLOT_BYTES)).isFalse();
        }

        assertThat(share.tryReserve(SLOT_BYTES)).isTrue();
    }

    @Test
    void grantsOnlyTheMinimumUnderZeroBudget() {
        MemoryShare share = new OperatorBudget(new SlotBudget(), 0).createShare();

        assertThat(share.tryReserve(MemoryShare.MIN_BYTES)).isTrue();
        assertThat(share.tryReserve(MemoryShare.MIN_BYTES + 1)).isFalse();
    }

    @Test
    void grantsTheSmallerOfTotalDemandAndBudget() {
        SplittableRandom random = new SplittableRandom(1);
        List<MemoryShare> shares = new ArrayList<>();
        for (int iteration = 0; iteration < 500; iteration++) {
            if (iteration % 10 == 0) {
                shares.add(operatorBudget.createShare());
            }
            shares.get(random.nextInt(shares.size())).tryReserve(random.nextLong(100_000));

            long demandBytes = shares.stream().mapToLong(share -> share.demandBytes).sum();
            assertThat(shares.stream().mapToLong(share -> share.grantedBytes).sum())
                    .isEqualTo(Math.min(SLOT_BYTES, demandBytes));
        }
    }
}
