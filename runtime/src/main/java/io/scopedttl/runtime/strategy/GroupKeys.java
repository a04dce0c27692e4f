// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import java.util.function.IntPredicate;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * Creates the keys that stand for a whole group of a split aggregate in one subtask. Such a key has
 * a bucket number that no hash produces, chosen so that Flink assigns the key to that subtask.
 *
 * <p>Savepoints and unaligned checkpoints store these keys.
 */
final class GroupKeys {
    static final int FIRST_BUCKET = Integer.MIN_VALUE;

    /** The first bucket of a refresh record that has the event time of an inserted row. */
    static final int FIRST_INSERTION_BUCKET = FIRST_BUCKET + (1 << 27);

    /**
     * The first bucket of the key whose entry says that a {@link BucketIndex} may be incomplete.
     */
    static final int FIRST_INCOMPLETE_FLAG_BUCKET = FIRST_BUCKET + (1 << 28);

    private GroupKeys() {}

    static boolean isGroupKey(RowData key) {
        int lastColumn = key.getArity() - 1;
        return !key.isNullAt(lastColumn) && key.getInt(lastColumn) < FIRST_BUCKET / 2;
    }

    static boolean isInsertionKey(RowData key) {
        return isGroupKey(key) && key.getInt(key.getArity() - 1) >= FIRST_INSERTION_BUCKET;
    }

    static void setBucket(BinaryRowData key, int bucketColumnCount, int bucket) {
        for (int i = key.getArity() - bucketColumnCount; i < key.getArity(); i++) {
            key.setInt(i, bucket);
        }
    }

    /**
     * Sets the lowest bucket from {@code firstBucket} on in {@code key} for which {@code
     * keyGroupFilter} accepts Flink's key group, and returns that bucket.
     */
    static int selectBucket(
            BinaryRowData key,
            int bucketColumnCount,
            int firstBucket,
            int keyGroupCount,
            IntPredicate keyGroupFilter) {
        for (int bucket = firstBucket; ; bucket++) {
            setBucket(key, bucketColumnCount, bucket);
            if (keyGroupFilter.test(KeyGroupRangeAssignment.assignToKeyGroup(key, keyGroupCount))) {
                return bucket;
            }
        }
    }
}
