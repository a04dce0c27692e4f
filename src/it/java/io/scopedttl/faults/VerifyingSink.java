// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import io.scopedttl.faults.TaskControl.SinkSubtask;
import io.scopedttl.support.RowCounts;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.state.FunctionInitializationContext;
import org.apache.flink.runtime.state.FunctionSnapshotContext;
import org.apache.flink.streaming.api.checkpoint.CheckpointedFunction;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;

/**
 * An exactly-once sink: it applies a changelog to a table in operator state. It fails on the
 * retraction of a row that the table does not have, and when the test requests a task failure.
 *
 * <p>It is chained to the query's last operator, so no exchange can reorder the changelog. A
 * rescale may move any key to any subtask, so each subtask restores the whole table. Subtask 0
 * saves that table with its own changes, and the others save their changes only.
 */
final class VerifyingSink extends RichFlatMapFunction<Row, Boolean>
        implements CheckpointedFunction {
    private static final long serialVersionUID = 1L;

    private static final int PAYLOAD_PREFIX_LENGTH = 8;

    private final int branchIndex;
    private final int delayMicros;
    private transient TaskControl control;
    private transient ListState<Map<String, Integer>> state;
    private transient RowCounts<String> restoredRows;
    private transient RowCounts<String> changes;
    private transient long pendingDelayMicros;

    VerifyingSink(int branchIndex, int delayMicros) {
        this.branchIndex = branchIndex;
        this.delayMicros = delayMicros;
    }

    @Override
    public void initializeState(FunctionInitializationContext context) throws Exception {
        control = TaskControl.getCurrent();
        restoredRows = new RowCounts<>();
        changes = new RowCounts<>();
        state =
                context.getOperatorStateStore()
                        .getUnionListState(
                                new ListStateDescriptor<>(
                                        "rows", Types.MAP(Types.STRING, Types.INT)));
        state.get().forEach(restoredRows::addAll);
        state.clear();
    }

    @Override
    public void flatMap(Row change, Collector<Boolean> output) throws InterruptedException {
        failIfRequested();
        String row = formatRow(change);
        if (changes.applyChange(change.getKind(), row) + restoredRows.getCount(row) < 0
                && !RowCounts.isAccumulate(change.getKind())) {
            throw new IllegalStateException(
                    "branch " + branchIndex + " retracted a row that it had not emitted: " + row);
        }
        pendingDelayMicros += delayMicros;
        if (pendingDelayMicros >= 1000) {
            Thread.sleep(pendingDelayMicros / 1000);
            pendingDelayMicros %= 1000;
        }
    }

    @Override
    public void snapshotState(FunctionSnapshotContext context) throws Exception {
        failIfRequested();
        int subtaskIndex = getRuntimeContext().getTaskInfo().getIndexOfThisSubtask();
        RowCounts<String> rows = new RowCounts<>();
        if (subtaskIndex == 0) {
            rows.addAll(restoredRows.counts());
        }
        rows.addAll(changes.counts());
        state.update(List.of(rows.counts()));
        if (control.isPublishing) {
            control.publishedTables.put(new SinkSubtask(branchIndex, subtaskIndex), rows);
        }
    }

    private void failIfRequested() {
        if (control.isTaskFailureRequested.compareAndSet(true, false)) {
            throw new InjectedFailure();
        }
    }

    /** Formats the fields of {@code row}, with a digest in place of each payload. */
    static String formatRow(Row row) {
        StringJoiner fields = new StringJoiner(", ", "(", ")");
        for (int index = 0; index < row.getArity(); index++) {
            Object field = row.getField(index);
            fields.add(
                    field instanceof String payload
                            ? formatDigest(payload)
                            : String.valueOf(field));
        }
        return fields.toString();
    }

    private static String formatDigest(String payload) {
        return payload.substring(0, PAYLOAD_PREFIX_LENGTH)
                + "#"
                + Integer.toHexString(payload.hashCode());
    }
}
