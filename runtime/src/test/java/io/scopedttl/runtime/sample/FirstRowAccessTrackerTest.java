// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.usage.InputStateStats;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class FirstRowAccessTrackerTest {
    @Test
    void countsRetentionFromFirstRowOfEachCandidate() throws Exception {
        SamplerFixture fixture = new SamplerFixture(SamplerFixture.TTL);
        fixture.sampler.trackFirstRows(List.of(SamplerFixture.STATE_NAME));
        for (long seconds = 0; seconds <= 200; seconds += 25) {
            fixture.sendRow(seconds, RowKind.INSERT, 1);
        }

        InputStateStats stats = fixture.readStats(0);

        assertThat(stats.returns).isEqualTo(8);
        assertThat(stats.returnedAfterExpiry).isEqualTo(2);
        assertThat(
                        Stream.of("20s", "30s", "1min", "2min", "5min")
                                .map(ttl -> stats.missed[SamplerFixture.findCandidateIndex(ttl)]))
                .containsExactly(8L, 4L, 2L, 1L, 0L);
    }
}
