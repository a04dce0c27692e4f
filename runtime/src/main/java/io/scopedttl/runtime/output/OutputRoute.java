// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.output;

import java.io.Serializable;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;
import org.jspecify.annotations.Nullable;

/** The form in which some of an operator's consumers receive its output. */
public final class OutputRoute implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The timestamp of a data record. */
    public enum TimestampMode {
        /** The timestamp that Flink's operator has set, if any. */
        UNCHANGED,
        /** No timestamp, because a sink would store an event time that only serves expiry. */
        ERASED,
        EVENT_TIME
    }

    /** The form of a keep-alive. */
    public enum KeepAliveMode {
        NONE,
        /** An update that changes nothing, if the keep-alive is repeatable. */
        REPEATED_ROW,
        /** Like {@link #REPEATED_ROW}, and a refresh record for any other keep-alive. */
        REPEATED_ROW_OR_REFRESH_RECORD,
        REFRESH_RECORD;

        public boolean hasRefreshRecords() {
            return this == REPEATED_ROW_OR_REFRESH_RECORD || this == REFRESH_RECORD;
        }

        public boolean hasRepeatedRows() {
            return this == REPEATED_ROW_OR_REFRESH_RECORD || this == REPEATED_ROW;
        }
    }

    /** Null for the main output. */
    final @Nullable OutputTag<RowData> tag;

    final TimestampMode timestampMode;
    final KeepAliveMode keepAliveMode;

    public OutputRoute(
            @Nullable OutputTag<RowData> tag,
            TimestampMode timestampMode,
            KeepAliveMode keepAliveMode) {
        this.tag = tag;
        this.timestampMode = timestampMode;
        this.keepAliveMode = keepAliveMode;
    }
}
