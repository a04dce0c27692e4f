// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import io.scopedttl.runtime.join.JoinHistory;
import io.scopedttl.runtime.join.MiniBatchBuffers;
import io.scopedttl.runtime.join.RetractionFilter;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.state.StateProbe;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.State;
import org.apache.flink.metrics.Counter;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The expiry strategy for joins. Each row is a separate entry, whose TTL starts at its arrival or
 * at its last refresh record.
 *
 * <p>On an input without a unique key, a mini-batch cancels a retraction against an equal row. Such
 * a pair counts as a refresh record, because the row and its results would otherwise expire while
 * it is active.
 */
public final class JoinExpiryStrategy extends ExpiryStrategy {
    public final Object joinOperator;
    public final JoinHistory history;
    private final Counter restoredRows;

    private final StateProbe multiJoinProbe = new StateProbe((stateName, key) -> {});

    /** Null for a multi-join, and until the operator is open. */
    private @Nullable JoinRefresher refresher;

    /** Null if the join needs none, or if its mini-batch buffers call it. */
    private @Nullable RetractionFilter retractionFilter;

    JoinExpiryStrategy(
            Object joinOperator, StateContext context, KeepAliveEmitter keepAliveEmitter) {
        super(context, keepAliveEmitter);
        this.joinOperator = joinOperator;
        history = new JoinHistory(joinOperator, store);
        restoredRows = context.metrics.group.counter(ExpiryMetrics.RESTORED_ROWS);
    }

    @Override
    public RefreshPolicy getRefreshPolicy(String state) {
        return getOptInRefreshPolicy();
    }

    @Override
    public State wrapForOperator(String name, State state) throws Exception {
        return JoinOperatorAccessor.isMultiJoin(joinOperator) && settings.isReceivingKeepAlives()
                ? multiJoinProbe.wrapState(name, state)
                : history.wrapRowState(
                        JoinOperatorAccessor.getInputIndex(joinOperator, name), state);
    }

    @Override
    public void afterOpen() throws Exception {
        if (!JoinOperatorAccessor.isMultiJoin(joinOperator)) {
            refresher = new JoinRefresher(joinOperator, store, keepAliveEmitter);
        }
        for (ExpiringState state : store.getExpiringStates()) {
            if (!state.isAuxiliary() && getOptInRefreshPolicy() == RefreshPolicy.NONE) {
                int inputIndex = JoinOperatorAccessor.getInputIndex(joinOperator, state.name);
                state.setTimeSource(() -> context.clock.getArrivalTime(inputIndex));
            }
        }
        RetractionFilter filter = history.startRecording();
        if (!JoinOperatorAccessor.isMiniBatchJoin(joinOperator)) {
            retractionFilter = filter;
            return;
        }
        JoinOperatorAccessor.replaceBuffers(
                joinOperator,
                (inputIndex, side) ->
                        new MiniBatchBuffers(
                                        inputIndex,
                                        filter,
                                        row -> refreshRepeatedRow(inputIndex, row),
                                        canUpdateChangePadding(inputIndex))
                                .createBuffer(side));
    }

    private boolean canUpdateChangePadding(int inputIndex) {
        return settings.getJoinChangelog().hasNonEquiCondition
                && JoinOperatorAccessor.getInputSides(joinOperator)
                        .get(1 - inputIndex)
                        .countsMatches;
    }

    @Override
    public boolean interceptRow(int inputIndex, RowData row) throws Exception {
        return retractionFilter != null && retractionFilter.interceptRow(inputIndex, row);
    }

    @Override
    public void processRefresh(Refresh refresh) throws Exception {
        boolean isStored =
                refresher == null
                        ? refreshMultiJoinRow(refresh)
                        : refresher.refreshRowAndResults(
                                refresh.inputIndex, refresh.row, refresh.isRepeatable);
        if (!isStored
                && refresh.isRepeatable
                && !settings.getRetentions().get(refresh.inputIndex).isNever()) {
            restoreExpiredRow(refresh);
        }
    }

    /**
     * Applies the update that stock Flink would get, as an active key would otherwise stay out of
     * the join.
     */
    private void restoreExpiredRow(Refresh refresh) throws Exception {
        List<RowKind> kinds = settings.getJoinChangelog().repeatKinds.get(refresh.inputIndex);
        if (kinds == null) {
            return;
        }
        restoredRows.inc();
        for (RowKind kind : kinds) {
            refresh.row.setRowKind(kind);
            if (!interceptRow(refresh.inputIndex, refresh.row)) {
                // The row may complete a mini-batch, which selects the key of each of its rows.
                context.runPreservingCurrentKey(refresh::applyAsData);
            }
        }
        refresh.row.setRowKind(RowKind.INSERT);
    }

    private boolean refreshMultiJoinRow(Refresh refresh) throws Exception {
        // A multi-join stores no match counts, so Flink's operator can derive the row's results.
        boolean isStored =
                multiJoinProbe.refreshAddressedEntries(
                        () -> refresh.runOperator(refresh.row, result -> {}));
        if (isStored
                && keepAliveEmitter.policy.isNeeded(refresh.isRepeatable)
                && (refresh.isRepeatable || keepAliveEmitter.tryBeginFanOut())) {
            Consumer<RowData> emitter =
                    result -> keepAliveEmitter.emitKeepAlive(result, refresh.isRepeatable);
            multiJoinProbe.runReadOnly(() -> refresh.runOperator(refresh.row, emitter));
        }
        return isStored;
    }

    /** Returns false if {@code row} is not stored. */
    private boolean refreshRepeatedRow(int inputIndex, RowData row) throws Exception {
        JoinRefresher rowRefresher = Objects.requireNonNull(refresher);
        if (rowRefresher.refreshEntry(inputIndex, row) == null) {
            return false;
        }
        if (keepAliveEmitter.isEntryDue(2L * row.hashCode() + inputIndex)) {
            rowRefresher.refreshRowAndResults(inputIndex, row, false);
        }
        return true;
    }

    static final class Factory implements ExpiryStrategyFactory {
        @Override
        public BiFunction<StateContext, KeepAliveEmitter, ExpiryStrategy> inspectOperator(
                OperatorKind kind, Object operator) {
            return (context, emitter) -> new JoinExpiryStrategy(operator, context, emitter);
        }
    }
}
