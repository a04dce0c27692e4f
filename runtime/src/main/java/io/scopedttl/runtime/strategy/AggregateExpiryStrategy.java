// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.cleanup.StateCleaner;
import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.flink.Proxies;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.settings.BucketSettings;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.RefreshPolicy;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.table.runtime.generated.TableAggsHandleFunction;
import org.apache.flink.table.runtime.operators.bundle.KeyedMapBundleOperator;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/**
 * The expiry strategy for aggregates. A key's state consists of its accumulator, which each row
 * refreshes, and its {@link AggregateDataViews}. The keep-alive is the key's result.
 *
 * <p>If the views of {@code SELECT k, COUNT(DISTINCT v) FROM t GROUP BY k} outlived the
 * accumulator, a key that recurred with a known value would count 0.
 */
public class AggregateExpiryStrategy extends ExpiryStrategy {
    public final AggregateFunctionAccessor accessor;
    private final boolean comparesResults;
    private final AggregateRefresher refresher;

    /**
     * The accumulator column with the key's row count, or -1 if no expired row can be retracted.
     */
    private final int rowCountIndex;

    private final @Nullable SplitAggregateBuckets buckets;
    private @Nullable RetractionGuard guard;
    private @Nullable State accumulator;
    private @Nullable AggregateDataViews views;

    AggregateExpiryStrategy(
            AggregateFunctionAccessor accessor,
            StateContext context,
            KeepAliveEmitter keepAliveEmitter) {
        super(context, keepAliveEmitter);
        this.accessor = accessor;
        refresher = new AggregateRefresher(this);
        BucketSettings bucketSettings = settings.getBuckets();
        buckets = bucketSettings == null ? null : new SplitAggregateBuckets(this, bucketSettings);
        comparesResults =
                settings.getKind() == OperatorKind.GROUP_AGGREGATE
                        || settings.getKind() == OperatorKind.GLOBAL_AGGREGATE;
        boolean hasRowCount = comparesResults || settings.getKind() == OperatorKind.TABLE_AGGREGATE;
        rowCountIndex =
                hasRowCount && accessor.getRowCountIndex() >= 0 && getsUnmatchedRetractions()
                        ? accessor.getRowCountIndex()
                        : -1;
        if (comparesResults) {
            accessor.enableResultComparison(
                    refresher::wrapEqualiser,
                    handler -> wrapWithResultCopy(wrapWithGuard(handler)));
        }
        if (rowCountIndex >= 0) {
            guardRetractions();
        }
    }

    private boolean getsUnmatchedRetractions() {
        return context.getLastTtlMillis(0, AggregateFunctionAccessor.ACCUMULATOR_STATE_NAME) > 0
                || settings.isBehindExpiringJoin();
    }

    private void guardRetractions() {
        if (settings.getKind() == OperatorKind.TABLE_AGGREGATE) {
            accessor.wrapTableHandler(this::dropRetractionsOfAbsentKeys);
        } else if (settings.getKind() == OperatorKind.GLOBAL_AGGREGATE) {
            new GlobalBatchFunction(
                            accessor.operator,
                            rowCountIndex,
                            (segments, merger) ->
                                    Objects.requireNonNull(guard).setSegments(segments, merger))
                    .installInOperator();
        } else if (accessor.operator instanceof KeyedMapBundleOperator) {
            new OnePhaseBatchFunction(accessor.operator).installInOperator();
        }
    }

    private AggsHandleFunction wrapWithGuard(AggsHandleFunction handler) {
        if (rowCountIndex < 0) {
            return handler;
        }
        guard = new RetractionGuard(handler, rowCountIndex, settings.getSummedCountIndexes());
        return guard;
    }

    /** Without the retraction the row count stays zero, so Flink emits and stores nothing. */
    private TableAggsHandleFunction dropRetractionsOfAbsentKeys(TableAggsHandleFunction handler) {
        return Proxies.createProxy(
                TableAggsHandleFunction.class,
                handler,
                List.of("retract"),
                (arguments, retraction) ->
                        ((ValueState<?>) getAccumulator()).value() == null
                                ? null
                                : retraction.get());
    }

    /**
     * Wraps {@code handler} to copy each result if a user-defined function may mutate it later.
     * Otherwise the previous result would always equal the new one, and be retracted with the wrong
     * value.
     */
    private AggsHandleFunction wrapWithResultCopy(AggsHandleFunction handler) {
        RowType type = settings.getMutableResultType();
        if (type == null) {
            return handler;
        }
        RowDataSerializer resultSerializer = new RowDataSerializer(type);
        return Proxies.createProxy(
                AggsHandleFunction.class,
                handler,
                List.of("getValue"),
                (arguments, result) -> resultSerializer.copy((RowData) result.get()));
    }

    @Override
    public Retention getRetention(String state) {
        return comparesResults || state.startsWith(ExpiringStateStore.STATE_NAME_PREFIX)
                ? settings.getRetentions().get(0)
                : Retention.NEVER;
    }

    @Override
    public RefreshPolicy getRefreshPolicy(String state) {
        if (state.equals(AggregateFunctionAccessor.ACCUMULATOR_STATE_NAME)) {
            return comparesResults ? RefreshPolicy.WRITE_BACK : RefreshPolicy.NONE;
        }
        if (state.equals(BucketIndex.BUCKETS_STATE_NAME)) {
            return RefreshPolicy.SCAN;
        }
        // A row with a known DISTINCT value reads its entry without writing it.
        return RefreshPolicy.LOOKUP;
    }

    /**
     * Flink creates the accumulator state last, so all views are registered when this method
     * receives it.
     */
    @Override
    public State wrapForOperator(String name, State state) throws Exception {
        if (!name.equals(AggregateFunctionAccessor.ACCUMULATOR_STATE_NAME)) {
            return refresher.wrapView(name, state);
        }
        accumulator = state;
        if (!(state instanceof ExpiringValueState)) {
            return state;
        }
        @SuppressWarnings("unchecked")
        ExpiringValueState<RowData> expiring = (ExpiringValueState<RowData>) state;
        views = new AggregateDataViews(store, expiring, accessor.getHandler());
        if (guard != null) {
            guard.setResultValues(views.getResultValues());
        }
        return views.wrapAccumulator();
    }

    @Override
    public void afterOpen() throws Exception {
        if (comparesResults || settings.getKind() == OperatorKind.TABLE_AGGREGATE) {
            accumulator = store.requireState(AggregateFunctionAccessor.ACCUMULATOR_STATE_NAME);
        }
        if (buckets != null) {
            buckets.createIndex();
        }
    }

    @Override
    public void beforeRow(RowData row) throws Exception {
        if (buckets != null) {
            buckets.beforeRow(row);
        }
    }

    @Override
    public @Nullable BucketIndex getBucketIndex() {
        return buckets == null ? null : buckets.getIndex();
    }

    @Override
    public void processRefresh(Refresh refresh) throws Exception {
        if (buckets != null && GroupKeys.isGroupKey((RowData) context.backend.getCurrentKey())) {
            buckets.refreshGroup(refresher::refreshBucket);
        } else {
            refresher.processRefresh(refresh);
        }
    }

    State getAccumulator() {
        return Objects.requireNonNull(accumulator);
    }

    @Override
    public void beforeSavepoint() throws Exception {
        if (views != null) {
            views.beforeSavepoint();
        }
    }

    @Override
    public List<StateCleaner> createCleaners() throws IOException {
        return views == null ? List.of() : views.createCleaners();
    }

    /** Returns the views of the aggregate, or null if its accumulator never expires. */
    public @Nullable AggregateDataViews getViews() {
        return views;
    }

    /** Returns true if any entry of the view {@code stateName} may appear in the result. */
    public boolean isFullResultView(String stateName) {
        return AggregateDataViews.isFullResultView(stateName, accessor.getHandler(), settings);
    }

    static final class Factory implements ExpiryStrategyFactory {
        @Override
        public BiFunction<StateContext, KeepAliveEmitter, ExpiryStrategy> inspectOperator(
                OperatorKind kind, Object operator) {
            AggregateFunctionAccessor accessor = new AggregateFunctionAccessor(kind, operator);
            return (context, emitter) -> new AggregateExpiryStrategy(accessor, context, emitter);
        }
    }
}
