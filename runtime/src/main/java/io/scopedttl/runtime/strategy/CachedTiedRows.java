// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.state.ForwardingMapState;
import io.scopedttl.runtime.state.StateContext;
import java.util.List;
import org.apache.flink.api.common.state.State;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a retracting Top-N on RocksDB, which Flink stores as one list for each sort key. The
 * recent lists with ties stay deserialized. Flink accesses this state only by sort key, so the
 * other methods bypass the cache.
 */
final class CachedTiedRows extends ForwardingMapState<RowData, List<RowData>> {
    final DeserializedValueCache<RowData, List<RowData>, Exception> cache;

    private final RowDataSerializer serializer;

    CachedTiedRows(StateContext context, State delegate, RowDataSerializer serializer) {
        super(delegate);
        this.serializer = serializer;
        cache = new DeserializedValueCache<>(context, this::writeRows);
    }

    private void writeRows(RowData sortKey, List<RowData> rows) throws Exception {
        // Flink changes the kind of a row that it emits, and finds a stored row by its kind too.
        rows.forEach(row -> row.setRowKind(RowKind.INSERT));
        super.put(sortKey, rows);
    }

    @Override
    public @Nullable List<RowData> get(RowData sortKey) throws Exception {
        List<RowData> rows = cache.getValue(sortKey);
        return rows == null ? super.get(sortKey) : rows;
    }

    @Override
    public void put(RowData sortKey, List<RowData> rows) throws Exception {
        if (rows.size() == 1) {
            cache.discardValue(sortKey);
            writeRows(sortKey, rows);
            return;
        }
        long sizeBytes = DeserializedValueCache.getHeapBytes(sortKey);
        for (RowData row : rows) {
            sizeBytes += DeserializedValueCache.getHeapBytes(serializer.toBinaryRow(row));
        }
        cache.putValue(sortKey, rows, sizeBytes);
    }

    @Override
    public void remove(RowData sortKey) throws Exception {
        cache.discardValue(sortKey);
        super.remove(sortKey);
    }
}
