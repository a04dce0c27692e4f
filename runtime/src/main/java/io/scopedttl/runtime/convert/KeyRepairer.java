// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.convert;

import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.strategy.AggregateExpiryStrategy;
import io.scopedttl.runtime.strategy.CachedTopNExpiryStrategy;
import io.scopedttl.runtime.strategy.ExpiryStrategy;
import io.scopedttl.runtime.strategy.LargePartitions;
import io.scopedttl.runtime.strategy.LookupJoinExpiryStrategy;
import io.scopedttl.runtime.strategy.OverExpiryStrategy;
import io.scopedttl.runtime.strategy.PinnedKeys;
import io.scopedttl.runtime.strategy.RetractingTopNExpiryStrategy;
import io.scopedttl.runtime.strategy.TemporalJoinExpiryStrategy;
import java.io.IOException;
import java.util.Map;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.util.function.SupplierWithException;

/**
 * Completes a change from or to never once the operator is open. Some entries expire by another
 * state than their own, so {@link StateConverter} has retained them.
 */
public final class KeyRepairer {
    private final StateConverter converter;
    private final ExpiryStrategy strategy;
    private final ExpiringStateStore store;
    private final RetiredStates retiredStates;

    public KeyRepairer(StateConverter converter, ExpiryStrategy strategy) {
        this.converter = converter;
        this.strategy = strategy;
        store = strategy.store;
        retiredStates = new RetiredStates(converter);
    }

    /** {@code wasEventTime} is true if the snapshot was taken under EVENT_TIME. */
    public void repairKeys(boolean wasEventTime) throws Exception {
        // An added timestamp does not show that its key has sent a keep-alive at that time.
        converter
                .findAddedTimestamp()
                .ifPresent(strategy.keepAliveEmitter::recordMigratedTimestamp);
        if (strategy instanceof AggregateExpiryStrategy) {
            removeOrphanedViews((AggregateExpiryStrategy) strategy);
        }
        if (strategy instanceof OverExpiryStrategy) {
            new OverWindowRepairer((OverExpiryStrategy) strategy, converter, retiredStates)
                    .repairKeys();
        } else if (strategy instanceof RetractingTopNExpiryStrategy) {
            TopNRepairer.repairPartitions(
                    (RetractingTopNExpiryStrategy) strategy, converter, retiredStates);
        } else if (strategy instanceof CachedTopNExpiryStrategy) {
            removeExpiredLargePartitions((CachedTopNExpiryStrategy) strategy);
        } else if (strategy instanceof TemporalJoinExpiryStrategy) {
            TemporalJoinRepairer.repairKeys(
                    (TemporalJoinExpiryStrategy) strategy, retiredStates, wasEventTime);
        } else if (strategy instanceof LookupJoinExpiryStrategy) {
            removeExpiredLookups();
        }
        retiredStates.dropAllStates();
    }

    /** Clears the views of each key that has lost its accumulator, which Flink registers last. */
    private void removeOrphanedViews(AggregateExpiryStrategy aggregate) throws Exception {
        String accumulatorName = AggregateFunctionAccessor.ACCUMULATOR_STATE_NAME;
        if (!converter.isStripped(accumulatorName)) {
            return;
        }
        ValueState<?> accumulator = store.requireState(accumulatorName);
        for (Map.Entry<String, State> view : store.getStatesByName().entrySet()) {
            if (view.getKey().equals(accumulatorName)) {
                break;
            }
            // Under a known schedule, only pinned entries have outlived their accumulator.
            if (converter.mayRetainExpiredEntries(view.getKey())
                    || aggregate.isFullResultView(view.getKey())) {
                clearKeys(view.getKey(), () -> accumulator.value() == null);
            }
        }
    }

    private void removeExpiredLargePartitions(CachedTopNExpiryStrategy topN) throws Exception {
        SupplierWithException<Boolean, IOException> isUnpinned =
                retiredStates.openExpiryTest(PinnedKeys.STATE_NAME);
        SupplierWithException<Boolean, IOException> isExpired =
                retiredStates.openExpiryTest(LargePartitions.STATE_NAME);
        if (isUnpinned != null && isExpired != null) {
            clearKeys(topN.accessor.strategy.stateName, () -> !isUnpinned.get() && isExpired.get());
        }
    }

    private void removeExpiredLookups() throws Exception {
        SupplierWithException<Boolean, IOException> isExpired = retiredStates.openKeyExpiryTest();
        if (isExpired != null) {
            for (String stateName : store.getStatesByName().keySet()) {
                clearKeys(stateName, isExpired);
            }
        }
    }

    private void clearKeys(String stateName, SupplierWithException<Boolean, IOException> condition)
            throws Exception {
        State state = store.requireState(stateName);
        store.context.forEachKey(
                stateName,
                () -> {
                    if (condition.get()) {
                        state.clear();
                    }
                });
    }
}
