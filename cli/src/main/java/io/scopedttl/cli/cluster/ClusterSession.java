// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.cluster;

import io.scopedttl.script.ExecutingSession;
import io.scopedttl.script.ResultPrinter;
import io.scopedttl.script.ScriptException;
import io.scopedttl.script.Statement;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.flink.api.common.JobID;
import org.apache.flink.client.cli.ClientOptions;
import org.apache.flink.client.deployment.StandaloneClusterId;
import org.apache.flink.client.program.ClusterClient;
import org.apache.flink.client.program.rest.RestClusterClient;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.client.JobStatusMessage;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.command.DescribeJobOperation;
import org.apache.flink.table.operations.command.ShowJobsOperation;
import org.apache.flink.table.operations.command.StopJobOperation;
import org.jspecify.annotations.Nullable;

/** A session that submits its jobs to a cluster, and tracks, lists and stops them there. */
public final class ClusterSession extends ExecutingSession {
    private static final List<String> JOB_COLUMNS =
            List.of("job id", "job name", "status", "start time");

    private final ResultPrinter resultPrinter;

    /** The statement being executed. A newly submitted job is attributed to it. */
    private final AtomicReference<Statement> currentStatement;

    private ClusterSession(
            Configuration options,
            JobTracker jobs,
            ResultPrinter resultPrinter,
            AtomicReference<Statement> currentStatement) {
        super(
                options,
                (settings, jars) ->
                        new JobTrackingEnvironment(settings, jars, jobs, currentStatement),
                resultPrinter);
        this.resultPrinter = resultPrinter;
        this.currentStatement = currentStatement;
    }

    public static ClusterSession of(
            Configuration options, List<Path> jars, JobTracker jobs, ResultPrinter resultPrinter) {
        ClusterSession session =
                new ClusterSession(options, jobs, resultPrinter, new AtomicReference<>());
        jars.forEach(session::addJar);
        return session;
    }

    @Override
    protected void executeOperation(Operation operation, Statement statement) {
        currentStatement.set(statement);
        if (!(operation instanceof ShowJobsOperation
                || operation instanceof DescribeJobOperation
                || operation instanceof StopJobOperation)) {
            super.executeOperation(operation, statement);
            return;
        }
        try (RestClusterClient<StandaloneClusterId> cluster =
                new RestClusterClient<>(getSettings(), StandaloneClusterId.getInstance())) {
            switch (operation) {
                case StopJobOperation stopOperation -> stopJob(stopOperation, cluster);
                case DescribeJobOperation describeOperation ->
                        listJobs(cluster, describeOperation.getJobId());
                default -> listJobs(cluster, null);
            }
        } catch (Exception e) {
            throw new ScriptException(statement, e);
        }
    }

    private void listJobs(ClusterClient<?> cluster, @Nullable String jobIdFilter) throws Exception {
        List<List<String>> jobs =
                awaitResponse(cluster.listJobs()).stream()
                        .filter(job ->
                                jobIdFilter == null
                                        || job.getJobId().toString().equalsIgnoreCase(jobIdFilter))
                        .map(ClusterSession::formatJobRow)
                        .toList();
        if (jobIdFilter != null && jobs.isEmpty()) {
            throw new ValidationException("The cluster has no job " + jobIdFilter + ".");
        }
        resultPrinter.printResult(JOB_COLUMNS, jobs);
    }

    private static List<String> formatJobRow(JobStatusMessage job) {
        return List.of(
                job.getJobId().toString(),
                job.getJobName(),
                job.getJobState().toString(),
                Instant.ofEpochMilli(job.getStartTime()).toString());
    }

    private void stopJob(StopJobOperation stopOperation, ClusterClient<?> cluster)
            throws Exception {
        JobID job = JobID.fromHexString(stopOperation.getJobId());
        if (stopOperation.isWithSavepoint()) {
            String path =
                    awaitResponse(
                            cluster.stopWithSavepoint(
                                    job,
                                    stopOperation.isWithDrain(),
                                    getSettings().get(CheckpointingOptions.SAVEPOINT_DIRECTORY),
                                    SavepointFormatType.DEFAULT));
            resultPrinter.printResult(List.of("savepoint path"), List.of(List.of(path)));
        } else {
            awaitResponse(cluster.cancel(job));
        }
    }

    private <T> T awaitResponse(CompletableFuture<T> request) throws Exception {
        return request.get(
                getSettings().get(ClientOptions.CLIENT_TIMEOUT).toMillis(), TimeUnit.MILLISECONDS);
    }

    /**
     * Passes each job to the tracker on submission. With {@code table.dml-sync}, a statement
     * returns its job only after the job has terminated.
     */
    private static final class JobTrackingEnvironment extends StreamExecutionEnvironment {
        private final JobTracker jobs;
        private final AtomicReference<Statement> currentStatement;

        JobTrackingEnvironment(
                Configuration options,
                ClassLoader jars,
                JobTracker jobs,
                AtomicReference<Statement> currentStatement) {
            super(options, jars);
            this.jobs = jobs;
            this.currentStatement = currentStatement;
        }

        @Override
        public JobClient executeAsync(StreamGraph graph) throws Exception {
            JobClient job = super.executeAsync(graph);
            jobs.trackJob(job, Objects.requireNonNull(currentStatement.get()));
            return job;
        }
    }
}
