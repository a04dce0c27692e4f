// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class CandidateSchedulesTest {
    @Test
    void countsCandidatesShorterThanIdleTime() {
        assertThat(CandidateSchedules.countExpiredCandidates(0, 999)).isZero();
        assertThat(CandidateSchedules.countExpiredCandidates(0, 60_000))
                .isEqualTo(SamplerFixture.findCandidateIndex("1min"));
        assertThat(CandidateSchedules.countExpiredCandidates(0, Long.MAX_VALUE / 4))
                .isEqualTo(CandidateSchedules.SIZE);
    }
}
