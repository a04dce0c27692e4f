// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.retract;

import io.scopedttl.runtime.state.StateContext;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;

/** The live rows of a {@link RetractingOperator}, for one {@link RetractionMode}. */
abstract class RowStore {
    final StateContext context;
    final ExpiryQueue queue;
    final ChangelogEmitter emitter;
    final InternalTypeInfo<RowData> rowType;
    private final RowDataSerializer serializer;

    RowStore(
            StateContext context,
            ExpiryQueue queue,
            ChangelogEmitter emitter,
            InternalTypeInfo<RowData> rowType) {
        this.context = context;
        this.queue = queue;
        this.emitter = emitter;
        this.rowType = rowType;
        serializer = rowType.toRowSerializer();
    }

    /** Applies an INSERT or UPDATE_AFTER of the current key that counts from {@code time}. */
    abstract void insertRow(RowData row, long time) throws Exception;

    /** Applies a DELETE or UPDATE_BEFORE of the current key. */
    void retractRow(RowData row) throws Exception {
        throw new IllegalStateException(
                "an append-only input has sent a row of the kind " + row.getRowKind());
    }

    /** Applies an INSERT or UPDATE_AFTER of the current key that is too old to enter. */
    void dropLateRow(RowData row) throws Exception {}

    /**
     * Applies a queue entry whose time is at most {@code cutoffTime}. May change the current key.
     */
    abstract void expireEntry(QueueEntry entry, long cutoffTime) throws Exception;

    final BinaryRowData copyRow(RowData row) {
        return serializer.toBinaryRow(row).copy();
    }
}
