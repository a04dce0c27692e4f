// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample.plan;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.flink.DeduplicateFunctionAccessor;
import io.scopedttl.runtime.sample.Sampler;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.ForwardingValueState;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.strategy.DeduplicationExpiryStrategy;
import org.apache.flink.api.common.state.State;
import org.jspecify.annotations.Nullable;

/** Tracks the keys of a deduplication or a normalizer, from their first or from their last row. */
final class DeduplicationSamplingPlan extends SamplingPlan {
    private final DeduplicationExpiryStrategy strategy;

    DeduplicationSamplingPlan(DeduplicationExpiryStrategy strategy) {
        super(strategy.store);
        this.strategy = strategy;
    }

    @Override
    boolean isClearedWithKey(String stateName) {
        return strategy.accessor.keepMode == DeduplicateFunctionAccessor.KeepMode.LAST_ARRIVAL;
    }

    /**
     * Reports the timestamps that a keep-first deduplication reads, unless keep-alives round them.
     */
    @Override
    State observeState(String stateName, State state) {
        if (!stateName.equals(DeduplicateFunctionAccessor.ROW_STATE_NAME)
                || strategy.getRefreshPolicy(stateName) != RefreshPolicy.NONE
                || store.context.settings.isReceivingKeepAlives()
                || !(state instanceof ExpiringValueState)) {
            return super.observeState(stateName, state);
        }
        ExpiringValueState<?> expiringState = (ExpiringValueState<?>) state;
        return new ForwardingValueState<Object>(state) {
            @Override
            protected void afterRead(@Nullable Object value) {
                if (sampler != null) {
                    sampler.onFirstRowLookup(expiringState.getLastReadTimestamp());
                }
            }
        };
    }

    @Override
    void registerTrackers(Sampler newSampler) {
        if (strategy.getRefreshPolicy(DeduplicateFunctionAccessor.ROW_STATE_NAME)
                == RefreshPolicy.NONE) {
            newSampler.trackFirstRows(getStateNamesExcept());
        } else if (store.context.settings.getKind() == OperatorKind.NORMALIZER) {
            newSampler.trackStoredKeys(getMarkerStateNames(), getStateNamesExcept());
        } else {
            super.registerTrackers(newSampler);
        }
    }
}
