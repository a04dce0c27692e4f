// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.cleanup.OrphanSweeper;
import io.scopedttl.runtime.cleanup.StateCleaner;
import io.scopedttl.runtime.flink.LookupJoinAccessor;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ForwardingValueState;
import io.scopedttl.runtime.state.LastAccessTimes;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.jspecify.annotations.Nullable;

/**
 * The expiry strategy for a lookup join with state. A key's state is the rows of its last lookup,
 * as one value. Where Flink stores that value without a timestamp, it expires by its {@link
 * LastAccessTimes}.
 */
public final class LookupJoinExpiryStrategy extends ExpiryStrategy {
    private final LookupJoinAccessor accessor;

    /** Null if the state has timestamps or never expires. */
    private final @Nullable LastAccessTimes accessTimes;

    /** Null if no retraction of a null-padded result can be wrong or do harm. */
    private @Nullable LookupMatchFlags matchFlags;

    LookupJoinExpiryStrategy(
            LookupJoinAccessor accessor, StateContext context, KeepAliveEmitter keepAliveEmitter) {
        super(context, keepAliveEmitter);
        this.accessor = accessor;
        accessTimes =
                accessor.supportsTimestamps() || settings.getRetentions().get(0).isNever()
                        ? null
                        : new LastAccessTimes(store);
    }

    @Override
    public Retention getRetention(String state) {
        return state.equals(LastAccessTimes.STATE_NAME)
                ? settings.getRetentions().get(0)
                : Retention.NEVER;
    }

    @Override
    public RefreshPolicy getRefreshPolicy(String state) {
        return state.equals(LastAccessTimes.STATE_NAME)
                ? RefreshPolicy.LOOKUP
                : getOptInRefreshPolicy();
    }

    @Override
    public State wrapForOperator(String name, State state) throws Exception {
        long ttlMillis =
                context.getLastTtlMillis(
                        0, accessor.supportsTimestamps() ? name : LastAccessTimes.STATE_NAME);
        if (ttlMillis == 0
                || !accessor.isLeftJoin()
                || settings.getJoinChangelog().isUpsertOutput) {
            return wrapWithAccessTimes(state);
        }
        matchFlags = new LookupMatchFlags(store, accessor, ttlMillis);
        return matchFlags.wrapRowState(wrapWithAccessTimes(state));
    }

    @Override
    public boolean interceptRow(int inputIndex, RowData row) throws IOException {
        return matchFlags != null
                && RowDataUtil.isRetractMsg(row)
                && matchFlags.removeIfMatchExpired();
    }

    private State wrapWithAccessTimes(State state) {
        LastAccessTimes times = accessTimes;
        if (times == null) {
            return state;
        }
        return new ForwardingValueState<Object>(state) {
            @Override
            protected void beforeRead() throws IOException {
                if (!times.refreshIfLive()) {
                    state.clear();
                }
            }

            @Override
            protected void beforeWrite(Object value) throws IOException {
                times.recordAccess();
            }

            @Override
            protected void beforeClear() {
                times.state.clear();
            }
        };
    }

    @Override
    public void initializeAccessTimes(ExpiringState state, long timerTimeMillis) throws Exception {
        if (accessTimes != null
                && state == accessTimes.state
                && store.getRawState(accessor.getStateName()).iterateLiveEntries().hasNext()) {
            accessTimes.state.update(true);
        }
    }

    @Override
    public Collection<String> getUntimestampedStateNames() {
        return accessTimes == null ? List.of() : List.of(accessor.getStateName());
    }

    @Override
    public List<StateCleaner> createCleaners() {
        String stateName = accessor.getStateName();
        return accessTimes == null
                ? List.of()
                : List.of(
                        OrphanSweeper.forViewOf(
                                accessTimes.state,
                                stateName,
                                store.requireState(stateName),
                                context));
    }

    /** Forwards the results that the row had when it was looked up, without another lookup. */
    @Override
    public void processRefresh(Refresh refresh) throws IOException {
        ValueState<Object> state = store.getOperatorState(accessor.getStateName());
        Object storedValue = state.value();
        if (storedValue == null) {
            // The row has either failed the filter before the lookup, or expired. Its result is
            // known only in the first case, so it must not reach a sink.
            if (keepAliveEmitter.policy.isNeeded(false)) {
                accessor.joinStoredRows(
                        refresh.row,
                        List.of(),
                        result -> keepAliveEmitter.emitKeepAlive(result, false));
            }
            return;
        }

        state.update(storedValue);
        List<RowData> rows = accessor.getStoredRows(storedValue);
        // Each record is forwarded, because Flink 1.20 keys the state by the lookup key, which many
        // input rows may share.
        if (keepAliveEmitter.policy.isNeeded(refresh.isRepeatable)
                && (refresh.isRepeatable
                        || rows.size() == 1
                        || keepAliveEmitter.tryBeginFanOut())) {
            accessor.joinStoredRows(
                    refresh.row,
                    rows,
                    result -> keepAliveEmitter.emitKeepAlive(result, refresh.isRepeatable));
        }
    }

    static final class Factory implements ExpiryStrategyFactory {
        @Override
        public BiFunction<StateContext, KeepAliveEmitter, ExpiryStrategy> inspectOperator(
                OperatorKind kind, Object operator) {
            LookupJoinAccessor accessor = new LookupJoinAccessor(operator);
            return (context, emitter) -> new LookupJoinExpiryStrategy(accessor, context, emitter);
        }
    }
}
