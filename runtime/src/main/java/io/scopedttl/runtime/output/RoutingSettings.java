// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.output;

import io.scopedttl.runtime.settings.BucketSettings;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * Where refresh records enter and leave one operator. This depends on the plan's shape and not on
 * its retentions, so records that were in flight at a checkpoint are still recognized after a
 * change of hints.
 */
public final class RoutingSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The side outputs, followed by the main output. */
    final OutputRoute[] routes;

    /** Whether an UPDATE_BEFORE row precedes each repeated row. */
    final boolean emitsUpdateBefore;

    private final boolean receivesRefreshes;
    private List<BucketSettings> splitConsumers = List.of();
    private boolean hasSideEffects;

    public RoutingSettings(
            List<OutputRoute> routes, boolean emitsUpdateBefore, boolean receivesRefreshes) {
        this.routes = routes.toArray(OutputRoute[]::new);
        this.emitsUpdateBefore = emitsUpdateBefore;
        this.receivesRefreshes = receivesRefreshes;
    }

    public boolean isReceivingRefreshes() {
        return receivesRefreshes;
    }

    /**
     * Returns true if the operator calls a function that must run no more often than on stock
     * Flink.
     */
    public boolean hasSideEffects() {
        return hasSideEffects;
    }

    public RoutingSettings withSideEffects(boolean hasSideEffects) {
        RoutingSettings copy = withSplitConsumers(splitConsumers);
        copy.hasSideEffects = hasSideEffects;
        return copy;
    }

    public boolean isSendingRefreshes() {
        return Arrays.stream(routes).anyMatch(route -> route.keepAliveMode.hasRefreshRecords());
    }

    public RoutingSettings withSplitConsumers(List<BucketSettings> consumers) {
        RoutingSettings copy =
                new RoutingSettings(List.of(routes), emitsUpdateBefore, receivesRefreshes);
        copy.splitConsumers = List.copyOf(consumers);
        copy.hasSideEffects = hasSideEffects;
        return copy;
    }

    /** Returns the split aggregates that need a refresh record for each busy group. */
    public List<BucketSettings> getSplitConsumers() {
        return splitConsumers;
    }
}
