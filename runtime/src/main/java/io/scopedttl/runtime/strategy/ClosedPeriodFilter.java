// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.time.EventTime;
import io.scopedttl.runtime.time.PeriodKey;
import java.time.Instant;
import java.util.Objects;
import org.apache.flink.api.common.state.State;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which late rows an operator drops if its key has a period of the row's time. A row that
 * is more than the retention behind the watermark and finds no state would restart its period, and
 * overwrite the final result of that period.
 *
 * <p>A split aggregate drops a row before its first state, which would otherwise keep the row's
 * DISTINCT value. The key of that state is a bucket, so the decision uses the {@link BucketIndex},
 * in which each subtask then has every live group.
 */
public final class ClosedPeriodFilter {
    private static final Logger LOG = LoggerFactory.getLogger(ClosedPeriodFilter.class);

    private final ExpiryStrategy strategy;
    private final StateContext context;
    private final int periodColumn;
    private final long ttlMillis;
    private final Counter droppedRows;

    /**
     * Marks the keys that have accepted a late row; null without retractions. The retraction of a
     * key's only row removes its state, and the rest of that update must still be accepted.
     */
    private final @Nullable ExpiringValueState<Boolean> openPeriods;

    /** Null unless the keys are the buckets of a split aggregate. */
    private final @Nullable BucketIndex buckets;

    /** Marks the groups in {@link #buckets} that have had a row that was not late. */
    private final @Nullable ExpiringValueState<Boolean> onTimeGroups;

    /**
     * Returns null if the operator of {@code strategy}, which must be open, cannot tell whether a
     * key has state.
     */
    public static @Nullable ClosedPeriodFilter create(ExpiryStrategy strategy, PeriodKey periodKey)
            throws Exception {
        // An incremental phase stores DISTINCT values, and no accumulator.
        return strategy.settings.getKind() == OperatorKind.INCREMENTAL_AGGREGATE
                        && strategy.getBucketIndex() == null
                ? null
                : new ClosedPeriodFilter(strategy, periodKey);
    }

    private ClosedPeriodFilter(ExpiryStrategy strategy, PeriodKey periodKey) throws Exception {
        this.strategy = strategy;
        context = strategy.context;
        periodColumn = periodKey.column;
        ttlMillis = context.settings.getRetentions().get(0).getTtl().toMillis();
        droppedRows = context.metrics.group.counter(ExpiryMetrics.DROPPED_LATE_ROWS);
        openPeriods = periodKey.receivesRetractions ? createFlagState("open-periods") : null;
        buckets = strategy.getBucketIndex();
        onTimeGroups = buckets == null ? null : createFlagState("on-time-groups");
    }

    private ExpiringValueState<Boolean> createFlagState(String name) throws Exception {
        return strategy.store.createFlagState(
                ExpiringStateStore.STATE_NAME_PREFIX + name, ttlMillis);
    }

    /**
     * Returns true if {@code row} has a period, and its {@code time} is more than the retention
     * behind the clock. The subtotals of a ROLLUP have a null period.
     */
    public boolean isLate(RowData row, long time) {
        return time != EventTime.EARLIEST
                && time < getLatenessCutoff()
                && !row.isNullAt(periodColumn);
    }

    private long getLatenessCutoff() {
        return context.clock.getCurrentTime() - ttlMillis;
    }

    /** Adds the current group to this subtask if {@code refresh} reports a row that is not late. */
    public void beforeRefresh(Refresh refresh) throws Exception {
        if (buckets != null
                && GroupKeys.isInsertionKey((RowData) context.backend.getCurrentKey())
                && !isLate(refresh.row, refresh.eventTime)) {
            ExpiringValueState<Boolean> groups = buckets.groups;
            buckets.runWithGroupKey(() -> {
                BucketIndex.setFlag(groups);
                BucketIndex.setFlag(Objects.requireNonNull(onTimeGroups));
            });
        }
    }

    /**
     * Returns true if the current key or its group has state, so that it accepts the late {@code
     * record}. Refreshes none of that state, and may raise the timestamp of {@code record}.
     */
    public boolean tryAcceptLateRow(StreamRecord<RowData> record) throws Exception {
        if (buckets != null) {
            if (buckets.hasGroupFlag(Objects.requireNonNull(onTimeGroups))) {
                // The result must not be late for the second aggregate, because it can overtake
                // that of the bucket which opened the group.
                record.setTimestamp(getLatenessCutoff());
                return true;
            }
            // The result stays late, so the second aggregate drops it if the group has expired.
            if (buckets.hasGroupFlag(buckets.groups) || buckets.isIncomplete()) {
                return true;
            }
        }
        strategy.removeExpiredPinnedKey();
        if (!strategy.isCurrentKeyCached() && !hasLiveState()) {
            return false;
        }
        if (openPeriods != null) {
            openPeriods.update(true, context.clock.getCurrentTime());
        }
        return true;
    }

    /** Counts a dropped row with the event time {@code time}, and logs the first one. */
    public void recordDroppedRow(long time) {
        if (droppedRows.getCount() == 0) {
            LOG.warn(
                    "Dropped a row with the event time {}: it is more than the retention {} from {} behind the watermark {}, and its period has no state. Further rows are only counted, in the metric {}.",
                    Instant.ofEpochMilli(time),
                    context.settings.getRetentions().get(0),
                    context.settings.getSampling().retentionSource,
                    Instant.ofEpochMilli(context.clock.getCurrentTime()),
                    ExpiryMetrics.DROPPED_LATE_ROWS);
        }
        droppedRows.inc();
    }

    /**
     * A key expires atomically, so one entry represents it. Only an operator without value states
     * needs its map read; in any other, a map can have entries of a key that is gone.
     */
    private boolean hasLiveState() throws Exception {
        boolean hasValueState = false;
        ExpiringMapState<?, ?> rows = null;
        for (State state : strategy.store.getStatesByName().values()) {
            if (state instanceof ExpiringValueState) {
                hasValueState = true;
                if (hasLiveValue((ExpiringValueState<?>) state)) {
                    return true;
                }
            } else if (state instanceof ExpiringMapState) {
                rows = (ExpiringMapState<?, ?>) state;
            }
        }
        return (!hasValueState && rows != null && isLive(rows, rows.getFirstRawEntry()))
                || (openPeriods != null && hasLiveValue(openPeriods));
    }

    static boolean hasLiveValue(ExpiringValueState<?> state) throws Exception {
        return isLive(state, state.getRawEntry());
    }

    private static boolean isLive(ExpiringState state, @Nullable TtlValue<?> entry) {
        return entry != null && entry.getLastAccessTimestamp() >= state.getExpiryCutoff();
    }
}
