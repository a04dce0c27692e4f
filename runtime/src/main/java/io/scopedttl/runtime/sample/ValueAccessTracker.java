// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.hash.Fingerprints;
import io.scopedttl.usage.InputStateStats;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.jspecify.annotations.Nullable;

/**
 * Tracks entries that expire individually under an active key: the values of {@code COUNT(DISTINCT
 * v)}, the values below a maximum, and the rows outside the rank range of a retracting Top-N.
 */
public final class ValueAccessTracker extends EntryAccessTracker {
    private static final int MAX_SLOTS = 12_288;

    private final List<String> stateNames;
    private final BooleanSupplier isNewKey;

    /** Extracts the sort key under which a Top-N stores a row. Null for an aggregate. */
    private final @Nullable UnaryOperator<RowData> sortKeySelector;

    private final boolean readsAll;

    ValueAccessTracker(
            Sampler sampler,
            List<String> stateNames,
            @Nullable UnaryOperator<RowData> sortKeySelector,
            BooleanSupplier isNewKey) {
        super(sampler, sortKeySelector != null ? "rows" : "values", MAX_SLOTS, 0);
        this.stateNames = stateNames;
        this.sortKeySelector = sortKeySelector;
        readsAll =
                stateNames.stream()
                        .anyMatch(state -> AggregateFunctionAccessor.parseDistinctIndex(state) < 0);
        this.isNewKey = isNewKey;
        counters.setRestoredEntryCount(sampler.countRestoredEntries(stateNames));
    }

    @Override
    void onRow(int inputIndex, RowData row, long keyHash) throws Exception {
        if (sortKeySelector == null) {
            return;
        }
        long hash = Fingerprints.hashValue(keyHash, row);
        if (!table.isSampled(hash) || !sampler.hasTime()) {
            return;
        }
        int slot = table.findSlot(toEntryId(hash));
        if (RowDataUtil.isAccumulateMsg(row)) {
            addOrRefreshEntry(slot, hash);
            if (slot != SampleTable.ABSENT) {
                recordWrite(slot, context.clock.getAccessTime());
            }
        } else if (slot != SampleTable.ABSENT) {
            // The state is checked too, because a ranked row lives as long as its key.
            recordReaccess(
                    slot,
                    counters.hasExpired(table.getTime(slot))
                            && !sampler.sizeEstimator.containsRow(
                                    stateNames.get(0), sortKeySelector.apply(row), row),
                    true);
            table.remove(slot);
        }
    }

    @Override
    void onRefresh(int inputIndex, RowData row, long keyHash) {
        if (sortKeySelector != null) {
            refreshIfLive(Fingerprints.hashValue(keyHash, row));
        }
    }

    private void refreshIfLive(long hash) {
        int slot = table.findSlot(toEntryId(hash));
        if (slot != SampleTable.ABSENT
                && sampler.hasTime()
                && !counters.hasExpired(table.getTime(slot))) {
            recordReaccess(slot, false, false);
            table.refreshTime(slot, context.clock.getAccessTime());
        }
    }

    /**
     * Called when the operator has looked up {@code value} in the state whose index in {@code
     * stateNames} is {@code state}.
     */
    public void onLookup(int state, Object value, boolean isFound) {
        try {
            if (sampler.isRunning()) {
                recordLookup(state, value, isFound);
            }
        } catch (RuntimeException failure) {
            sampler.stopSampling(failure);
        }
    }

    private void recordLookup(int state, Object value, boolean isFound) {
        long hash = Fingerprints.hashValue(sampler.getCurrentKeyHash() + state, value);
        if (sampler.isRefreshing()) {
            refreshIfLive(hash);
        } else if (table.isSampled(hash) && sampler.hasTime()) {
            int slot = table.findSlot(toEntryId(hash));
            if (slot != SampleTable.ABSENT) {
                recordReaccess(
                        slot,
                        !isFound && counters.hasExpired(table.getTime(slot)),
                        sampler.isRetracting());
            } else if (isFound && sampler.isRestored) {
                counters.recordRestoredAccess(table.getWeight());
            }
            addOrRefreshEntry(slot, hash);
        }
    }

    public void onRemoval(int state, Object value) {
        sampler.runGuarded(() -> recordRemoval(state, value));
    }

    private void recordRemoval(int state, Object value) {
        long hash = Fingerprints.hashValue(sampler.getCurrentKeyHash() + state, value);
        int slot = table.isSampled(hash) ? table.findSlot(toEntryId(hash)) : SampleTable.ABSENT;
        if (slot != SampleTable.ABSENT) {
            table.remove(slot);
        }
    }

    private void recordReaccess(int slot, boolean isExpired, boolean isRetraction) {
        long now = context.clock.getAccessTime();
        long lastAccessTime = table.getTime(slot);
        double weight = table.getWeight(slot, now);
        recordReturn(slot, now, weight);
        counters.countIfExpired(lastAccessTime, weight);
        // If the whole key had expired, the loss is counted for the key and not for the value.
        if (isExpired && !isNewKey.getAsBoolean()) {
            counters.recordAccessAfterExpiry(weight);
            if (isRetraction) {
                counters.recordLostRetraction(weight);
            }
        }
    }

    private void addOrRefreshEntry(int slot, long hash) {
        sampler.sizeEstimator.offerCurrentKey(sampler.getCurrentKeyHash());
        if (slot == SampleTable.ABSENT) {
            int newSlot = table.add(toEntryId(hash), context.clock.getAccessTime());
            if (newSlot != SampleTable.ABSENT) {
                recordWrite(newSlot, context.clock.getAccessTime());
            }
        } else {
            table.refreshTime(slot, context.clock.getAccessTime());
        }
    }

    @Override
    List<InputStateStats> snapshotStatistics(long now) {
        counters.beginSnapshot();
        table.forEach(slot -> countSlot(table, slot, counters, now));
        double bytesPerEntry = sampler.sizeEstimator.getAverageStateSize(stateNames).bytesPerEntry;
        InputStateStats stats =
                createInputStats(counters, new AverageStateSize(1, bytesPerEntry), table.isExact());
        stats.readsAll = readsAll;
        return List.of(stats);
    }
}
