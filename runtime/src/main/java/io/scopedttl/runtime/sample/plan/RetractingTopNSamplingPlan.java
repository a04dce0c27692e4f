// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample.plan;

import io.scopedttl.runtime.flink.TopNFunctionAccessor;
import io.scopedttl.runtime.sample.Sampler;
import io.scopedttl.runtime.state.ForwardingValueState;
import io.scopedttl.runtime.strategy.RetractingTopNExpiryStrategy;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.State;

/** Tracks the partitions of a retracting Top-N, and the rows outside their rank range. */
final class RetractingTopNSamplingPlan extends SamplingPlan {
    private static final String COUNTS = TopNFunctionAccessor.COUNTS_STATE_NAME;

    private final TopNFunctionAccessor accessor;

    RetractingTopNSamplingPlan(RetractingTopNExpiryStrategy strategy) {
        super(strategy.store);
        this.accessor = strategy.accessor;
    }

    /** Flink never clears the counts of a partition without rows; it writes an empty map. */
    @Override
    State observeState(String stateName, State state) {
        if (!stateName.equals(COUNTS)) {
            return state;
        }
        return new ForwardingValueState<Map<?, ?>>(state) {
            @Override
            protected void afterWrite(Map<?, ?> counts) {
                if (counts.isEmpty()) {
                    reportKeyRemoved();
                }
            }
        };
    }

    @Override
    void registerTrackers(Sampler newSampler) {
        String rowsStateName = accessor.strategy.stateName;
        newSampler.trackKeys(List.of(COUNTS), getStateNamesExcept(rowsStateName));
        newSampler.trackListRows(rowsStateName, COUNTS, accessor::getSortKey);
    }
}
