// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.report.Job;
import io.scopedttl.report.ListMatcher;
import io.scopedttl.report.Operator;
import io.scopedttl.report.OperatorMatcher;
import io.scopedttl.report.Report;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import io.scopedttl.script.UserErrorException;
import io.scopedttl.usage.InputStateStats;
import io.scopedttl.usage.OperatorStateStats;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The statistics of a running job, matched to the operators of a planned job. */
public final class JobMeasurement {
    private static final Comparator<JobMeasurement> BEST_MATCH_FIRST =
            Comparator.comparing((JobMeasurement match) -> !match.differences.isEmpty())
                    .thenComparingInt(match -> -match.getMatchCount());

    public final Job job;

    /** The Flink job ID of the running job. */
    public final String jobId;

    private final Map<Integer, OperatorStateStats> statsByOperatorId = new HashMap<>();
    private final List<String> differences = new ArrayList<>();

    /** True if the job has consumed a bounded input at maximum throughput. */
    private boolean replay;

    /**
     * Matches the {@code running} statistics to the operators of {@code job}.
     *
     * @param finishedOperatorIds the IDs of operators that have reached end of input and no longer
     *     report statistics
     */
    public JobMeasurement(
            Job job,
            String jobId,
            List<OperatorStateStats> running,
            Set<String> finishedOperatorIds) {
        this.job = job;
        this.jobId = jobId;
        ListMatcher<Operator, OperatorStateStats> matches =
                OperatorMatcher.matchRunningOperators(
                        getMeasuredOperators(job),
                        running,
                        stats -> stats.operatorId,
                        stats -> stats.logic,
                        finishedOperatorIds);
        matches.getPairs()
                .forEach((operator, stats) -> {
                    statsByOperatorId.put(operator.getId(), stats);
                    compareRetentions(operator, stats);
                });
        List<Operator> unmatchedOperators = matches.getUnmatchedLeft();
        unmatchedOperators.forEach(operator ->
                differences.add(
                        operator
                                + " at "
                                + operator.getPosition().orElse(job.getPosition())
                                + " is not in the running job, or computes something else there"));
        if (unmatchedOperators.isEmpty() && !matches.getUnmatchedRight().isEmpty()) {
            differences.add("the running job has more stateful operators than the script");
        }
        running.forEach(this::compareTables);
    }

    private void compareTables(OperatorStateStats stats) {
        for (String table : stats.tables) {
            if (job.getOperators().stream().map(Operator::getTable).noneMatch(table::equals)) {
                differences.add(
                        "the running job has the table " + table + ", and the statement has not");
            }
        }
    }

    /**
     * Returns the measurement for the job in {@code report} that best matches the running job. At
     * least one job in {@code report} must have measured operators.
     */
    public static JobMeasurement findBestMatch(
            Report report,
            String jobId,
            List<OperatorStateStats> running,
            Set<String> finishedOperatorIds) {
        List<JobMeasurement> candidates =
                report.jobs().stream()
                        .filter(job -> !getMeasuredOperators(job).isEmpty())
                        .map(job -> new JobMeasurement(job, jobId, running, finishedOperatorIds))
                        .sorted(BEST_MATCH_FIRST)
                        .toList();
        JobMeasurement bestMatch = candidates.getFirst();
        if (candidates.size() > 1 && candidates.get(1).differences.isEmpty()) {
            bestMatch.differences.add(
                    "the statements at "
                            + bestMatch.job.getPosition()
                            + " and "
                            + candidates.get(1).job.getPosition()
                            + " have the same tables and stateful operators, and cannot be told apart");
        }
        return bestMatch;
    }

    public static JobMeasurement findBestMatch(
            Report report, String jobId, List<OperatorStateStats> running) {
        return findBestMatch(report, jobId, running, Set.of());
    }

    /**
     * Throws if no job of {@code report}, which was planned from {@code script}, has a measured
     * operator.
     */
    public static void requireMeasuredOperators(Report report, Path script) {
        if (report.jobs().stream().allMatch(job -> getMeasuredOperators(job).isEmpty())) {
            throw new UserErrorException(
                    script
                            + ": Nothing in it is measured. Only the stateful operators of a statement with a hint are, outside RETRACT_ON_EXPIRY; to measure a job that has no TTL yet, write INSERT INTO t "
                            + HintFormatter.formatComment(Retention.NEVER)
                            + ".");
        }
    }

    public void markAsReplay() {
        replay = true;
    }

    /**
     * Returns true if the operator ran a replay in processing time. Its idle times then depend on
     * throughput instead of the data.
     */
    boolean isProcessingTimeReplay(OperatorStateStats stats) {
        return replay && !stats.eventTime;
    }

    /** Returns the operators of {@code job} that report statistics at run time. */
    public static List<Operator> getMeasuredOperators(Job job) {
        return job.getOperators().stream().filter(JobMeasurement::isMeasured).toList();
    }

    private static boolean isMeasured(Operator operator) {
        return !operator.getStates().isEmpty()
                && !operator.isInRetractingScope()
                && !operator.hasTrait(OperatorKind.Trait.EXPIRED_BY_FLINK)
                && !operator.hasTrait(OperatorKind.Trait.HAS_USER_MANAGED_STATE)
                && operator.getStates().stream()
                        .noneMatch(state -> state.hasTrait(State.Trait.STOCK_EXPIRY));
    }

    private void compareRetentions(Operator operator, OperatorStateStats stats) {
        if (stats.refreshOnRead
                != operator.getStates().stream()
                        .anyMatch(state ->
                                state.getRetention().hasOption(Retention.Option.REFRESH_ON_READ))) {
            differences.add(
                    operator
                            + " runs "
                            + (stats.refreshOnRead ? "with" : "without")
                            + " REFRESH_ON_READ, unlike the script");
        }
        for (InputStateStats inputStats : stats.parts) {
            Retention declared = operator.getStates().get(inputStats.input).getRetention();
            Set<Retention.Option> options =
                    stats.eventTime ? Set.of(Retention.Option.EVENT_TIME) : Set.of();
            Retention running =
                    Retention.ofMillis(inputStats.retentionMs).withOptionsIfExpiring(options);
            if (operator.getStates().get(inputStats.input).getOrigin() != State.Origin.IGNORED
                    && (!declared.getTtl().equals(running.getTtl())
                            || declared.hasDifferentClock(running))) {
                differences.add(
                        operator
                                + " runs with "
                                + running
                                + ", and has "
                                + declared
                                + " in the script");
            }
        }
    }

    /** Returns the differences between the running job and the planned job; empty if they match. */
    public List<String> getDifferences() {
        return differences.stream().distinct().toList();
    }

    /** Returns the number of planned operators that were matched in the running job. */
    public int getMatchCount() {
        return statsByOperatorId.size();
    }

    Optional<OperatorStateStats> findStats(Operator operator) {
        return Optional.ofNullable(statsByOperatorId.get(operator.getId()));
    }

    Collection<OperatorStateStats> getAllStats() {
        return statsByOperatorId.values();
    }
}
