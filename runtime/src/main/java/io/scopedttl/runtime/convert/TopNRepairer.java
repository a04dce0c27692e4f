// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.convert;

import io.scopedttl.runtime.flink.TopNFunctionAccessor;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.strategy.RetractingTopNExpiryStrategy;
import io.scopedttl.runtime.strategy.TiedRowAges;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.function.LongPredicate;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.jspecify.annotations.Nullable;

/** Makes the counts of a retracting Top-N match its lists, after a change to never. */
final class TopNRepairer {
    private final RetractingTopNExpiryStrategy strategy;
    private final StateConverter converter;
    private final StateContext context;
    private final ValueState<SortedMap<RowData, Long>> countsState;
    private final MapState<RowData, List<RowData>> lists;
    private final RowDataSerializer rowSerializer;

    /** Null if the snapshot has no valid ages of tied rows. */
    private final @Nullable MapState<Integer, TtlValue<Long>> ages;

    private TopNRepairer(
            RetractingTopNExpiryStrategy strategy,
            StateConverter converter,
            RetiredStates retiredStates)
            throws Exception {
        this.strategy = strategy;
        this.converter = converter;
        context = strategy.store.context;
        countsState = strategy.store.requireState(TopNFunctionAccessor.COUNTS_STATE_NAME);
        lists = strategy.store.requireState(strategy.accessor.strategy.stateName);
        rowSerializer = strategy.accessor.rowType.toRowSerializer();
        ages =
                retiredStates.findSchedule(TiedRowAges.STATE_NAME) == null
                        ? null
                        : retiredStates.openMap(
                                TiedRowAges.STATE_NAME,
                                IntSerializer.INSTANCE,
                                LongSerializer.INSTANCE);
    }

    static void repairPartitions(
            RetractingTopNExpiryStrategy strategy,
            StateConverter converter,
            RetiredStates retiredStates)
            throws Exception {
        String listsName = strategy.accessor.strategy.stateName;
        if (!converter.isStripped(listsName)) {
            return;
        }
        TopNRepairer repairer = new TopNRepairer(strategy, converter, retiredStates);
        repairer.context.forEachKey(TopNFunctionAccessor.COUNTS_STATE_NAME, repairer::recountRows);
        // Under a known schedule, no list has outlived its count.
        if (converter.mayRetainExpiredEntries(listsName)) {
            repairer.context.forEachKey(listsName, repairer::removeUncountedLists);
        }
    }

    private void recountRows() throws Exception {
        SortedMap<RowData, Long> counts = countsState.value();
        long remainingRankCount = strategy.getLastRank();
        boolean isChanged = false;
        for (Iterator<Map.Entry<RowData, Long>> entries = counts.entrySet().iterator();
                entries.hasNext(); ) {
            context.checkNotCancelled();
            Map.Entry<RowData, Long> count = entries.next();
            int rowCount = removeExpiredRows(count.getKey(), remainingRankCount);
            remainingRankCount -= rowCount;
            isChanged |= rowCount != count.getValue();
            if (rowCount == 0) {
                entries.remove();
            } else {
                count.setValue((long) rowCount);
            }
        }
        if (counts.isEmpty()) {
            countsState.clear();
        } else if (isChanged) {
            countsState.update(counts);
        }
    }

    /** Returns the number of remaining rows, of which the first {@code rankedCount} all stay. */
    private int removeExpiredRows(RowData sortKey, long rankedCount) throws Exception {
        List<RowData> rows = Objects.requireNonNullElse(lists.get(sortKey), List.of());
        if (ages == null || rows.size() <= 1) {
            return rows.size();
        }
        LongPredicate isLive = converter.createLivenessTest(TiedRowAges.STATE_NAME);
        List<RowData> liveRows = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            context.checkNotCancelled();
            TtlValue<Long> age =
                    i < rankedCount
                            ? null
                            : ages.get(TiedRowAges.hashRow(rows.get(i), rowSerializer));
            if (age == null || isLive.test(TiedRowAges.getLastSeenTime(age))) {
                liveRows.add(rows.get(i));
            }
        }
        if (liveRows.isEmpty()) {
            lists.remove(sortKey);
        } else if (liveRows.size() < rows.size()) {
            lists.put(sortKey, liveRows);
        }
        return liveRows.size();
    }

    private void removeUncountedLists() throws Exception {
        SortedMap<RowData, Long> counts = countsState.value();
        if (counts == null) {
            lists.clear();
            return;
        }
        for (Iterator<RowData> sortKeys = lists.keys().iterator(); sortKeys.hasNext(); ) {
            context.checkNotCancelled();
            if (!counts.containsKey(sortKeys.next())) {
                sortKeys.remove();
            }
        }
    }
}
