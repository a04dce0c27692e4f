// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.cleanup.StateCleaner;
import io.scopedttl.runtime.flink.TemporalJoinAccessor;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.LastAccessTimes;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.state.StateContext;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.jspecify.annotations.Nullable;

/**
 * The expiry strategy for temporal joins. A key has its versions and its waiting probe rows, and
 * each row of either input refreshes it, as on stock Flink. {@link TemporalJoinKeys} expires it.
 */
public final class TemporalJoinExpiryStrategy extends ExpiryStrategy {
    private static final int PROBE_INPUT_INDEX = 0;

    /** Limits the work for a refresh record if a key's versions are far ahead of the watermark. */
    private static final int MAX_SCANNED_VERSIONS = 1024;

    public final TemporalJoinAccessor accessor;

    /** Null if the keys never expire. */
    private final @Nullable TemporalJoinKeys keys;

    private @Nullable CleanupTimer cleanupTimer;

    TemporalJoinExpiryStrategy(
            TemporalJoinAccessor accessor,
            StateContext context,
            KeepAliveEmitter keepAliveEmitter) {
        super(context, keepAliveEmitter);
        this.accessor = accessor;
        keys =
                settings.getRetentions().get(0).isNever()
                        ? null
                        : new TemporalJoinKeys(store, accessor);
    }

    @Override
    public Retention getRetention(String state) {
        return state.equals(LastAccessTimes.STATE_NAME)
                ? settings.getRetentions().get(0)
                : Retention.NEVER;
    }

    @Override
    public RefreshPolicy getRefreshPolicy(String state) {
        return RefreshPolicy.LOOKUP;
    }

    @Override
    public State wrapForOperator(String name, State state) {
        return keys != null && name.equals(TemporalJoinAccessor.CLEANUP_TIME_STATE_NAME)
                ? keys.wrapCleanupTimes(state)
                : state;
    }

    @Override
    public void afterOpen() {
        if (keys != null) {
            accessor.redirectTimers(keys);
            cleanupTimer =
                    new CleanupTimer(
                            accessor.getTimerService(),
                            store,
                            TemporalJoinAccessor.CLEANUP_TIME_STATE_NAME);
        }
    }

    @Override
    public void initializeAccessTimes(ExpiringState state, long timerTimeMillis) throws Exception {
        Objects.requireNonNull(keys)
                .adoptCurrentKey(Objects.requireNonNull(cleanupTimer), timerTimeMillis);
    }

    @Override
    public Collection<String> getUntimestampedStateNames() {
        return keys == null ? List.of() : store.getStatesByName().keySet();
    }

    @Override
    public @Nullable CleanupTimer getCleanupTimer() {
        return cleanupTimer;
    }

    @Override
    public List<StateCleaner> createCleaners() {
        return keys == null ? List.of() : List.of(keys.createCleaner());
    }

    @Override
    public void beforeRow(RowData row) throws Exception {
        if (keys != null) {
            keys.refreshKey();
        }
    }

    @Override
    public void processRefresh(Refresh refresh) throws Exception {
        boolean isProbe = refresh.inputIndex == PROBE_INPUT_INDEX;
        if (keys != null) {
            if (keys.refreshKey()) {
                accessor.registerCleanupTimer();
            } else if (!isProbe) {
                // The row is the key's current version, which stock Flink would get again as data.
                // Storing it emits nothing.
                refresh.applyAsData();
            }
        }
        if (isProbe && keepAliveEmitter.policy.isNeeded(refresh.isRepeatable)) {
            if (accessor.isRowTime()) {
                forwardRowTimeResult(refresh);
            } else {
                // The probe row may have been joined with an earlier version, so the result must
                // not reach a sink.
                ValueState<RowData> version =
                        store.requireState(TemporalJoinAccessor.VERSIONS_STATE_NAME);
                forwardResult(refresh.row, version.value(), false);
            }
        }
    }

    /** Forwards the probe row's result, unless Flink may have discarded the row's version. */
    private void forwardRowTimeResult(Refresh refresh) throws Exception {
        MapState<Long, RowData> versions =
                store.requireState(TemporalJoinAccessor.VERSIONS_STATE_NAME);
        long probeTime = accessor.getProbeTime(refresh.row);
        Long versionTime = null;
        int versionCount = 0;
        for (long time : versions.keys()) {
            if (++versionCount > MAX_SCANNED_VERSIONS) {
                context.metrics.lossMetrics.recordSkippedKeepAlive();
                return;
            }
            if (time <= probeTime && (versionTime == null || time > versionTime)) {
                versionTime = time;
            }
        }
        if (versionTime == null && versionCount > 0) {
            return;
        }
        RowData version = versionTime == null ? null : versions.get(versionTime);
        ValueState<Long> releaseTimes =
                store.requireState(TemporalJoinAccessor.RELEASE_TIME_STATE_NAME);
        Long releaseTime = releaseTimes.value();
        boolean isReleased = releaseTime == null || releaseTime > probeTime;
        forwardResult(
                refresh.row,
                version != null && RowDataUtil.isAccumulateMsg(version) ? version : null,
                refresh.isRepeatable && isReleased);
    }

    private void forwardResult(RowData probeRow, @Nullable RowData version, boolean isRepeatable) {
        RowData result = accessor.joinRows(probeRow, version);
        if (result != null) {
            keepAliveEmitter.emitKeepAlive(result, isRepeatable);
        }
    }

    static final class Factory implements ExpiryStrategyFactory {
        @Override
        public BiFunction<StateContext, KeepAliveEmitter, ExpiryStrategy> inspectOperator(
                OperatorKind kind, Object operator) {
            TemporalJoinAccessor accessor = new TemporalJoinAccessor(operator);
            return (context, emitter) -> new TemporalJoinExpiryStrategy(accessor, context, emitter);
        }
    }
}
