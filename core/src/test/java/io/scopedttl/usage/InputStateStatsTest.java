// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.usage;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class InputStateStatsTest {
    private static InputStateStats createStats(long factor) {
        InputStateStats stats = new InputStateStats();
        stats.entries = factor;
        stats.bytes = 2 * factor;
        stats.returns = 3 * factor;
        stats.returnsSeen = 4 * factor;
        stats.returnedAfterExpiry = 5 * factor;
        stats.lostRetractions = 6 * factor;
        stats.maxIdleMs = 7 * factor;
        stats.missed[0] = 8 * factor;
        stats.reordered[2] = factor;
        stats.stored.returns = factor;
        stats.stored.returnsSeen = factor;
        stats.stored.missed[3] = factor;
        stats.heldEntries[1] = 9 * factor;
        stats.heldBytes[CandidateRetentions.COUNT - 1] = 10 * factor;
        return stats;
    }

    @Test
    void sumsCountersAndKeepsLongestIdleTime() {
        InputStateStats merged = createStats(10);
        InputStateStats expected = createStats(11);
        expected.maxIdleMs = 70;

        merged.mergeStats(createStats(1));

        assertThat(merged).usingRecursiveComparison().isEqualTo(expected);
    }

    @Test
    void isInexactAndReadsAllIfAnySubtaskIs() {
        InputStateStats other = new InputStateStats();
        other.exact = false;
        other.readsAll = true;
        InputStateStats merged = new InputStateStats();

        merged.mergeStats(other);
        merged.mergeStats(new InputStateStats());

        assertThat(merged.exact).isFalse();
        assertThat(merged.readsAll).isTrue();
    }
}
