// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.util.List;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.table.runtime.generated.RecordEqualiser;
import org.jspecify.annotations.Nullable;

/**
 * Reads the results of an OVER window that is not ordered by time. Such a window stores all rows of
 * a partition, and is the only one that accepts and emits updates.
 */
public final class NonTimeOverAccessor {
    public static final String NEXT_ID_STATE_NAME = "idState";

    private final ValueState<List<Tuple2<RowData, List<Long>>>> idsBySortKey;
    private final MapState<Long, RowData> rowsById;
    private final MapState<RowData, RowData> accumulators;
    private final AggsHandleFunction handler;
    private final KeySelector<RowData, RowData> sortKeySelector;
    private final RecordEqualiser sortKeyEqualiser;

    /** A ROWS frame has an accumulator for each row ID, and a RANGE frame one for each sort key. */
    private final boolean isRowsFrame;

    private NonTimeOverAccessor(Object function) {
        idsBySortKey = ReflectionAccess.readField(function, "sortedListState");
        rowsById = ReflectionAccess.readField(function, "valueMapState");
        accumulators = ReflectionAccess.readField(function, "accMapState");
        handler = ReflectionAccess.readField(function, "aggFuncs");
        sortKeySelector = ReflectionAccess.readField(function, "sortKeySelector");
        sortKeyEqualiser = ReflectionAccess.readField(function, "sortKeyEqualiser");
        isRowsFrame = function.getClass().getSimpleName().startsWith("NonTimeRows");
    }

    /** Returns null if {@code operator}, which must be open, is ordered by time. */
    public static @Nullable NonTimeOverAccessor create(Object operator) {
        Object function = StreamOperatorAccessor.getFunction(operator);
        return function.getClass().getSimpleName().startsWith("NonTime")
                ? new NonTimeOverAccessor(function)
                : null;
    }

    /**
     * Passes the results of the current partition to {@code resultConsumer}, from the sort key of
     * {@code firstRow} on, or all of them if that is null.
     */
    public void forEachResult(@Nullable RowData firstRow, Consumer<RowData> resultConsumer)
            throws Exception {
        List<Tuple2<RowData, List<Long>>> entries = idsBySortKey.value();
        if (entries == null) {
            return;
        }
        RowData firstSortKey = firstRow == null ? null : sortKeySelector.getKey(firstRow);
        boolean isIncluded = firstSortKey == null;
        for (Tuple2<RowData, List<Long>> entry : entries) {
            isIncluded = isIncluded || sortKeyEqualiser.equals(entry.f0, firstSortKey);
            if (isIncluded) {
                for (Long id : entry.f1) {
                    handler.setAccumulators(
                            accumulators.get(isRowsFrame ? GenericRowData.of(id) : entry.f0));
                    resultConsumer.accept(new JoinedRowData(rowsById.get(id), handler.getValue()));
                }
            }
        }
    }
}
