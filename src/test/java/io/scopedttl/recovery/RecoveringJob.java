// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.recovery;

import io.scopedttl.support.ClockedBackend;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.MiniClusters;
import io.scopedttl.support.TableEnvironments;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.checkpoint.CheckpointStatsSnapshot;
import org.apache.flink.runtime.execution.ExecutionState;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;

/**
 * A job on a dedicated cluster that receives input in rounds. The clock advances by a quarter of
 * the TTL between rounds.
 */
final class RecoveringJob implements AutoCloseable {
    /** A short TTL makes cleanup run more often. It elapses only on the test's manual clock. */
    private static final long TTL_MILLIS = 320;

    private static final int ROWS_PER_ROUND = 40;

    /**
     * Keys 0 to 9 occur in every round, and their values in every second round. Half of the rows
     * have a key that never recurs. The probe key occurs in rounds 1 and 10.
     */
    private static final String QUERY =
            """
            WITH ev AS (
              SELECT f0 n, IF(MOD(f0, 2) = 0, MOD(f0 / 2, 10), 100 + f0) k, MOD(f0, 80) v, PROCTIME() pt
              FROM numbers)
            SELECT %1$s 'sum', k, CAST(SUM(n) AS BIGINT) FROM ev GROUP BY k
            UNION ALL
            SELECT %1$s 'distinct', k, COUNT(DISTINCT v) FROM ev GROUP BY k
            UNION ALL
            SELECT %1$s 'nested', m, COUNT(*) FROM (
              SELECT MAX(v) m FROM ev WHERE k < 10 GROUP BY k) GROUP BY m
            UNION ALL
            SELECT %1$s 'join', a.n, b.k FROM ev a JOIN ev b ON a.n = b.n + 80
            UNION ALL
            SELECT %1$s 'top', k, n FROM (
              SELECT k, n, ROW_NUMBER() OVER (PARTITION BY k ORDER BY n DESC) r FROM ev) WHERE r <= 3
            UNION ALL
            SELECT %1$s 'first', pair, 0 FROM (
              SELECT n / 80 pair, ROW_NUMBER() OVER (PARTITION BY n / 80 ORDER BY pt) r FROM ev) WHERE r = 1
            UNION ALL
            SELECT %1$s 'probe', MOD(n, 360), COUNT(*) FROM ev WHERE MOD(n, 360) < 1 GROUP BY MOD(n, 360)
            """;

    private final String name = UUID.randomUUID().toString();
    private final ReplayableConnector replay = new ReplayableConnector();
    private final AtomicLong clockMillis = new AtomicLong(1_700_000_000_000L);
    private final Configuration config = new Configuration();
    private final Path snapshotDirectory;
    private final MiniCluster cluster;
    private SavepointRestoreSettings restoreSettings = SavepointRestoreSettings.none();
    private SavepointFormatType savepointFormat = SavepointFormatType.CANONICAL;
    private JobID jobId;

    /** The state backend configuration. */
    enum StateStore {
        HEAP,
        ROCKSDB,
        /** RocksDB with an 8 kB cache. */
        SMALL_CACHE
    }

    RecoveringJob(StateStore store, Path snapshotDirectory) {
        this.snapshotDirectory = snapshotDirectory;
        ReplayableConnector.BY_NAME.put(name, replay);
        ClockedBackend.CLOCKS.put(name, clockMillis);
        config.set(ClockedBackend.CLOCK_NAME, name)
                .set(
                        ClockedBackend.BACKEND_TYPE,
                        store == StateStore.HEAP ? BackendType.HEAP : BackendType.ROCKSDB);
        if (store == StateStore.SMALL_CACHE) {
            setOption("scoped-ttl.rocksdb.cache-size", "8 kb");
        }
        setOption("state.backend.type", ClockedBackend.Factory.class.getName());
        setOption("execution.checkpointing.interval", "1000 d");
        setOption("execution.checkpointing.dir", snapshotDirectory.toUri().toString());
        setOption(
                "execution.checkpointing.externalized-checkpoint-retention",
                "RETAIN_ON_CANCELLATION");
        setOption("restart-strategy.type", "fixed-delay");
        setOption("restart-strategy.fixed-delay.attempts", "3");
        setOption("restart-strategy.fixed-delay.delay", "100 ms");
        setOption("parallelism.default", "2");
        cluster = MiniClusters.startCluster(new Configuration(), 3);
    }

    RecoveringJob setOption(String key, String value) {
        config.setString(key, value);
        return this;
    }

    RecoveringJob setSavepointFormat(SavepointFormatType type) {
        savepointFormat = type;
        return this;
    }

    RecoveringJob startHintedJob() throws Exception {
        return startJob(
                EnvironmentSettings.inStreamingMode(), "/*+ STATE_TTL('" + TTL_MILLIS + "ms') */");
    }

    RecoveringJob startBaselineJob() throws Exception {
        return startJob(TableEnvironments.createBaselineSettings(), "");
    }

    RecoveringJob startBaselineJobWithTtl() throws Exception {
        return setOption(TableEnvironments.JOB_TTL, TTL_MILLIS + "ms").startBaselineJob();
    }

    private RecoveringJob startJob(EnvironmentSettings settings, String hint) throws Exception {
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env, settings);
        tables.createTemporaryView(
                "numbers",
                env.fromSource(
                                new ReplayableConnector.Source(name),
                                WatermarkStrategy.noWatermarks(),
                                "numbers",
                                Types.INT)
                        .setParallelism(1)
                        .rebalance()
                        .map(n -> n)
                        .returns(Types.INT));
        tables.toChangelogStream(
                        tables.sqlQuery(QUERY.formatted(hint)),
                        Schema.newBuilder().build(),
                        ChangelogMode.all())
                .map(new ReplayableConnector.Sink(name))
                .setParallelism(1)
                .sinkTo(new DiscardingSink<>())
                .setParallelism(1);
        JobGraph graph = env.getStreamGraph().getJobGraph();
        graph.setSavepointRestoreSettings(restoreSettings);
        jobId = graph.getJobID();
        MiniClusters.submitJob(cluster, graph);
        awaitRunning();
        return this;
    }

    /** Runs {@code count} rounds. Each is processed completely before the clock advances. */
    RecoveringJob runRounds(int count) throws Exception {
        for (int round = 0; round < count; round++) {
            emitRound().takeSavepoint();
            clockMillis.addAndGet(TTL_MILLIS / 4);
        }
        return this;
    }

    /** Emits the rows of one round, and returns without waiting for the job to process them. */
    RecoveringJob emitRound() throws Exception {
        replay.rowLimit += ROWS_PER_ROUND;
        awaitRowsEmitted();
        return this;
    }

    String takeCheckpoint() throws Exception {
        String path = cluster.triggerCheckpoint(jobId).get();
        // The checkpoint statistics are updated after the future completes.
        while (getCheckpointStats().getHistory().getLatestCompletedCheckpoint() == null
                || !path.equals(
                        getCheckpointStats()
                                .getHistory()
                                .getLatestCompletedCheckpoint()
                                .getExternalPath())) {
            checkFailureAndSleep();
        }
        return path;
    }

    /**
     * Takes a savepoint and returns its path. It is always aligned, so it also waits for in-flight
     * rows. A failover ignores it.
     */
    String takeSavepoint() throws Exception {
        return cluster.triggerSavepoint(jobId, snapshotDirectory.toString(), false, savepointFormat)
                .get();
    }

    /** Cancels the job, and selects {@code snapshot} for the next start to restore. */
    RecoveringJob cancelAndSelectSnapshot(String snapshot) throws Exception {
        cluster.cancelJob(jobId).get();
        cluster.requestJobResult(jobId).get();
        restoreSettings = SavepointRestoreSettings.forPath(snapshot);
        return this;
    }

    void replaceTaskManager() throws Exception {
        cluster.terminateTaskManager(0).get();
        cluster.startTaskManager();
        while (getCheckpointStats().getCounts().getNumberOfRestoredCheckpoints() == 0) {
            checkFailureAndSleep();
        }
        awaitRunning();
    }

    CheckpointStatsSnapshot getCheckpointStats() throws Exception {
        return cluster.getArchivedExecutionGraph(jobId).get().getCheckpointStatsSnapshot();
    }

    Map<String, Integer> getResultTable() throws Exception {
        takeSavepoint();
        return replay.table;
    }

    private void awaitRunning() throws Exception {
        while (!areAllTasksRunning()) {
            checkFailureAndSleep();
        }
        replay.emittedCount = -1;
        awaitRowsEmitted();
    }

    private boolean areAllTasksRunning() throws Exception {
        var graph = cluster.getArchivedExecutionGraph(jobId).get();
        boolean isRunning = graph.getState() == JobStatus.RUNNING;
        for (var task : graph.getAllExecutionVertices()) {
            isRunning &= task.getExecutionState() == ExecutionState.RUNNING;
        }
        return isRunning;
    }

    private void awaitRowsEmitted() throws Exception {
        while (replay.emittedCount != replay.rowLimit) {
            checkFailureAndSleep();
        }
    }

    /** Throws the job's failure if the job has terminated, and otherwise sleeps for 5 ms. */
    private void checkFailureAndSleep() throws Exception {
        if (cluster.getJobStatus(jobId).get().isTerminalState()) {
            cluster.requestJobResult(jobId).get().toJobExecutionResult(getClass().getClassLoader());
        }
        Thread.sleep(5);
    }

    @Override
    public void close() throws Exception {
        cluster.close();
        ReplayableConnector.BY_NAME.remove(name);
        ClockedBackend.CLOCKS.remove(name);
    }
}
