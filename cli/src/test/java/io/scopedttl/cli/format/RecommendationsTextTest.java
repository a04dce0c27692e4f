// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.format;

import static io.scopedttl.cli.advice.TestJobs.createAggregateJob;
import static io.scopedttl.cli.advice.TestJobs.createRecommendations;
import static io.scopedttl.cli.advice.TestJobs.createStats;
import static io.scopedttl.cli.advice.TestJobs.measureJob;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.cli.advice.RetentionRecommendations;
import io.scopedttl.usage.OperatorStateStats;
import java.util.List;
import org.junit.jupiter.api.Test;

class RecommendationsTextTest {

    private final OperatorStateStats stats = createStats("1d");

    @Test
    void prefixesNonZeroEstimatesWithTilde() {
        assertThat(createUsageRow())
                .containsExactly(
                        "2",
                        "GroupAggregate of orders: keys",
                        "1d",
                        "100",
                        "2.0 kB",
                        "0",
                        "0",
                        "9min",
                        "10min");
        stats.parts.getFirst().exact = false;
        assertThat(createUsageRow().subList(3, 6)).containsExactly("~100", "2.0 kB", "0");
    }

    @Test
    void centersCandidatesOnProposal() {
        assertThat(RecommendationsText.createTable(computeRecommendations().scopes.getFirst()))
                .extracting(List::getFirst)
                .containsExactly(
                        "retention",
                        "2min",
                        "3min",
                        "5min",
                        "7min",
                        "10min",
                        "15min",
                        "20min",
                        "30min",
                        "45min");
    }

    @Test
    void endsWithFirstUntestedCandidateWithoutProposal() {
        stats.watchedMs = 3_000;
        assertThat(
                        RecommendationsText.createTable(computeRecommendations().scopes.getFirst())
                                .getLast())
                .containsExactly("2s", "50%", "100", "2.0 kB", "not tested yet");
    }

    @Test
    void formatsJobBeforeScopes() {
        assertThat(RecommendationsText.formatRecommendations(computeRecommendations()))
                .startsWith("job.sql:1:1: query, job j1, watched for 3h\n")
                .contains("\nHint at job.sql:2:12, now 1d\n")
                .endsWith("would hold 2.0 kB.\n");
    }

    @Test
    void centersCandidatesOnKneeWithoutProposal() {
        stats.watchedMs *= 1_000;
        stats.parts.getFirst().returnsSeen = 10;
        assertThat(RecommendationsText.createTable(computeRecommendations().scopes.getFirst()))
                .extracting(List::getFirst)
                .contains("7min", "10min")
                .doesNotContain("1d");
    }

    private List<String> createUsageRow() {
        return RecommendationsText.createTable(computeRecommendations().jobs.getFirst()).getLast();
    }

    private RetentionRecommendations computeRecommendations() {
        return createRecommendations(measureJob(createAggregateJob("1d"), stats));
    }
}
