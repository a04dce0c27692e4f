// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.SortedMap;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The sort keys of a retracting Top-N on RocksDB, which Flink stores as one value. The maps of the
 * recent large partitions stay deserialized.
 */
final class CachedRankCounts implements ValueState<SortedMap<RowData, Long>> {
    /** A smaller map is cheap to serialize. */
    private static final int MIN_ENTRY_COUNT = 16;

    private final ValueState<SortedMap<RowData, Long>> state;
    final DeserializedValueCache<VoidNamespace, SortedMap<RowData, Long>, IOException> cache;

    @SuppressWarnings("unchecked")
    CachedRankCounts(StateContext context, State delegate) {
        state = (ValueState<SortedMap<RowData, Long>>) delegate;
        cache = new DeserializedValueCache<>(context, (none, counts) -> state.update(counts));
    }

    @Override
    public @Nullable SortedMap<RowData, Long> value() throws IOException {
        SortedMap<RowData, Long> counts = cache.getValue(VoidNamespace.INSTANCE);
        return counts == null ? state.value() : counts;
    }

    @Override
    public void update(SortedMap<RowData, Long> counts) throws IOException {
        if (counts.size() < MIN_ENTRY_COUNT) {
            cache.discardValue(VoidNamespace.INSTANCE);
            state.update(counts);
        } else {
            cache.putValue(
                    VoidNamespace.INSTANCE,
                    counts,
                    counts.size() * DeserializedValueCache.getHeapBytes(counts.firstKey()));
        }
    }

    @Override
    public void clear() {
        cache.discardValue(VoidNamespace.INSTANCE);
        state.clear();
    }
}
