// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.settings.BucketSettings;
import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.StateContext;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.mutable.MutableBoolean;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.writer.BinaryRowWriter;
import org.apache.flink.table.runtime.typeutils.AbstractRowDataSerializer;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * Lists the groups of a split aggregate that have rows in this subtask, and their buckets, so that
 * a bucket lives as long as its group is busy. The entries are stored under {@link GroupKeys}.
 */
public final class BucketIndex {
    static final String BUCKETS_STATE_NAME = ExpiringStateStore.STATE_NAME_PREFIX + "buckets";

    /** Has an entry for each group. */
    public final ExpiringValueState<Boolean> groups;

    private final ExpiringMapState<Object, Boolean> buckets;
    private final StateContext context;
    private final AbstractKeyedStateBackend<Object> backend;
    private final int bucketColumnCount;
    private final List<String> bucketStateNames;
    private final OncePerPeriodFilter filter;
    private final BinaryRowData incompleteFlagKey;

    /**
     * {@code bucketStateNames} are the states that a bucket keeps for its group. There may be none.
     */
    @SuppressWarnings("unchecked")
    BucketIndex(ExpiringStateStore store, BucketSettings settings, List<String> bucketStateNames)
            throws Exception {
        this.bucketStateNames = bucketStateNames;
        context = store.context;
        backend = (AbstractKeyedStateBackend<Object>) context.backend;
        bucketColumnCount = settings.bucketColumns.length;
        filter = new OncePerPeriodFilter(context.budget.createShare());
        groups = store.createFlagState(ExpiringStateStore.STATE_NAME_PREFIX + "groups");
        buckets =
                (ExpiringMapState<Object, Boolean>)
                        Objects.requireNonNull(
                                store.createExpiringState(
                                        new MapStateDescriptor<>(
                                                BUCKETS_STATE_NAME,
                                                backend.getKeySerializer(),
                                                BooleanSerializer.INSTANCE)));
        incompleteFlagKey = createGroupKey(createNullKey(), GroupKeys.FIRST_INCOMPLETE_FLAG_BUCKET);
    }

    private BinaryRowData createNullKey() {
        BinaryRowData key =
                new BinaryRowData(
                        ((AbstractRowDataSerializer<?>) (Object) backend.getKeySerializer())
                                .getArity());
        BinaryRowWriter writer = new BinaryRowWriter(key);
        for (int i = 0; i < key.getArity(); i++) {
            writer.setNullAt(i);
        }
        writer.complete();
        return key;
    }

    private BinaryRowData createGroupKey(Object key, int firstBucket) {
        BinaryRowData groupKey = ((BinaryRowData) key).copy();
        GroupKeys.selectBucket(
                groupKey,
                bucketColumnCount,
                firstBucket,
                backend.getNumberOfKeyGroups(),
                backend.getKeyGroupRange()::contains);
        return groupKey;
    }

    /**
     * Runs {@code action} with {@code key} as the current key, at no earlier time than that of the
     * current key.
     */
    private void runWithKey(Object key, ThrowingRunnable<Exception> action) throws Exception {
        long time = context.clock.getAccessTime();
        context.runWithKey(
                key,
                () -> {
                    context.clock.recordLastAccess(time);
                    action.run();
                });
    }

    void runWithGroupKey(ThrowingRunnable<Exception> action) throws Exception {
        runWithKey(createGroupKey(backend.getCurrentKey(), GroupKeys.FIRST_BUCKET), action);
    }

    private boolean isFirstAccessInEpoch() {
        return filter.isFirstAccess(
                backend.getCurrentKey(),
                0,
                Epochs.getStartMillis(context.clock.getAccessTime(), groups.schedule.epochMillis));
    }

    /** Adds the current key's bucket and group. */
    void addCurrentBucket() throws Exception {
        if (isFirstAccessInEpoch()) {
            Object bucket = backend.getCurrentKey();
            runWithGroupKey(() -> {
                setFlag(groups);
                if (!bucketStateNames.isEmpty() && !buckets.refreshIfLive(bucket)) {
                    buckets.put(bucket, true);
                }
            });
        }
    }

    /** Creates or refreshes the current key's entry in {@code flags}. */
    static void setFlag(ExpiringValueState<Boolean> flags) throws Exception {
        if (flags.value() == null) {
            flags.update(true);
        }
    }

    /**
     * Returns true if {@code flags} has an entry for the current key's group, and does not refresh
     * it.
     */
    boolean hasGroupFlag(ExpiringValueState<Boolean> flags) throws Exception {
        return hasFlag(flags, createGroupKey(backend.getCurrentKey(), GroupKeys.FIRST_BUCKET));
    }

    private boolean hasFlag(ExpiringValueState<Boolean> flags, Object key) throws Exception {
        MutableBoolean isLive = new MutableBoolean();
        context.runWithKey(key, () -> isLive.setValue(ClosedPeriodFilter.hasLiveValue(flags)));
        return isLive.isTrue();
    }

    /** Returns false if the current key's group certainly has no rows in this subtask. */
    boolean mayContainCurrentGroup() throws Exception {
        MutableBoolean isPresent = new MutableBoolean();
        runWithGroupKey(() -> isPresent.setValue(groups.value() != null));
        return isPresent.isTrue() || isIncomplete();
    }

    /** Returns true if {@link #groups} may lack a live group, after a restore. */
    boolean isIncomplete() throws Exception {
        return hasFlag(groups, incompleteFlagKey);
    }

    /**
     * Refreshes the current key's group, and runs {@code bucketRefresher} with each of its buckets
     * as the current key. Does so once in an epoch, although each upstream subtask requests it.
     */
    void refreshCurrentGroup(ThrowingRunnable<Exception> bucketRefresher) throws Exception {
        runWithGroupKey(() -> {
            if (!isFirstAccessInEpoch()) {
                return;
            }
            if (groups.value() == null && isIncomplete()) {
                groups.update(true);
            }
            for (Iterator<Object> keys = buckets.keys().iterator(); keys.hasNext(); ) {
                context.checkNotCancelled();
                Object bucket = keys.next();
                if (backend.getKeyGroupRange()
                        .contains(
                                KeyGroupRangeAssignment.assignToKeyGroup(
                                        bucket, backend.getNumberOfKeyGroups()))) {
                    runWithKey(bucket, bucketRefresher);
                } else {
                    // A rescale has moved the bucket to another subtask.
                    keys.remove();
                }
            }
        });
    }

    /**
     * Lists the restored buckets, if the snapshot has no index for this subtask's key groups. A
     * group can have rows without any state here, so for one retention all groups count as present.
     */
    public void rebuildFromState() throws Exception {
        long time = context.clock.getLatestAccessTime();
        context.runWithKey(incompleteFlagKey, () -> groups.update(true, time));
        for (String stateName : bucketStateNames) {
            try (Stream<Object> keys = context.streamKeys(stateName)) {
                for (Iterator<Object> iterator = keys.iterator(); iterator.hasNext(); ) {
                    context.checkNotCancelled();
                    Object bucket = iterator.next();
                    context.runWithKey(
                            createGroupKey(bucket, GroupKeys.FIRST_BUCKET),
                            () -> buckets.put(bucket, true, time));
                }
            }
        }
    }
}
