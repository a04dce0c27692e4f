// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.cluster;

import io.scopedttl.script.ScriptException;
import io.scopedttl.script.Statement;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.flink.util.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the jobs that a script has submitted. Closing it cancels the jobs that are still running.
 */
public final class JobTracker implements AutoCloseable {
    private static final long CANCEL_TIMEOUT_SECONDS = 15;

    private final Console console;
    private final Map<JobClient, CompletableFuture<Void>> terminationFutures =
            new ConcurrentHashMap<>();
    private final CompletableFuture<Void> firstFailure = new CompletableFuture<>();

    public JobTracker(Console console) {
        this.console = console;
    }

    void trackJob(JobClient job, Statement statement) {
        console.printProgress("Job " + job.getJobID() + " started");
        terminationFutures.put(
                job,
                job.getJobExecutionResult()
                        .handle((_, failure) -> {
                            handleTermination(job, statement, failure);
                            return null;
                        }));
    }

    private void handleTermination(
            JobClient job, Statement statement, @Nullable Throwable failure) {
        if (failure == null) {
            console.printProgressAfterTable("Job " + job.getJobID() + " finished");
        } else if (ExceptionUtils.findThrowable(failure, JobCancellationException.class)
                .isPresent()) {
            console.printProgress("Job " + job.getJobID() + " cancelled");
        } else {
            firstFailure.completeExceptionally(new ScriptException(statement, failure));
        }
    }

    /**
     * Returns a future that completes exceptionally when the first job fails, and never completes
     * otherwise.
     */
    public CompletableFuture<Void> getFirstFailure() {
        return firstFailure;
    }

    /** Waits for all jobs to terminate, and throws if any failed. */
    public void awaitTermination() {
        getAllTerminatedFuture().join();
        firstFailure.getNow(null);
    }

    private CompletableFuture<Void> getAllTerminatedFuture() {
        return CompletableFuture.allOf(
                terminationFutures.values().toArray(new CompletableFuture<?>[0]));
    }

    @Override
    @SuppressWarnings(
            "FutureReturnValueIgnored") // The job's termination future reports the result of the
    // cancellation.
    public void close() {
        terminationFutures.forEach((job, terminationFuture) -> {
            if (!terminationFuture.isDone()) {
                job.cancel();
            }
        });
        getAllTerminatedFuture()
                .completeOnTimeout(null, CANCEL_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .join();
    }
}
