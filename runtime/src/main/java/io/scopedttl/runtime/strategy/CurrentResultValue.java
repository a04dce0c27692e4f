// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.flink.table.runtime.functions.aggregate.FirstValueWithRetractAggFunction.FirstValueWithRetractAccumulator;
import org.apache.flink.table.runtime.functions.aggregate.LastValueWithRetractAggFunction.LastValueWithRetractAccumulator;
import org.apache.flink.table.runtime.functions.aggregate.MaxWithRetractAggFunction.MaxWithRetractAccumulator;
import org.apache.flink.table.runtime.functions.aggregate.MinWithRetractAggFunction.MinWithRetractAccumulator;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * The views of MIN, MAX, FIRST_VALUE or LAST_VALUE over an updating input, whose result is one of
 * the stored values. That value's entry must live as long as its key, or its retraction would not
 * find it. The other values expire individually.
 */
abstract class CurrentResultValue {
    final Supplier<Object> accumulator;

    /** The view that the function scans for its next result value. */
    final ExpiringMapState<Object, Object> candidates;

    private long lastScanCount;

    private CurrentResultValue(
            Supplier<Object> accumulator, ExpiringMapState<Object, Object> candidates) {
        this.accumulator = accumulator;
        this.candidates = candidates;
    }

    static boolean isSupportedFunction(AggsHandleFunction handler, String function) {
        ThrowingRunnable.unchecked(() -> handler.setAccumulators(handler.createAccumulators()))
                .run();
        Object sample = AggregateFunctionAccessor.createAccumulatorReader(handler, function).get();
        return isMinOrMax(sample)
                || sample instanceof FirstValueWithRetractAccumulator
                || sample instanceof LastValueWithRetractAccumulator;
    }

    private static boolean isMinOrMax(Object accumulator) {
        return accumulator instanceof MaxWithRetractAccumulator
                || accumulator instanceof MinWithRetractAccumulator;
    }

    /**
     * Creates the instance for {@code function}, for which {@link #isSupportedFunction} must return
     * true.
     */
    static CurrentResultValue of(
            AggsHandleFunction handler, String function, ExpiringStateStore store) {
        Supplier<Object> accumulator =
                AggregateFunctionAccessor.createAccumulatorReader(handler, function);
        Function<String, ExpiringMapState<Object, Object>> views =
                field ->
                        store.requireState(
                                AggregateFunctionAccessor.formatViewStateName(function, field));
        return isMinOrMax(accumulator.get())
                ? new MinMaxValue(accumulator, views.apply("map"))
                : new FirstLastValue(
                        accumulator,
                        views.apply("orderToValueMap"),
                        views.apply("valueToOrderMap"));
    }

    /**
     * Returns true if {@code candidates} was scanned since the last call, in which case the result
     * value may have changed.
     */
    final boolean pollCandidatesScanned() {
        boolean wasScanned = lastScanCount != candidates.getScanCount();
        lastScanCount = candidates.getScanCount();
        return wasScanned;
    }

    abstract void refreshEntry(long timestamp) throws Exception;

    /** Called when the handler has received a key's accumulator. */
    void beginUpdate() {}

    /** Selects another result if the current one has been retracted since {@link #beginUpdate}. */
    void replaceIfRetracted() throws Exception {}

    void refreshRelatedEntries(String viewName, Object value) throws Exception {}

    /** MAX or MIN, with a count for each value. */
    private static final class MinMaxValue extends CurrentResultValue {
        /** A result that is known to have a positive count. */
        private @Nullable Object verifiedValue;

        MinMaxValue(Supplier<Object> accumulator, ExpiringMapState<Object, Object> counts) {
            super(accumulator, counts);
            // Flink stores the retraction of an expired value as a negative count. It would select
            // that
            // value as a result, and cancel the value's next insertion.
            counts.setWriteFilter((value, count) -> {
                if ((Long) count <= 0 && value.equals(verifiedValue)) {
                    verifiedValue = null;
                }
                return (Long) count > 0;
            });
        }

        private @Nullable Object getValue() {
            Object current = accumulator.get();
            return current instanceof MaxWithRetractAccumulator
                    ? ((MaxWithRetractAccumulator<?>) current).max
                    : ((MinWithRetractAccumulator<?>) current).min;
        }

        @Override
        void beginUpdate() {
            verifiedValue = getValue();
        }

        /**
         * Flink can select a value with a negative count from a mini-batch, or from a state that
         * stock Flink has written.
         */
        @Override
        void replaceIfRetracted() throws Exception {
            Object value = getValue();
            if (value != null && !value.equals(verifiedValue)) {
                Object count = candidates.get(value);
                if (count == null || (Long) count <= 0) {
                    selectValue();
                }
                verifiedValue = getValue();
            }
        }

        @SuppressWarnings("unchecked")
        private void selectValue() throws Exception {
            Object current = accumulator.get();
            boolean isMax = current instanceof MaxWithRetractAccumulator;
            Object selected = null;
            long valueCount = 0;
            for (Map.Entry<Object, Object> entry : candidates.entries()) {
                if ((Long) entry.getValue() > 0) {
                    valueCount++;
                    selected = MinMaxBatchCounts.selectResult(isMax, selected, entry.getKey());
                }
            }
            if (isMax) {
                ((MaxWithRetractAccumulator<Object>) current).max = selected;
                ((MaxWithRetractAccumulator<Object>) current).mapSize = valueCount;
            } else {
                ((MinWithRetractAccumulator<Object>) current).min = selected;
                ((MinWithRetractAccumulator<Object>) current).mapSize = valueCount;
            }
        }

        @Override
        void refreshEntry(long timestamp) throws Exception {
            Object value = getValue();
            if (value != null) {
                candidates.refreshEntry(value, timestamp);
            }
        }
    }

    /**
     * FIRST_VALUE or LAST_VALUE, with one view from arrival times to values and one from values to
     * arrival times.
     */
    private static final class FirstLastValue extends CurrentResultValue {
        private final ExpiringMapState<Object, Object> arrivalTimes;

        FirstLastValue(
                Supplier<Object> accumulator,
                ExpiringMapState<Object, Object> values,
                ExpiringMapState<Object, Object> arrivalTimes) {
            super(accumulator, values);
            this.arrivalTimes = arrivalTimes;
        }

        @Override
        void refreshRelatedEntries(String viewName, Object value) throws Exception {
            Object times = viewName.equals(arrivalTimes.name) ? arrivalTimes.get(value) : null;
            for (Object arrivalTime : times == null ? List.of() : (List<?>) times) {
                candidates.refreshIfLive(arrivalTime);
            }
        }

        @Override
        void refreshEntry(long timestamp) throws Exception {
            Object current = accumulator.get();
            boolean isFirstValue = current instanceof FirstValueWithRetractAccumulator;
            Object value =
                    isFirstValue
                            ? ((FirstValueWithRetractAccumulator<?>) current).firstValue
                            : ((LastValueWithRetractAccumulator<?>) current).lastValue;
            Long arrivalTime =
                    isFirstValue
                            ? ((FirstValueWithRetractAccumulator<?>) current).firstOrder
                            : ((LastValueWithRetractAccumulator<?>) current).lastOrder;
            // A value's own entry may have expired while it survived in the list of another value
            // from the same millisecond. Its entry is then recreated.
            if (value != null
                    && arrivalTime != null
                    && candidates.refreshEntry(arrivalTime, timestamp)
                    && !arrivalTimes.refreshEntry(value, timestamp)) {
                arrivalTimes.put(value, new ArrayList<>(List.of(arrivalTime)), timestamp);
            }
        }
    }
}
