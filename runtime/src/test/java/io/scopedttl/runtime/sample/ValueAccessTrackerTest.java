// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.usage.InputStateStats;
import java.util.List;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ValueAccessTrackerTest {
    private final SamplerFixture fixture = new SamplerFixture(SamplerFixture.TTL);

    ValueAccessTrackerTest() throws Exception {}

    @ParameterizedTest
    @CsvSource({"false, 1", "true, 0"})
    void countsExpiredValueOnlyUnderLiveKey(boolean isNewKey, long expectedLossCount) {
        ValueAccessTracker tracker =
                fixture.sampler.trackValues(List.of(SamplerFixture.STATE_NAME), () -> isNewKey);
        fixture.sendRow(0, RowKind.INSERT, 1);
        tracker.onLookup(0, 7L, false);
        tracker.onLookup(0, 8L, false);
        tracker.onRemoval(0, 8L);
        fixture.sendRow(100, RowKind.DELETE, 1);
        tracker.onLookup(0, 7L, false);
        tracker.onLookup(0, 8L, false);

        InputStateStats stats = fixture.readStats(0);

        assertThat(stats.returns).isEqualTo(1);
        assertThat(stats.returnedAfterExpiry).isEqualTo(expectedLossCount);
        assertThat(stats.lostRetractions).isEqualTo(expectedLossCount);
    }

    @Test
    void countsRetractionOfExpiredListRowAsLost() throws Exception {
        fixture.sampler.trackListRows(
                SamplerFixture.STATE_NAME, SamplerFixture.STATE_NAME, row -> row);
        fixture.sendRow(0, 0, RowKind.INSERT, 1, 7);
        fixture.sendRow(0, 0, RowKind.INSERT, 1, 8);
        fixture.sendRow(50, 0, RowKind.DELETE, 1, 7);
        fixture.map.put("marker", "live");
        fixture.sendRow(100, 0, RowKind.DELETE, 1, 8);

        InputStateStats stats = fixture.readStats(0);

        assertThat(stats.returns).isEqualTo(2);
        assertThat(stats.lostRetractions).isEqualTo(1);
    }
}
