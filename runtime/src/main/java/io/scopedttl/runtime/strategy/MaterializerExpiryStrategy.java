// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.flink.StreamOperatorAccessor;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.table.data.RowData;

/**
 * The expiry strategy for the materializer of a sink. A key's state is the list of its rows, which
 * Flink stores as one value and writes for each change. Each change is forwarded, so it generates
 * no keep-alives of its own.
 *
 * <p>The materializer of {@code ON CONFLICT DO NOTHING} creates its state before it is opened.
 */
public final class MaterializerExpiryStrategy extends ExpiryStrategy {
    private final boolean replacesRowsInPlace;

    MaterializerExpiryStrategy(
            boolean replacesRowsInPlace, StateContext context, KeepAliveEmitter keepAliveEmitter) {
        super(context, keepAliveEmitter);
        this.replacesRowsInPlace = replacesRowsInPlace;
    }

    @Override
    public RefreshPolicy getRefreshPolicy(String state) {
        return getOptInRefreshPolicy();
    }

    /**
     * The result of a sink's materializer is the last of a key's rows. If rows are replaced in
     * place, it may be any of them, and a key with several rows gets no keep-alive.
     */
    @Override
    public void processRefresh(Refresh refresh) throws IOException {
        if (store.getStatesByName().containsKey(StreamOperatorAccessor.CURRENT_ROW_STATE_NAME)) {
            refreshCurrentRow();
            return;
        }
        ValueState<List<RowData>> state =
                store.requireState(StreamOperatorAccessor.MATERIALIZED_ROWS_STATE_NAME);
        List<RowData> rows = state.value();
        if (rows != null) {
            boolean isDue = keepAliveEmitter.isDue(state, refresh.isRepeatable);
            state.update(rows);
            if (isDue && (rows.size() == 1 || !replacesRowsInPlace)) {
                refresh.forwardResult(rows.get(rows.size() - 1));
            }
        }
    }

    /** Sends no keep-alive, because Flink's operator compacts a repeated row to no change. */
    private void refreshCurrentRow() throws IOException {
        ValueState<RowData> state =
                store.requireState(StreamOperatorAccessor.CURRENT_ROW_STATE_NAME);
        RowData row = state.value();
        if (row != null) {
            state.update(row);
        }
    }

    static final class Factory implements ExpiryStrategyFactory {
        @Override
        public BiFunction<StateContext, KeepAliveEmitter, ExpiryStrategy> inspectOperator(
                OperatorKind kind, Object operator) {
            boolean replacesRowsInPlace = StreamOperatorAccessor.replacesRowsInPlace(operator);
            return (context, emitter) ->
                    new MaterializerExpiryStrategy(replacesRowsInPlace, context, emitter);
        }
    }
}
