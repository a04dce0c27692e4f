// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import java.util.stream.StreamSupport;
import org.apache.flink.table.annotation.ArgumentHint;
import org.apache.flink.table.annotation.ArgumentTrait;
import org.apache.flink.table.annotation.DataTypeHint;
import org.apache.flink.table.annotation.StateHint;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.functions.ProcessTableFunction;
import org.apache.flink.types.Row;

/** Emits the number of rows and of distinct ids of a key, from a value state and a map state. */
@DataTypeHint("ROW<row_count BIGINT, id_count BIGINT>")
public final class RowCountFunction extends ProcessTableFunction<Row> {
    public static final String NAME = "COUNT_ROWS";

    private static final long serialVersionUID = 1L;

    /** The value state. */
    public static final class Counter {
        public long rowCount;
    }

    public void eval(
            @StateHint Counter counter,
            @StateHint MapView<Long, Boolean> ids,
            @ArgumentHint(ArgumentTrait.SET_SEMANTIC_TABLE) Row input)
            throws Exception {
        ids.put(input.getFieldAs("id"), true);
        collect(
                Row.of(
                        ++counter.rowCount,
                        StreamSupport.stream(ids.keys().spliterator(), false).count()));
    }
}
