// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.output;

import io.scopedttl.runtime.time.EventTime;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;

/**
 * Encodes a keep-alive inside a job: a whole row, flagged in its record's timestamp. Only records
 * are partitioned by key, and {@code RowKind} has no spare value.
 *
 * <p>The timestamp's upper 15 bits are a marker that no real time has, the next bit says whether
 * the keep-alive is repeatable, and the lower 48 bits are its event time. Unaligned checkpoints
 * store this layout.
 */
public final class RefreshRecords {
    private static final int TIME_BITS = 48;
    private static final long TIME_MASK = (1L << TIME_BITS) - 1;
    private static final long NO_TIME = -(1L << (TIME_BITS - 1));
    private static final long REPEATABLE_FLAG = 1L << TIME_BITS;
    private static final long MARKER_MASK = -2 * REPEATABLE_FLAG;
    private static final long MARKER = 0x9A52L << TIME_BITS;

    private RefreshRecords() {}

    /**
     * Creates a refresh record. {@code eventTime} is {@link EventTime#EARLIEST} if there is none.
     */
    static StreamRecord<RowData> createRecord(RowData row, long eventTime, boolean isRepeatable) {
        long time = Math.max(NO_TIME, Math.min(-NO_TIME - 1, eventTime));
        return new StreamRecord<>(
                row, MARKER | (isRepeatable ? REPEATABLE_FLAG : 0) | (time & TIME_MASK));
    }

    public static boolean isRefresh(StreamRecord<?> record) {
        return record.hasTimestamp() && (record.getTimestamp() & MARKER_MASK) == MARKER;
    }

    public static boolean isRepeatable(StreamRecord<?> refresh) {
        return (refresh.getTimestamp() & REPEATABLE_FLAG) != 0;
    }

    public static long getEventTime(StreamRecord<?> refresh) {
        long time = refresh.getTimestamp() << (Long.SIZE - TIME_BITS) >> (Long.SIZE - TIME_BITS);
        return time == NO_TIME ? EventTime.EARLIEST : time;
    }
}
