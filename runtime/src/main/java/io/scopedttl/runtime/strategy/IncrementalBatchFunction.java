// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.ForwardingBundleFunction;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Makes the incremental phase of a split aggregate skip an input while {@code isDropped} is true.
 */
final class IncrementalBatchFunction extends ForwardingBundleFunction<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private final transient BooleanSupplier isDropped;

    IncrementalBatchFunction(Object operator, BooleanSupplier isDropped) {
        super(operator);
        this.isDropped = isDropped;
    }

    @Override
    public @Nullable RowData addInput(@Nullable RowData accumulator, RowData input)
            throws Exception {
        return isDropped.getAsBoolean() ? accumulator : delegate.addInput(accumulator, input);
    }

    @Override
    public void finishBundle(Map<RowData, RowData> batch, Collector<RowData> out) throws Exception {
        batch.values().removeIf(Objects::isNull);
        Map<RowData, RowData> reinsertionsByKey = new HashMap<>();
        for (Map.Entry<RowData, RowData> entry : batch.entrySet()) {
            RowData reinsertions = MinMaxBatchCounts.extractReinsertions(entry.getValue());
            if (reinsertions != null) {
                reinsertionsByKey.put(entry.getKey(), reinsertions);
            }
        }
        delegate.finishBundle(batch, out);
        delegate.finishBundle(reinsertionsByKey, out);
    }
}
