// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample.plan;

import io.scopedttl.runtime.flink.StreamOperatorAccessor;
import io.scopedttl.runtime.sample.Sampler;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ForwardingValueState;
import io.scopedttl.runtime.state.LastAccessTimes;
import io.scopedttl.runtime.strategy.AggregateExpiryStrategy;
import io.scopedttl.runtime.strategy.DeduplicationExpiryStrategy;
import io.scopedttl.runtime.strategy.ExpiryStrategy;
import io.scopedttl.runtime.strategy.JoinExpiryStrategy;
import io.scopedttl.runtime.strategy.RetractingTopNExpiryStrategy;
import io.scopedttl.runtime.strategy.TemporalJoinExpiryStrategy;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.jspecify.annotations.Nullable;

/**
 * Selects the entries that the sampler tracks for an operator. This default tracks whole keys,
 * which each row refreshes. It serves each strategy that has no subclass.
 */
public class SamplingPlan {
    final ExpiringStateStore store;

    /** Null until the operator is open. */
    @Nullable Sampler sampler;

    SamplingPlan(ExpiringStateStore store) {
        this.store = store;
    }

    /**
     * Creates the plan for {@code strategy}, whose operator must not have created any state yet.
     */
    public static SamplingPlan install(ExpiryStrategy strategy) {
        SamplingPlan plan = selectPlan(strategy);
        strategy.store.setObserver(plan::observeState);
        return plan;
    }

    private static SamplingPlan selectPlan(ExpiryStrategy strategy) {
        if (strategy instanceof AggregateExpiryStrategy) {
            return new AggregateSamplingPlan((AggregateExpiryStrategy) strategy);
        } else if (strategy instanceof DeduplicationExpiryStrategy) {
            return new DeduplicationSamplingPlan((DeduplicationExpiryStrategy) strategy);
        } else if (strategy instanceof JoinExpiryStrategy) {
            return new JoinSamplingPlan((JoinExpiryStrategy) strategy);
        } else if (strategy instanceof RetractingTopNExpiryStrategy) {
            return new RetractingTopNSamplingPlan((RetractingTopNExpiryStrategy) strategy);
        } else if (strategy instanceof TemporalJoinExpiryStrategy) {
            return new TemporalJoinSamplingPlan(strategy.store);
        }
        return new SamplingPlan(strategy.store);
    }

    /** Starts sampling. The operator must be open. */
    public final Sampler startSampler(
            boolean isRestored, IntFunction<Supplier<Object>> channelReaders) {
        Sampler newSampler = new Sampler(store, isRestored, channelReaders);
        newSampler.runGuarded(() -> registerTrackers(newSampler));
        sampler = newSampler;
        return newSampler;
    }

    void registerTrackers(Sampler newSampler) {
        newSampler.trackKeys(getMarkerStateNames(), getStateNamesExcept());
    }

    /** Returns the states that have a live entry exactly while a key exists. */
    final List<String> getMarkerStateNames() {
        return store.getRawStates().containsKey(LastAccessTimes.STATE_NAME)
                ? List.of(LastAccessTimes.STATE_NAME)
                : getStateNamesExcept();
    }

    /**
     * Returns true if Flink clears {@code stateName} when a key has no rows left, and at no other
     * time.
     */
    boolean isClearedWithKey(String stateName) {
        return StreamOperatorAccessor.isMaterializedRowsState(stateName);
    }

    /** Returns {@code state}, or a wrapper that reports its accesses to the sampler. */
    State observeState(String stateName, State state) {
        if (!isClearedWithKey(stateName) || !(state instanceof ValueState)) {
            return state;
        }
        return new ForwardingValueState<Object>(state) {
            @Override
            protected void beforeWrite(Object value) {
                if (sampler != null) {
                    sampler.onKeyStored();
                }
            }

            @Override
            protected void beforeClear() {
                reportKeyRemoved();
            }
        };
    }

    final void reportKeyRemoved() {
        if (sampler != null) {
            sampler.onKeyRemoved();
        }
    }

    final List<String> getStateNamesExcept(String... excludedNames) {
        return store.getRawStates().keySet().stream()
                .filter(name -> !List.of(excludedNames).contains(name))
                .collect(Collectors.toList());
    }
}
