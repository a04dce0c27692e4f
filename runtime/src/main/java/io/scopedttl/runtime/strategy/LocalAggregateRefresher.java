// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.flink.MiniBatchKeyAccessor;
import io.scopedttl.runtime.output.Refresh;
import java.util.Objects;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Converts the refresh record of a row to one of an accumulator, which is the input of an
 * aggregate's next phase. The accumulator holds the row's values only if that phase has entries for
 * them.
 */
public final class LocalAggregateRefresher {
    private final AggregateFunctionAccessor accessor;
    private final MiniBatchKeyAccessor keyAccessor;
    private @Nullable AggsHandleFunction handler;
    private boolean collectsValues;

    /** {@code operator} must not be open yet, and its handler must not be wrapped yet. */
    public LocalAggregateRefresher(StreamOperator<RowData> operator) {
        accessor = new AggregateFunctionAccessor(OperatorKind.LOCAL_AGGREGATE, operator);
        keyAccessor = new MiniBatchKeyAccessor(operator);
        accessor.wrapBatchHandlers(code -> {
            handler = code;
            collectsValues = AggregateFunctionAccessor.hasValueViews(code);
            return code;
        });
    }

    public void processRefresh(Refresh refresh) throws Exception {
        RowData key = (RowData) Objects.requireNonNull(keyAccessor.getInputKey(refresh.row));
        if (collectsValues) {
            accessor.processAsBatch(key, refresh.row, refresh::forwardResult);
        } else {
            refresh.forwardResult(
                    new JoinedRowData(key, Objects.requireNonNull(handler).createAccumulators()));
        }
    }
}
