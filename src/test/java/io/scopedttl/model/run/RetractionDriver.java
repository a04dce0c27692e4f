// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import io.scopedttl.model.job.Query;
import io.scopedttl.model.job.RetractionInput;
import io.scopedttl.model.job.RetractionQuery;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.flink.util.FileUtils;

/** Runs the plan of a {@link RetractionQuery} on an input. */
public final class RetractionDriver implements AutoCloseable {
    /** Longer than the operator's polling period, and than its time slices in this simulation. */
    private static final long SETTLING_MILLIS = 230;

    private final RetractionQuery query;
    private final OperatorPlan plan;
    private final boolean usesRocksDb;
    private final File directory;
    private final SimulatedClock clock = new SimulatedClock();
    private final ExecutionTrace trace = new ExecutionTrace();
    private SimulatedJob job;
    private long lastCheckpointId;

    public RetractionDriver(RetractionQuery query, OperatorPlan plan, boolean usesRocksDb)
            throws IOException {
        this.query = query;
        this.plan = plan;
        this.usesRocksDb = usesRocksDb;
        directory = Files.createTempDirectory("model").toFile();
    }

    /** Returns all rows that the sink has received by the end of {@code tick}. */
    public List<RowData> runTick(RetractionInput.Tick tick) throws Exception {
        if (tick.parallelism() > 0) {
            restartJob(tick.parallelism());
        }
        job.advanceClockTo(SimulatedClock.START_MILLIS + tick.timeMillis());
        for (RetractionInput.Change change : tick.changes()) {
            job.sendRow(
                    change.table(),
                    Row.copy(change.row()),
                    JobDriver.EVENT_START_MILLIS + change.timeMillis());
        }
        if (query.streaming().isBatched()) {
            job.flushBatches(++lastCheckpointId);
        }
        advanceWatermark(tick.timeMillis());
        return trace.getRows(plan.nodes().getLast()).stream()
                .map(ExecutionTrace.TracedRow::row)
                .toList();
    }

    private void advanceWatermark(long timeMillis) throws Exception {
        job.sendWatermark(JobDriver.EVENT_START_MILLIS + timeMillis);
        // No barrier is sent, so the mini-batches must end by themselves.
        job.advanceClockTo(clock.getTimeMillis() + SETTLING_MILLIS);
        for (int i = 0; i < 4; i++) {
            job.advanceClockTo(clock.getTimeMillis() + Query.BATCH_MILLIS + 1);
        }
    }

    private void restartJob(int parallelism) throws Exception {
        JobSnapshot snapshot = null;
        if (job != null) {
            snapshot = job.takeSnapshot(++lastCheckpointId);
            snapshot.writeState();
            job.close();
        }
        job = new SimulatedJob(plan, parallelism, clock, trace, null);
        job.openOperators(
                SimulatedJob.createBackend(usesRocksDb),
                clock::getTimeMillis,
                snapshot,
                directory,
                null);
    }

    /** Lets all rows expire, and returns the entry count of each operator that still has state. */
    public Map<OperatorNode, Integer> countEntriesAt(long timeMillis) throws Exception {
        job.advanceClockTo(SimulatedClock.START_MILLIS + timeMillis);
        advanceWatermark(timeMillis);
        job.completeCheckpoint(job.takeSnapshot(++lastCheckpointId));
        return job.countEntries(subtask -> true);
    }

    @Override
    public void close() throws Exception {
        try {
            if (job != null) {
                job.close();
            }
        } finally {
            FileUtils.deleteDirectory(directory);
        }
    }
}
