// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import io.scopedttl.script.Script;
import io.scopedttl.script.ScriptText;
import io.scopedttl.script.Statement;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamStatementSet;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;

/**
 * A MiniCluster that runs SQL scripts over {@link InMemoryTopic}s, one job for each script, with a
 * TTL clock that the test controls. Each topic has at most one reading job.
 */
public final class TopicCluster implements AutoCloseable {
    private static final int SLOT_COUNT = 4;
    private static final Map<String, TopicCluster> CLUSTERS = new ConcurrentHashMap<>();

    private final String name = UUID.randomUUID().toString();
    private final MiniCluster cluster = MiniClusters.startCluster(new Configuration(), SLOT_COUNT);
    private final Map<String, InMemoryTopic> topics = new ConcurrentHashMap<>();
    private final Map<String, TopicConnector.TopicReader> readers = new ConcurrentHashMap<>();
    private final AtomicLong clock = new AtomicLong();
    private final Path stateDirectory;

    public TopicCluster(Path stateDirectory) {
        this.stateDirectory = stateDirectory;
        CLUSTERS.put(name, this);
        ClockedBackend.CLOCKS.put(name, clock);
    }

    static TopicCluster getCluster(String name) {
        return CLUSTERS.get(name);
    }

    void registerReader(String topicName, TopicConnector.TopicReader reader) {
        readers.put(topicName, reader);
    }

    public InMemoryTopic getTopic(String topicName) {
        return topics.computeIfAbsent(topicName, key -> new InMemoryTopic());
    }

    public void setClock(Instant time) {
        clock.set(time.toEpochMilli());
    }

    /**
     * Starts the inserts of {@code script} as one job, and waits until it runs.
     *
     * @param options additional Flink options, such as the path of a savepoint
     */
    public JobID startJob(Path script, EnvironmentSettings settings, Map<String, String> options)
            throws Exception {
        Configuration config =
                Configuration.fromMap(options)
                        .set(ClockedBackend.CLOCK_NAME, name)
                        .set(ClockedBackend.BACKEND_TYPE, ClockedBackend.BackendType.HEAP);
        config.setString("state.backend.type", ClockedBackend.Factory.class.getName());
        config.setString("execution.checkpointing.interval", "1 h");
        config.setString("execution.checkpointing.dir", stateDirectory.toUri().toString());
        config.setString("parallelism.default", "1");
        config.setString("restart-strategy.type", "none");
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env, settings);
        tables.loadModule("topics", new TopicConnector(name));
        StreamStatementSet inserts = tables.createStatementSet();

        for (Statement statement :
                new Script(ScriptText.readFile(script)).getFlattenedStatements()) {
            switch (statement.getFirstKeyword()) {
                case "INSERT" -> inserts.addInsertSql(statement.getPaddedSql());
                case "EXECUTE", "END" -> {}
                default -> tables.executeSql(statement.getPaddedSql());
            }
        }
        inserts.attachAsDataStream();
        JobGraph graph = env.getStreamGraph().getJobGraph();
        MiniClusters.submitJob(cluster, graph);
        while (cluster.getJobStatus(graph.getJobID()).get().compareTo(JobStatus.RUNNING) < 0) {
            Thread.sleep(10);
        }
        triggerCheckpoint(graph.getJobID());
        return graph.getJobID();
    }

    /** Waits until {@code job} has processed all rows of its {@code inputTopics}. */
    public void drainJob(JobID job, List<String> inputTopics) throws Exception {
        CompletableFuture<?> result = cluster.requestJobResult(job);
        while (!result.isDone()
                && !inputTopics.stream()
                        .map(readers::get)
                        .allMatch(TopicConnector.TopicReader::isAtEnd)) {
            Thread.sleep(1);
        }
        triggerCheckpoint(job);
    }

    /** Takes a checkpoint of {@code job}, and returns its full state size. */
    public long getStateSizeBytes(JobID job) throws Exception {
        triggerCheckpoint(job);
        return cluster.getExecutionGraph(job)
                .get()
                .getCheckpointStatsSnapshot()
                .getHistory()
                .getLatestCompletedCheckpoint()
                .getStateSize();
    }

    private void triggerCheckpoint(JobID job) throws Exception {
        MiniClusters.checkpointAfter(CompletableFuture.completedFuture(null), cluster, job);
    }

    /** Stops {@code job}, and returns the path of its savepoint. */
    public String stopWithSavepoint(JobID job) throws Exception {
        return cluster.stopWithSavepoint(
                        job,
                        stateDirectory.toUri().toString(),
                        false,
                        SavepointFormatType.CANONICAL)
                .get();
    }

    @Override
    public void close() {
        cluster.closeAsync().join();
        CLUSTERS.remove(name);
        ClockedBackend.CLOCKS.remove(name);
    }
}
