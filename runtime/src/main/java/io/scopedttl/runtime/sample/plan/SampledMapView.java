// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample.plan;

import io.scopedttl.runtime.sample.ValueAccessTracker;
import io.scopedttl.runtime.state.ForwardingMapState;
import org.apache.flink.api.common.state.State;
import org.jspecify.annotations.Nullable;

/** An aggregate's map view that reports each lookup and removal of a value to the sampler. */
final class SampledMapView extends ForwardingMapState<Object, Object> {
    private final int viewIndex;
    private @Nullable ValueAccessTracker tracker;

    SampledMapView(State state, int viewIndex) {
        super(state);
        this.viewIndex = viewIndex;
    }

    void setTracker(ValueAccessTracker valueTracker) {
        tracker = valueTracker;
    }

    @Override
    public @Nullable Object get(Object value) throws Exception {
        Object found = super.get(value);
        if (tracker != null) {
            tracker.onLookup(viewIndex, value, found != null);
        }
        return found;
    }

    @Override
    public void remove(Object value) throws Exception {
        super.remove(value);
        if (tracker != null) {
            tracker.onRemoval(viewIndex, value);
        }
    }
}
