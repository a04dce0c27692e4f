// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import static java.util.stream.Collectors.joining;

import io.scopedttl.cli.rest.FlinkRestClient;
import io.scopedttl.cli.rest.RemoteJob;
import io.scopedttl.report.Report;
import io.scopedttl.script.UserErrorException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.flink.api.common.JobStatus;
import org.jspecify.annotations.Nullable;

/** Finds the jobs on a cluster that run the statements of a script. */
public final class RunningJobMatcher {
    private static final Comparator<JobCandidate> BY_SIMILARITY =
            Comparator.comparingInt(JobCandidate::getMatchCount)
                    .thenComparing(candidate -> !candidate.job.isTerminated());

    private final Path script;
    private final @Nullable String jobId;
    private final Function<String, Report> planner;

    /**
     * The script's report, cached per parallelism because operator IDs depend on the parallelism.
     */
    private final Map<String, Report> reportsByParallelism = new HashMap<>();

    /**
     * Creates a matcher.
     *
     * @param jobId the only job to consider, or null to consider all jobs
     * @param planner returns the report of {@code script} for a default parallelism
     */
    public RunningJobMatcher(
            Path script, @Nullable String jobId, Function<String, Report> planner) {
        this.script = script;
        this.jobId = jobId;
        this.planner = planner;
    }

    /**
     * Returns the matching jobs with their metrics. Throws if there is none, or if several jobs run
     * the same statement.
     */
    public List<JobCandidate> findMatches(FlinkRestClient restClient)
            throws IOException, InterruptedException {
        List<JobCandidate> candidates = new ArrayList<>();
        for (String id : listCandidateJobIds(restClient)) {
            candidates.add(createCandidate(new RemoteJob(restClient, id)));
        }
        // Reading a job's metrics takes seconds, so jobs with different operator IDs are read
        // only while a statement is still unmatched.
        candidates.sort(Comparator.comparing(candidate -> !candidate.hasSameOperators()));
        for (JobCandidate candidate : candidates) {
            if (candidate.hasSameOperators() || !areAllStatementsMatched(candidates)) {
                candidate.readMetrics();
            }
        }
        return selectMatches(candidates);
    }

    private List<String> listCandidateJobIds(FlinkRestClient restClient)
            throws IOException, InterruptedException {
        List<String> ids =
                RemoteJob.listJobIds(restClient).stream()
                        .filter(id -> jobId == null || id.equalsIgnoreCase(jobId))
                        .toList();
        if (ids.isEmpty()) {
            throw new UserErrorException(
                    "scoped-ttl: The cluster has no job"
                            + (jobId == null ? "." : " " + jobId + "."));
        }
        return ids;
    }

    private JobCandidate createCandidate(RemoteJob job) throws IOException, InterruptedException {
        String parallelism = job.status == JobStatus.INITIALIZING ? "1" : job.fetchParallelism();
        Report report = reportsByParallelism.computeIfAbsent(parallelism, planner);
        JobMeasurement.requireMeasuredOperators(report, script);
        return new JobCandidate(job, parallelism, report);
    }

    private static boolean areAllStatementsMatched(List<JobCandidate> candidates) {
        return candidates.stream().filter(JobCandidate::isMatch).count()
                >= candidates.getFirst().report.jobs().stream()
                        .filter(job -> !JobMeasurement.getMeasuredOperators(job).isEmpty())
                        .count();
    }

    private List<JobCandidate> selectMatches(List<JobCandidate> candidates) {
        List<JobCandidate> matches = candidates.stream().filter(JobCandidate::isMatch).toList();
        if (matches.isEmpty()) {
            throw new UserErrorException(script + ": " + getRejectionReason(candidates));
        }
        if (matches.stream().map(JobCandidate::getJobIndex).distinct().count() < matches.size()) {
            String ids = matches.stream().map(match -> match.job.id).collect(joining(", "));
            throw new UserErrorException(
                    script + ": Several jobs run this script. Choose one with --job: " + ids);
        }
        return matches;
    }

    /** Returns the reason why the most similar of {@code candidates} does not match. */
    private String getRejectionReason(List<JobCandidate> candidates) {
        return candidates.stream()
                .filter(candidate -> jobId != null || candidate.isPossibleMatch())
                .max(BY_SIMILARITY)
                .map(JobCandidate::getRejectionReason)
                .orElse(
                        "No job on the cluster has its operators. With --job, this says how one differs.");
    }
}
