// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Iterator;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ExpiringMapStateTest {
    private final HeapStateFixture fixture = new HeapStateFixture();

    @Test
    void expiresEntriesIndividually() throws Exception {
        ExpiringMapState<String, String> state = fixture.createMapState("map");
        state.putAll(Map.of("a", "1", "b", "2"));
        fixture.now = 1024;
        state.put("c", "3");

        fixture.now = HeapStateFixture.LIFETIME_MILLIS;

        assertThat(state.contains("a")).isFalse();
        assertThat(state.entries()).containsExactly(Map.entry("c", "3"));
        assertThat(state.getAllEntries()).containsOnlyKeys("c");
    }

    @ParameterizedTest
    @CsvSource({"NONE, ''", "LOOKUP, a", "SCAN, ab"})
    void refreshesReadsByPolicy(RefreshPolicy policy, String expectedKeys) throws Exception {
        fixture.refreshPolicy = policy;
        ExpiringMapState<String, String> state = fixture.createMapState("map");
        state.putAll(Map.of("a", "1", "b", "2"));

        fixture.now = 10_000;
        assertThat(state.get("a")).isEqualTo("1");
        assertThat(state.values()).hasSize(2);
        fixture.now = HeapStateFixture.LIFETIME_MILLIS;

        assertThat(String.join("", state.keys())).isEqualTo(expectedKeys);
    }

    @Test
    void refreshesOnlyLiveEntry() throws Exception {
        ExpiringMapState<String, String> state = fixture.createMapState("map");
        state.putAll(Map.of("a", "1", "b", "2"));

        fixture.now = HeapStateFixture.LIFETIME_MILLIS - 1;
        state.refreshIfLive("a");
        fixture.now++;
        state.refreshIfLive("b");
        state.refreshIfLive("absent");

        assertThat(state.keys()).containsExactly("a");
    }

    @Test
    void removesEntryThatWriteFilterRejects() throws Exception {
        ExpiringMapState<String, String> state = fixture.createMapState("map");
        state.setWriteFilter((key, value) -> !value.isEmpty());

        state.put("a", "1");
        assertThat(state.isEmpty()).isFalse();
        state.put("a", "");
        assertThat(state.isEmpty()).isTrue();
    }

    @Test
    void removesThroughIteratorOnlyDirectlyAfterNext() throws Exception {
        ExpiringMapState<String, String> state = fixture.createMapState("map");
        state.putAll(Map.of("a", "1", "b", "2", "c", "3"));
        state.retainKeys(key -> !key.equals("c"));
        Iterator<Map.Entry<String, String>> entries = state.iterator();

        entries.next();
        entries.remove();
        assertThat(entries.hasNext()).isTrue();
        assertThatThrownBy(entries::remove).isInstanceOf(IllegalStateException.class);
        assertThat(state.keys()).containsExactly("b");
    }
}
