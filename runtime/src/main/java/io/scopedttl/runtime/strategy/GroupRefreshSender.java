// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.memory.MemoryShare;
import io.scopedttl.runtime.output.RoutingOutput;
import io.scopedttl.runtime.settings.BucketSettings;
import io.scopedttl.runtime.time.EventTime;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import org.apache.flink.api.common.TaskInfo;
import org.apache.flink.api.java.tuple.Tuple2;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.UpdatableRowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.jspecify.annotations.Nullable;

/**
 * Tells each subtask of a split aggregate, once in an epoch, that a group is busy. It runs in the
 * operator before that aggregate, because a subtask sees only the rows of its own buckets.
 *
 * <p>If the aggregate closes periods, the refresh record for an insertion has that row's own time,
 * from which each subtask's {@link ClosedPeriodFilter} tells whether the row has opened the group.
 */
public final class GroupRefreshSender {
    private final BucketSettings settings;
    private final RoutingOutput output;
    private final TtlTimeProvider processingTime;
    private final @Nullable EventTime eventTime;
    private final long epochMillis;
    private final OncePerPeriodFilter filter;
    private final RefreshRateLimiter rateLimiter;

    /** The subtask count and the key group count of each consumer of this task. */
    private final Set<Tuple2<Integer, Integer>> partitionings = new HashSet<>();

    public GroupRefreshSender(
            BucketSettings settings,
            RoutingOutput output,
            Environment environment,
            TtlTimeProvider processingTime,
            @Nullable EventTime eventTime,
            MemoryShare share) {
        this.settings = settings;
        this.output = output;
        this.processingTime = processingTime;
        this.eventTime = eventTime;
        epochMillis = Epochs.getLengthMillis(settings.retention);
        filter = new OncePerPeriodFilter(share);
        rateLimiter = new RefreshRateLimiter(epochMillis);
        for (ResultPartitionWriter writer : environment.getAllWriters()) {
            partitionings.add(
                    Tuple2.of(writer.getNumberOfSubpartitions(), writer.getNumTargetKeyGroups()));
        }
        partitionings.removeIf(counts -> counts.f0 > counts.f1);
        if (partitionings.isEmpty()) {
            TaskInfo task = environment.getTaskInfo();
            partitionings.add(
                    Tuple2.of(
                            task.getNumberOfParallelSubtasks(),
                            task.getMaxNumberOfParallelSubtasks()));
        }
    }

    /** Called after the operator has emitted {@code row}, or its keep-alive. */
    public void onRowEmitted(RowData row, boolean isInsertion) {
        long rowTime = eventTime == null ? EventTime.EARLIEST : eventTime.getCurrentTime(row);
        if (settings.closesPeriods && isInsertion) {
            long ownTime = Objects.requireNonNull(eventTime).getOutputTime(row);
            sendOncePerEpoch(row, GroupKeys.FIRST_INSERTION_BUCKET, ownTime, rowTime);
            if (ownTime == rowTime) {
                return;
            }
        }
        sendOncePerEpoch(row, GroupKeys.FIRST_BUCKET, rowTime, rowTime);
    }

    /**
     * {@code refreshTime} is less than {@code rowTime}, which is at least the watermark, only for a
     * late row.
     */
    private void sendOncePerEpoch(RowData row, int firstBucket, long refreshTime, long rowTime) {
        BinaryRowData key = selectKey(row);
        GroupKeys.setBucket(key, settings.bucketColumns.length, firstBucket);
        long time =
                settings.retention.hasOption(Retention.Option.EVENT_TIME)
                        ? rowTime
                        : processingTime.currentTimestamp();
        long lateEpoch =
                refreshTime < rowTime
                        ? Epochs.getStartMillis(refreshTime, epochMillis)
                        : Long.MIN_VALUE;
        if (filter.isFirstAccess(key, lateEpoch, Epochs.getStartMillis(time, epochMillis))
                && rateLimiter.tryAcquire(key.hashCode(), time)) {
            partitionings.forEach(
                    counts -> sendToSubtasks(row, key, firstBucket, refreshTime, counts));
        }
    }

    private BinaryRowData selectKey(RowData row) {
        try {
            return (BinaryRowData) settings.keySelector.getKey(row);
        } catch (Exception e) {
            throw new IllegalStateException("The key selector of a split aggregate failed", e);
        }
    }

    private void sendToSubtasks(
            RowData row,
            BinaryRowData key,
            int firstBucket,
            long refreshTime,
            Tuple2<Integer, Integer> partitioning) {
        int subtaskCount = partitioning.f0;
        int keyGroupCount = partitioning.f1;
        BitSet reachedSubtasks = new BitSet(subtaskCount);
        IntPredicate tryReachSubtask =
                keyGroup -> {
                    int subtask =
                            KeyGroupRangeAssignment.computeOperatorIndexForKeyGroup(
                                    keyGroupCount, subtaskCount, keyGroup);
                    boolean isNew = !reachedSubtasks.get(subtask);
                    reachedSubtasks.set(subtask);
                    return isNew;
                };
        int nextBucket = firstBucket;
        for (int i = 0; i < subtaskCount; i++) {
            int bucket =
                    GroupKeys.selectBucket(
                            key,
                            settings.bucketColumns.length,
                            nextBucket,
                            keyGroupCount,
                            tryReachSubtask);
            nextBucket = bucket + 1;
            UpdatableRowData refresh = new UpdatableRowData(row, row.getArity());
            for (int column : settings.bucketColumns) {
                refresh.setField(column, bucket);
            }
            rateLimiter.consumeToken();
            output.emitDerivedRefresh(refresh, refreshTime);
        }
    }
}
