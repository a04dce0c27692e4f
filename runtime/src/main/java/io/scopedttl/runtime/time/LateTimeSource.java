// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import java.io.Serializable;

/**
 * Where an operator upstream of a {@link PeriodKey} finds the time of a late result. Such a result
 * keeps that time, whereas any other result is no older than the operator's watermark.
 */
public final class LateTimeSource implements Serializable {
    private static final long serialVersionUID = 1L;

    /**
     * The value of {@link #outputColumn} if the time is that of the row from {@link #inputIndex}.
     */
    static final int NO_COLUMN = -1;

    /** The minimum lateness with which each result keeps its time, whether it is late or not. */
    public static final long ANY_LATENESS = 2 * EventTime.EARLIEST;

    final int outputColumn;
    final int inputIndex;

    /** A result is late if it is more than this far behind the watermark. */
    final long minLatenessMillis;

    private LateTimeSource(int outputColumn, int inputIndex, long minLatenessMillis) {
        this.outputColumn = outputColumn;
        this.inputIndex = inputIndex;
        this.minLatenessMillis = minLatenessMillis;
    }

    public static LateTimeSource fromInput(int inputIndex, long minLatenessMillis) {
        return new LateTimeSource(NO_COLUMN, inputIndex, minLatenessMillis);
    }

    public static LateTimeSource fromOutputColumn(int column, long minLatenessMillis) {
        return new LateTimeSource(column, 0, minLatenessMillis);
    }
}
