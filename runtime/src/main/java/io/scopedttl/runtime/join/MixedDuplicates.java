// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

import io.scopedttl.runtime.flink.JoinRowHasher;
import io.scopedttl.runtime.state.ExpiryClock;
import io.scopedttl.runtime.state.ForwardingMapState;
import java.util.Iterator;
import java.util.Map;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.FunctionUtils;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the state of an outer input without a unique key, in which all copies of a row share one
 * match count.
 *
 * <p>If a copy is added after the row's matches have expired, Flink resets that count to 0. At the
 * next match it would retract a null-padded result for each copy, although it has emitted none for
 * the older ones. Only for such a row, an auxiliary entry holds the number of those older copies.
 */
final class MixedDuplicates extends ForwardingMapState<RowData, Tuple2<Integer, Integer>> {
    /**
     * The match count that a scan shows for the older copies. Flink emits no null-padded result and
     * retracts none for it, and overwrites it when it reaches the newer copies.
     */
    private static final int EXPIRED_MATCHES = -2;

    private final HashedState matchedCopyCounts;
    private final ExpiryClock clock;
    private final JoinRowHasher hasher;

    // Flink reads each entry immediately before it writes it, and mutates it in between.
    private int previousCopyCount;
    private int previousMatchCount;

    MixedDuplicates(
            State rowState,
            HashedState matchedCopyCounts,
            ExpiryClock clock,
            JoinRowHasher hasher) {
        super(rowState);
        this.matchedCopyCounts = matchedCopyCounts;
        this.clock = clock;
        this.hasher = hasher;
    }

    /** Requires the hash of a row with several copies and a match count of 0. */
    int getMatchedCopyCount(long hash) throws Exception {
        TtlValue<Long> entry = matchedCopyCounts.findLiveEntry(hash);
        return entry == null ? 0 : entry.getUserValue().intValue();
    }

    @Override
    public @Nullable Tuple2<Integer, Integer> get(RowData row) throws Exception {
        Tuple2<Integer, Integer> counts = super.get(row);
        previousCopyCount = counts == null ? 0 : counts.f0;
        previousMatchCount = counts == null ? 0 : counts.f1;
        return counts;
    }

    @Override
    public void put(RowData row, Tuple2<Integer, Integer> counts) throws Exception {
        if (counts.f0 > 1 || previousCopyCount > 1) {
            updateMatchedCopyCount(row, counts);
        }
        super.put(row, counts);
    }

    private void updateMatchedCopyCount(RowData row, Tuple2<Integer, Integer> counts)
            throws Exception {
        boolean isAdded = counts.f0 > previousCopyCount;
        if (isAdded && previousMatchCount > 0 && counts.f1 == 0) {
            matchedCopyCounts.entries.put(
                    hasher.hashContent(row), (long) previousCopyCount, clock.getAccessTime());
            return;
        }
        // An entry at the second copy belongs to copies that have expired.
        boolean isObsolete = isAdded ? previousCopyCount == 1 : counts.f1 != 0;
        if (isAdded ? !isObsolete : previousMatchCount != 0) {
            return;
        }
        long hash = hasher.hashContent(row);
        int matchedCopyCount = getMatchedCopyCount(hash);
        if (matchedCopyCount > 0 && (isObsolete || matchedCopyCount >= counts.f0)) {
            matchedCopyCounts.entries.remove(hash);
            // Retractions remove the newer copies first, so only matched copies may be left.
            counts.f1 = isObsolete ? counts.f1 : Integer.valueOf(1);
        }
    }

    /** Returns two entries for a row with both kinds of copies, the older ones first. */
    @Override
    public Iterable<Map.Entry<RowData, Tuple2<Integer, Integer>>> entries() throws Exception {
        Iterable<Map.Entry<RowData, Tuple2<Integer, Integer>>> entries = super.entries();
        return () -> new SplittingIterator(entries.iterator());
    }

    private final class SplittingIterator
            implements Iterator<Map.Entry<RowData, Tuple2<Integer, Integer>>> {
        private final Iterator<Map.Entry<RowData, Tuple2<Integer, Integer>>> entries;
        private Map.@Nullable Entry<RowData, Tuple2<Integer, Integer>> newerCopies;

        SplittingIterator(Iterator<Map.Entry<RowData, Tuple2<Integer, Integer>>> entries) {
            this.entries = entries;
        }

        @Override
        public boolean hasNext() {
            return newerCopies != null || entries.hasNext();
        }

        @Override
        public Map.Entry<RowData, Tuple2<Integer, Integer>> next() {
            Map.Entry<RowData, Tuple2<Integer, Integer>> entry = newerCopies;
            newerCopies = null;
            return entry == null ? splitEntry(entries.next()) : entry;
        }

        private Map.Entry<RowData, Tuple2<Integer, Integer>> splitEntry(
                Map.Entry<RowData, Tuple2<Integer, Integer>> entry) {
            Tuple2<Integer, Integer> counts = entry.getValue();
            if (counts.f0 == 1 || counts.f1 != 0) {
                return entry;
            }
            RowData row = entry.getKey();
            int matchedCopyCount =
                    FunctionUtils.uncheckedFunction(MixedDuplicates.this::getMatchedCopyCount)
                            .apply(hasher.hashContent(row));
            if (matchedCopyCount == 0) {
                return entry;
            }
            newerCopies = Map.entry(row, Tuple2.of(counts.f0 - matchedCopyCount, 0));
            return Map.entry(row, Tuple2.of(matchedCopyCount, EXPIRED_MATCHES));
        }
    }
}
