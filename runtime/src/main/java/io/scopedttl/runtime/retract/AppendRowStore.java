// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.retract;

import io.scopedttl.runtime.state.StateContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;

/** Stores the rows of an append-only input in the queue itself. */
final class AppendRowStore extends RowStore {
    /** Leaves room for a million rows in each millisecond. */
    private static final int SEQUENCE_SHIFT = 20;

    private final int sequenceColumn;
    private long lastSequenceNumber;

    /** {@code sequenceColumn} gets a number that increases with each row, unless it is negative. */
    AppendRowStore(
            StateContext context,
            ExpiryQueue queue,
            ChangelogEmitter emitter,
            InternalTypeInfo<RowData> rowType,
            int sequenceColumn) {
        super(context, queue, emitter, rowType);
        this.sequenceColumn = sequenceColumn;
    }

    @Override
    void insertRow(RowData row, long time) throws Exception {
        BinaryRowData storedRow = copyRow(row);
        if (sequenceColumn >= 0) {
            // The processing time makes the numbers increase across a restore too.
            lastSequenceNumber =
                    Math.max(
                            lastSequenceNumber + 1,
                            context.clock.getProcessingTime() << SEQUENCE_SHIFT);
            storedRow.setLong(sequenceColumn, lastSequenceNumber);
        }
        queue.addRow(time, storedRow, 0);
        emitter.emitInsertion(sequenceColumn >= 0 ? storedRow.copy() : row);
    }

    @Override
    void expireEntry(QueueEntry entry, long cutoffTime) {
        emitter.emitExpiry(entry.row, entry);
    }
}
