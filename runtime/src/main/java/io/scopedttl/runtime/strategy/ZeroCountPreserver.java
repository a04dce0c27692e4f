// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.flink.Proxies;
import io.scopedttl.runtime.flink.StreamOperatorAccessor;
import io.scopedttl.runtime.settings.ExpirySettings;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.table.api.dataview.MapView;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RawValueData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.functions.aggregate.MaxWithRetractAggFunction.MaxWithRetractAccumulator;
import org.apache.flink.table.runtime.functions.aggregate.MinWithRetractAggFunction.MinWithRetractAccumulator;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;

/**
 * Forwards a value to the state even if its rows cancel out in a mini-batch.
 *
 * <p>In {@code COUNT(DISTINCT k)} over updates that leave k unchanged, the phases upstream of the
 * state would drop k, and it would expire while it is active. Instead they forward it with a count
 * of zero, which changes no result and refreshes its entry.
 */
public final class ZeroCountPreserver {
    private ZeroCountPreserver() {}

    /**
     * Makes {@code operator}, which must not be open yet, preserve zero counts. Does nothing unless
     * it is a phase of an aggregate with a finite retention.
     */
    public static void preserveZeroCounts(
            StreamOperator<RowData> operator, ExpirySettings settings, StreamConfig config) {
        OperatorKind kind = settings.getKind();
        if ((kind == OperatorKind.LOCAL_AGGREGATE
                        || kind == OperatorKind.INCREMENTAL_AGGREGATE
                        || kind == OperatorKind.GLOBAL_AGGREGATE)
                && !settings.getRetentions().get(0).isNever()) {
            ClassLoader loader =
                    StreamOperatorAccessor.getRuntimeContext(operator).getUserCodeClassLoader();
            TypeSerializer<RowData> serializer =
                    kind == OperatorKind.LOCAL_AGGREGATE
                            ? config.getTypeSerializerOut(loader)
                            : config.getTypeSerializerIn(0, loader);
            RowDataSerializer accumulatorSerializer = (RowDataSerializer) serializer;
            new AggregateFunctionAccessor(kind, operator)
                    .wrapBatchHandlers(handler -> wrapHandler(handler, accumulatorSerializer));
        }
    }

    /**
     * Wraps {@code handler} so that its new accumulators preserve zero counts. {@code
     * accumulatorSerializer} serializes the accumulators that one phase sends to the next.
     */
    private static AggsHandleFunction wrapHandler(
            AggsHandleFunction handler, RowDataSerializer accumulatorSerializer) {
        Map<String, Supplier<Object>> accumulators =
                AggregateFunctionAccessor.createAccumulatorReaders(handler);
        int distinctCount = AggregateFunctionAccessor.countDistinctViews(handler);
        if (accumulators.isEmpty() && distinctCount == 0) {
            return handler;
        }
        AtomicReference<AggsHandleFunction> proxy = new AtomicReference<>();
        Callable<RowData> factory = () -> Objects.requireNonNull(proxy.get()).createAccumulators();
        AggsHandleFunction wrapper =
                Proxies.createProxy(
                        AggsHandleFunction.class,
                        handler,
                        List.of("createAccumulators", "resetAccumulators"),
                        (arguments, delegate) -> {
                            GenericRowData newAccumulators = (GenericRowData) delegate.get();
                            if (newAccumulators != null) {
                                replaceDistinctViews(
                                        newAccumulators, distinctCount, accumulatorSerializer);
                                handler.setAccumulators(newAccumulators);
                            }
                            accumulators.forEach((function, reader) ->
                                    replaceMinMaxView(function, reader.get(), factory));
                            return newAccumulators == null ? null : handler.getAccumulators();
                        });
        proxy.set(wrapper);
        return wrapper;
    }

    private static void replaceDistinctViews(
            GenericRowData accumulators, int distinctCount, RowDataSerializer serializer) {
        int arity = accumulators.getArity();
        for (int i = 1; i <= distinctCount; i++) {
            int indexFromEnd = i;
            MapView<?, ?> view =
                    new ZeroPreservingMapView<>(() -> createZero(serializer, indexFromEnd, arity));
            accumulators.setField(arity - i, RawValueData.fromObject(view));
        }
    }

    private static Object createZero(RowDataSerializer serializer, int indexFromEnd, int arity) {

        return AggregateFunctionAccessor.hasArrayCounts(serializer, indexFromEnd)
                ? new long[arity]
                : (Object) 0L;
    }

    @SuppressWarnings("unchecked")
    private static void replaceMinMaxView(
            String function, Object accumulator, Callable<RowData> factory) {
        if (accumulator instanceof MaxWithRetractAccumulator) {
            ((MaxWithRetractAccumulator<Object>) accumulator).map =
                    new MinMaxBatchCounts(function, true, factory);
        } else if (accumulator instanceof MinWithRetractAccumulator) {
            ((MinWithRetractAccumulator<Object>) accumulator).map =
                    new MinMaxBatchCounts(function, false, factory);
        }
    }
}
