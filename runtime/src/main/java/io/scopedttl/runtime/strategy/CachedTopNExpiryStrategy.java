// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.cleanup.StateCleaner;
import io.scopedttl.runtime.flink.TopNFunctionAccessor;
import io.scopedttl.runtime.flink.TopNFunctionAccessor.Strategy;
import io.scopedttl.runtime.memory.KeyTimestamps;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ForwardingMapState;
import io.scopedttl.runtime.state.ForwardingValueState;
import io.scopedttl.runtime.state.PinnedTimestamps;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The expiry strategy for a Top-N that stores only its ranked rows, and operates on a cache of
 * partitions. A partition is evicted when a period ends, so that its next row reloads it, which
 * refreshes all its rows and emits its keep-alive. {@link LargePartitions} are exempt.
 *
 * <p>If the rows of {@code rn <= 3} expired individually, those that were emitted would never be
 * retracted.
 */
public final class CachedTopNExpiryStrategy extends TopNExpiryStrategy {

    private long processingTimePeriodStart;
    private long expiryCutoff;
    private @Nullable ExpiringState rowState;

    /** Null unless the rows expire and N is a large constant. */
    private @Nullable LargePartitions largePartitions;

    /** Null while a refresh record is applied. */
    private @Nullable RowData inputRow;

    // The cache writes a partition long after its last row, so these fields store that row's time
    // for the TTL timestamp.
    private long lastProcessingTime;
    private final KeyTimestamps eventTimes;

    CachedTopNExpiryStrategy(
            TopNFunctionAccessor accessor,
            StateContext context,
            KeepAliveEmitter keepAliveEmitter) {
        super(accessor, context, keepAliveEmitter);
        eventTimes = new KeyTimestamps(context.budget.createShare());
    }

    @Override
    public RefreshPolicy getRefreshPolicy(String state) {
        return RefreshPolicy.SCAN;
    }

    @Override
    public State wrapForOperator(String name, State state) {
        if (!name.equals(accessor.strategy.stateName) || accessor.strategy == Strategy.FIRST_N) {
            return state;
        }
        if (state instanceof ExpiringState) {
            rowState = (ExpiringState) state;
            rowState.setTimeSource(this::getPartitionTime);
        }
        if (state instanceof MapState) {
            return new ForwardingMapState<RowData, Object>(state) {
                @Override
                public Iterator<Map.Entry<RowData, Object>> iterator() throws Exception {
                    return loadPartition(super.iterator()).iterator();
                }
            };
        }
        return new ForwardingValueState<RowData>(state) {
            @Override
            protected void afterRead(@Nullable RowData row) throws Exception {
                // A row that is about to be replaced needs no keep-alive.
                if (row != null
                        && recordLoadAndCheckKeepAlive()
                        && (inputRow == null || accessor.compareSortKeys(inputRow, row) >= 0)) {
                    emitRankedRows(List.of(row));
                }
            }
        };
    }

    @Override
    public void afterOpen() throws Exception {
        super.afterOpen();
        store.requireState(accessor.strategy.stateName);
        if (rowState instanceof MapState && accessor.lastRank > LargePartitions.MAX_UNPINNED_ROWS) {
            largePartitions = new LargePartitions(store, accessor, rowState);
        }
        if (accessor.strategy != Strategy.FIRST_N) {
            accessor.getCache().clear();
        }
    }

    @Override
    public List<StateCleaner> createCleaners() throws IOException {
        return largePartitions == null
                ? List.of()
                : List.of(largePartitions.pinnedKeys.createCleaner());
    }

    @Override
    public void beforeSavepoint() throws Exception {
        if (largePartitions != null) {
            largePartitions.pinnedKeys.beforeSavepoint();
        }
    }

    @Override
    void removeExpiredPinnedKey() throws Exception {
        if (largePartitions != null) {
            largePartitions.pinnedKeys.clearIfExpired();
        }
    }

    private boolean isCurrentKeyPinned() {
        return largePartitions != null && largePartitions.pinnedKeys.isPinned();
    }

    private long getPartitionTime() {
        if (isCurrentKeyPinned()) {
            return PinnedTimestamps.PINNED;
        }
        if (!context.clock.isEventTime()) {
            return lastProcessingTime;
        }
        long[] time = eventTimes.get(context.backend.getCurrentKey());
        return time == null ? context.clock.getAccessTime() : time[0];
    }

    @Override
    public void beforeCall() throws Exception {
        long periodStart = getProcessingTimePeriodStart();
        long now = rowState == null || eventTimePeriodMillis == 0 ? 0 : rowState.getExpiryCutoff();
        if (periodStart != processingTimePeriodStart
                || now != expiryCutoff
                || eventTimes.isFull()) {
            processingTimePeriodStart = periodStart;
            expiryCutoff = now;
            evictUnpinnedPartitions();
        }
    }

    private void evictUnpinnedPartitions() throws Exception {
        LargePartitions partitions = largePartitions;
        if (partitions == null) {
            evictCaches();
            return;
        }
        context.runPreservingCurrentKey(() -> {
            accessor.flushCache();
            accessor.getCache().entrySet().removeIf(entry -> !partitions.isPinned(entry));
        });
        eventTimes.clear();
    }

    @Override
    public void beforeSnapshot() throws Exception {
        context.runPreservingCurrentKey(accessor::flushCache);
    }

    @Override
    public void evictCaches() throws Exception {
        if (accessor.strategy != Strategy.FIRST_N) {
            context.runPreservingCurrentKey(accessor::flushCache);
            accessor.getCache().clear();
            eventTimes.clear();
        }
    }

    @Override
    boolean isCurrentKeyCached() {
        return accessor.strategy != Strategy.FIRST_N
                && accessor.getCache().containsKey(context.backend.getCurrentKey());
    }

    @Override
    public void beforeRow(RowData row) throws Exception {
        inputRow = row;
        if (accessor.strategy != Strategy.FIRST_N) {
            recordAccessTime();
        }
    }

    @Override
    public void processRefresh(Refresh refresh) throws Exception {
        inputRow = null;
        State state = store.getOperatorState(accessor.strategy.stateName);
        refreshRankEnd();
        if (accessor.strategy == Strategy.FIRST_N) {
            ((ValueState<?>) state).value();
            return;
        }
        recordAccessTime();
        // A cached partition has been loaded, and so refreshed, in this period.
        if (!isCurrentKeyCached() && !isCurrentKeyPinned()) {
            if (state instanceof ValueState) {
                ((ValueState<?>) state).value();
            } else if (isFirstRefreshInPeriod()) {
                ((MapState<?, ?>) state).iterator();
            }
        }
        if (accessor.strategy == Strategy.UPDATING && isRepeatRequired(refresh)) {
            repeatRankedRow(refresh);
        }
    }

    /** Lets Flink's function replace the stored row by itself, which yields its rank. */
    private void repeatRankedRow(Refresh refresh) throws Exception {
        RowData row =
                accessor.findUpdatableRow(
                        context.backend.getCurrentKey(),
                        refresh.row,
                        store.requireState(accessor.strategy.stateName));
        if (row != null) {
            refresh.runOperator(row, refresh::forwardResult);
        }
    }

    private void recordAccessTime() throws Exception {
        if (largePartitions != null && largePartitions.recordAccess()) {
            emitPinnedPartitionIfDue();
            return;
        }
        if (eventTimePeriodMillis > 0) {
            long time = keepAliveEmitter.getCurrentEventTime();
            long[] last = eventTimes.getOrCreate(context.backend.getCurrentKey(), 1, time);
            if (Epochs.getStartMillis(time, eventTimePeriodMillis) > last[0]) {
                evictCurrentPartition();
            }
            last[0] = Math.max(last[0], time);
            context.clock.recordLastAccess(last[0]);
        }
        if (processingTimePeriodMillis > 0) {
            lastProcessingTime = context.clock.getProcessingTime();
        }
        if (largePartitions != null) {
            Object cached = accessor.getCache().get(context.backend.getCurrentKey());
            largePartitions.pinIfLarge(
                    cached == null ? 0 : TopNFunctionAccessor.getRowCount(cached));
        }
    }

    /** Reads the partition only if the rate limit allows its keep-alive. */
    private void emitPinnedPartitionIfDue() throws Exception {
        if (!keepAliveEmitter.isEntryDue(0) || !keepAliveEmitter.tryBeginFanOut()) {
            return;
        }
        Object key = context.backend.getCurrentKey();
        Object cached = accessor.getCache().get(key);
        if (cached != null && accessor.strategy == Strategy.UPDATING) {
            accessor.flushPartition(key, cached);
        }
        ExpiringMapState<RowData, Object> state = store.requireState(accessor.strategy.stateName);
        List<RowData> rows = getRankedRows(state.getAllEntries().entrySet());
        emitRanks(rows, Math.min(rows.size(), accessor.lastRank));
    }

    private void evictCurrentPartition() throws IOException {
        Object key = context.backend.getCurrentKey();
        Object cached = accessor.getCache().remove(key);
        if (cached != null && accessor.strategy == Strategy.TOP_1) {
            store.<ValueState<Object>>requireState(accessor.strategy.stateName).update(cached);
        } else if (cached != null && accessor.strategy == Strategy.UPDATING) {
            accessor.flushPartition(key, cached);
        }
    }

    /**
     * Records that the current partition was loaded from state, and returns true if its keep-alive
     * is due.
     */
    private boolean recordLoadAndCheckKeepAlive() throws Exception {
        long[] time = eventTimes.get(context.backend.getCurrentKey());
        if (time != null) {
            time[0] = Math.max(time[0], keepAliveEmitter.getCurrentEventTime());
        }
        if (rowState == null) {
            return keepAliveEmitter.isEntryDue(0);
        }
        boolean isDue = keepAliveEmitter.isDueOnLoad(rowState.getLatestReadTimestamp());
        if (isDue && keepAliveEmitter.hasUsedTimestamp()) {
            long now = rowState.getWriteTimestamp();
            rowState.rewriteTimestamps(timestamp -> Math.max(timestamp, now));
        }
        return isDue;
    }

    @SuppressWarnings("unchecked")
    private List<Map.Entry<RowData, Object>> loadPartition(
            @Nullable Iterator<Map.Entry<RowData, Object>> stored) throws Exception {
        List<Map.Entry<RowData, Object>> partition = new ArrayList<>();
        while (stored != null && stored.hasNext()) {
            Map.Entry<RowData, Object> entry = stored.next();
            Object value = entry.getValue();
            // Copy the list: Flink 1.20 to 2.3 would cache the heap backend's instance, and mutate
            // it during an asynchronous snapshot.
            partition.add(
                    Map.entry(
                            entry.getKey(),
                            value instanceof List
                                    ? new ArrayList<>((List<RowData>) value)
                                    : value));
        }
        if (!partition.isEmpty() && !isCurrentKeyPinned() && recordLoadAndCheckKeepAlive()) {
            emitRankedRows(getRankedRows(partition));
        }
        if (largePartitions != null) {
            largePartitions.pinIfLarge(partition.size());
        }
        return partition;
    }

    @SuppressWarnings("unchecked")
    private List<RowData> getRankedRows(Collection<Map.Entry<RowData, Object>> partition) {
        List<RowData> rankedRows = new ArrayList<>();
        for (Map.Entry<RowData, Object> entry : accessor.sortByRank(partition)) {
            Object value = entry.getValue();
            rankedRows.addAll(
                    value instanceof List
                            ? (List<RowData>) value
                            : List.of(TopNFunctionAccessor.getRowAndTieRank(entry).f0));
        }
        return rankedRows;
    }
}
