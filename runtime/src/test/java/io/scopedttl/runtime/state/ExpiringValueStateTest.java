// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class ExpiringValueStateTest {
    private final HeapStateFixture fixture = new HeapStateFixture();

    @Test
    void expiresAtEndOfLifetime() throws Exception {
        ExpiringValueState<String> state = fixture.createValueState("value");
        state.update("a");

        fixture.now = HeapStateFixture.LIFETIME_MILLIS - 1;
        assertThat(state.value()).isEqualTo("a");
        fixture.now++;
        assertThat(state.value()).isNull();
        assertThat(state.getRawEntry()).isNull();
    }

    @Test
    void refreshesReadKeyAfterCurrentKeyHasChanged() throws Exception {
        fixture.refreshPolicy = RefreshPolicy.LOOKUP;
        ExpiringValueState<String> state = fixture.createValueState("value");
        state.update("a");

        fixture.now = 10_000;
        state.value();
        fixture.setKey(2);
        fixture.store.flushPendingRefreshes();

        assertThat(state.getRawEntry()).isNull();
        fixture.setKey(1);
        fixture.now = HeapStateFixture.LIFETIME_MILLIS;
        assertThat(state.value()).isEqualTo("a");
    }

    @Test
    void dropsPendingRefreshWhenCleared() throws Exception {
        fixture.refreshPolicy = RefreshPolicy.LOOKUP;
        ExpiringValueState<String> state = fixture.createValueState("value");
        state.update("a");

        fixture.now = 10_000;
        state.value();
        state.update(null);
        fixture.store.flushPendingRefreshes();

        assertThat(state.getRawEntry()).isNull();
    }

    @Test
    void rewritesOrRemovesTimestamp() throws Exception {
        ExpiringValueState<String> state = fixture.createValueState("value");
        state.update("a");

        state.rewriteTimestamps(timestamp -> timestamp + 7);
        assertThat(state.getLastAccessTime()).isEqualTo(7);
        state.rewriteTimestamps(timestamp -> ExpiringState.NO_TIMESTAMP);
        assertThat(state.getRawEntry()).isNull();
    }
}
