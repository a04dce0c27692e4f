// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.flink.ForwardingBundleFunction;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Makes the local phase of an aggregate over updates emit the {@link BatchSegments} of a key as two
 * accumulators. From one, a later phase could not drop the retraction of an expired row.
 */
public final class LocalBatchFunction extends ForwardingBundleFunction<BatchSegments, RowData> {
    private static final long serialVersionUID = 1L;

    private final TypeSerializer<RowData> inputSerializer;
    private final boolean emitsHeadsFirst;
    private final transient BatchSegments.Accumulation adder = delegate::addInput;
    private final transient BatchSegments.Accumulation merger = this::mergeAccumulators;
    private transient @Nullable AggsHandleFunction handler;

    /**
     * @param operator must not be open yet
     * @param emitsHeadsFirst true if the keys are buckets. An update can move a row to another
     *     bucket, and its retraction must arrive first.
     */
    public LocalBatchFunction(
            Object operator, TypeSerializer<RowData> inputSerializer, boolean emitsHeadsFirst) {
        super(operator);
        this.emitsHeadsFirst = emitsHeadsFirst;
        this.inputSerializer = inputSerializer;
        new AggregateFunctionAccessor(OperatorKind.LOCAL_AGGREGATE, operator)
                .wrapBatchHandlers(code -> {
                    handler = code;
                    return code;
                });
    }

    @Override
    public BatchSegments addInput(@Nullable BatchSegments previous, RowData input)
            throws Exception {
        BatchSegments segments = previous == null ? new BatchSegments() : previous;
        boolean isInsertion = RowDataUtil.isAccumulateMsg(input);
        if (isInsertion && segments.isAtEndOfHead()) {
            segments.deferInsertion(inputSerializer.copy(input));
        } else {
            segments.addInput(input, isInsertion ? 1 : -1, adder, merger);
        }
        return segments;
    }

    private RowData mergeAccumulators(@Nullable RowData target, RowData source) throws Exception {
        AggsHandleFunction code = Objects.requireNonNull(handler);
        code.setAccumulators(target);
        code.merge(source);
        return code.getAccumulators();
    }

    @Override
    public void finishBundle(Map<RowData, BatchSegments> batch, Collector<RowData> out)
            throws Exception {
        for (Map.Entry<RowData, BatchSegments> entry : batch.entrySet()) {
            BatchSegments segments = entry.getValue();
            segments.completeTail(adder);
            emitSegment(entry.getKey(), segments.head, out);
            if (!emitsHeadsFirst) {
                emitSegment(entry.getKey(), entry.getValue().tail, out);
            }
        }
        if (emitsHeadsFirst) {
            for (Map.Entry<RowData, BatchSegments> entry : batch.entrySet()) {
                emitSegment(entry.getKey(), entry.getValue().tail, out);
            }
        }
    }

    private void emitSegment(RowData key, @Nullable RowData accumulator, Collector<RowData> out)
            throws Exception {
        if (accumulator != null) {
            RowData reinsertions = MinMaxBatchCounts.extractReinsertions(accumulator);
            finishKey(key, accumulator, out);
            emitSegment(key, reinsertions, out);
        }
    }
}
