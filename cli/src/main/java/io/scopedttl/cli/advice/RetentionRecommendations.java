// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import io.scopedttl.fix.PlannedEdits;
import io.scopedttl.report.Edit;
import io.scopedttl.report.Job;
import io.scopedttl.report.OperatorMatcher;
import io.scopedttl.report.Report;
import io.scopedttl.report.RetentionChange;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;

/** The state statistics of running jobs, and the retentions recommended from them. */
public final class RetentionRecommendations {
    /** The maximum miss ratio of a proposed retention. */
    @JsonProperty("maxMiss")
    public final double maxMissRatio;

    @JsonProperty("jobs")
    public final List<JobStateStats> jobs;

    @JsonProperty("scopes")
    public final List<ScopeRecommendation> scopes;

    /** The edits that apply the proposals. They must be applied together. */
    @JsonProperty("edits")
    public final List<Edit> edits = new ArrayList<>();

    /** The report of the running script, before the edits. */
    public final transient Report report;

    public RetentionRecommendations(
            Report report, List<JobMeasurement> measurements, double maxMissRatio) {
        this.report = report;
        this.maxMissRatio = maxMissRatio;
        jobs =
                measurements.stream()
                        .map(measurement -> new JobStateStats(measurement, maxMissRatio))
                        .toList();
        scopes = ScopeGrouper.createRecommendations(report, measurements, maxMissRatio);
    }

    /**
     * Adds the edits that apply the proposals, and adjusts each proposal to its retention in the
     * edited script. Discards the proposals if {@code editPlanner} finds no edits for them.
     */
    public void addEdits(Function<List<RetentionChange>, Optional<PlannedEdits>> editPlanner) {
        List<RetentionChange> changes = getRetentionChanges();
        if (!changes.isEmpty()) {
            editPlanner.apply(changes).ifPresentOrElse(this::acceptEdits, this::discardProposals);
        }
    }

    /**
     * Returns the retention changes for the proposals; empty if no proposal differs from the
     * current retention.
     */
    private List<RetentionChange> getRetentionChanges() {
        return scopes.stream().anyMatch(ScopeRecommendation::hasDifferentProposal)
                ? scopes.stream().flatMap(scope -> scope.getRetentionChanges().stream()).toList()
                : List.of();
    }

    private void acceptEdits(PlannedEdits planned) {
        edits.addAll(planned.getEdits());
        for (ScopeRecommendation scope : scopes) {
            scope.reconcileProposal(measured -> findEditedRetention(planned.getReport(), measured));
        }
    }

    private void discardProposals() {
        scopes.forEach(ScopeRecommendation::discardProposal);
    }

    /** Returns the shortest retention of {@code measured} in {@code editedReport}. */
    private Retention findEditedRetention(Report editedReport, MeasuredState measured) {
        Job editedJob = editedReport.jobs().get(report.jobs().indexOf(measured.job));
        return OperatorMatcher.findEditedOperators(measured.operator, editedJob).stream()
                .map(operator -> operator.getStates().get(measured.inputStats.input).getRetention())
                .min(Retention.BY_DURATION)
                .orElse(measured.getState().getRetention());
    }
}
