// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.HeapStateFixture;
import org.apache.flink.api.common.state.State;
import org.junit.jupiter.api.Test;

class KeepAliveEmitterTest {
    private HeapStateFixture fixture;

    @Test
    void isDueOncePerEntryAndPeriod() {
        KeepAliveEmitter emitter = createEmitter(true);

        assertThat(emitter.isEntryDue(0)).isTrue();
        fixture.now = 1023;
        assertThat(emitter.isEntryDue(0)).isFalse();
        assertThat(emitter.isEntryDue(1)).isTrue();
        fixture.now = 1024;
        assertThat(emitter.isEntryDue(0)).isTrue();
    }

    @Test
    void takesPeriodOfLastKeepAliveFromTimestamp() throws Exception {
        KeepAliveEmitter emitter = createEmitter(true);
        State state = writeAndReadState();

        fixture.now = 1023;
        assertThat(emitter.isDue(state, true)).isFalse();
        fixture.now = 1024;
        assertThat(emitter.isDue(state, true)).isTrue();
    }

    @Test
    void repeatsResultInPeriodThatUnrepeatableRefreshHasWritten() throws Exception {
        KeepAliveEmitter emitter = createEmitter(false);
        State state = writeAndReadState();

        assertThat(emitter.isDue(state, false)).isFalse();
        assertThat(emitter.isDue(state, true)).isTrue();
        assertThat(emitter.isDue(state, true)).isFalse();
    }

    @Test
    void repeatsResultInPeriodOfUnrepeatableKeepAlive() {
        KeepAliveEmitter emitter = createEmitter(true);
        State stateWithoutTimestamp = () -> {};

        assertThat(emitter.isDue(stateWithoutTimestamp, false)).isTrue();
        assertThat(emitter.isDue(stateWithoutTimestamp, true)).isTrue();
        assertThat(emitter.isDue(stateWithoutTimestamp, true)).isFalse();
    }

    private State writeAndReadState() throws Exception {
        ExpiringValueState<String> state = fixture.createValueState("value");
        state.update("a");
        state.value();
        return state;
    }

    private KeepAliveEmitter createEmitter(boolean hasExpiringConsumer) {
        KeepAlivePolicy policy = new KeepAlivePolicy(1024, 0, true, hasExpiringConsumer, true);
        fixture =
                new HeapStateFixture(
                        HeapStateFixture.createSettings(
                                OperatorKind.GROUP_AGGREGATE, policy, HeapStateFixture.TTL));
        return new KeepAliveEmitter(fixture.context, null, null);
    }
}
