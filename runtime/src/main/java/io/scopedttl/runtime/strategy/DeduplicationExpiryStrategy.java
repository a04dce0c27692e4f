// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.DeduplicateFunctionAccessor;
import io.scopedttl.runtime.flink.DeduplicateFunctionAccessor.KeepMode;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ForwardingValueState;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.RecordEqualiser;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * The expiry strategy for deduplications and changelog normalizers, which store one row or flag per
 * key. Under keep-last, each row refreshes the key, and the keep-alive is the stored row. Under
 * keep-first, the key's TTL starts at its first row.
 *
 * <p>Flink emits nothing for a row that sorts after the stored one by {@code ORDER BY ts DESC}.
 * Without a keep-alive, a downstream count would expire a key that receives only late rows, and
 * then count it twice.
 */
public final class DeduplicationExpiryStrategy extends ExpiryStrategy {
    public final DeduplicateFunctionAccessor accessor;
    private final RefreshPolicy refreshPolicy;
    private @Nullable ValueState<RowData> rowState;

    // The key and row of a pending keep-alive, which is cancelled if the operator writes a
    // different row.
    private @Nullable Object dueKey;
    private @Nullable RowData dueRow;

    DeduplicationExpiryStrategy(
            DeduplicateFunctionAccessor accessor,
            StateContext context,
            KeepAliveEmitter keepAliveEmitter) {
        super(context, keepAliveEmitter);
        this.accessor = accessor;
        refreshPolicy =
                accessor.keepMode == KeepMode.LAST_ARRIVAL
                                || accessor.keepMode == KeepMode.LATEST_TIME
                        ? RefreshPolicy.SCAN
                        : getOptInRefreshPolicy();
        if (accessor.keepMode == KeepMode.LAST_ARRIVAL) {
            accessor.enableRowComparison(this::wrapEqualiser);
        }
    }

    private RecordEqualiser wrapEqualiser(RecordEqualiser equaliser) {
        if (settings.hasOption(Retention.Option.RETRACT_ON_EXPIRY)) {
            // Each upsert renews its row in the scope, also one that changes no selected column.
            return (storedRow, row) -> false;
        }
        return (storedRow, row) -> {
            boolean isUnchanged = equaliser.equals(storedRow, row);
            if (isUnchanged && isKeepAliveDue(Objects.requireNonNull(rowState))) {
                ThrowingRunnable.unchecked(() -> emitKeepAlive(storedRow)).run();
            }
            return isUnchanged;
        };
    }

    private boolean isKeepAliveDue(State state) {
        return keepAliveEmitter.isDue(state, keepAliveEmitter.policy.isRepeatedByFlink());
    }

    /** Also writes {@code row}, because its timestamp records the period of the last keep-alive. */
    private void emitKeepAlive(RowData row) throws IOException {
        Objects.requireNonNull(rowState).update(row);
        keepAliveEmitter.emitKeepAlive(row, keepAliveEmitter.policy.isRepeatedByFlink());
    }

    @Override
    public RefreshPolicy getRefreshPolicy(String state) {
        return refreshPolicy;
    }

    @Override
    public State wrapForOperator(String name, State state) {
        if (context.clock.isEventTime()
                && name.equals(DeduplicateFunctionAccessor.WAITING_ROW_STATE_NAME)) {
            return wrapWaitingRow(state);
        }
        boolean isOrderedByTime =
                accessor.keepMode == KeepMode.LATEST_TIME
                        || accessor.keepMode == KeepMode.EARLIEST_TIME;
        boolean canStayActive =
                refreshPolicy != RefreshPolicy.NONE || !(state instanceof ExpiringState);
        if (!isOrderedByTime || !canStayActive || keepAliveEmitter.policy.isNever()) {
            return state;
        }
        return new ForwardingValueState<RowData>(state) {
            @Override
            protected void beforeRead() throws IOException {
                afterCall();
            }

            @Override
            protected void afterRead(@Nullable RowData row) {
                dueRow = row != null && isKeepAliveDue(state) ? row : null;
                dueKey = context.backend.getCurrentKey();
            }

            @Override
            protected void beforeWrite(RowData row) {
                dueRow = row == dueRow ? row : null;
            }
        };
    }

    /**
     * Makes a keep-first key count from its row's time, however far the watermark that releases the
     * row is ahead.
     */
    private State wrapWaitingRow(State waitingRow) {
        int rowTimeIndex = accessor.getRowTimeIndex();
        return new ForwardingValueState<RowData>(waitingRow) {
            @Override
            protected void afterRead(@Nullable RowData row) throws IOException {
                if (row != null) {
                    context.clock.beginReleasedRow(row.getLong(rowTimeIndex));
                }
                if (refreshPolicy != RefreshPolicy.NONE) {
                    recordReadOfWaitingRow();
                }
            }
        };
    }

    /**
     * Stores the time of a read as the timestamp of a false flag, which Flink treats as an absent
     * one. The true flag then gets no earlier timestamp.
     */
    private void recordReadOfWaitingRow() throws IOException {
        ValueState<Boolean> emittedFlag =
                store.requireState(DeduplicateFunctionAccessor.EMITTED_FLAG_STATE_NAME);
        if (emittedFlag.value() == null) {
            emittedFlag.update(false);
        }
    }

    @Override
    public void afterOpen() {
        if (accessor.keepMode != KeepMode.FIRST_ARRIVAL) {
            rowState = store.requireState(DeduplicateFunctionAccessor.ROW_STATE_NAME);
        }
    }

    @Override
    public void afterCall() throws IOException {
        RowData row = dueRow;
        if (row != null) {
            dueRow = null;
            context.runWithKey(Objects.requireNonNull(dueKey), () -> emitKeepAlive(row));
        }
    }

    static final class Factory implements ExpiryStrategyFactory {
        @Override
        public BiFunction<StateContext, KeepAliveEmitter, ExpiryStrategy> inspectOperator(
                OperatorKind kind, Object operator) {
            DeduplicateFunctionAccessor accessor = new DeduplicateFunctionAccessor(operator);
            return (context, emitter) ->
                    new DeduplicationExpiryStrategy(accessor, context, emitter);
        }
    }
}
