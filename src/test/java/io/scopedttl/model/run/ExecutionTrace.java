// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

/** The rows, retentions, remaining state and failure recorded during a run. */
public final class ExecutionTrace {
    /** The {@code inputIndex} of an output row. */
    public static final int OUTPUT_INDEX = -1;

    /** Bounds the heap for a job whose output grows with a high power of its input. */
    private static final int MAX_ROWS = 500_000;

    /**
     * An input or output row of an operator, at the tick with index {@code tick}.
     *
     * @param isKeepAlive true for an input that is a refresh record, and for an output row that one
     *     causes
     */
    public record TracedRow(int tick, int inputIndex, RowData row, boolean isKeepAlive) {}

    /** The plan that ran from {@code startTick} on, and its operators' retentions. */
    public record DeploymentPeriod(
            int startTick,
            OperatorPlan plan,
            Map<OperatorID, List<ReportedRetention>> retentions) {}

    final List<DeploymentPeriod> periods = new ArrayList<>();
    final Map<OperatorNode, Integer> remainingEntryCounts = new LinkedHashMap<>();
    final Set<Integer> interruptedPeriodIndexes = new TreeSet<>();
    private final Map<OperatorID, List<TracedRow>> rowsByOperator = new HashMap<>();
    private final InputSchedule schedule = new InputSchedule();
    int currentTick;
    int currentStep;
    boolean isRecordingPaused;
    Throwable failure;
    private int rowCount;

    public OperatorPlan getInitialPlan() {
        return periods.get(0).plan();
    }

    public List<DeploymentPeriod> getPeriods() {
        return periods;
    }

    /**
     * Returns the indexes of the periods in which {@link JobDriver#runWithInterruptedRestores} has
     * killed the operator before it had converted or migrated all of its state.
     */
    public Set<Integer> getInterruptedPeriodIndexes() {
        return interruptedPeriodIndexes;
    }

    public boolean hasConstantRetentions() {
        return periods.stream().allMatch(period -> period.plan() == getInitialPlan());
    }

    public List<TracedRow> getRows(OperatorNode node) {
        return rowsByOperator.getOrDefault(node.getOperatorId(), List.of());
    }

    /**
     * Returns the entry count of each expiring operator that still had state after the idle phase.
     */
    public Map<OperatorNode, Integer> getRemainingEntryCounts() {
        return remainingEntryCounts;
    }

    public Optional<Throwable> getFailure() {
        return Optional.ofNullable(failure);
    }

    public InputSchedule getSchedule() {
        return schedule;
    }

    void recordRow(
            OperatorNode node, int inputIndex, boolean isKeepAlive, Supplier<Object> rowSupplier) {
        if (++rowCount > MAX_ROWS) {
            throw new IllegalStateException("the job processes more than " + MAX_ROWS + " rows");
        }
        if (!isRecordingPaused) {
            rowsByOperator
                    .computeIfAbsent(node.getOperatorId(), id -> new ArrayList<>())
                    .add(
                            new TracedRow(
                                    currentTick,
                                    inputIndex,
                                    (RowData) rowSupplier.get(),
                                    isKeepAlive));
        }
    }

    /**
     * Replaces the last input of {@code node}, a refresh record, by an update, and marks the later
     * output as data.
     */
    void replaceLastRefreshByUpdate(OperatorNode node, TypeSerializer<Object> serializer) {
        if (isRecordingPaused) {
            return;
        }
        List<TracedRow> rows = rowsByOperator.get(node.getOperatorId());
        int index = rows.size() - 1;
        for (; rows.get(index).inputIndex == OUTPUT_INDEX; index--) {
            rows.set(index, new TracedRow(currentTick, OUTPUT_INDEX, rows.get(index).row, false));
        }
        TracedRow refresh = rows.remove(index);
        for (RowKind kind : List.of(RowKind.UPDATE_BEFORE, RowKind.UPDATE_AFTER)) {
            RowData row = (RowData) serializer.copy(refresh.row);
            row.setRowKind(kind);
            rows.add(index++, new TracedRow(currentTick, refresh.inputIndex, row, false));
        }
    }
}
