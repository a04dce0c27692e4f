// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import io.scopedttl.support.MiniClusters;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.api.common.JobID;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.util.ExceptionUtils;

/** One job on a cluster. Each wait ends with a {@link Violation} if the job fails by itself. */
final class SubmittedJob {
    private static final Duration TIMEOUT = Duration.ofMinutes(4);
    private static final int POLL_INTERVAL_MILLIS = 10;
    private static final int POLLS_PER_FAILURE_CHECK = 50;

    /** A snapshot may fail because an injected fault is still taking effect, but not repeatedly. */
    private static final int MAX_SNAPSHOT_ATTEMPTS = 20;

    private final FaultCluster cluster;
    private final MiniCluster miniCluster;
    private final JobID jobId;

    SubmittedJob(FaultCluster cluster, JobGraph graph) throws Exception {
        this.cluster = cluster;
        miniCluster = cluster.getMiniCluster();
        jobId = graph.getJobID();
        MiniClusters.submitJob(miniCluster, graph);
    }

    JobID getJobId() {
        return jobId;
    }

    void waitUntil(String description, Callable<Boolean> condition) throws Exception {
        waitUntil(description, TIMEOUT, condition);
    }

    void waitUntilRunning() throws Exception {
        waitUntil(
                "all tasks are running",
                () -> getTaskStates().equals(List.of(ExecutionState.RUNNING)));
    }

    /** Waits until a task is restoring its state, or all tasks have done so. */
    void waitUntilRestoring() throws Exception {
        waitUntil(
                "a task is restoring",
                () -> {
                    List<ExecutionState> states = getTaskStates();
                    return states.contains(ExecutionState.INITIALIZING)
                            || states.equals(List.of(ExecutionState.RUNNING));
                });
    }

    CompletableFuture<String> triggerCheckpoint() {
        return miniCluster.triggerCheckpoint(jobId);
    }

    void completeCheckpoint() throws Exception {
        completeSnapshot(this::triggerCheckpoint);
    }

    /** Returns the location of a new savepoint in {@code directory}. */
    String completeSavepoint(Path directory, SavepointFormatType format) throws Exception {
        return completeSnapshot(
                () -> miniCluster.triggerSavepoint(jobId, directory.toString(), false, format));
    }

    /** Cancels the job, and checks that its tasks end in time and leave all TaskManagers alive. */
    void cancelJob() throws Exception {
        miniCluster.cancelJob(jobId).get();
        Future<?> result = miniCluster.requestJobResult(jobId);
        waitUntil("the cancelled job has ended", FaultCluster.CANCEL_TIMEOUT, result::isDone);
        FailureHistory.verifyFailures(cluster, jobId);
        waitUntil(
                "all TaskManagers are registered after the cancel",
                FaultCluster.CANCEL_TIMEOUT,
                cluster::hasAllTaskManagers);
    }

    private String completeSnapshot(Supplier<Future<String>> trigger) throws Exception {
        for (int attempt = 1; ; attempt++) {
            waitUntilRunning();
            Future<String> snapshot = trigger.get();
            waitUntil("the snapshot has ended", snapshot::isDone);
            try {
                return snapshot.get();
            } catch (ExecutionException failure) {
                FailureHistory.verifyFailures(cluster, jobId);
                if (attempt == MAX_SNAPSHOT_ATTEMPTS) {
                    throw new Violation(
                            "%d snapshots in a row failed:%n%s"
                                    .formatted(
                                            attempt, ExceptionUtils.stringifyException(failure)));
                }
                Thread.sleep((long) attempt * POLL_INTERVAL_MILLIS);
            }
        }
    }

    /** Returns the latest checkpoints, each with the acknowledgements of each vertex. */
    private String formatCheckpoints() throws Exception {
        return miniCluster
                .getArchivedExecutionGraph(jobId)
                .get()
                .getCheckpointStatsSnapshot()
                .getHistory()
                .getCheckpoints()
                .stream()
                .map(SubmittedJob::formatCheckpoint)
                .collect(Collectors.joining("\n"));
    }

    private static String formatCheckpoint(AbstractCheckpointStats checkpoint) {
        List<String> acknowledgements =
                checkpoint.getAllTaskStateStats().stream()
                        .map(vertex ->
                                vertex.getNumberOfAcknowledgedSubtasks()
                                        + "/"
                                        + vertex.getNumberOfSubtasks())
                        .toList();
        return "checkpoint %d is %s, triggered at %s, acknowledged by %s"
                .formatted(
                        checkpoint.getCheckpointId(),
                        checkpoint.getStatus(),
                        Instant.ofEpochMilli(checkpoint.getTriggerTimestamp()),
                        acknowledgements);
    }

    /** Returns the distinct states of the job's tasks. */
    private List<ExecutionState> getTaskStates() throws Exception {
        List<ExecutionState> states = new ArrayList<>();
        miniCluster
                .getArchivedExecutionGraph(jobId)
                .get()
                .getAllExecutionVertices()
                .forEach(task -> states.add(task.getExecutionState()));
        return states.stream().distinct().toList();
    }

    private void waitUntil(String description, Duration timeout, Callable<Boolean> condition)
            throws Exception {
        Instant deadline = Instant.now().plus(timeout);
        for (int pollCount = 1; !condition.call(); pollCount++) {
            if (pollCount % POLLS_PER_FAILURE_CHECK == 0) {
                FailureHistory.verifyFailures(cluster, jobId);
            }
            if (Instant.now().isAfter(deadline)) {
                throw createTimeoutViolation(description, timeout);
            }
            Thread.sleep(POLL_INTERVAL_MILLIS);
        }
    }

    private Violation createTimeoutViolation(String description, Duration timeout)
            throws Exception {
        String summary =
                "timeout after %d s while waiting until %s; task states: %s"
                        .formatted(timeout.toSeconds(), description, getTaskStates());
        return new Violation(
                "%s%n%s%n%s"
                        .formatted(summary, formatCheckpoints(), PluginThreads.formatAllThreads()));
    }
}
