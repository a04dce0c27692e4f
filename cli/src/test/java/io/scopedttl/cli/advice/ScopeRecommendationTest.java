// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import static io.scopedttl.cli.advice.TestJobs.createAggregateJob;
import static io.scopedttl.cli.advice.TestJobs.createRecommendations;
import static io.scopedttl.cli.advice.TestJobs.createStats;
import static io.scopedttl.cli.advice.TestJobs.measureJob;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.usage.OperatorStateStats;
import org.junit.jupiter.api.Test;

class ScopeRecommendationTest {

    private final OperatorStateStats stats = createStats("1d");
    private final JobMeasurement measurement = measureJob(createAggregateJob("1d"), stats);

    @Test
    void proposesShortestSufficientRetention() {
        assertThat(getExplanation())
                .isEqualTo(
                        "Write '10min': it would have missed none of the 3,000 returns seen, and would hold 2.0 kB.");
    }

    @Test
    void proposesForReplayOnlyInEventTime() {
        measurement.markAsReplay();
        assertThat(getExplanation())
                .endsWith("Measure a replay with STATE_TTL('365d', EVENT_TIME).");
        stats.eventTime = true;
        assertThat(getExplanation()).startsWith("Write '10min'");
    }

    @Test
    void explainsShortObservation() {
        stats.watchedMs = 2_999;
        assertThat(getExplanation())
                .isEqualTo("No proposal: it has been watched too briefly to test any retention.");
        stats.watchedMs = 3_000;
        assertThat(getExplanation())
                .startsWith("No proposal: 1s is the longest retention")
                .contains("missed 50% of returns");
    }

    @Test
    void explainsSmallSample() {
        stats.parts.getFirst().returnsSeen = 10;
        assertThat(getExplanation())
                .startsWith("No proposal: 10 returns have been seen, and it takes 3,000")
                .endsWith("Watch for about 37d 12h in all, or raise --max-miss.");
    }

    @Test
    void withholdsProposalForReorderedJoinInputs() {
        stats.parts.getFirst().reordered[TestJobs.getCandidateIndex("10min")] = 100;
        assertThat(getExplanation())
                .startsWith("No proposal: a join has read rows more than 10min out of");
    }

    @Test
    void warnsOfSkew() {
        stats.skewMs = 3_600_000;
        assertThat(getExplanation()).startsWith("Write '10min'").contains("up to 1h out of order");
    }

    private String getExplanation() {
        return createRecommendations(measurement).scopes.getFirst().getExplanation();
    }
}
