// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import java.io.File;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobInfoImpl;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Gauge;
import org.apache.flink.metrics.Metric;
import org.apache.flink.runtime.accumulators.AccumulatorRegistry;
import org.apache.flink.runtime.checkpoint.PrioritizedOperatorSubtaskState;
import org.apache.flink.runtime.clusterframework.types.ResourceID;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.executiongraph.ExecutionAttemptID;
import org.apache.flink.runtime.executiongraph.ExecutionGraphID;
import org.apache.flink.runtime.externalresource.ExternalResourceInfoProvider;
import org.apache.flink.runtime.io.disk.iomanager.IOManager;
import org.apache.flink.runtime.io.disk.iomanager.IOManagerAsync;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.io.network.partition.consumer.IndexedInputGate;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.runtime.jobgraph.JobVertexID;
import org.apache.flink.runtime.memory.MemoryManager;
import org.apache.flink.runtime.metrics.NoOpMetricRegistry;
import org.apache.flink.runtime.metrics.groups.AbstractMetricGroup;
import org.apache.flink.runtime.metrics.groups.TaskManagerMetricGroup;
import org.apache.flink.runtime.scheduler.strategy.ExecutionVertexID;
import org.apache.flink.runtime.state.LocalRecoveryConfig;
import org.apache.flink.runtime.state.TaskStateManager;
import org.apache.flink.runtime.taskmanager.TaskManagerRuntimeInfo;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeServiceFactory;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.SimpleUserCodeClassLoader;

/** A stream task that hosts one operator, without a thread or a network stack. */
final class StubStreamTask extends StreamTask<Object, StreamOperator<Object>> {
    /** For the buffers of window aggregates, which allocate it on demand. */
    private static final long MANAGED_MEMORY_BYTES = 64L << 20;

    private static final IOManager IO_MANAGER = new IOManagerAsync();

    private final SimulatedClock clock;

    /**
     * The startup parameters of a task.
     *
     * @param restoredState the state to restore, or null at the first start
     */
    record TaskContext(
            OperatorPlan plan,
            TaskInfo taskInfo,
            JobSnapshot.SubtaskSnapshot restoredState,
            File directory) {}

    /** Collects registered gauges and counters by name. */
    private static final class GaugeRegistry extends NoOpMetricRegistry {
        private final Map<String, Gauge<?>> byName;

        GaugeRegistry(Map<String, Gauge<?>> byName) {
            this.byName = byName;
        }

        @Override
        @SuppressWarnings("rawtypes")
        public void register(Metric metric, String name, AbstractMetricGroup group) {
            if (metric instanceof Gauge<?> gauge) {
                byName.put(name, gauge);
            } else if (metric instanceof Counter counter) {
                byName.put(name, (Gauge<Long>) counter::getCount);
            }
        }
    }

    StubStreamTask(TaskContext context, SimulatedClock clock, Map<String, Gauge<?>> gauges)
            throws Exception {
        super(createEnvironment(context, gauges));
        this.clock = clock;
    }

    @Override
    protected void init() {}

    @Override
    public ProcessingTimeServiceFactory getProcessingTimeServiceFactory() {
        return mailbox -> clock.createTimeService();
    }

    void drainMailbox() throws Exception {
        mailboxProcessor.drain();
    }

    private static Environment createEnvironment(
            TaskContext context, Map<String, Gauge<?>> gauges) {
        JobID job = new JobID(0, 1);
        JobVertexID vertex = new JobVertexID(0, 1);
        ExecutionAttemptID attempt =
                new ExecutionAttemptID(
                        new ExecutionGraphID(),
                        new ExecutionVertexID(vertex, context.taskInfo.getIndexOfThisSubtask()),
                        0);
        Map<String, Object> returnValues = new HashMap<>();
        returnValues.put("getExecutionConfig", context.plan.executionConfig());
        returnValues.put("getJobID", job);
        returnValues.put("getJobType", JobType.STREAMING);
        returnValues.put("getJobInfo", new JobInfoImpl(job, "model"));
        returnValues.put("getJobVertexId", vertex);
        returnValues.put("getExecutionId", attempt);
        returnValues.put("getTaskInfo", context.taskInfo);
        returnValues.put("getTaskConfiguration", new Configuration());
        returnValues.put("getJobConfiguration", context.plan.jobConfig());
        returnValues.put("getTaskManagerInfo", createTaskManagerInfo(context.directory));
        returnValues.put(
                "getMetricGroup",
                TaskManagerMetricGroup.createTaskManagerMetricGroup(
                                new GaugeRegistry(gauges), "host", new ResourceID("model"))
                        .addJob(job, "model")
                        .addTask(attempt, "task"));
        returnValues.put(
                "getUserCodeClassLoader", SimpleUserCodeClassLoader.create(Subtask.CLASS_LOADER));
        returnValues.put("getDistributedCacheEntries", Map.of());
        returnValues.put("getTaskStateManager", createStateManager(context.restoredState));
        returnValues.put("getAccumulatorRegistry", new AccumulatorRegistry(job, attempt));
        returnValues.put(
                "getExternalResourceInfoProvider",
                ExternalResourceInfoProvider.NO_EXTERNAL_RESOURCES);

        returnValues.put(
                "getMemoryManager",
                MemoryManager.create(MANAGED_MEMORY_BYTES, MemoryManager.DEFAULT_PAGE_SIZE));
        returnValues.put("getIOManager", IO_MANAGER);
        returnValues.put("getAllWriters", new ResultPartitionWriter[0]);
        returnValues.put("getAllInputGates", new IndexedInputGate[0]);
        return Stubs.createStub(Environment.class, returnValues);
    }

    private static TaskManagerRuntimeInfo createTaskManagerInfo(File directory) {
        return Stubs.createStub(
                TaskManagerRuntimeInfo.class,
                Map.of(
                        "getConfiguration",
                        new Configuration(),
                        "getTmpDirectories",
                        new String[] {directory.getPath()},
                        "getTmpWorkingDirectory",
                        directory));
    }

    private static PrioritizedOperatorSubtaskState createPrioritizedState(
            JobSnapshot.SubtaskSnapshot restoredState) {
        if (restoredState == null) {
            return PrioritizedOperatorSubtaskState.emptyNotRestored();
        }
        return new PrioritizedOperatorSubtaskState.Builder(
                        restoredState.state(), List.of(), restoredState.checkpointId())
                .build();
    }

    private static TaskStateManager createStateManager(JobSnapshot.SubtaskSnapshot restoredState) {
        return Stubs.createStub(
                TaskStateManager.class,
                Map.of(
                        "getRestoreCheckpointId",
                        Optional.ofNullable(restoredState)
                                .map(JobSnapshot.SubtaskSnapshot::checkpointId),
                        "prioritizedOperatorState",
                        createPrioritizedState(restoredState),
                        "createLocalRecoveryConfig",
                        LocalRecoveryConfig.BACKUP_AND_RECOVERY_DISABLED));
    }
}
