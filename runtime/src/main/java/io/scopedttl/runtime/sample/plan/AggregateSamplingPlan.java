// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample.plan;

import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.sample.Sampler;
import io.scopedttl.runtime.sample.ValueAccessTracker;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.strategy.AggregateExpiryStrategy;
import io.scopedttl.runtime.strategy.OverExpiryStrategy;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.jspecify.annotations.Nullable;

/** Tracks an aggregate's keys, and the values that expire individually in its map views. */
final class AggregateSamplingPlan extends SamplingPlan {
    private static final String ACCUMULATOR = AggregateFunctionAccessor.ACCUMULATOR_STATE_NAME;

    private final AggregateExpiryStrategy strategy;

    /** Only the keys of an OVER window are tracked, and not its values. */
    private final boolean isOverWindow;

    private final Map<String, SampledMapView> sampledViews = new LinkedHashMap<>();

    AggregateSamplingPlan(AggregateExpiryStrategy strategy) {
        super(strategy.store);
        this.strategy = strategy;
        this.isOverWindow = strategy instanceof OverExpiryStrategy;
    }

    @Override
    boolean isClearedWithKey(String stateName) {
        return stateName.equals(ACCUMULATOR) && !isOverWindow;
    }

    @Override
    State observeState(String stateName, State state) {
        if (isOverWindow || !(state instanceof MapState)) {
            return super.observeState(stateName, state);
        }
        return sampledViews.computeIfAbsent(
                stateName, ignored -> new SampledMapView(state, sampledViews.size()));
    }

    @Override
    void registerTrackers(Sampler newSampler) {
        if (isOverWindow && strategy.accessor.isTimeRangeBounded()) {
            return;
        }
        sampledViews.keySet().removeIf(strategy::isFullResultView);
        State accumulator = store.getStatesByName().get(ACCUMULATOR);
        if (accumulator != null) {
            newSampler.trackKeys(
                    List.of(ACCUMULATOR),
                    getStateNamesExcept(sampledViews.keySet().toArray(String[]::new)));
        }
        if (!sampledViews.isEmpty()) {
            ValueAccessTracker tracker =
                    newSampler.trackValues(
                            List.copyOf(sampledViews.keySet()), () -> wasAbsent(accumulator));
            sampledViews.values().forEach(view -> view.setTracker(tracker));
        }
    }

    private static boolean wasAbsent(@Nullable State accumulator) {
        return accumulator instanceof ExpiringValueState
                && ((ExpiringValueState<?>) accumulator).getLastReadTimestamp()
                        == ExpiringState.NO_TIMESTAMP;
    }
}
