// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.lang.reflect.Field;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.operators.aggregate.MiniBatchIncrementalGroupAggFunction;
import org.apache.flink.table.runtime.operators.bundle.MapBundleOperator;
import org.jspecify.annotations.Nullable;

/** Extracts the keys that determine which rows of a mini-batch contribute to the same result. */
public final class MiniBatchKeyAccessor {
    private final StreamOperator<RowData> operator;

    // Two phases need a key selector: the local one has no keyed state, and the incremental one
    // emits a coarser key than it reads.
    private final @Nullable KeySelector<RowData, RowData> localKeySelector;
    private final @Nullable KeySelector<RowData, RowData> finalKeySelector;
    private final Field resultKeyField = ReflectionAccess.getField(JoinedRowData.class, "row1");

    public MiniBatchKeyAccessor(StreamOperator<RowData> operator) {
        this.operator = operator;
        Object function = StreamOperatorAccessor.getFunction(operator);
        localKeySelector =
                operator instanceof MapBundleOperator
                        ? ReflectionAccess.readField(operator, "keySelector")
                        : null;
        finalKeySelector =
                function instanceof MiniBatchIncrementalGroupAggFunction
                        ? ReflectionAccess.readField(function, "finalKeySelector")
                        : null;
    }

    public @Nullable Object getInputKey(RowData row) throws Exception {
        return localKeySelector == null ? getCurrentKey(null) : localKeySelector.getKey(row);
    }

    /** Returns the key whose state is being written, or whose {@code result} is being emitted. */
    public @Nullable Object getCurrentKey(@Nullable RowData result) {
        try {
            if (localKeySelector != null) {
                return result == null ? null : resultKeyField.get(result);
            }
            RowData key = (RowData) operator.getCurrentKey();
            return finalKeySelector == null || key == null ? key : finalKeySelector.getKey(key);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
