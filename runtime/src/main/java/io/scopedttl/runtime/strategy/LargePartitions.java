// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.TopNFunctionAccessor;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.StateContext;
import java.util.List;
import java.util.Map;

/**
 * The partitions of a cached Top-N that are too large to be reloaded and rewritten in each period.
 * They are {@link PinnedKeys} that stay in Flink's cache, and expire by one access time each.
 */
public final class LargePartitions {
    public static final String STATE_NAME =
            ExpiringStateStore.STATE_NAME_PREFIX + "partition-access";

    /** A partition with more rows is pinned. */
    static final int MAX_UNPINNED_ROWS = 1000;

    final PinnedKeys pinnedKeys;
    private final StateContext context;
    private final TopNFunctionAccessor accessor;
    private final ExpiringValueState<Boolean> accessTimes;

    /** A read must refresh the states that {@code store} creates. */
    LargePartitions(ExpiringStateStore store, TopNFunctionAccessor accessor, ExpiringState rowState)
            throws Exception {
        this.context = store.context;
        this.accessor = accessor;
        accessTimes = store.createFlagState(STATE_NAME);
        pinnedKeys =
                new PinnedKeys(store, accessTimes, List.of(rowState), this::discardCachedPartition);
    }

    private void discardCachedPartition() {
        accessor.getCache().remove(context.backend.getCurrentKey());
    }

    /** Refreshes the current partition if it is large, and returns true if it is pinned. */
    boolean recordAccess() throws Exception {
        pinnedKeys.clearIfExpired();
        if (pinnedKeys.hasMarker()) {
            accessTimes.value();
            accessTimes.update(true);
        }
        return pinnedKeys.isPinned();
    }

    /**
     * Pins the current partition if its {@code rowCount} rows, which must be live, are too many.
     */
    void pinIfLarge(int rowCount) throws Exception {
        if (rowCount > MAX_UNPINNED_ROWS && !pinnedKeys.isPinned()) {
            pinnedKeys.pinEntries();
            accessTimes.update(true);
        }
    }

    /** Returns true if {@code cacheEntry}, a key and its partition in Flink's cache, is pinned. */
    boolean isPinned(Map.Entry<Object, Object> cacheEntry) {
        if (TopNFunctionAccessor.getRowCount(cacheEntry.getValue()) <= MAX_UNPINNED_ROWS) {
            return false;
        }
        context.backend.setCurrentKey(cacheEntry.getKey());
        return pinnedKeys.isPinned();
    }
}
