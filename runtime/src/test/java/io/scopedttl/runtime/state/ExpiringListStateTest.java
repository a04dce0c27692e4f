// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ExpiringListStateTest {
    private final HeapStateFixture fixture = new HeapStateFixture();

    @Test
    void expiresElementsIndividuallyAndKeepsOrder() throws Exception {
        ExpiringListState<String> state = fixture.createListState("list");
        state.add("a");
        fixture.now = 1024;
        state.addAll(List.of("c", "b"));

        fixture.now = HeapStateFixture.LIFETIME_MILLIS - 1;
        assertThat(state.get()).containsExactly("a", "c", "b");
        fixture.now++;
        assertThat(state.get()).containsExactly("c", "b");
    }

    @Test
    void refreshesElementsOnScan() throws Exception {
        fixture.refreshPolicy = RefreshPolicy.SCAN;
        ExpiringListState<String> state = fixture.createListState("list");
        state.update(List.of("a"));

        fixture.now = 10_000;
        state.get();
        fixture.now = HeapStateFixture.LIFETIME_MILLIS;

        assertThat(state.get()).containsExactly("a");
    }
}
