// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.flink.TopNFunctionAccessor;
import io.scopedttl.runtime.join.JoinHistory;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.strategy.AggregateDataViews;
import io.scopedttl.runtime.strategy.AggregateExpiryStrategy;
import io.scopedttl.runtime.strategy.CachedTopNExpiryStrategy;
import io.scopedttl.runtime.strategy.ExpiryStrategy;
import io.scopedttl.runtime.strategy.JoinExpiryStrategy;
import io.scopedttl.runtime.strategy.ProcessTableFunctionExpiryStrategy;
import io.scopedttl.runtime.strategy.RetractingTopNExpiryStrategy;
import io.scopedttl.runtime.strategy.TopNExpiryStrategy;
import java.util.List;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Selects what makes the entries of a key expire together again, after their timestamps have
 * changed.
 */
final class KeyRealignment {
    private KeyRealignment() {}

    /**
     * Returns true if an entry of {@code stateName} may get the later timestamp of another entry of
     * its key.
     */
    static boolean mayRaiseTimestamps(ExpiryStrategy strategy, String stateName) {
        if (strategy instanceof AggregateExpiryStrategy) {
            return !stateName.equals(AggregateFunctionAccessor.ACCUMULATOR_STATE_NAME)
                    && !stateName.startsWith(ExpiringStateStore.STATE_NAME_PREFIX);
        }
        return strategy instanceof ProcessTableFunctionExpiryStrategy
                || (strategy instanceof TopNExpiryStrategy
                        && !stateName.equals(TopNFunctionAccessor.COUNTS_STATE_NAME));
    }

    /**
     * Returns the action for the current key. Returns null if {@code strategy} has one entry for a
     * key, or entries that expire individually.
     *
     * @param mayContainExpiredEntries true if the snapshot's TTL is unknown
     */
    static @Nullable ThrowingRunnable<Exception> createAction(
            ExpiryStrategy strategy, boolean mayContainExpiredEntries) {
        List<ExpiringState> states = strategy.store.getExpiringStates();
        if (states.isEmpty()) {
            return null;
        }
        if (strategy instanceof AggregateExpiryStrategy) {
            AggregateDataViews views = ((AggregateExpiryStrategy) strategy).getViews();
            return views == null || views.getTimestampedViews().isEmpty()
                    ? null
                    : () -> AggregateRealignment.realignCurrentKey(views);
        } else if (strategy instanceof CachedTopNExpiryStrategy) {
            return states.size() == 1 && states.get(0) instanceof ValueState
                    ? null
                    : () ->
                            TopNRealignment.realignCachedPartition(
                                    (CachedTopNExpiryStrategy) strategy);
        } else if (strategy instanceof RetractingTopNExpiryStrategy) {
            return () ->
                    TopNRealignment.realignRetractingPartition(
                            (RetractingTopNExpiryStrategy) strategy);
        } else if (strategy instanceof ProcessTableFunctionExpiryStrategy) {
            List<ExpiringState> scopedStates =
                    ((ProcessTableFunctionExpiryStrategy) strategy).getScopedStates();
            return () ->
                    FunctionStateRealignment.realignCurrentKey(
                            scopedStates, mayContainExpiredEntries);
        } else if (strategy instanceof JoinExpiryStrategy) {
            JoinHistory history = ((JoinExpiryStrategy) strategy).history;
            return history.hasTombstones() ? history::rebuildTombstones : null;
        }
        return null;
    }
}
