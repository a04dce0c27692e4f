// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;

/**
 * Tracks the ages of rows with equal sort keys outside the rank range of a retracting Top-N.
 *
 * <p>Flink stores them as one list, which each appended row refreshes, so {@code ORDER BY status}
 * would retain all rows of an active partition. Their ages are in a separate state, which stock
 * Flink ignores.
 */
public final class TiedRowAges {
    public static final String STATE_NAME = ExpiringStateStore.STATE_NAME_PREFIX + "tied-rows";

    /**
     * Maps a row's hash to the milliseconds between its last occurrence and this entry's timestamp.
     * A row without an entry was added since the last reconciliation.
     */
    private final ExpiringMapState<Integer, Long> ages;

    private final RowDataSerializer serializer;

    @SuppressWarnings("unchecked")
    TiedRowAges(ExpiringStateStore store, RowDataSerializer serializer) throws Exception {
        this.serializer = serializer;
        MapStateDescriptor<Integer, Long> descriptor =
                new MapStateDescriptor<>(
                        STATE_NAME, IntSerializer.INSTANCE, LongSerializer.INSTANCE);
        ages =
                (ExpiringMapState<Integer, Long>)
                        Objects.requireNonNull(store.createExpiringState(descriptor));
    }

    /**
     * Marks the last row of {@code tiedRows} as new. The first row is reset when a second is
     * appended, because until then the list's timestamp determined its age.
     */
    void recordAppendedRow(List<RowData> tiedRows) throws Exception {
        if (tiedRows.size() == 2) {
            resetAge(tiedRows.get(0));
        }
        if (tiedRows.size() >= 2) {
            resetAge(tiedRows.get(tiedRows.size() - 1));
        }
    }

    void resetAge(RowData row) throws Exception {
        ages.remove(hashRow(row, serializer));
    }

    /**
     * Returns {@code tiedRows}, or a copy without the expired rows.
     *
     * @param rankedCount the number of leading rows that are within the rank range
     * @param lastAccessTime the arrival time of the rows added since the last call
     */
    List<RowData> filterLiveRows(
            List<RowData> tiedRows,
            long rankedCount,
            long lastAccessTime,
            long now,
            long expiryCutoff)
            throws Exception {
        if (tiedRows.size() == 1) {
            return tiedRows;
        }
        List<RowData> liveRows = new ArrayList<>();
        for (int i = 0; i < tiedRows.size(); i++) {
            int hash = hashRow(tiedRows.get(i), serializer);
            long lastSeenTime = i < rankedCount ? now : getLastSeenTime(hash, lastAccessTime);
            if (lastSeenTime >= expiryCutoff) {
                liveRows.add(tiedRows.get(i));
                ages.put(hash, now - lastSeenTime, now);
            }
        }
        return liveRows.size() == tiedRows.size() ? tiedRows : liveRows;
    }

    private long getLastSeenTime(int hash, long timeIfNew) throws Exception {
        TtlValue<Long> age = ages.getRawEntry(hash);
        return age == null ? timeIfNew : getLastSeenTime(age);
    }

    public static long getLastSeenTime(TtlValue<Long> age) {
        return age.getLastAccessTimestamp() - age.getUserValue();
    }

    public static int hashRow(RowData row, RowDataSerializer serializer) {
        BinaryRowData content = serializer.toBinaryRow(row).copy();
        content.setRowKind(RowKind.INSERT);
        return content.hashCode();
    }
}
