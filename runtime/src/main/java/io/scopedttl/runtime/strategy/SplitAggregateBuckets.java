// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.settings.BucketSettings;
import io.scopedttl.runtime.state.ExpiringState;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Makes the buckets in the first aggregate of a split DISTINCT aggregate expire with their group.
 *
 * <p>Otherwise a busy group could not retract a maximum from an idle bucket, and {@code
 * LISTAGG(DISTINCT v)} would list a value of such a bucket again.
 */
final class SplitAggregateBuckets {
    private final AggregateExpiryStrategy strategy;
    private final BucketSettings settings;
    private final boolean isIncremental;

    /** The DISTINCT sets that the result lists. An incremental phase has no other state to keep. */
    private List<ExpiringState> listedSets = List.of();

    private @Nullable BucketIndex index;
    private boolean isRowDropped;

    SplitAggregateBuckets(AggregateExpiryStrategy strategy, BucketSettings settings) {
        this.strategy = strategy;
        this.settings = settings;
        isIncremental = strategy.settings.getKind() == OperatorKind.INCREMENTAL_AGGREGATE;
        if (settings.rowCountColumn >= 0) {
            new IncrementalBatchFunction(strategy.accessor.operator, () -> isRowDropped)
                    .installInOperator();
        }
    }

    /** Must be called once Flink's operator has created its states. */
    void createIndex() throws Exception {
        List<String> stateNames = List.of(AggregateFunctionAccessor.ACCUMULATOR_STATE_NAME);
        if (isIncremental) {
            listedSets =
                    strategy.store.getExpiringStates().stream()
                            .filter(state -> strategy.isFullResultView(state.name))
                            .collect(Collectors.toList());
            stateNames = listedSets.stream().map(state -> state.name).collect(Collectors.toList());
        }
        index = new BucketIndex(strategy.store, settings, stateNames);
    }

    BucketIndex getIndex() {
        return Objects.requireNonNull(index);
    }

    /**
     * An incremental phase has no accumulator, so the index tells if a retraction's group has
     * state.
     */
    void beforeRow(RowData row) throws Exception {
        isRowDropped =
                settings.rowCountColumn >= 0
                        && row.getLong(settings.rowCountColumn) <= 0
                        && !getIndex().mayContainCurrentGroup();
        if (!isRowDropped) {
            getIndex().addCurrentBucket();
        }
    }

    /**
     * Refreshes the current group. {@code accumulatorRefresher} refreshes the current key's
     * accumulator.
     */
    void refreshGroup(ThrowingRunnable<Exception> accumulatorRefresher) throws Exception {
        getIndex()
                .refreshCurrentGroup(
                        isIncremental ? this::refreshListedSets : accumulatorRefresher);
    }

    private void refreshListedSets() throws Exception {
        for (ExpiringState set : listedSets) {
            long expiryCutoff = set.getExpiryCutoff();
            long now = set.getWriteTimestamp();
            set.rewriteTimestamps(timestamp ->
                    timestamp < expiryCutoff
                            ? ExpiringState.NO_TIMESTAMP
                            : set.schedule.alignToEpoch(Math.max(now, timestamp), timestamp));
        }
    }
}
