// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.RunnableFuture;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.checkpoint.OperatorSubtaskState;
import org.apache.flink.runtime.checkpoint.RoundRobinOperatorStateRepartitioner;
import org.apache.flink.runtime.checkpoint.StateObjectCollection;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.KeyedStateHandle;
import org.apache.flink.runtime.state.OperatorStateHandle;
import org.apache.flink.runtime.state.SnapshotResult;
import org.apache.flink.runtime.state.StateObject;
import org.apache.flink.runtime.state.memory.MemCheckpointStreamFactory;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.util.concurrent.FutureUtils;

/**
 * A checkpoint of all operators. As on a cluster, its asynchronous phase runs some time after its
 * synchronous phase.
 */
final class JobSnapshot {
    /** The state that one subtask restores. */
    record SubtaskSnapshot(long checkpointId, OperatorSubtaskState state) {}

    private final long id;
    private final Map<OperatorID, List<OperatorSnapshotFutures>> futuresByOperator =
            new HashMap<>();

    JobSnapshot(long id) {
        this.id = id;
    }

    long getId() {
        return id;
    }

    void snapshotOperator(OperatorNode node, StreamOperator<?> subtask, long timeMillis)
            throws Exception {
        futuresByOperator
                .computeIfAbsent(node.getOperatorId(), key -> new ArrayList<>())
                .add(
                        subtask.snapshotState(
                                id,
                                timeMillis,
                                CheckpointOptions.forCheckpointWithDefaultLocation(),
                                new MemCheckpointStreamFactory(Integer.MAX_VALUE)));
    }

    void writeState() throws Exception {
        for (List<OperatorSnapshotFutures> subtasks : futuresByOperator.values()) {
            for (OperatorSnapshotFutures futures : subtasks) {
                awaitHandle(futures.getKeyedStateManagedFuture());
                awaitHandle(futures.getKeyedStateRawFuture());
                awaitHandle(futures.getOperatorStateManagedFuture());
            }
        }
    }

    SubtaskSnapshot getSubtaskSnapshot(OperatorNode node, TaskInfo task) throws Exception {
        int parallelism = task.getNumberOfParallelSubtasks();
        KeyGroupRange range =
                KeyGroupRangeAssignment.computeKeyGroupRangeForOperatorIndex(
                        task.getMaxNumberOfParallelSubtasks(),
                        parallelism,
                        task.getIndexOfThisSubtask());
        List<KeyedStateHandle> managed = new ArrayList<>();
        List<KeyedStateHandle> raw = new ArrayList<>();
        List<List<OperatorStateHandle>> operatorStateHandles = new ArrayList<>();
        for (OperatorSnapshotFutures futures :
                Objects.requireNonNull(
                        futuresByOperator.get(node.getOperatorId()),
                        "The snapshot has no state for " + node)) {
            awaitHandle(futures.getKeyedStateManagedFuture())
                    .map(handle -> handle.getIntersection(range))
                    .ifPresent(managed::add);
            awaitHandle(futures.getKeyedStateRawFuture())
                    .map(handle -> handle.getIntersection(range))
                    .ifPresent(raw::add);
            operatorStateHandles.add(
                    awaitHandle(futures.getOperatorStateManagedFuture()).stream().toList());
        }
        List<OperatorStateHandle> assignedHandles =
                RoundRobinOperatorStateRepartitioner.INSTANCE
                        .repartitionState(
                                operatorStateHandles, operatorStateHandles.size(), parallelism)
                        .get(task.getIndexOfThisSubtask());
        return new SubtaskSnapshot(
                id,
                OperatorSubtaskState.builder()
                        .setManagedKeyedState(new StateObjectCollection<>(managed))
                        .setRawKeyedState(new StateObjectCollection<>(raw))
                        .setManagedOperatorState(new StateObjectCollection<>(assignedHandles))
                        .build());
    }

    private static <T extends StateObject> Optional<T> awaitHandle(
            RunnableFuture<SnapshotResult<T>> future) throws Exception {
        return Optional.ofNullable(FutureUtils.runIfNotDoneAndGet(future))
                .map(SnapshotResult::getJobManagerOwnedSnapshot);
    }
}
