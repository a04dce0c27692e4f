// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.ForwardingBundleFunction;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Makes the global phase of an aggregate over updates buffer {@link BatchSegments}, which its
 * {@link RetractionGuard} applies to the state.
 */
final class GlobalBatchFunction extends ForwardingBundleFunction<BatchSegments, RowData> {
    private static final long serialVersionUID = 1L;

    private final int rowCountIndex;
    private final transient BiConsumer<BatchSegments, BatchSegments.Accumulation> segmentsConsumer;
    private final transient BatchSegments.Accumulation adder = delegate::addInput;
    private final transient BatchSegments.Accumulation merger = this::mergeAccumulators;

    /**
     * {@code segmentsConsumer} receives a key's segments and the function that merges them, just
     * before they are merged into its state.
     */
    GlobalBatchFunction(
            Object operator,
            int rowCountIndex,
            BiConsumer<BatchSegments, BatchSegments.Accumulation> segmentsConsumer) {
        super(operator);
        this.rowCountIndex = rowCountIndex;
        this.segmentsConsumer = segmentsConsumer;
    }

    @Override
    public BatchSegments addInput(@Nullable BatchSegments previous, RowData input)
            throws Exception {
        BatchSegments segments = previous == null ? new BatchSegments() : previous;
        segments.addInput(
                input, input.getLong(ctx.currentKey().getArity() + rowCountIndex), adder, merger);
        return segments;
    }

    /** Flink's function expects a key before the accumulator, and reads none of its fields. */
    private RowData mergeAccumulators(@Nullable RowData target, RowData source) throws Exception {
        return delegate.addInput(target, new JoinedRowData(ctx.currentKey(), source));
    }

    @Override
    public void finishBundle(Map<RowData, BatchSegments> batch, Collector<RowData> out)
            throws Exception {
        for (Map.Entry<RowData, BatchSegments> entry : batch.entrySet()) {
            segmentsConsumer.accept(entry.getValue(), merger);
            finishKey(
                    entry.getKey(),
                    Objects.requireNonNullElse(entry.getValue().head, entry.getValue().tail),
                    out);
        }
    }
}
