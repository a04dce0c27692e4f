// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScopedTtl;
import io.scopedttl.report.Report;
import io.scopedttl.runtime.time.BackendClock;
import io.scopedttl.usage.OperatorStateStats;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.PlanReference;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentImpl;
import org.apache.flink.table.delegation.Planner;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * A job on a MiniCluster whose input and TTL clock the test controls.
 *
 * <p>It reads the append-only tables {@code ev} and {@code dim}, the retract table {@code cdc}, and
 * the table {@code ups}, which upserts by id. Each has the columns id, k, v and pt. It runs on each
 * supported Flink version.
 */
public final class ClockedJob implements AutoCloseable {
    private static final long START_MILLIS = 1_700_000_000_000L;
    private static final long EVENT_START_MILLIS = 1_500_000_000_000L;
    private static final MiniCluster CLUSTER =
            MiniClusters.startCluster(RecordedMetrics.createClusterOptions(), 4);

    private final String name = UUID.randomUUID().toString();
    private final InMemoryChannel channel = InMemoryChannel.getOrCreateChannel(name);
    private final AtomicLong clock = new AtomicLong(START_MILLIS);
    private final Configuration config = new Configuration();
    private EnvironmentSettings settings = EnvironmentSettings.inStreamingMode();
    private JobID jobId;
    private boolean usesEventTime;
    private long eventTimeMillis;

    public ClockedJob(ClockedBackend.BackendType backend) {
        ClockedBackend.CLOCKS.put(name, clock);
        config.set(ClockedBackend.CLOCK_NAME, name).set(ClockedBackend.BACKEND_TYPE, backend);
        setOption("state.backend.type", ClockedBackend.Factory.class.getName());
        setOption("execution.checkpointing.interval", "1 h");
        setOption("parallelism.default", "1");
        setOption("restart-strategy.type", "none");
    }

    public ClockedJob setOption(String key, String value) {
        config.setString(key, value);
        return this;
    }

    public ClockedJob withRetainedCheckpoints(Path directory) {
        return setOption("execution.checkpointing.dir", directory.toUri().toString())
                .setOption(
                        "execution.checkpointing.externalized-checkpoint-retention",
                        "RETAIN_ON_CANCELLATION");
    }

    /**
     * Enables mini-batches of {@code size} rows, with a latency so long that their timer never
     * fires.
     */
    public ClockedJob withMiniBatch(int size) {
        return setOption("table.exec.mini-batch.enabled", "true")
                .setOption("table.exec.mini-batch.allow-latency", "1 d")
                .setOption("table.exec.mini-batch.size", String.valueOf(size));
    }

    /** Adds the time attribute ts to each table. The test sends the watermarks. */
    public ClockedJob withEventTime() {
        usesEventTime = true;
        return this;
    }

    /**
     * Sets the event time of subsequent rows, as an offset from a start that is years before
     * processing time.
     */
    public ClockedJob setEventTime(Duration time) {
        eventTimeMillis = EVENT_START_MILLIS + time.toMillis();
        return this;
    }

    /** Returns the event-time offset that equals the current processing time. */
    public Duration getProcessingTimeAsEventTime() {
        return Duration.ofMillis(clock.get() - EVENT_START_MILLIS);
    }

    /**
     * Sends the current event time as a watermark to {@code tables}, or to all tables if none is
     * given.
     */
    public ClockedJob sendWatermark(String... tables) {
        (tables.length == 0 ? InMemoryTables.NAMES : List.of(tables))
                .forEach(table -> insertRow(table, 0, InMemoryChannel.WATERMARK_KEY, 0));
        return this;
    }

    public ClockedJob markIdle(String table) {
        return insertRow(table, 0, InMemoryChannel.IDLE_KEY, 0);
    }

    /**
     * Calls {@code listener} on the task thread with a backend's clock, just before that backend is
     * created.
     */
    public ClockedJob setBackendOpenListener(Consumer<BackendClock> listener) {
        ClockedBackend.OPEN_LISTENERS.put(name, listener);
        return this;
    }

    public ClockedJob withPlugin(boolean isPluginEnabled) {
        settings =
                isPluginEnabled
                        ? EnvironmentSettings.inStreamingMode()
                        : TableEnvironments.createBaselineSettings();
        return this;
    }

    public ClockedJob startQuery(String query) throws Exception {
        return startQuery(tables -> tables.sqlQuery(query));
    }

    public ClockedJob startQuery(Function<StreamTableEnvironment, Table> query) throws Exception {
        return submitJob(createSession(query)).drainAndAdvanceClock(Duration.ZERO);
    }

    /** Like {@link #startQuery}, but returns without waiting for the job to run. */
    public ClockedJob submitJob(String query) throws Exception {
        return submitJob(createSession(tables -> tables.sqlQuery(query)));
    }

    private Session createSession(Function<StreamTableEnvironment, Table> query) {
        Session session = createTableSession(InMemoryTables::registerAsViews);
        InMemoryChannel.attachSink(
                session.tables.toChangelogStream(query.apply(session.tables)), name);
        return session;
    }

    /**
     * Starts {@code insert}, which writes to the table that {@code definition} creates instead of
     * this job's output.
     */
    public ClockedJob startInsert(String definition, String insert) throws Exception {
        Session session = createTableSession(InMemoryTables::registerAsViews);
        session.tables.executeSql(definition);
        session.tables.createStatementSet().addInsertSql(insert).attachAsDataStream();
        return submitJob(session).drainAndAdvanceClock(Duration.ZERO);
    }

    /** Returns the compiled plan of {@code query} over this job's tables, as JSON. */
    public String compilePlan(Function<StreamTableEnvironment, Table> query) {
        return query.apply(createTableSession(InMemoryTables::registerWithConnector).tables)
                .insertInto(TableDescriptor.forConnector(InMemoryConnector.NAME).build())
                .compilePlan()
                .asJsonString();
    }

    public ClockedJob startPlan(String json) throws Exception {
        Session session = createTableSession(InMemoryTables::registerWithConnector);
        Planner planner = ((TableEnvironmentImpl) session.tables).getPlanner();
        planner.translatePlan(planner.loadPlan(PlanReference.fromJsonString(json)))
                .forEach(session.env::addOperator);
        return submitJob(session).drainAndAdvanceClock(Duration.ZERO);
    }

    /** Returns the report of {@code query} over this job's tables. */
    public Report createReport(String query) {
        return ScopedTtl.report(
                createTableSession(InMemoryTables::registerAsViews).tables.sqlQuery(query));
    }

    private record Session(StreamExecutionEnvironment env, StreamTableEnvironment tables) {}

    private Session createTableSession(
            BiConsumer<InMemoryTables, StreamTableEnvironment> registration) {
        StreamExecutionEnvironment env = new StreamExecutionEnvironment(config);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env, settings);
        registration.accept(new InMemoryTables(env, name, usesEventTime), tables);
        return new Session(env, tables);
    }

    private ClockedJob submitJob(Session session) throws Exception {
        JobGraph graph = session.env.getStreamGraph().getJobGraph();
        jobId = graph.getJobID();
        MiniClusters.submitJob(CLUSTER, graph);
        return this;
    }

    public ClockedJob insertRow(String table, int id, String k, int v) {
        return sendRow(RowKind.INSERT, table, id, k, v);
    }

    public ClockedJob sendRow(RowKind kind, String table, int id, String k, Integer v) {
        channel.addInput(
                new InMemoryChannel.Event(Row.ofKind(kind, table, id, k, v), eventTimeMillis));
        return this;
    }

    /** Waits until all sent rows are processed, and then advances the clock by {@code time}. */
    public ClockedJob drainAndAdvanceClock(Duration time) throws Exception {
        if (jobId != null) {
            drainInput();
        }
        return advanceClock(time);
    }

    /** Advances the clock by {@code time} without waiting for in-flight rows. */
    public ClockedJob advanceClock(Duration time) {
        clock.addAndGet(time.toMillis());
        return this;
    }

    /**
     * Advances the clock to a full hour, because periodic actions may depend on the offset within
     * their period.
     */
    public ClockedJob advanceToNextHour() throws Exception {
        return drainAndAdvanceClock(
                Duration.ofMillis(Math.floorMod(-clock.get(), Duration.ofHours(1).toMillis())));
    }

    /** Returns the changes emitted so far, without triggering a checkpoint to flush them. */
    public List<String> getEmittedChanges() {
        return List.copyOf(channel.output);
    }

    /** Waits until {@code change} is emitted, without triggering a checkpoint. */
    public void awaitChange(String change) throws InterruptedException {
        while (!getEmittedChanges().contains(change)) {
            Thread.sleep(10);
        }
    }

    /** Drains the input and returns all changes so far, formatted like {@code +I[a, 1]}. */
    public List<String> collectChanges() throws Exception {
        drainInput();
        return getEmittedChanges();
    }

    /**
     * Returns the sorted rows materialized from all changes so far, formatted like {@code a, 1}.
     */
    public List<String> collectTable() throws Exception {
        List<String> rows = new ArrayList<>();
        for (String change : collectChanges()) {
            String row = change.substring(3, change.length() - 1);
            if (change.startsWith("+")) {
                rows.add(row);
            } else {
                assertThat(rows.remove(row))
                        .as("table contains the row that %s retracts", change)
                        .isTrue();
            }
        }
        return rows.stream().sorted().toList();
    }

    /** Replaces all recorded changes with inserts of {@code rows}. */
    public ClockedJob resetTable(List<String> rows) {
        channel.output.clear();
        rows.forEach(row -> channel.output.add("+I[" + row + "]"));
        return this;
    }

    /**
     * Returns the names of Flink's per-state metrics, such as {@code
     * accState.valueStateGetLatency}.
     */
    public Set<String> getStateMetricNames() throws Exception {
        drainInput();
        return RecordedMetrics.getStateMetricNames(jobId);
    }

    /**
     * Returns half the number of state calls and iterator steps so far. Requires latency tracking
     * with a sample interval of 2.
     */
    public long getSampledAccessCount() throws Exception {
        drainInput();
        return RecordedMetrics.getSampledAccessCount(jobId);
    }

    /** Returns the latest statistics snapshot of each operator. */
    public List<OperatorStateStats> getStateStats() throws Exception {
        drainInput();
        return RecordedMetrics.getStateStats(jobId);
    }

    /** Returns the sum of the counter or gauge {@code metricName} over all operators. */
    public long getMetricSum(String metricName) throws Exception {
        drainInput();
        return RecordedMetrics.getMetricSum(jobId, metricName);
    }

    /**
     * Waits until a checkpoint is smaller than {@code bytes}. A test timeout here means that the
     * state did not shrink.
     */
    public ClockedJob awaitStateSizeBelow(double bytes) throws Exception {
        while (getStateSizeBytes() >= bytes) {
            Thread.sleep(100);
        }
        return this;
    }

    /** Takes a checkpoint and returns its full state size. */
    public long getStateSizeBytes() throws Exception {
        drainInput();
        return CLUSTER.getExecutionGraph(jobId)
                .get()
                .getCheckpointStatsSnapshot()
                .getHistory()
                .getLatestCompletedCheckpoint()
                .getStateSize();
    }

    /** Stops with a savepoint, which the next start restores. */
    public ClockedJob stopWithSavepoint(Path directory) throws Exception {
        drainInput();
        return resetToSavepoint(triggerSavepoint(directory).get());
    }

    /**
     * Stops with a checkpoint, without draining the input. The next start restores it. Requires
     * {@link #withRetainedCheckpoints}.
     */
    public ClockedJob stopWithCheckpoint() throws Exception {
        return resetToSavepoint(triggerCheckpoint());
    }

    /** Returns the directory of a new checkpoint. Requires {@link #withRetainedCheckpoints}. */
    public Path triggerCheckpoint() throws Exception {
        return Path.of(URI.create(CLUSTER.triggerCheckpoint(jobId).get()));
    }

    /** Triggers a savepoint without draining the input. */
    public Future<Path> triggerSavepoint(Path directory) {
        return CLUSTER.triggerSavepoint(
                        jobId, directory.toUri().toString(), false, SavepointFormatType.CANONICAL)
                .thenApply(uri -> Path.of(URI.create(uri)));
    }

    /** Cancels the job if it is running. The next start restores {@code savepoint}. */
    public ClockedJob resetToSavepoint(Path savepoint) throws Exception {
        cancelJob();
        return setOption("execution.state-recovery.path", savepoint.toUri().toString());
    }

    /**
     * Waits until all sent rows are processed. A checkpoint barrier follows them through every
     * operator, and flushes mini-batches.
     */
    private void drainInput() throws Exception {
        CompletableFuture<Object> emitted = new CompletableFuture<>();
        channel.addInput((Runnable) () -> emitted.complete(null));
        MiniClusters.checkpointAfter(emitted, CLUSTER, jobId);
    }

    /** Cancels the job and waits until it has terminated. */
    public void cancelJob() throws Exception {
        if (jobId != null && !CLUSTER.getJobStatus(jobId).get().isTerminalState()) {
            CLUSTER.cancelJob(jobId).get();
            CLUSTER.requestJobResult(jobId).get();
        }
        jobId = null;
    }

    @Override
    public void close() throws Exception {
        cancelJob();
        InMemoryChannel.removeChannel(name);
        ClockedBackend.CLOCKS.remove(name);
        ClockedBackend.OPEN_LISTENERS.remove(name);
    }
}
