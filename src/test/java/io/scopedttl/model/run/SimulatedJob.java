// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.model.job.SourceTable;
import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import io.scopedttl.runtime.flink.TopNFunctionAccessor;
import io.scopedttl.runtime.join.MiniBatchBuffers;
import java.io.File;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;
import java.util.function.Predicate;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.common.TaskInfoImpl;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.StateBackend;
import org.apache.flink.runtime.state.StateBackendLoader;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.types.Row;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.BiConsumerWithException;
import org.apache.flink.util.function.ThrowingConsumer;

/**
 * Runs a plan's operators in the caller's thread, so a row has reached the sink when {@link
 * #sendRow} returns.
 */
final class SimulatedJob {
    private final Map<OperatorNode, ParallelOperator> stages = new LinkedHashMap<>();
    private final OperatorPlan plan;
    private final SimulatedClock clock;
    private final ExecutionTrace trace;

    SimulatedJob(
            OperatorPlan plan,
            int parallelism,
            SimulatedClock clock,
            ExecutionTrace trace,
            InputSchedule schedule) {
        this.trace = trace;
        this.plan = plan;
        this.clock = clock;
        for (OperatorNode node : plan.nodes()) {
            ParallelOperator stage = new ParallelOperator(node, parallelism, trace, schedule);
            stages.put(node, stage);
            for (int i = 0; i < node.inputs().size(); i++) {
                stages.get(node.inputs().get(i))
                        .connectConsumer(node.vertex().getInEdges().get(i), stage);
            }
        }
    }

    /**
     * Opens consumers before producers, as in an operator chain. {@code snapshot} is null at the
     * first start, and {@code interrupter} unless the restore is to fail.
     */
    void openOperators(
            StateBackend backend,
            TtlTimeProvider ttlClock,
            JobSnapshot snapshot,
            File directory,
            RestoreInterrupter interrupter)
            throws Exception {
        List<ParallelOperator> reversedStages = new ArrayList<>(stages.values());
        Collections.reverse(reversedStages);
        for (ParallelOperator stage : reversedStages) {
            OperatorNode node = stage.node;
            for (int i = 0; i < stage.parallelism && node.source() == null && !node.isSink(); i++) {

                TaskInfo info =
                        new TaskInfoImpl(
                                node.getName(), node.getKeyGroupCount(), i, stage.parallelism, 0);
                JobSnapshot.SubtaskSnapshot restoredState =
                        snapshot == null ? null : snapshot.getSubtaskSnapshot(node, info);
                Subtask subtask =
                        new Subtask(
                                node,
                                new StubStreamTask.TaskContext(
                                        plan, info, restoredState, directory),
                                clock,
                                stage.createOutput(i));
                stage.subtasks.add(subtask);
                subtask.openOperator(backend, ttlClock, interrupter);
            }
        }
    }

    void sendRow(SourceTable table, Row row, long timeMillis) throws Exception {
        for (ParallelOperator stage : stages.values()) {
            if (stage.node.source() == table) {
                long id = row.getFieldAs(0);
                stage.emitRecord(
                        (int) (id % stage.parallelism), null, new StreamRecord<>(row, timeMillis));
            }
        }
        completeStep(subtask -> {});
    }

    void sendWatermark(long timeMillis) throws Exception {
        for (ParallelOperator stage : stages.values()) {
            for (int i = 0; i < stage.parallelism && stage.node.source() != null; i++) {
                stage.emitWatermark(i, new Watermark(timeMillis));
            }
        }
        completeStep(subtask -> {});
    }

    void advanceClockTo(long timeMillis) throws Exception {
        clock.advanceTimeTo(timeMillis);
        completeStep(Subtask::drainMailbox);
    }

    /** Flushes every mini-batch, as a checkpoint barrier does. */
    void flushBatches(long checkpointId) throws Exception {
        completeStep(subtask -> subtask.getOperator().prepareSnapshotPreBarrier(checkpointId));
    }

    /**
     * Lets each operator process its pending input and then run {@code action}, producers first.
     */
    private void completeStep(ThrowingConsumer<Subtask, Exception> action) throws Exception {
        for (ParallelOperator stage : stages.values()) {
            stage.completeStep();
            for (Subtask subtask : stage.subtasks) {
                action.accept(subtask);
            }
        }
        trace.currentStep++;
    }

    /**
     * Lets Flink's retracting Top-N remove the rows that it has emitted. With an offset and no rank
     * column, Flink 1.20 to 2.3 overwrite the kind of those rows, and never find them again.
     */
    void ignoreStoredRowKinds() throws Exception {
        forEachSubtask((node, subtask) -> {
            if (node.description().matches("(?s)Rank.*RetractStrategy.*")) {
                new TopNFunctionAccessor(subtask.getOperator()).ignoreStoredRowKinds();
            }
        });
    }

    /**
     * Makes Flink's mini-batch outer join with an inequality apply the rows of an update
     * separately. Otherwise Flink 1.20 to 2.3 leave the null-padded results of changed matches as
     * they were.
     */
    void splitJoinUpdates() throws Exception {
        forEachSubtask((node, subtask) -> {
            if (node.description().matches("(?s)Join.*OuterJoin.*where=\\[[^]]*[<>].*")
                    && JoinOperatorAccessor.isMiniBatchJoin(subtask.getOperator())) {
                List<JoinOperatorAccessor.InputSide> sides =
                        JoinOperatorAccessor.getInputSides(subtask.getOperator());
                JoinOperatorAccessor.replaceBuffers(
                        subtask.getOperator(),
                        (index, side) ->
                                new MiniBatchBuffers(
                                                index,
                                                null,
                                                row -> true,
                                                sides.get(1 - index).countsMatches)
                                        .createBuffer(side));
            }
        });
    }

    JobSnapshot takeSnapshot(long checkpointId) throws Exception {
        flushBatches(checkpointId);
        JobSnapshot snapshot = new JobSnapshot(checkpointId);
        forEachSubtask((node, subtask) ->
                snapshot.snapshotOperator(node, subtask.getOperator(), clock.getTimeMillis()));
        return snapshot;
    }

    void advanceMigrations(IntSupplier scanStepCounts) throws Exception {
        forEachSubtask((node, subtask) -> subtask.advanceMigration(scanStepCounts.getAsInt()));
    }

    boolean hasPendingMigration(OperatorKind kind) {
        return stages.values().stream()
                .flatMap(stage -> stage.subtasks.stream())
                .anyMatch(subtask ->
                        subtask.findKind().orElse(null) == kind
                                && subtask.findPendingMigrator().isPresent());
    }

    void completeCheckpoint(JobSnapshot snapshot) throws Exception {
        snapshot.writeState();
        forEachSubtask((node, subtask) ->
                subtask.getOperator().notifyCheckpointComplete(snapshot.getId()));
    }

    Map<OperatorID, List<ReportedRetention>> getRetentions() throws Exception {
        Map<OperatorID, List<ReportedRetention>> retentions = new HashMap<>();
        forEachSubtask(
                (node, subtask) -> retentions.put(node.getOperatorId(), subtask.getRetentions()));
        return retentions;
    }

    /**
     * Returns the entry count of each operator that has entries although all its state is subject
     * to expiry.
     */
    Map<OperatorNode, Integer> countExpiringEntries() throws Exception {
        return countEntries(subtask -> {
            List<ReportedRetention> retentions = subtask.getRetentions();
            return !retentions.isEmpty()
                    && retentions.stream()
                            .noneMatch(r -> canRetainIndefinitely(r, retentions.size()));
        });
    }

    /** Returns the entry count of each operator that has entries in the selected subtasks. */
    Map<OperatorNode, Integer> countEntries(Predicate<Subtask> isSelected) throws Exception {
        Map<OperatorNode, Integer> entries = new LinkedHashMap<>();
        forEachSubtask((node, subtask) -> {
            if (isSelected.test(subtask)) {
                entries.merge(node, subtask.countStateEntries(), Integer::sum);
            }
        });
        entries.values().removeIf(count -> count == 0);
        return entries;
    }

    static StateBackend createBackend(boolean usesRocksDb) throws Exception {
        Configuration config =
                Configuration.fromMap(
                        Map.of(
                                "state.backend.type",
                                usesRocksDb ? "rocksdb" : "hashmap",
                                "state.backend.rocksdb.memory.managed",
                                "false"));
        return StateBackendLoader.loadStateBackendFromConfig(config, Subtask.CLASS_LOADER, null);
    }

    /**
     * Returns true for an unlimited retention, or for a join with both options, whose rows wait for
     * the other input's first row.
     */
    private static boolean canRetainIndefinitely(ReportedRetention retention, int inputCount) {
        return retention.millis() == 0
                || inputCount > 1 && retention.eventTime() && retention.refreshOnRead();
    }

    void close() throws Exception {
        clock.clearTimers();
        List<AutoCloseable> closeables = new ArrayList<>();
        forEachSubtask((node, subtask) -> closeables.add(subtask::close));
        IOUtils.closeAll(closeables);
    }

    private void forEachSubtask(BiConsumerWithException<OperatorNode, Subtask, Exception> action)
            throws Exception {
        for (ParallelOperator stage : stages.values()) {
            for (Subtask subtask : stage.subtasks) {
                action.accept(stage.node, subtask);
            }
        }
    }
}
