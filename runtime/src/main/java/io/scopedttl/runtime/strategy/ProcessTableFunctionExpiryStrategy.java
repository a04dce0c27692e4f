// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.state.StateContext;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.FunctionUtils;

/**
 * The expiry strategy for process table functions. The states that take the scope's retention make
 * up a key: its first row or write in each epoch refreshes all their entries, so they expire
 * together. A state that declares a TTL expires entry by entry, from each entry's last write.
 */
public final class ProcessTableFunctionExpiryStrategy extends ExpiryStrategy {
    /**
     * The TTL of a state that has timestamps and never expires. Flink uses {@code Long.MAX_VALUE}
     * milliseconds, with which an expiry time would overflow.
     */
    private static final Duration UNLIMITED_TTL = Duration.ofDays(365_000);

    /** The prefix of the states that hold rows until their watermark, for ORDER BY. */
    private static final String SORT_BUFFER_NAME_PREFIX = "input-sort-buffer-data-";

    private final List<ExpiringState> scopedStates = new ArrayList<>();
    private final OncePerPeriodFilter epochFilter;

    ProcessTableFunctionExpiryStrategy(StateContext context, KeepAliveEmitter keepAliveEmitter) {
        super(context, keepAliveEmitter);
        epochFilter = new OncePerPeriodFilter(context.budget.createShare());
    }

    @Override
    public RefreshPolicy getRefreshPolicy(String state) {
        return RefreshPolicy.NONE;
    }

    @Override
    public Duration adjustTtl(String state, Duration descriptorTtl) {
        return state.startsWith(SORT_BUFFER_NAME_PREFIX)
                        || descriptorTtl.compareTo(UNLIMITED_TTL) > 0
                ? UNLIMITED_TTL
                : descriptorTtl;
    }

    @Override
    public void afterOpen() {
        for (String name : settings.getScopedStateNames()) {
            ExpiringState state = store.requireState(name);
            // The function's timers write without a row.
            state.setTimeSource(FunctionUtils.uncheckedSupplier(this::refreshKey)::get);
            scopedStates.add(state);
        }
    }

    /** Returns the states that take the scope's retention. */
    public List<ExpiringState> getScopedStates() {
        return scopedStates;
    }

    @Override
    public void beforeRow(RowData row) throws Exception {
        if (!scopedStates.isEmpty()) {
            refreshKey();
        }
    }

    @Override
    public void processRefresh(Refresh refresh) throws Exception {
        beforeRow(refresh.row);
    }

    /**
     * Moves the current key's live entries to the current epoch, and returns the current time. It
     * removes no entry, because the function may be iterating over a view.
     */
    private long refreshKey() throws Exception {
        long now = context.clock.getAccessTime();
        ExpirySchedule schedule = scopedStates.get(0).schedule;
        long epochStart = Epochs.getStartMillis(now, schedule.epochMillis);
        if (epochFilter.isFirstAccess(context.backend.getCurrentKey(), 0, epochStart)) {
            long expiryCutoff = schedule.getExpiryCutoff(now);
            for (ExpiringState state : scopedStates) {
                state.rewriteTimestamps(timestamp ->
                        timestamp < expiryCutoff
                                ? timestamp
                                : schedule.alignToEpoch(now, timestamp));
            }
        }
        return now;
    }

    static final class Factory implements ExpiryStrategyFactory {
        @Override
        public BiFunction<StateContext, KeepAliveEmitter, ExpiryStrategy> inspectOperator(
                OperatorKind kind, Object operator) {
            return ProcessTableFunctionExpiryStrategy::new;
        }
    }
}
