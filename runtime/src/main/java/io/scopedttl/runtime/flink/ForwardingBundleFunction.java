// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.context.ExecutionContext;
import org.apache.flink.table.runtime.operators.bundle.MapBundleFunction;
import org.apache.flink.util.Collector;

/**
 * Wraps the function of a mini-batch operator.
 *
 * @param <V> what the wrapper buffers for a key
 * @param <D> what Flink's function buffers for a key
 */
public abstract class ForwardingBundleFunction<V, D>
        extends MapBundleFunction<RowData, V, RowData, RowData> {
    private static final long serialVersionUID = 1L;

    protected final MapBundleFunction<RowData, D, RowData, RowData> delegate;
    private final transient Object operator;
    private final transient Map<RowData, D> singleKeyBatch = new HashMap<>(2);

    /** Wraps the current function of {@code operator}, which may itself be a wrapper. */
    protected ForwardingBundleFunction(Object operator) {
        this.operator = operator;
        delegate = ReflectionAccess.readField(operator, "function");
    }

    /** Replaces the function of the operator, which must not be open yet. */
    public final void installInOperator() {
        ReflectionAccess.writeField(operator, "function", this);
    }

    @Override
    public void open(ExecutionContext context) throws Exception {
        super.open(context);
        delegate.open(context);
    }

    /** Runs Flink's function on a mini-batch that has only {@code key}. */
    protected final void finishKey(RowData key, D value, Collector<RowData> out) throws Exception {
        singleKeyBatch.put(key, value);
        delegate.finishBundle(singleKeyBatch, out);
        singleKeyBatch.clear();
    }

    @Override
    public final void close() throws Exception {
        delegate.close();
    }
}
