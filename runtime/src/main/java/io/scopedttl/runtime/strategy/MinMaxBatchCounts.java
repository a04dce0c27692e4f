// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRawValueData;
import org.jspecify.annotations.Nullable;

/**
 * The counts of MIN or MAX in the accumulator of a mini-batch.
 *
 * <p>The net count of {@code -U 5, +U 5} is zero. If 5 has expired, the retraction is dropped and
 * the state must gain a 5. So this view also tracks each value's live count: its insertions that no
 * later retraction takes back. {@link #extractReinsertions} moves them to a second accumulator.
 */
final class MinMaxBatchCounts extends ZeroPreservingMapView<Object, Long> {
    /** Looks up a count in the state that an accumulator is merged into. */
    interface StoredCounts {
        long getCount(String function, Object value) throws Exception;
    }

    // The fields of Flink's accumulator for MIN or MAX with retractions.
    private static final int RESULT_FIELD = 0;
    private static final int VALUE_COUNT_FIELD = 1;
    private static final int VIEW_FIELD = 2;

    private final String function;
    private final boolean isMax;
    private final Callable<RowData> accumulatorFactory;

    /** The live counts that are both positive and greater than the net count. */
    private final Map<Object, Long> liveCounts = new HashMap<>();

    MinMaxBatchCounts(String function, boolean isMax, Callable<RowData> accumulatorFactory) {
        super(() -> 0L);
        this.function = function;
        this.isMax = isMax;
        this.accumulatorFactory = accumulatorFactory;
    }

    @Override
    public void put(Object value, Long count) {
        long previous = Objects.requireNonNullElse(getMap().put(value, count), 0L);
        if (previous < 0 || liveCounts.containsKey(value)) {
            long liveCount = liveCounts.getOrDefault(value, 0L) + count - previous;
            if (liveCount > Math.max(count, 0)) {
                liveCounts.put(value, liveCount);
            } else {
                liveCounts.remove(value);
            }
        }
    }

    /**
     * Removes the insertions that have cancelled an earlier retraction from {@code accumulator},
     * and returns an accumulator of them to merge after it, or null if there are none.
     */
    static @Nullable RowData extractReinsertions(RowData accumulator) throws Exception {
        return extractReinsertions(accumulator, (function, value) -> 0);
    }

    /** Extracts only the values of which {@code storedCounts} lacks a retracted row. */
    static @Nullable RowData extractReinsertions(RowData accumulator, StoredCounts storedCounts)
            throws Exception {
        GenericRowData reinsertions = null;
        for (int index = 0; index < accumulator.getArity(); index++) {
            MinMaxBatchCounts source = findView(((GenericRowData) accumulator).getField(index));
            if (source == null) {
                continue;
            }
            for (Map.Entry<Object, Long> live : source.liveCounts.entrySet()) {
                Object value = live.getKey();
                long retractedCount = live.getValue() - source.get(value);
                if (storedCounts.getCount(source.function, value) < retractedCount) {
                    if (reinsertions == null) {
                        reinsertions = (GenericRowData) source.accumulatorFactory.call();
                    }
                    source.getMap().put(value, -retractedCount);
                    addValue((GenericRowData) reinsertions.getField(index), value, live.getValue());
                }
            }
            source.liveCounts.clear();
        }
        return reinsertions;
    }

    private static void addValue(GenericRowData callAccumulator, Object value, long count) {
        MinMaxBatchCounts view = Objects.requireNonNull(findView(callAccumulator));
        view.put(value, count);
        callAccumulator.setField(VALUE_COUNT_FIELD, (long) view.getMap().size());
        callAccumulator.setField(
                RESULT_FIELD,
                selectResult(view.isMax, callAccumulator.getField(RESULT_FIELD), value));
    }

    /** Returns the maximum or minimum of {@code result}, which may be null, and {@code value}. */
    @SuppressWarnings("unchecked")
    static Object selectResult(boolean isMax, @Nullable Object result, Object value) {
        return result == null || ((Comparable<Object>) value).compareTo(result) > 0 == isMax
                ? value
                : result;
    }

    private static @Nullable MinMaxBatchCounts findView(@Nullable Object field) {
        if (!(field instanceof GenericRowData) || ((RowData) field).getArity() <= VIEW_FIELD) {
            return null;
        }
        Object raw = ((GenericRowData) field).getField(VIEW_FIELD);
        Object view =
                raw instanceof BinaryRawValueData
                        ? ((BinaryRawValueData<?>) raw).getJavaObject()
                        : null;
        return view instanceof MinMaxBatchCounts ? (MinMaxBatchCounts) view : null;
    }
}
