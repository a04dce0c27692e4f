// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.join;

import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import java.util.Objects;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.table.runtime.util.StateConfigUtil;
import org.jspecify.annotations.Nullable;

/**
 * An auxiliary state of a join that maps 64-bit hashes to numbers. The caller chooses each entry's
 * timestamp, and reads refresh nothing.
 */
final class HashedState {
    final ExpiringMapState<Long, Long> entries;

    @SuppressWarnings("unchecked")
    private HashedState(ExpiringStateStore store, String name, long ttlMillis) throws Exception {
        MapStateDescriptor<Long, Long> descriptor =
                new MapStateDescriptor<>(name, LongSerializer.INSTANCE, LongSerializer.INSTANCE);
        descriptor.enableTimeToLive(StateConfigUtil.createTtlConfig(ttlMillis));
        entries =
                (ExpiringMapState<Long, Long>)
                        Objects.requireNonNull(store.createExpiringState(descriptor));
    }

    /** Creates the state, or returns null if {@code ttlMillis} is 0. */
    static @Nullable HashedState createIfExpiring(
            ExpiringStateStore store, String nameSuffix, long ttlMillis) throws Exception {
        String name = ExpiringStateStore.STATE_NAME_PREFIX + nameSuffix;
        return ttlMillis > 0 ? new HashedState(store, name, ttlMillis) : null;
    }

    @Nullable TtlValue<Long> findLiveEntry(long hash) throws Exception {
        TtlValue<Long> entry = entries.getRawEntry(hash);
        return entry == null || entry.getLastAccessTimestamp() < entries.getExpiryCutoff()
                ? null
                : entry;
    }

    /** Increments the number of {@code hash}, which counts the copies of a row. */
    void addCopy(long hash, long timestamp) throws Exception {
        TtlValue<Long> entry = findLiveEntry(hash);
        entries.put(hash, entry == null ? 1 : entry.getUserValue() + 1, timestamp);
    }

    /** Reverts one {@link #addCopy}, but not its timestamp. Returns the previous entry. */
    @Nullable TtlValue<Long> removeCopy(long hash) throws Exception {
        TtlValue<Long> entry = findLiveEntry(hash);
        if (entry != null && entry.getUserValue() > 1) {
            entries.put(hash, entry.getUserValue() - 1, entry.getLastAccessTimestamp());
        } else if (entry != null) {
            entries.remove(hash);
        }
        return entry;
    }
}
