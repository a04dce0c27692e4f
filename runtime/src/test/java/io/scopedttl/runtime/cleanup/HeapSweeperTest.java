// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.cleanup;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.HeapStateFixture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HeapSweeperTest {
    private final HeapStateFixture fixture = new HeapStateFixture();

    @ParameterizedTest
    @ValueSource(ints = {2, 10_000})
    void removesOnlyExpiredMapEntries(int entryCount) throws Exception {
        ExpiringMapState<String, String> state = fixture.createMapState("map");
        for (int i = 0; i < entryCount; i++) {
            state.put("key" + i, i % 2 == 0 ? "expired" : "live", i % 2 * 1024);
        }
        fixture.now = HeapStateFixture.LIFETIME_MILLIS;

        assertThat(sweepState(state).getLiveEntryCount()).isEqualTo(entryCount / 2);
        assertThat(state.getAllEntries().values()).hasSize(entryCount / 2).containsOnly("live");
    }

    @Test
    void removesValueOnceItHasExpired() throws Exception {
        ExpiringValueState<String> state = fixture.createValueState("value");
        state.update("a");

        fixture.now = HeapStateFixture.LIFETIME_MILLIS - 1;
        sweepState(state);
        assertThat(state.getRawEntry()).isNotNull();
        fixture.now++;
        sweepState(state);
        assertThat(state.getRawEntry()).isNull();
    }

    private HeapSweeper sweepState(ExpiringState state) throws Exception {
        HeapSweeper sweeper = new HeapSweeper(state, fixture.context, () -> false);
        boolean hasMoreWork = true;
        while (hasMoreWork) {
            hasMoreWork = sweeper.runSlice();
        }
        return sweeper;
    }
}
