// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.HintSite;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.State;
import io.scopedttl.report.TimeColumn;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The job that a {@link PlanCheck} inspects, and the analyses of its pipeline. */
final class CheckContext {
    final Job job;
    final Pipeline pipeline;
    final ChangeBounds bounds;
    final RetractionAnalysis retractions;
    final RetentionProposals proposals;

    private CheckContext(
            Job job,
            Pipeline pipeline,
            ChangeBounds bounds,
            RetractionAnalysis retractions,
            RetentionProposals proposals) {
        this.job = job;
        this.pipeline = pipeline;
        this.bounds = bounds;
        this.retractions = retractions;
        this.proposals = proposals;
    }

    /** Analyzes {@code jobs} as one pipeline, and returns the context of each. */
    static List<CheckContext> createContexts(List<Job> jobs) {
        Pipeline pipeline = new Pipeline(jobs);
        ChangeBounds bounds = new ChangeBounds(pipeline);
        RetractionAnalysis retractions = new RetractionAnalysis(pipeline, bounds, Map.of());
        pipeline.getOperators().forEach(retractions::addOperator);
        RetentionProposals proposals = new RetentionProposals(pipeline, bounds);
        return jobs.stream()
                .map(job -> new CheckContext(job, pipeline, bounds, retractions, proposals))
                .collect(toList());
    }

    /**
     * Returns true if a fix should give {@code operator} EVENT_TIME. A key with a bounded span then
     * expires neither early in an outage nor late in a replay, and its consumers can use any clock.
     */
    static boolean prefersEventTime(
            Operator operator, ChangeBounds bounds, RetractionAnalysis retractions) {
        return bounds.findKeySpan(operator).isPresent()
                && operator.getStates().get(0).hasTrait(State.Trait.CAN_USE_EVENT_TIME)
                && bounds.findKeyPeriod(operator)
                        .filter(period -> period.clock == TimeColumn.Clock.PROCESSING_TIME)
                        .isEmpty()
                && retractions
                        .findRetractionWindow(operator, 0)
                        .filter(RetractionWindow::requiresProcessingTime)
                        .isEmpty();
    }

    /**
     * Returns the stateful operators that a hint for {@code operator} would also be the own hint
     * of.
     */
    List<Operator> findOperatorsAtSameSite(Operator operator) {
        Set<SourcePosition> anchors =
                operator.getHintSites().stream().map(HintSite::getAnchor).collect(toSet());
        return job.getStatefulOperators().stream()
                .filter(other ->
                        other.equals(operator)
                                || other.getHintSites().stream()
                                        .map(HintSite::getAnchor)
                                        .anyMatch(anchors::contains))
                .collect(toList());
    }

    /** Returns true if each operator at the hint site of {@code operator} supports EVENT_TIME. */
    boolean isEventTimeSupportedAtSite(Operator operator) {
        return findOperatorsAtSameSite(operator).stream()
                .allMatch(
                        other -> other.getStates().get(0).hasTrait(State.Trait.CAN_USE_EVENT_TIME));
    }
}
