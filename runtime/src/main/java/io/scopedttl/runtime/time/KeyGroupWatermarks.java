// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import io.scopedttl.runtime.flink.StateBackendAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.LongPrimitiveArraySerializer;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.OperatorStateBackend;

/**
 * The watermark by which each restored key group had expired its entries at an unaligned snapshot.
 *
 * <p>Subtasks have different watermarks at such a snapshot. After a rescale, a later watermark
 * would drop keys that in-flight rows still need, and an earlier one would make partially removed
 * keys live again. It is union state, which grows with the square of the parallelism, so aligned
 * snapshots omit it.
 */
public final class KeyGroupWatermarks {

    // The indexes in a subtask's entry. Checkpoints store the elements in this order.
    private static final int START_KEY_GROUP = 0;
    private static final int END_KEY_GROUP = 1;
    private static final int WATERMARK = 2;

    private final NavigableMap<Long, Long> watermarksByStartKeyGroup = new TreeMap<>();

    KeyGroupWatermarks(List<long[]> subtasks, KeyGroupRange range) {
        for (long[] subtask : subtasks) {
            if (subtask[START_KEY_GROUP] <= range.getEndKeyGroup()
                    && subtask[END_KEY_GROUP] >= range.getStartKeyGroup()) {
                watermarksByStartKeyGroup.put(subtask[START_KEY_GROUP], subtask[WATERMARK]);
            }
        }
    }

    /** Reads the watermarks of {@code range}, and removes them from the operator's state. */
    public static KeyGroupWatermarks readAndRemove(
            OperatorStateBackend backend, KeyGroupRange range) throws Exception {
        return new KeyGroupWatermarks(
                StateBackendAccessor.readAndRemoveState(backend, createDescriptor()), range);
    }

    /** Adds this subtask's watermark to the next snapshot, unless that is aligned. */
    public static void saveWatermark(
            OperatorStateBackend backend,
            KeyGroupRange range,
            long watermark,
            CheckpointOptions options)
            throws Exception {
        StateBackendAccessor.readAndRemoveState(backend, createDescriptor());
        if (!isAligned(options)) {
            backend.getUnionListState(createDescriptor())
                    .add(new long[] {range.getStartKeyGroup(), range.getEndKeyGroup(), watermark});
        }
    }

    /**
     * Returns true if no subtask has rows or watermarks in flight at a snapshot with these {@code
     * options}.
     */
    public static boolean isAligned(CheckpointOptions options) {
        return options.getAlignment() == CheckpointOptions.AlignmentType.ALIGNED
                && !options.isTimeoutable();
    }

    private static ListStateDescriptor<long[]> createDescriptor() {
        return new ListStateDescriptor<>(
                "scoped-ttl-watermarks", LongPrimitiveArraySerializer.INSTANCE);
    }

    /** Returns the watermarks in the range. It is empty if the snapshot has none. */
    public List<Long> getAll() {
        return new ArrayList<>(watermarksByStartKeyGroup.values());
    }

    /** Returns the watermark of {@code keyGroup}, or {@code fallback} if the snapshot has none. */
    public long getOrDefault(int keyGroup, long fallback) {
        Long start = watermarksByStartKeyGroup.floorKey((long) keyGroup);
        return start == null
                ? fallback
                : Objects.requireNonNull(watermarksByStartKeyGroup.get(start));
    }
}
