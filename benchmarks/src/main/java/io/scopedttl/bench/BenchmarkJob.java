// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import io.scopedttl.support.MiniClusters;
import java.io.File;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.executiongraph.AccessExecutionGraph;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.utils.LogicalTypeParser;
import org.apache.flink.util.CollectionUtil;
import org.apache.flink.util.FileUtils;

/** The job of one benchmark variant. It runs from construction until it is closed. */
final class BenchmarkJob implements AutoCloseable {
    static final String RESTORE_PATH_KEY = "execution.state-recovery.path";

    /** Each slot has the managed memory of a TaskManager with Flink's defaults. */
    private static final MiniCluster CLUSTER =
            MiniClusters.startCluster(
                    Configuration.fromMap(Map.of("taskmanager.memory.managed.size", "1g")), 2);

    final BenchmarkProbe probe = new BenchmarkProbe();

    private final Path workDirectory = Files.createTempDirectory("scoped-ttl-bench");
    private final Path checkpointDirectory = workDirectory.resolve("checkpoints");
    private final Path rocksDbDirectory = Files.createDirectory(workDirectory.resolve("rocksdb"));
    private final JobID jobId;
    private final long submitTimeNanos;
    private final long startupNanos;

    /**
     * Returns settings under which only {@link #measureCheckpointMegabytes} triggers checkpoints,
     * which are not incremental.
     */
    static Map<String, String> createManualCheckpointSettings(String backend) {
        return Map.of("state.backend.type", backend, "execution.checkpointing.interval", "1 d");
    }

    /** Returns production-like settings: an incremental checkpoint every 10 seconds. */
    static Map<String, String> createPeriodicCheckpointSettings(String backend) {
        return Map.of(
                "state.backend.type",
                backend,
                "execution.checkpointing.interval",
                "10 s",
                "execution.checkpointing.incremental",
                "true");
    }

    BenchmarkJob(
            BenchmarkVariant variant,
            Workload workload,
            Map<String, String> settings,
            long ttlMillis,
            BenchmarkProbe.Source source)
            throws Exception {
        Configuration config =
                Configuration.fromMap(
                        Map.of(
                                "parallelism.default",
                                "1",
                                "restart-strategy.type",
                                "none",
                                "execution.buffer-timeout.interval",
                                "5 ms",
                                "execution.checkpointing.dir",
                                checkpointDirectory.toUri().toString(),
                                "state.backend.rocksdb.localdir",
                                rocksDbDirectory.toString()));
        settings.forEach(config::setString);
        variant.getSettings().forEach(config::setString);
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
        StreamTableEnvironment tableEnv = StreamTableEnvironment.create(env);
        RowType type =
                (RowType)
                        LogicalTypeParser.parse(
                                "ROW<" + source.generator().getColumns() + ">",
                                getClass().getClassLoader());
        source.generator()
                .registerViews(tableEnv, env.addSource(source, InternalTypeInfo.of(type)));
        tableEnv.createTemporarySystemFunction("MAP_VIEW_COUNT", MapViewCount.class);
        tableEnv.toChangelogStream(variant.planWorkload(tableEnv, workload, ttlMillis))
                .addSink(
                        new BenchmarkProbe.Sink(
                                workload.getLongOption("sink-delay-micros"),
                                Boolean.parseBoolean(workload.options().get("upsert-sink"))))
                .setParallelism(1);
        JobGraph graph = env.getStreamGraph().getJobGraph();
        jobId = graph.getJobID();
        BenchmarkProbe.setCurrent(probe);
        // Collect the previous job's garbage, so that it does not affect this measurement. A
        // restore
        // is timed from its submission, so nothing may delay its source.
        boolean isRestore = settings.containsKey(RESTORE_PATH_KEY);
        if (isRestore) {
            collectGarbage();
        }
        submitTimeNanos = System.nanoTime();
        MiniClusters.submitJob(CLUSTER, graph);
        while (!isRestore && isStarting()) {
            Thread.sleep(10);
        }
        startupNanos = System.nanoTime() - submitTimeNanos;
        if (!isRestore) {
            collectGarbage();
        }
        probe.startLatch.countDown();
    }

    /** Collects twice, because a task's heap state survives until its finalizer has run. */
    private static void collectGarbage() throws InterruptedException {
        System.gc();
        Thread.sleep(100);
        System.gc();
    }

    private boolean isStarting() throws Exception {
        AccessExecutionGraph graph = CLUSTER.getExecutionGraph(jobId).get();
        if (graph.getState() != JobStatus.RUNNING) {
            return !graph.getState().isTerminalState();
        }
        return CollectionUtil.iterableToList(graph.getAllExecutionVertices()).stream()
                .anyMatch(task -> task.getExecutionState() != ExecutionState.RUNNING);
    }

    void throwIfFailed() throws Exception {
        if (CLUSTER.getJobStatus(jobId).get().isTerminalState()) {
            CLUSTER.requestJobResult(jobId).get().toJobExecutionResult(getClass().getClassLoader());
        }
    }

    /** Returns the result of {@code measurement}, or throws the job's failure. */
    private long awaitMeasurement(CompletableFuture<Long> measurement) throws Exception {
        CompletableFuture.anyOf(measurement, CLUSTER.requestJobResult(jobId)).get();
        if (!measurement.isDone()) {
            CLUSTER.requestJobResult(jobId).get().toJobExecutionResult(getClass().getClassLoader());
        }
        return measurement.get();
    }

    /** Waits for the first record at the sink, and returns the seconds since the submission. */
    double awaitFirstRecordSeconds() throws Exception {
        return (awaitMeasurement(probe.firstRecordNanos) - submitTimeNanos) / 1e9;
    }

    /** Waits until all rows are processed, and returns the throughput in rows per second. */
    double awaitRowsPerSecond() throws Exception {
        long elapsedNanos = awaitMeasurement(probe.elapsedNanos);
        return probe.rowsSent * 1e9 / elapsedNanos;
    }

    /** Waits until all rows are processed, and returns the rows per second of process CPU time. */
    double awaitRowsPerCpuSecond() throws Exception {
        awaitRowsPerSecond();
        return probe.rowsSent * 1e9 / probe.cpuNanos;
    }

    double awaitRowsPerSecondSinceSubmission() throws Exception {
        awaitRowsPerSecond();
        return probe.rowsSent * 1e9 / (startupNanos + probe.elapsedNanos.get());
    }

    /**
     * Triggers a checkpoint, and returns the total size of the state that it references, in
     * megabytes.
     */
    double measureCheckpointMegabytes() throws Exception {
        CLUSTER.triggerCheckpoint(jobId).get();
        return getCheckpointStats().getHistory().getLatestCompletedCheckpoint().getStateSize()
                / 1e6;
    }

    /** Takes a savepoint in a new subdirectory of {@code directory}, and returns its path. */
    Path takeSavepoint(Path directory, SavepointFormatType format) throws Exception {
        String target = directory.toUri().toString();
        return Path.of(URI.create(CLUSTER.triggerSavepoint(jobId, target, false, format).get()));
    }

    CheckpointStatsSnapshot getCheckpointStats() throws Exception {
        return CLUSTER.getExecutionGraph(jobId).get().getCheckpointStatsSnapshot();
    }

    /** Returns the total size of RocksDB's files, in megabytes. */
    double measureDiskMegabytes() {
        return getSizeBytes(rocksDbDirectory.toFile()) / 1e6;
    }

    /**
     * Returns the recursive size of {@code file}. Tolerates concurrent file creation and deletion,
     * which Commons IO treats as an error.
     */
    private static long getSizeBytes(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Arrays.stream(children).mapToLong(BenchmarkJob::getSizeBytes).sum();
    }

    void cancelJob() throws Exception {
        if (!CLUSTER.getJobStatus(jobId).get().isTerminalState()) {
            CLUSTER.cancelJob(jobId).get();
            CLUSTER.requestJobResult(jobId).get();
        }
    }

    @Override
    public void close() throws Exception {
        cancelJob();
        FileUtils.deleteDirectory(workDirectory.toFile());
    }
}
