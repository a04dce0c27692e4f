// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import static io.scopedttl.cli.advice.TestJobs.createAggregateJob;
import static io.scopedttl.cli.advice.TestJobs.createRecommendations;
import static io.scopedttl.cli.advice.TestJobs.createReport;
import static io.scopedttl.cli.advice.TestJobs.createStats;
import static io.scopedttl.cli.advice.TestJobs.measureJob;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.fix.PlannedEdits;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Report;
import io.scopedttl.report.RetentionChange;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RetentionRecommendationsTest {

    private static final Edit EDIT =
            new Edit(TestJobs.HINT_POSITION, TestJobs.HINT_POSITION, "hint");

    @Test
    void requestsProposalAndDiscardsItWithoutEdits() {
        RetentionRecommendations recommendations = computeRecommendations("1d");
        List<RetentionChange> requested = new ArrayList<>();
        recommendations.addEdits(changes -> {
            requested.addAll(changes);
            return Optional.empty();
        });
        assertThat(requested)
                .extracting(RetentionChange::getRetention)
                .containsExactly(Retention.parse("10min"));
        assertThat(requested.getFirst().getSite().getHintPosition())
                .isEqualTo(TestJobs.HINT_POSITION);
        assertThat(recommendations.scopes.getFirst().getProposedRetention()).isNull();
        assertThat(recommendations.edits).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "10min|Write '10min':",
                "2h|Write '2h'. For its own returns 10min",
                "1d|Keep '1d'. For its own returns 10min"
            })
    void adjustsProposalToEditedRetention(String editedRetention, String expectedPrefix) {
        RetentionRecommendations recommendations = computeRecommendations("1d");
        Report edited = createReport(createAggregateJob(editedRetention));
        recommendations.addEdits(_ -> Optional.of(new PlannedEdits(List.of(EDIT), edited)));
        assertThat(recommendations.edits).containsExactly(EDIT);
        assertThat(recommendations.scopes.getFirst().getProposedRetention())
                .hasToString(editedRetention);
        assertThat(recommendations.scopes.getFirst().getExplanation()).startsWith(expectedPrefix);
    }

    @Test
    void skipsPlanningIfProposalEqualsRetention() {
        RetentionRecommendations recommendations = computeRecommendations("10min");
        recommendations.addEdits(changes -> {
            throw new AssertionError("Unexpected retention changes: " + changes);
        });
        assertThat(recommendations.scopes.getFirst().getExplanation()).startsWith("Keep '10min':");
    }

    private static RetentionRecommendations computeRecommendations(String retention) {
        return createRecommendations(
                measureJob(createAggregateJob(retention), createStats(retention)));
    }
}
