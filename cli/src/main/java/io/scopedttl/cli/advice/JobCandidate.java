// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import io.scopedttl.cli.rest.RemoteJob;
import io.scopedttl.report.Report;
import io.scopedttl.script.UserErrorException;
import io.scopedttl.usage.OperatorStateStats;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A job on the cluster, paired with the script's planned job that matches it best. */
public final class JobCandidate {
    public final String parallelism;

    /** The report of the script, planned with {@link #parallelism}. */
    public final Report report;

    final RemoteJob job;
    private List<OperatorStateStats> operatorStats = List.of();
    private JobMeasurement bestMatch;
    private @Nullable String readError;

    JobCandidate(RemoteJob job, String parallelism, Report report) {
        this.job = job;
        this.parallelism = parallelism;
        this.report = report;
        bestMatch = JobMeasurement.findBestMatch(report, job.id, operatorStats);
    }

    void readMetrics() throws IOException, InterruptedException {
        try {
            if (!job.isTerminated() && job.isHinted()) {
                operatorStats = job.pollOperatorStats();
                bestMatch =
                        JobMeasurement.findBestMatch(
                                report, job.id, operatorStats, job.getFinishedVertexIds());
            }
        } catch (UserErrorException e) {
            readError = e.getMessage();
        }
    }

    boolean isMatch() {
        return !operatorStats.isEmpty() && bestMatch.getDifferences().isEmpty();
    }

    /**
     * Returns true if the job shares an operator with the script, or its metrics could not be read.
     */
    boolean isPossibleMatch() {
        return readError != null || getMatchCount() > 0 || hasSameOperators();
    }

    int getMatchCount() {
        return bestMatch.getMatchCount();
    }

    int getJobIndex() {
        return report.jobs().indexOf(bestMatch.job);
    }

    /** Returns the job's statistics, matched to the same statement in {@code otherReport}. */
    public JobMeasurement getMeasurementFor(Report otherReport) {
        if (otherReport == report) {
            return bestMatch;
        }
        return new JobMeasurement(
                otherReport.jobs().get(getJobIndex()),
                job.id,
                operatorStats,
                job.getFinishedVertexIds());
    }

    boolean hasSameOperators() {
        return report.jobs().stream()
                .map(JobMeasurement::getMeasuredOperators)
                .anyMatch(operators -> !operators.isEmpty() && job.hasOperators(operators));
    }

    String getRejectionReason() {
        if (readError != null) {
            return readError;
        } else if (job.isTerminated()) {
            return "Job %s has ended as %s, and Flink keeps no metrics of such a job. For a job that ends, use run --advise."
                    .formatted(job.id, job.status);
        } else if (operatorStats.isEmpty()) {
            return "Job "
                    + job.id
                    + (job.isHinted()
                            ? " reports no figures. Is it running, with this version of scoped-ttl and its sample on?"
                            : " does not run with a hint, so it has no figures. Start it from this script.");
        }
        return "This is not the script of job %s: %s. Give the SQL, variables and -D options that the job was started with."
                .formatted(job.id, String.join("; ", bestMatch.getDifferences()));
    }
}
