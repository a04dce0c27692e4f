// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import io.scopedttl.runtime.flink.JoinResultAccessor;
import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import java.util.List;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Refreshes a stored row of a two-input join, and sends a keep-alive for each of its results. It
 * changes no match count.
 */
final class JoinRefresher {
    private final ExpiringStateStore store;
    private final KeepAliveEmitter emitter;
    private final List<JoinOperatorAccessor.InputSide> sides;
    private final JoinResultAccessor join;

    /** {@code joinOperator} must be open. */
    JoinRefresher(Object joinOperator, ExpiringStateStore store, KeepAliveEmitter emitter) {
        this.store = store;
        this.emitter = emitter;
        sides = JoinOperatorAccessor.getInputSides(joinOperator);
        join = new JoinResultAccessor(joinOperator);
    }

    /**
     * Refreshes the entry of {@code row}, whose kind must be INSERT. Returns the entry's value, or
     * null if there is no live entry.
     */
    @SuppressWarnings("unchecked")
    @Nullable Object refreshEntry(int inputIndex, RowData row) throws Exception {
        JoinOperatorAccessor.InputSide side = sides.get(inputIndex);
        State state = store.requireState(side.stateName);
        RowData identity = side.getRowIdentity(row);
        if (identity == null) {
            Object value = ((ValueState<Object>) state).value();
            if (value != null && state instanceof ExpiringState) {
                ((ValueState<Object>) state).update(value);
            }
            return value;
        }
        if (state instanceof ExpiringMapState
                && !((ExpiringMapState<RowData, ?>) state).refreshIfLive(identity)) {
            return null;
        }
        return ((MapState<RowData, ?>) state).get(identity);
    }

    /** Returns false if {@code row} is not stored. */
    boolean refreshRowAndResults(int inputIndex, RowData row, boolean isRepeatable)
            throws Exception {
        Object entry = refreshEntry(inputIndex, row);
        if (entry == null
                || !emitter.policy.isNeeded(isRepeatable)
                || (!isRepeatable && !emitter.tryBeginFanOut())) {
            return entry != null;
        }
        RowData storedRow = JoinResultAccessor.getStoredRow(entry, row);
        if (sides.get(inputIndex).countsMatches) {
            RowData result =
                    join.findUnpairedResult(
                            inputIndex, storedRow, JoinResultAccessor.getMatchCount(entry));
            if (result != null) {
                emitter.emitKeepAlive(result, isRepeatable);
            }
        }
        // Flink rewrites the outer rows that a repeated row matches, so they stay as long as it is
        // repeated.
        boolean refreshesMatches = isRepeatable && sides.get(1 - inputIndex).countsMatches;
        if (join.emitsPairs || refreshesMatches) {
            join.forEachMatch(
                    inputIndex,
                    storedRow,
                    refreshesMatches,
                    result -> emitter.emitKeepAlive(result, isRepeatable));
        }
        return true;
    }
}
