// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.usage.InputStateStats;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class KeyAccessTrackerTest {
    private static final List<String> STATE_NAMES = List.of(SamplerFixture.STATE_NAME);

    private final SamplerFixture fixture = new SamplerFixture(SamplerFixture.TTL);

    KeyAccessTrackerTest() throws Exception {}

    @Test
    void countsMissesUnderEachCandidateRetention() {
        fixture.sampler.trackKeys(STATE_NAMES, STATE_NAMES);
        for (long seconds : new long[] {0, 40, 140}) {
            fixture.sendRow(seconds, RowKind.INSERT, 1);
        }

        InputStateStats stats = fixture.readStats(0);

        assertThat(stats.returns).isEqualTo(2);
        assertThat(stats.returnedAfterExpiry).isEqualTo(1);
        assertThat(stats.maxIdleMs).isEqualTo(100_000);
        assertThat(
                        Stream.of("30s", "1min", "2min")
                                .map(ttl -> stats.missed[SamplerFixture.findCandidateIndex(ttl)]))
                .containsExactly(2L, 1L, 0L);
    }

    @Test
    void countsRetractionsOfExpiredAndUnknownKeysAsLost() {
        fixture.sampler.trackKeys(STATE_NAMES, STATE_NAMES);
        fixture.sendRow(0, RowKind.INSERT, 1);
        fixture.sendRow(10, RowKind.DELETE, 1);
        assertThat(fixture.readStats(0).lostRetractions).isZero();

        fixture.sendRow(100, RowKind.DELETE, 1);
        fixture.sendRow(100, RowKind.DELETE, 2);
        assertThat(fixture.readStats(0).lostRetractions).isEqualTo(2);
    }

    @Test
    void treatsRemovedKeyAsNew() {
        fixture.sampler.trackStoredKeys(STATE_NAMES, STATE_NAMES);
        fixture.sendRow(0, RowKind.INSERT, 1);
        fixture.sampler.onKeyStored();
        assertThat(fixture.readStats(0).entries).isEqualTo(1);

        fixture.sampler.onKeyRemoved();
        fixture.sendRow(100, RowKind.INSERT, 1);
        assertThat(fixture.readStats(0).returns).isZero();
    }

    @Test
    void estimatesSizeOfLiveKeys() throws Exception {
        fixture.sampler.trackKeys(STATE_NAMES, STATE_NAMES);
        fixture.sendRow(0, RowKind.INSERT, 1);
        for (int key = 2; key <= 11; key++) {
            fixture.sendRow(100, RowKind.INSERT, key);
            fixture.map.putAll(Map.of("a", "1", "b", "2"));
        }

        InputStateStats stats = fixture.readStats(0);

        assertThat(stats.entries).isEqualTo(20);
        assertThat(stats.heldEntries[SamplerFixture.findCandidateIndex("2min")]).isEqualTo(22);
        // An entry has a 16-byte key, two 2-byte strings and a timestamp.
        assertThat(stats.bytes)
                .isEqualTo(20 * (AverageStateSize.ENTRY_OVERHEAD_BYTES + 16 + 4 + 8));
    }
}
