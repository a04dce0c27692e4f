// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import java.io.Serializable;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.RowData;

/** The input of a benchmark job. An event index always yields the same rows. */
interface InputGenerator extends Serializable {
    long START_MILLIS = 1_700_000_000_000L;

    /** Returns the names and SQL types of the rows' columns, separated by commas. */
    String getColumns();

    /** Registers the views through which queries read {@code rows}. */
    void registerViews(StreamTableEnvironment tableEnv, DataStream<RowData> rows);

    void emitEvent(long eventIndex, Consumer<RowData> output);

    default long getTimestampMillis(long eventIndex) {
        return START_MILLIS + eventIndex;
    }
}
