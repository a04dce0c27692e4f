// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.TopNFunctionAccessor;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.ForwardingMapState;
import io.scopedttl.runtime.state.ForwardingValueState;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SortedMap;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.jspecify.annotations.Nullable;

/**
 * The expiry strategy for a Top-N that stores all its rows, in a list for each sort key, and a
 * count for each list. A partition is reconciled once per epoch: the ranked rows are refreshed, and
 * the others expire together with their counts.
 *
 * <p>If a count outlived its rows, or the reverse, {@code rn <= 1} would retract a row that it
 * never emitted.
 */
public final class RetractingTopNExpiryStrategy extends TopNExpiryStrategy {
    private final OncePerPeriodFilter reconciliationFilter;
    private @Nullable TiedRowAges tiedRowAges;

    // Both are null unless the state is on RocksDB and never expires.
    private @Nullable CachedRankCounts cachedCounts;
    private @Nullable CachedTiedRows cachedRows;

    private boolean isRetraction;

    // The sort key of the list that the current retraction has written, and the number of rows left
    // in that list.
    private @Nullable RowData retractedSortKey;
    private long remainingRowCount;

    RetractingTopNExpiryStrategy(
            TopNFunctionAccessor accessor,
            StateContext context,
            KeepAliveEmitter keepAliveEmitter) {
        super(accessor, context, keepAliveEmitter);
        reconciliationFilter = new OncePerPeriodFilter(context.budget.createShare());
    }

    /**
     * Flink reads a list by its sort key to modify it, or to promote one of its rows into the rank
     * range.
     */
    @Override
    public RefreshPolicy getRefreshPolicy(String state) {
        return state.equals(accessor.strategy.stateName)
                        || state.equals(TopNFunctionAccessor.RANK_END_STATE_NAME)
                ? RefreshPolicy.LOOKUP
                : RefreshPolicy.NONE;
    }

    @Override
    public State wrapForOperator(String name, State state) {
        if (name.equals(accessor.strategy.stateName) && !(state instanceof ExpiringState)) {
            if (context.cache != null) {
                cachedRows = new CachedTiedRows(context, state, accessor.rowType.toRowSerializer());
            }
            // A row may have expired before a change to never.
            return new ForwardingMapState<RowData, List<RowData>>(
                    cachedRows == null ? state : cachedRows) {
                @Override
                public void put(RowData sortKey, List<RowData> list) throws Exception {
                    recordListWrite(sortKey, list);
                    super.put(sortKey, list);
                }
            };
        }
        if (!name.equals(TopNFunctionAccessor.COUNTS_STATE_NAME)) {
            return state;
        }
        if (context.cache != null && !(state instanceof ExpiringState)) {
            cachedCounts = new CachedRankCounts(context, state);
        }
        return new ForwardingValueState<SortedMap<RowData, Long>>(
                cachedCounts == null ? state : cachedCounts) {
            @Override
            protected void afterRead(@Nullable SortedMap<RowData, Long> counts) throws Exception {
                if (counts != null && state instanceof ExpiringValueState) {
                    reconcilePartitionIfDue(counts, (ExpiringValueState<?>) state);
                }
                if (counts != null && keepAliveEmitter.isDue(state, false)) {
                    emitRankedRows(getRankedRows(counts));
                }
            }

            /*
             * Corrects the count from the list's size, because Flink decrements it even if the
             * retracted row has expired.
             */
            @Override
            protected void beforeWrite(SortedMap<RowData, Long> counts) {
                if (retractedSortKey != null) {
                    counts.put(retractedSortKey, remainingRowCount);
                }
            }

            // Flink stores the empty map of a partition, which only a retention would remove.
            @Override
            protected void afterWrite(SortedMap<RowData, Long> counts) {
                if (counts.isEmpty() && !(state instanceof ExpiringState)) {
                    clear();
                    Optional.ofNullable(
                                    store.getStatesByName()
                                            .get(TopNFunctionAccessor.RANK_END_STATE_NAME))
                            .ifPresent(State::clear);
                }
            }
        };
    }

    @Override
    public void afterOpen() throws Exception {
        super.afterOpen();
        accessor.ignoreStoredRowKinds();
        store.requireState(TopNFunctionAccessor.COUNTS_STATE_NAME);
        if (store.requireState(accessor.strategy.stateName) instanceof ExpiringState) {
            tiedRowAges = new TiedRowAges(store, accessor.rowType.toRowSerializer());
            getRowLists()
                    .setWriteFilter((sortKey, list) -> {
                        recordListWrite(sortKey, list);
                        return true;
                    });
        }
    }

    private void recordListWrite(RowData sortKey, List<RowData> list) throws Exception {
        if (isRetraction) {
            retractedSortKey = sortKey;
            remainingRowCount = list.size();
        } else if (tiedRowAges != null) {
            tiedRowAges.recordAppendedRow(list);
        }
    }

    /** Requires a finite retention. */
    public ExpiringMapState<RowData, List<RowData>> getRowLists() {
        return store.requireState(accessor.strategy.stateName);
    }

    @Override
    public void beforeSnapshot() throws Exception {
        if (cachedCounts != null) {
            cachedCounts.cache.flush();
        }
        if (cachedRows != null) {
            cachedRows.cache.flush();
        }
    }

    @Override
    public void beforeRow(RowData row) {
        isRetraction = RowDataUtil.isRetractMsg(row);
        retractedSortKey = null;
    }

    @Override
    public void processRefresh(Refresh refresh) throws Exception {
        beforeRow(refresh.row);
        if (isFirstRefreshInPeriod()) {
            ValueState<SortedMap<RowData, Long>> state =
                    store.getOperatorState(TopNFunctionAccessor.COUNTS_STATE_NAME);
            SortedMap<RowData, Long> counts = state.value();
            if (counts != null) {
                refreshRankEnd();
                state.update(counts);
            }
        }
        RowData sortKey = accessor.getSortKey(refresh.row);
        int tieIndex = refreshRow(sortKey, refresh.row);
        if (tieIndex >= 0 && isRepeatRequired(refresh)) {
            long rank = countPrecedingRows(sortKey) + tieIndex + 1;
            if (rank >= accessor.firstRank && rank <= getLastRank()) {
                refresh.forwardResult(createResult(refresh.row, rank));
            }
        }
    }

    /**
     * Refreshes {@code row}, and returns its index among the rows with {@code sortKey}, or -1 if it
     * is not stored.
     */
    private int refreshRow(RowData sortKey, RowData row) throws Exception {
        TiedRowAges ages = tiedRowAges;
        if (ages == null) {
            return accessor.findRowIndex(readTiedRows(sortKey), row);
        }
        TtlValue<List<RowData>> list = getRowLists().getRawEntry(sortKey);
        int index = list == null ? -1 : accessor.findRowIndex(list.getUserValue(), row);
        if (index < 0 || !getRowLists().refreshIfLive(sortKey)) {
            return -1;
        }
        ages.resetAge(row);
        return index;
    }

    /**
     * Returns the number of rows that sort before {@code sortKey}, or any number that is at least
     * the last rank if there are that many.
     */
    private long countPrecedingRows(RowData sortKey) throws IOException {
        ValueState<SortedMap<RowData, Long>> state =
                cachedCounts == null
                        ? store.requireState(TopNFunctionAccessor.COUNTS_STATE_NAME)
                        : cachedCounts;
        SortedMap<RowData, Long> counts = state.value();
        long lastRank = getLastRank();
        if (counts == null) {
            return lastRank;
        }
        long rowCount = 0;
        for (Iterator<Long> values = counts.headMap(sortKey).values().iterator();
                values.hasNext() && rowCount < lastRank; ) {
            rowCount += values.next();
        }
        return rowCount;
    }

    private List<RowData> getRankedRows(SortedMap<RowData, Long> counts) throws Exception {
        long lastRank = getLastRank();
        List<RowData> rankedRows = new ArrayList<>();
        for (Iterator<RowData> keys = counts.keySet().iterator();
                keys.hasNext() && rankedRows.size() < lastRank; ) {
            rankedRows.addAll(readTiedRows(keys.next()));
        }
        return rankedRows;
    }

    private List<RowData> readTiedRows(RowData sortKey) throws Exception {
        MapState<RowData, List<RowData>> lists =
                cachedRows == null ? store.requireState(accessor.strategy.stateName) : cachedRows;
        return Objects.requireNonNullElse(lists.get(sortKey), List.of());
    }

    /**
     * Reconciles a partition once per epoch. Under event time it also does so when the watermark
     * enters a new epoch, since that expires rows regardless of the partition's timestamp.
     */
    private void reconcilePartitionIfDue(
            SortedMap<RowData, Long> counts, ExpiringValueState<?> state) throws Exception {
        long now = state.getWriteTimestamp();
        if ((context.clock.isEventTime()
                        && reconciliationFilter.isFirstAccess(
                                context.backend.getCurrentKey(), 0, state.getExpiryCutoff()))
                || !state.schedule.isSameEpoch(state.getLastReadTimestamp(), now)) {
            reconcilePartition(counts, state.getLastReadTimestamp(), now, state.getExpiryCutoff());
        }
    }

    /**
     * Moves the ranked rows to the epoch of {@code now}, removes the rows before {@code
     * expiryCutoff}, and corrects {@code counts}.
     */
    public void reconcilePartition(
            SortedMap<RowData, Long> counts, long lastAccessTime, long now, long expiryCutoff)
            throws Exception {
        ExpiringMapState<RowData, List<RowData>> lists = getRowLists();
        TiedRowAges ages = Objects.requireNonNull(tiedRowAges);
        long remainingRankCount = getLastRank();
        for (Iterator<Map.Entry<RowData, Long>> entries = counts.entrySet().iterator();
                entries.hasNext(); ) {
            Map.Entry<RowData, Long> count = entries.next();
            context.checkNotCancelled();
            TtlValue<List<RowData>> list = lists.getRawEntry(count.getKey());
            long timestamp =
                    list == null ? ExpiringState.NO_TIMESTAMP : list.getLastAccessTimestamp();
            List<RowData> liveRows = List.of();
            if (list != null && timestamp >= expiryCutoff) {
                liveRows =
                        ages.filterLiveRows(
                                list.getUserValue(),
                                remainingRankCount,
                                Math.min(lastAccessTime, timestamp),
                                now,
                                expiryCutoff);
            }
            long newTimestamp =
                    remainingRankCount > 0 || timestamp > now
                            ? lists.schedule.alignToEpoch(now, timestamp)
                            : timestamp;
            if (list != null && liveRows.isEmpty()) {
                context.metrics.recordExpiredEntry();
                lists.remove(count.getKey());
            } else if (list != null
                    && (newTimestamp != timestamp || liveRows != list.getUserValue())) {
                lists.put(count.getKey(), liveRows, newTimestamp);
            }
            if (liveRows.isEmpty()) {
                entries.remove();
            } else {
                count.setValue((long) liveRows.size());
                remainingRankCount -= liveRows.size();
            }
        }
    }
}
