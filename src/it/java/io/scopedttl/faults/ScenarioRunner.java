// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import io.scopedttl.faults.Scenario.Deployment;
import io.scopedttl.faults.Scenario.Fault;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.util.FileUtils;

/** Runs one scenario on a cluster of its own: injects its faults, and verifies the result. */
final class ScenarioRunner {
    private static final int MAX_SAVEPOINT_COUNT = 20;

    private final Scenario scenario;
    private final FaultCluster cluster;
    private final SnapshotStore snapshots;
    private final TaskControl control = TaskControl.createCurrent();
    private SubmittedJob job;

    private ScenarioRunner(Scenario scenario, FaultCluster cluster, SnapshotStore snapshots)
            throws Exception {
        this.scenario = scenario;
        this.cluster = cluster;
        this.snapshots = snapshots;
        job = submitJob(scenario.firstDeployment());
    }

    static void runScenario(Scenario scenario) throws Exception {
        Path directory = Files.createTempDirectory("scoped-ttl-faults");
        try (FaultCluster cluster =
                new FaultCluster(scenario.managedMemoryMegabytes(), directory)) {
            SnapshotStore snapshots = new SnapshotStore(directory.resolve("snapshots"));
            ScenarioRunner runner = new ScenarioRunner(scenario, cluster, snapshots);
            runner.injectFaults();
            runner.verifyResult();
        } finally {
            FileUtils.deleteDirectoryQuietly(directory.toFile());
        }
    }

    private void injectFaults() throws Exception {
        List<Fault> faults = scenario.faults();
        for (int index = 0; index < faults.size(); index++) {
            Fault fault = faults.get(index);
            // The source keeps emitting during a fault, up to the rowIndex of the next fault.
            control.rowLimit =
                    index + 1 < faults.size()
                            ? faults.get(index + 1).rowIndex()
                            : scenario.workload().rowCount();
            waitForSourcePosition(fault.rowIndex());
            try {
                injectFault(fault);
            } catch (Violation violation) {
                throw new Violation("at " + fault + ": " + violation.getMessage());
            }
        }
    }

    private void injectFault(Fault fault) throws Exception {
        switch (fault.kind()) {
            case CHECKPOINT -> job.completeCheckpoint();
            case DECLINED_CHECKPOINT -> requestFailure(control.isDeclineRequested);
            case TASK_FAILURE -> requestFailure(control.isTaskFailureRequested);
            case TASK_MANAGER_KILL -> killTaskManager(fault);
            case KILL_DURING_RESTORE -> {
                requestFailure(control.isTaskFailureRequested);
                job.waitUntilRestoring();
                killTaskManager(fault);
            }
            case CANCEL -> resubmitFromCheckpoint(fault);
            case CANCEL_DURING_CHECKPOINT -> {
                var _ = job.triggerCheckpoint();
                resubmitFromCheckpoint(fault);
            }
            case CANCEL_DURING_RESTORE -> {
                resubmitFromCheckpoint(fault);
                job.waitUntilRestoring();
                resubmitFromCheckpoint(fault);
            }
            case CANONICAL_SAVEPOINT -> resubmitFromSavepoint(fault, SavepointFormatType.CANONICAL);
            case NATIVE_SAVEPOINT -> resubmitFromSavepoint(fault, SavepointFormatType.NATIVE);
        }
    }

    /** Sets {@code request}, and triggers checkpoints until a task has acted on it. */
    private void requestFailure(AtomicBoolean request) throws Exception {
        request.set(true);
        Future<?>[] checkpoint = {job.triggerCheckpoint()};
        job.waitUntil(
                "a task has thrown the requested failure",
                () -> {
                    if (checkpoint[0].isDone() && request.get()) {
                        checkpoint[0] = job.triggerCheckpoint();
                    }
                    return checkpoint[0].isDone() && !request.get();
                });
    }

    private void killTaskManager(Fault fault) throws Exception {
        Thread.sleep(fault.delayMillis());
        cluster.replaceTaskManager();
    }

    private void resubmitFromCheckpoint(Fault fault) throws Exception {
        Thread.sleep(fault.delayMillis());
        job.cancelJob();
        snapshots.selectLatestCheckpoint(job.getJobId());
        job = submitJob(fault.deployment());
    }

    private void resubmitFromSavepoint(Fault fault, SavepointFormatType format) throws Exception {
        String location = job.completeSavepoint(snapshots.getDirectory(), format);
        job.cancelJob();
        snapshots.selectSavepoint(location);
        job = submitJob(fault.deployment());
    }

    private SubmittedJob submitJob(Deployment deployment) throws Exception {
        JobGraph graph = JobGraphs.createJobGraph(scenario, deployment, snapshots.getDirectory());
        graph.setSavepointRestoreSettings(snapshots.getRestoreSettings());
        return new SubmittedJob(cluster, graph);
    }

    private void waitForSourcePosition(int rowIndex) throws Exception {
        job.waitUntilRunning();
        job.waitUntil(
                "the source has reached row " + rowIndex, () -> control.sourcePosition >= rowIndex);
    }

    private void verifyResult() throws Exception {
        // After a complete checkpoint, no injected fault can still rewind the source.
        job.completeCheckpoint();
        waitForSourcePosition(scenario.workload().rowCount());
        control.isPublishing = true;
        // A savepoint is aligned and flushes mini-batches, so the sinks have all rows. It can
        // overtake only a burst of retractions, which the next ones let finish.
        for (int attempt = 1; ; attempt++) {
            job.completeSavepoint(snapshots.getDirectory(), SavepointFormatType.NATIVE);
            if (attempt == MAX_SAVEPOINT_COUNT
                    || FinalTables.areRetractionsComplete(scenario, control)) {
                break;
            }
        }
        job.cancelJob();
        FinalTables.verifyTables(scenario, control);
        PluginThreads.verifyNoneIsActive();
    }
}
