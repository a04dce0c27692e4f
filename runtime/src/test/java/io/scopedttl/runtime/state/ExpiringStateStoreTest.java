// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.table.runtime.util.StateConfigUtil;
import org.junit.jupiter.api.Test;

class ExpiringStateStoreTest {
    private final HeapStateFixture fixture =
            new HeapStateFixture(
                    HeapStateFixture.createSettings(
                            OperatorKind.JOIN, KeepAlivePolicy.NEVER, Retention.NEVER));

    @Test
    void addsTimestampsOnlyToStateWithTtl() throws Exception {
        ValueStateDescriptor<Long> expiring =
                new ValueStateDescriptor<>("expiring", LongSerializer.INSTANCE);
        expiring.enableTimeToLive(StateConfigUtil.createTtlConfig(5000));

        fixture.createState(new ValueStateDescriptor<>("plain", LongSerializer.INSTANCE));
        fixture.createState(expiring);
        fixture.createState(expiring);

        assertThat(fixture.store.getStatesByName()).containsOnlyKeys("plain", "expiring");
        assertThat(fixture.store.getExpiringStates())
                .extracting(state -> state.schedule.ttlMillis)
                .containsExactly(5000L);
    }

    @Test
    void namesMissingState() {
        assertThatThrownBy(() -> fixture.store.requireState("renamed"))
                .rootCause()
                .hasMessageEndingWith("has no state renamed");
    }
}
