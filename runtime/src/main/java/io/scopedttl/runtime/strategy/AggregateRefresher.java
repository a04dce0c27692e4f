// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.state.StateProbe;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.table.runtime.generated.RecordEqualiser;
import org.jspecify.annotations.Nullable;

/**
 * Applies refresh records to an aggregate with keyed state, and sends the keep-alives of its
 * results.
 */
final class AggregateRefresher {
    private final AggregateExpiryStrategy strategy;
    private final AggregateFunctionAccessor accessor;
    private final KeepAliveEmitter emitter;
    private final StateProbe probe = new StateProbe(this::refreshRelatedEntries);

    AggregateRefresher(AggregateExpiryStrategy strategy) {
        this.strategy = strategy;
        this.accessor = strategy.accessor;
        this.emitter = strategy.keepAliveEmitter;
    }

    State wrapView(String name, State view) {
        return strategy.settings.isReceivingKeepAlives() ? probe.wrapState(name, view) : view;
    }

    /**
     * Wraps the equaliser of results, so that an unchanged one gets a keep-alive if that is due.
     */
    RecordEqualiser wrapEqualiser(RecordEqualiser equaliser) {
        boolean isRepeatable = emitter.policy.isRepeatedByFlink();
        return (previous, result) -> {
            boolean isUnchanged = equaliser.equals(previous, result);
            if (isUnchanged && emitter.isDue(strategy.getAccumulator(), isRepeatable)) {
                emitResult(result, isRepeatable);
            }
            return isUnchanged;
        };
    }

    /** Refreshes the key's accumulator and the entries of the row's values, if the key exists. */
    void processRefresh(Refresh refresh) throws Exception {
        if (strategy.settings.getKind() == OperatorKind.INCREMENTAL_AGGREGATE) {
            probe.refreshAddressedEntries(() ->
                    accessor.processAsBatch(getCurrentKey(), refresh.row, refresh::forwardResult));
            return;
        }
        refreshKey(refresh.row, refresh.isRepeatable);
    }

    /** Refreshes the current key's accumulator, and the entries that its result consists of. */
    void refreshBucket() throws Exception {
        refreshKey(null, false);
    }

    private void refreshKey(@Nullable RowData row, boolean isRepeatable) throws Exception {
        ValueState<RowData> state =
                strategy.store.getOperatorState(AggregateFunctionAccessor.ACCUMULATOR_STATE_NAME);
        RowData accumulator = state.value();
        if (accumulator == null) {
            return;
        }
        boolean isDue = emitter.isDue(strategy.getAccumulator(), isRepeatable);
        AggsHandleFunction handler = accessor.getHandler();
        if (handler == null) {
            state.update(accumulator);
            if (isDue) {
                accessor.emitTableResults(
                        getCurrentKey(),
                        accumulator,
                        result -> emitter.emitKeepAlive(result, isRepeatable));
            }
            return;
        }
        AggregateDataViews views = strategy.getViews();
        if (row != null && views != null && views.hasIndividuallyExpiringValues()) {
            probe.refreshAddressedEntries(() -> accessor.addToNewAccumulator(row));
        }
        handler.setAccumulators(accumulator);
        state.update(accumulator);
        if (isDue) {
            emitResult(handler.getValue(), isRepeatable);
        }
    }

    private void refreshRelatedEntries(String viewName, Object value) throws Exception {
        AggregateDataViews views = strategy.getViews();
        if (views != null) {
            views.refreshRelatedEntries(viewName, value);
        }
    }

    private void emitResult(RowData result, boolean isRepeatable) {
        emitter.emitKeepAlive(new JoinedRowData(getCurrentKey(), result), isRepeatable);
    }

    private RowData getCurrentKey() {
        return (RowData) strategy.context.backend.getCurrentKey();
    }
}
