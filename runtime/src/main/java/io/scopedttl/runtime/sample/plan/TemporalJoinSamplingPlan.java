// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample.plan;

import io.scopedttl.runtime.flink.TemporalJoinAccessor;
import io.scopedttl.runtime.sample.Sampler;
import io.scopedttl.runtime.state.ExpiringStateStore;

/** Tracks the keys of a temporal join from when it stores them until it clears them. */
final class TemporalJoinSamplingPlan extends SamplingPlan {
    TemporalJoinSamplingPlan(ExpiringStateStore store) {
        super(store);
    }

    @Override
    void registerTrackers(Sampler newSampler) {
        if (store.getStatesByName().containsKey(TemporalJoinAccessor.CLEANUP_TIME_STATE_NAME)) {
            newSampler.trackStoredKeys(getMarkerStateNames(), getStateNamesExcept());
        } else {
            super.registerTrackers(newSampler);
        }
    }

    @Override
    boolean isClearedWithKey(String stateName) {
        return stateName.equals(TemporalJoinAccessor.CLEANUP_TIME_STATE_NAME);
    }
}
