// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.cleanup.StateCleaner;
import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.flink.NonTimeOverAccessor;
import io.scopedttl.runtime.flink.OverCleanupTimers;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ForwardingMapState;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The expiry strategy for OVER windows. A key has the same states as in an aggregate, but Flink
 * stores the views without TTL timestamps. Without {@link AggregateDataViews}, the values of {@code
 * COUNT(DISTINCT v) OVER (PARTITION BY k ORDER BY pt)} would never be removed. Only a window that
 * is not ordered by time can retract a result, so only that one sends keep-alives: for all rows of
 * a busy partition.
 *
 * <p>Most OVER windows clear entire keys with processing-time timers, which stay in use. Under
 * EVENT_TIME, TTL timestamps replace the timers.
 */
public final class OverExpiryStrategy extends AggregateExpiryStrategy {

    public final OverCleanupTimers cleanupTimers;
    private final List<OverDistinctValues> distinctSets = new ArrayList<>();

    /** Null if the window is ordered by time. */
    private @Nullable NonTimeOverAccessor results;

    private @Nullable CleanupTimer cleanupTimer;

    OverExpiryStrategy(
            AggregateFunctionAccessor accessor,
            StateContext context,
            KeepAliveEmitter keepAliveEmitter) {
        super(accessor, context, keepAliveEmitter);
        cleanupTimers = new OverCleanupTimers(accessor.operator);

        if (context.clock.isEventTime()) {
            accessor.disableCleanupTimers();
        }
    }

    @Override
    public Retention getRetention(String state) {
        return state.startsWith(ExpiringStateStore.STATE_NAME_PREFIX)
                        || (context.clock.isEventTime()
                                && !state.equals(AggregateFunctionAccessor.PENDING_ROWS_STATE_NAME))
                ? settings.getRetentions().get(0)
                : Retention.NEVER;
    }

    @Override
    @SuppressWarnings("unchecked")
    public State wrapForOperator(String name, State state) throws Exception {
        if (context.clock.isEventTime()
                && name.equals(AggregateFunctionAccessor.PENDING_ROWS_STATE_NAME)) {
            return wrapPendingRows(state);
        }
        if (!needsAccessTimes(name, state)) {
            return super.wrapForOperator(name, state);
        }
        distinctSets.add(new OverDistinctValues(name, (MapState<Object, Object>) state, store));
        return distinctSets.get(distinctSets.size() - 1);
    }

    /** Flink looks up the rows of a timestamp just before it adds them to the accumulator. */
    private State wrapPendingRows(State pendingRows) {
        return new ForwardingMapState<Long, Object>(pendingRows) {
            @Override
            public @Nullable Object get(Long rowTime) throws Exception {
                context.clock.beginReleasedRow(rowTime);
                return super.get(rowTime);
            }
        };
    }

    /** A bounded window removes a value when its last row leaves the window. */
    private boolean needsAccessTimes(String name, State state) {
        int distinctIndex = AggregateFunctionAccessor.parseDistinctIndex(name);
        return distinctIndex >= 0
                && state instanceof MapState
                && !(state instanceof ExpiringState)
                && accessor.isUnboundedOverTime()
                && !settings.getRetentions().get(0).isNever()
                && !settings.getListedDistinctIndexes().contains(distinctIndex);
    }

    @Override
    public void beforeRow(RowData row) throws Exception {
        if (results != null
                && keepAliveEmitter.isEntryDue(0)
                && keepAliveEmitter.tryBeginFanOut()) {
            results.forEachResult(null, result -> keepAliveEmitter.emitKeepAlive(result, false));
        }
    }

    /** For a repeated row, stock Flink emits its result again, and those of the rows after it. */
    @Override
    public void processRefresh(Refresh refresh) throws Exception {
        if (cleanupTimer != null) {
            postponeCleanupTimer(cleanupTimer);
        }
        beforeRow(refresh.row);
        if (results != null
                && refresh.isRepeatable
                && keepAliveEmitter.policy.hasRepeatConsumer()) {
            results.forEachResult(refresh.row, refresh::forwardResult);
        }
    }

    /** Adds an epoch to the retention, because the key's further rows in it cause no keep-alive. */
    private void postponeCleanupTimer(CleanupTimer timer) throws IOException {
        Retention retention = settings.getRetentions().get(0);
        Long oldTimeMillis = timer.getTimeMillis();
        long newTimeMillis =
                timer.service.currentProcessingTime()
                        + retention.getTtl().toMillis()
                        + Epochs.getLengthMillis(retention);
        if (oldTimeMillis != null && oldTimeMillis < newTimeMillis) {
            timer.rescheduleTimer(newTimeMillis);
        }
    }

    @Override
    public @Nullable CleanupTimer getCleanupTimer() {
        return cleanupTimer;
    }

    @Override
    public void initializeAccessTimes(ExpiringState state, long timerTimeMillis) throws Exception {
        for (OverDistinctValues set : distinctSets) {
            if (set.accessTimes == state) {
                set.initializeAccessTimes();
            }
        }
    }

    @Override
    public Collection<String> getUntimestampedStateNames() {
        return Stream.concat(
                        findCleanupTimeStateName().stream(),
                        distinctSets.stream().map(set -> set.name))
                .collect(Collectors.toList());
    }

    /** Returns the name of a state in which each key with an emitted result has an entry. */
    public String getKeyStateName() {
        return results == null
                ? AggregateFunctionAccessor.ACCUMULATOR_STATE_NAME
                : NonTimeOverAccessor.NEXT_ID_STATE_NAME;
    }

    /** Returns the name of the state with the time of each key's cleanup timer, if there is one. */
    public Optional<String> findCleanupTimeStateName() {
        return store.getStatesByName().keySet().stream()
                .filter(AggregateFunctionAccessor::isCleanupTimeState)
                .findAny();
    }

    @Override
    public List<StateCleaner> createCleaners() throws IOException {
        List<StateCleaner> cleaners = new ArrayList<>(super.createCleaners());
        distinctSets.forEach(set -> cleaners.add(set.createCleaner()));
        return cleaners;
    }

    @Override
    public void afterOpen() {
        results = NonTimeOverAccessor.create(accessor.operator);
        cleanupTimer =
                findCleanupTimeStateName()
                        .map(name -> new CleanupTimer(cleanupTimers.getTimerService(), store, name))
                        .orElse(null);
        if (context.clock.isEventTime()) {
            store.requireState(AggregateFunctionAccessor.ACCUMULATOR_STATE_NAME);
            if (store.getStatesByName().values().stream()
                    .anyMatch(state -> !(state instanceof ExpiringState))) {
                store.requireState(AggregateFunctionAccessor.PENDING_ROWS_STATE_NAME);
            }
        }
    }

    static final class Factory implements ExpiryStrategyFactory {
        @Override
        public BiFunction<StateContext, KeepAliveEmitter, ExpiryStrategy> inspectOperator(
                OperatorKind kind, Object operator) {
            AggregateFunctionAccessor accessor = new AggregateFunctionAccessor(kind, operator);
            return (context, emitter) -> new OverExpiryStrategy(accessor, context, emitter);
        }
    }
}
