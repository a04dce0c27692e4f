// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import java.nio.ByteBuffer;
import java.util.Optional;
import org.apache.flink.runtime.state.StateSnapshotTransformer;
import org.apache.flink.runtime.state.StateSnapshotTransformer.StateSnapshotTransformFactory;
import org.apache.flink.runtime.state.ttl.TtlValue;

/**
 * Replaces {@link #PINNED} by a real timestamp while a savepoint is written, because stock Flink
 * would never expire such an entry. RocksDB transforms only canonical savepoints.
 */
public final class PinnedTimestamps implements StateSnapshotTransformFactory<Object> {
    /**
     * The timestamp of an entry that does not expire until its owner removes it. It is the last
     * millisecond of an epoch of any length, so rounding leaves it unchanged.
     */
    public static final long PINNED = (1L << 62) - 1;

    /** {@code PINNED} if no replacement is needed. RocksDB reads it on the snapshot's thread. */
    private volatile long replacement = PINNED;

    /** Sets the timestamp that pinned entries have in the snapshots that start from now on. */
    public void setReplacement(long timestamp) {
        replacement = timestamp;
    }

    @Override
    public Optional<StateSnapshotTransformer<Object>> createForDeserializedState() {
        long timestamp = replacement;
        return timestamp == PINNED
                ? Optional.empty()
                : Optional.of(entry ->
                        entry instanceof TtlValue
                                        && ((TtlValue<?>) entry).getLastAccessTimestamp() == PINNED
                                ? new TtlValue<>(((TtlValue<?>) entry).getUserValue(), timestamp)
                                : entry);
    }

    @Override
    public Optional<StateSnapshotTransformer<byte[]>> createForSerializedState() {
        long timestamp = replacement;
        return timestamp == PINNED
                ? Optional.empty()
                : Optional.of(entry ->
                        entry != null && ByteBuffer.wrap(entry).getLong() == PINNED
                                ? ByteBuffer.wrap(entry.clone()).putLong(timestamp).array()
                                : entry);
    }
}
