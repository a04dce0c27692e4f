// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.time.EventTime;
import java.util.Arrays;

/** Counts an operator's records, and measures the event time that they span. */
final class RecordTimeline {
    /**
     * Under event time, the observed interval excludes the first 2^3 records, or the first 1/2^6 of
     * all records, because a few early rows may be far older than the rest.
     */
    private static final int SKIPPED_RECORDS_LOG2 = 3;

    private static final int SKIPPED_FRACTION_LOG2 = 6;

    /** Element i is the access time of record number 2^i. */
    private final long[] recordTimes = new long[Long.SIZE];

    private long recordCount;

    RecordTimeline() {
        Arrays.fill(recordTimes, Long.MIN_VALUE);
    }

    /** Counts a record, and returns true if {@link #setRecordTime} must be called for it. */
    boolean countRecord() {
        return Long.bitCount(++recordCount) == 1;
    }

    void setRecordTime(long time) {
        recordTimes[Long.numberOfTrailingZeros(recordCount)] = time;
    }

    long getRecordCount() {
        return recordCount;
    }

    long getSpanMillis(long now) {
        int recordCountLog2 = Long.SIZE - 1 - Long.numberOfLeadingZeros(recordCount);
        for (int i = Math.max(SKIPPED_RECORDS_LOG2, recordCountLog2 - SKIPPED_FRACTION_LOG2 + 1);
                i <= recordCountLog2;
                i++) {
            if (recordTimes[i] >= EventTime.EARLIEST / 2) {
                return Math.max(0, now - recordTimes[i]);
            }
        }
        return 0;
    }
}
