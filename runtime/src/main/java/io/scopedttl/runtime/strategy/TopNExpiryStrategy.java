// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.TopNFunctionAccessor;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.jspecify.annotations.Nullable;

/**
 * The base expiry strategy for a Top-N. A key is a partition, which each row refreshes, ranked or
 * not. The keep-alive is the partition's ranked rows.
 */
public abstract class TopNExpiryStrategy extends ExpiryStrategy {
    public final TopNFunctionAccessor accessor;

    // The periods in which a partition needs one refresh: those of its keep-alives, or else its own
    // epochs. Zero if nothing depends on that clock.
    final long processingTimePeriodMillis;
    final long eventTimePeriodMillis;

    private final OncePerPeriodFilter refreshFilter;
    private @Nullable RankChangeBuffer changeBuffer;

    TopNExpiryStrategy(
            TopNFunctionAccessor accessor,
            StateContext context,
            KeepAliveEmitter keepAliveEmitter) {
        super(context, keepAliveEmitter);
        this.accessor = accessor;
        accessor.disableTtl();
        refreshFilter = new OncePerPeriodFilter(context.budget.createShare());
        Retention retention = settings.getRetentions().get(0);
        long epochMillis = retention.isNever() ? 0 : Epochs.getLengthMillis(retention);
        boolean isEventTime = context.clock.isEventTime();
        KeepAlivePolicy policy = keepAliveEmitter.policy;
        processingTimePeriodMillis =
                policy.getProcessingTimePeriodMillis() > 0 || isEventTime
                        ? policy.getProcessingTimePeriodMillis()
                        : epochMillis;
        eventTimePeriodMillis =
                policy.getEventTimePeriodMillis() > 0 || !isEventTime
                        ? policy.getEventTimePeriodMillis()
                        : epochMillis;
    }

    @Override
    public void afterOpen() throws Exception {
        // Any other Top-N emits a DELETE for a row that it replaces.
        boolean updatesRanks =
                accessor.emitsRank
                        || accessor.firstRank > 1
                        || accessor.strategy == TopNFunctionAccessor.Strategy.TOP_1;
        if (updatesRanks && settings.hasRowKeyConsumers()) {
            changeBuffer = new RankChangeBuffer(this, keepAliveEmitter.output);
        }
    }

    @Override
    public final void afterCall() {
        if (changeBuffer != null) {
            changeBuffer.flush();
        }
    }

    final long getProcessingTimePeriodStart() {
        return processingTimePeriodMillis == 0
                ? 0
                : Epochs.getStartMillis(
                        context.clock.getProcessingTime(), processingTimePeriodMillis);
    }

    /**
     * Returns true for the current partition's first refresh record in a period. Later ones need
     * not read the partition.
     */
    final boolean isFirstRefreshInPeriod() {
        Object key = context.backend.getCurrentKey();
        if (eventTimePeriodMillis == 0) {
            return refreshFilter.isFirstAccess(key, 0, getProcessingTimePeriodStart());
        }
        long periodStart =
                Epochs.getStartMillis(
                        keepAliveEmitter.getCurrentEventTime(), eventTimePeriodMillis);
        return refreshFilter.isFirstAccess(key, getProcessingTimePeriodStart(), periodStart);
    }

    /** Refreshes the partition's last rank, if N comes from a column. */
    final void refreshRankEnd() throws IOException {
        if (accessor.lastRank == 0) {
            store.<ValueState<Long>>requireState(TopNFunctionAccessor.RANK_END_STATE_NAME).value();
        }
    }

    /**
     * Returns true if Flink would emit the row of {@code refresh} again, if ranked, and a consumer
     * depends on that.
     */
    final boolean isRepeatRequired(Refresh refresh) {
        return refresh.isRepeatable && keepAliveEmitter.policy.hasRepeatConsumer();
    }

    final RowData createResult(RowData row, long rank) {
        return accessor.emitsRank ? new JoinedRowData(row, GenericRowData.of(rank)) : row;
    }

    @Override
    public final Retention getRetention(String state) {
        return settings.getRetentions().get(0);
    }

    /** Returns the current partition's last rank, without refreshing the state that stores it. */
    public final long getLastRank() throws IOException {
        if (accessor.lastRank > 0) {
            return accessor.lastRank;
        }
        ValueState<Long> state = store.requireState(TopNFunctionAccessor.RANK_END_STATE_NAME);
        if (state instanceof ExpiringValueState) {
            TtlValue<Long> rankEnd = ((ExpiringValueState<Long>) state).getRawEntry();
            return rankEnd == null ? 0 : rankEnd.getUserValue();
        }
        return Objects.requireNonNullElse(state.value(), 0L);
    }

    /**
     * Emits the ranked rows as a keep-alive. {@code rows} starts at rank 1, and may extend past the
     * last rank.
     */
    final void emitRankedRows(List<RowData> rows) throws IOException {
        long lastRank = Math.min(rows.size(), getLastRank());
        // One keep-alive for one row cannot slow a job by more than a constant factor.
        if (lastRank <= accessor.firstRank || keepAliveEmitter.tryBeginFanOut()) {
            emitRanks(rows, lastRank);
        }
    }

    /** Emits {@code rows} up to {@code lastRank} as a keep-alive, regardless of the rate limit. */
    final void emitRanks(List<RowData> rows, long lastRank) {
        for (long rank = accessor.firstRank; rank <= lastRank; rank++) {
            keepAliveEmitter.emitKeepAlive(createResult(rows.get((int) rank - 1), rank), false);
        }
    }

    static final class Factory implements ExpiryStrategyFactory {
        @Override
        public BiFunction<StateContext, KeepAliveEmitter, ExpiryStrategy> inspectOperator(
                OperatorKind kind, Object operator) {
            TopNFunctionAccessor accessor = new TopNFunctionAccessor(operator);
            return accessor.strategy == TopNFunctionAccessor.Strategy.RETRACTING
                    ? (context, emitter) ->
                            new RetractingTopNExpiryStrategy(accessor, context, emitter)
                    : (context, emitter) ->
                            new CachedTopNExpiryStrategy(accessor, context, emitter);
        }
    }
}
