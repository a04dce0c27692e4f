// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.flink.TopNFunctionAccessor;
import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.strategy.CachedTopNExpiryStrategy;
import io.scopedttl.runtime.strategy.RetractingTopNExpiryStrategy;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.stream.Collectors;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.table.data.RowData;

/** Makes each partition of a Top-N consistent, after its rows have expired individually. */
final class TopNRealignment {

    private TopNRealignment() {}

    static void realignCachedPartition(CachedTopNExpiryStrategy strategy) throws Exception {
        List<ExpiringState> states =
                strategy.store.getExpiringStates().stream()
                        .filter(state -> !state.isAuxiliary())
                        .collect(Collectors.toList());
        long lastAccessTime = getLastAccessTime(states);
        for (ExpiringState state : states) {
            realignCachedState(strategy, state, lastAccessTime);
        }
    }

    private static void realignCachedState(
            CachedTopNExpiryStrategy strategy, ExpiringState state, long lastAccessTime)
            throws Exception {
        state.rewriteTimestamps(
                timestamp -> state.schedule.alignToEpoch(lastAccessTime, timestamp));
        TopNFunctionAccessor accessor = strategy.accessor;
        if (accessor.strategy == TopNFunctionAccessor.Strategy.UPDATING
                && state.name.equals(accessor.strategy.stateName)) {
            renumberTiedRows(accessor, strategy.store.requireState(state.name), lastAccessTime);
        }
    }

    private static long getLastAccessTime(List<ExpiringState> states) throws Exception {
        long lastAccessTime = ExpiringState.NO_TIMESTAMP;
        for (ExpiringState state : states) {
            lastAccessTime = Math.max(lastAccessTime, state.getLastAccessTime());
        }
        return lastAccessTime;
    }

    /**
     * Renumbers tied rows after some have expired. With a gap, Flink would assign a duplicate tie
     * rank to a new row, and fail.
     */
    private static void renumberTiedRows(
            TopNFunctionAccessor accessor, ExpiringMapState<RowData, Object> rows, long timestamp)
            throws Exception {
        RowData previous = null;
        int tieRank = 0;
        for (Map.Entry<RowData, Object> entry :
                accessor.sortByRank(rows.getAllEntries().entrySet())) {
            Tuple2<RowData, Integer> stored = TopNFunctionAccessor.getRowAndTieRank(entry);
            boolean isTied = previous != null && accessor.compareSortKeys(previous, stored.f0) == 0;
            tieRank = isTied ? tieRank + 1 : 1;
            previous = stored.f0;
            if (stored.f1 != tieRank) {
                rows.put(entry.getKey(), Tuple2.of(stored.f0, tieRank), timestamp);
            }
        }
    }

    static void realignRetractingPartition(RetractingTopNExpiryStrategy strategy) throws Exception {
        ExpiringValueState<SortedMap<RowData, Long>> state =
                strategy.store.requireState(TopNFunctionAccessor.COUNTS_STATE_NAME);
        TtlValue<SortedMap<RowData, Long>> counts = state.getRawEntry();
        long lastAccessTime =
                counts == null ? ExpiringState.NO_TIMESTAMP : counts.getLastAccessTimestamp();
        if (strategy.accessor.lastRank == 0) {
            ExpiringState rankEnd =
                    strategy.store.requireState(TopNFunctionAccessor.RANK_END_STATE_NAME);
            rankEnd.rewriteTimestamps(timestamp -> lastAccessTime);
        }
        strategy.getRowLists()
                .retainKeys(
                        sortKey -> counts != null && counts.getUserValue().containsKey(sortKey));
        if (counts != null) {
            strategy.reconcilePartition(
                    counts.getUserValue(),
                    lastAccessTime,
                    lastAccessTime,
                    ExpiringState.NO_TIMESTAMP);
            state.update(counts.getUserValue(), lastAccessTime);
        }
    }
}
