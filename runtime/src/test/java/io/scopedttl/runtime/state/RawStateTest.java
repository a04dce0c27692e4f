// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Collections;
import org.junit.jupiter.api.Test;

class RawStateTest {
    private final HeapStateFixture fixture = new HeapStateFixture();

    @Test
    void readsLiveEntriesWithoutRefreshingOrRemoving() throws Exception {
        fixture.refreshPolicy = RefreshPolicy.SCAN;
        ExpiringMapState<String, String> state = fixture.createMapState("map");
        state.put("expired", "1", 0);
        state.put("live", "2", 1024);
        fixture.now = HeapStateFixture.LIFETIME_MILLIS;
        RawState raw = fixture.store.getRawState("map");

        assertThat(raw.iterateLiveEntries())
                .toIterable()
                .extracting(RawState.Entry::getMapKey)
                .containsExactly("live");
        assertThat(raw.findLiveValue("live")).contains("2");
        assertThat(raw.findLiveValue("expired")).isEmpty();
        assertThat(raw.countEntries()).isEqualTo(2);
        assertThat(state.getLastAccessTime()).isEqualTo(1024);
    }

    @Test
    void boundsEntryCountOfRead() throws Exception {
        fixture.createListState("list").addAll(Collections.nCopies(5000, "a"));
        RawState raw = fixture.store.getRawState("list");

        assertThat(raw.iterateLiveEntries()).toIterable().hasSize(4096);
        assertThat(raw.countEntries()).isEqualTo(5000);
    }

    @Test
    void measuresValueWithItsTimestamp() throws Exception {
        fixture.createValueState("value").update("abc");

        assertThat(fixture.store.getRawState("value").iterateLiveEntries().next().getSizeBytes())
                .isEqualTo(Long.BYTES + 4);
    }
}
