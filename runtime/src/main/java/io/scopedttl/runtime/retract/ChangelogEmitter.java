// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.retract;

import io.scopedttl.runtime.state.StateContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Emits the changes of a {@link RowStore}, and counts its rows. It sets the kind of each row that
 * it is given.
 *
 * <p>An UPDATE_BEFORE whose UPDATE_AFTER is filtered out or too old would be lost to an upsert
 * sink. So the old row of an update waits for the next change, and is a DELETE unless that is the
 * new row.
 */
final class ChangelogEmitter {
    private final StateContext context;
    private final Collector<RowData> output;
    private final LiveRowCounts counts;
    private @Nullable RowData pendingOldRow;
    private @Nullable Object pendingKey;

    ChangelogEmitter(StateContext context, Collector<RowData> output, LiveRowCounts counts) {
        this.context = context;
        this.output = output;
        this.counts = counts;
    }

    /** Emits {@code row} as a new row of the current key. */
    void emitInsertion(RowData row) {
        counts.addRows(context.getCurrentKeyGroup(), 1);
        boolean isUpdate =
                pendingOldRow != null && context.backend.getCurrentKey().equals(pendingKey);
        emitPendingRow(isUpdate ? RowKind.UPDATE_BEFORE : RowKind.DELETE);
        emitRow(row, isUpdate ? RowKind.UPDATE_AFTER : RowKind.INSERT);
    }

    /** Retracts {@code storedRow} of the current key, because of the input row {@code cause}. */
    void emitRetraction(RowData storedRow, RowData cause) {
        counts.addRows(context.getCurrentKeyGroup(), -1);
        flush();
        pendingOldRow = storedRow;
        pendingKey = context.backend.getCurrentKey();
        if (cause.getRowKind() == RowKind.DELETE) {
            flush();
        }
    }

    /** Retracts {@code storedRow}, whose queue entry {@code entry} has expired. */
    void emitExpiry(RowData storedRow, QueueEntry entry) {
        counts.addRows(entry.keyGroup, -1);
        context.metrics.recordExpiredEntry();
        flush();
        emitRow(storedRow, RowKind.DELETE);
    }

    void flush() {
        emitPendingRow(RowKind.DELETE);
    }

    private void emitPendingRow(RowKind kind) {
        RowData row = pendingOldRow;
        if (row != null) {
            pendingOldRow = null;
            emitRow(row, kind);
        }
    }

    private void emitRow(RowData row, RowKind kind) {
        row.setRowKind(kind);
        output.collect(row);
    }
}
