// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.ForwardingBundleFunction;
import java.util.List;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Runs a one-phase mini-batch aggregate on one key at a time. When a key has no state and only
 * retractions, Flink 1.20 discards the rows of all remaining keys in the mini-batch.
 */
final class OnePhaseBatchFunction extends ForwardingBundleFunction<List<RowData>, List<RowData>> {
    private static final long serialVersionUID = 1L;

    OnePhaseBatchFunction(Object operator) {
        super(operator);
    }

    @Override
    public List<RowData> addInput(@Nullable List<RowData> rows, RowData input) throws Exception {
        return delegate.addInput(rows, input);
    }

    @Override
    public void finishBundle(Map<RowData, List<RowData>> batch, Collector<RowData> out)
            throws Exception {
        for (Map.Entry<RowData, List<RowData>> entry : batch.entrySet()) {
            finishKey(entry.getKey(), entry.getValue(), out);
        }
    }
}
