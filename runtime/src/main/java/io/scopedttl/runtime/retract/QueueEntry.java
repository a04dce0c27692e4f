// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.retract;

import org.apache.flink.table.data.binary.BinaryRowData;

/** An entry of the {@link ExpiryQueue}: a row or a key, and the time from which it counts. */
final class QueueEntry {
    /** The heap size of an entry and of the objects around its row's bytes. */
    private static final int OVERHEAD_BYTES = 176;

    final long time;
    final int keyGroup;

    /** The row, or its key if the row is in keyed state. */
    final BinaryRowData row;

    /** Distinguishes the rows of one key. */
    final long rowIndex;

    QueueEntry(long time, int keyGroup, BinaryRowData row, long rowIndex) {
        this.time = time;
        this.keyGroup = keyGroup;
        this.row = row;
        this.rowIndex = rowIndex;
    }

    int getHeapBytes() {
        return OVERHEAD_BYTES + row.getSizeInBytes();
    }
}
