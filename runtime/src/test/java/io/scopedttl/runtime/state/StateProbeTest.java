// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.junit.jupiter.api.Test;

class StateProbeTest {
    private final HeapStateFixture fixture = new HeapStateFixture();
    private final List<Object> refreshedKeys = new ArrayList<>();
    private final StateProbe probe = new StateProbe((stateName, key) -> refreshedKeys.add(key));

    @Test
    void refreshesAddressedEntryAndDiscardsWrites() throws Exception {
        MapState<String, String> state = wrapState(fixture.createMapState("map"));
        state.putAll(Map.of("a", "1", "b", "2"));
        fixture.now = 10_000;

        assertThat(probe.refreshAddressedEntries(() -> state.put("absent", "3"))).isFalse();
        assertThat(
                        probe.refreshAddressedEntries(() -> {
                            assertThat(state.keys()).isEmpty();
                            assertThat(state.get("a")).isNull();
                            state.remove("a");
                            state.clear();
                        }))
                .isTrue();

        fixture.now = HeapStateFixture.LIFETIME_MILLIS;
        assertThat(state.entries()).containsExactly(Map.entry("a", "1"));
        assertThat(refreshedKeys).containsExactly("a");
    }

    @Test
    void showsEntriesButDiscardsWritesWhenReadOnly() throws Exception {
        ListState<String> list = wrapState(fixture.createListState("list"));
        ValueState<String> value = wrapState(fixture.createValueState("value"));
        list.add("a");
        value.update("a");

        probe.runReadOnly(() -> {
            list.add("b");
            value.update("b");
            assertThat(list.get()).containsExactly("a");
            assertThat(value.value()).isEqualTo("a");
        });
    }

    @SuppressWarnings("unchecked")
    private <S extends State> S wrapState(State state) {
        return (S) probe.wrapState("state", state);
    }
}
