// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.ForwardingBundleFunction;
import io.scopedttl.runtime.time.EventTime;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.util.Collector;
import org.jspecify.annotations.Nullable;

/**
 * Makes the local phase of a split aggregate that closes periods emit the buckets with only late
 * rows last, because another bucket of the same mini-batch may open their group.
 */
public final class LateBucketsLastFunction extends ForwardingBundleFunction<Object, Object> {
    private static final long serialVersionUID = 1L;

    private final transient EventTime eventTime;

    public LateBucketsLastFunction(Object operator, EventTime eventTime) {
        super(operator);
        this.eventTime = eventTime;
    }

    @Override
    public Object addInput(@Nullable Object buffered, RowData input) throws Exception {
        return delegate.addInput(buffered, input);
    }

    @Override
    public void finishBundle(Map<RowData, Object> batch, Collector<RowData> out) throws Exception {
        Map<RowData, Object> ordered = new LinkedHashMap<>();
        batch.forEach((key, buffered) -> {
            if (!isLate(key)) {
                ordered.put(key, buffered);
            }
        });
        ordered.putAll(batch);
        delegate.finishBundle(ordered, out);
    }

    /** The time of a result is looked up by its key, which is its first part. */
    private boolean isLate(RowData key) {
        RowData result = new JoinedRowData(key, key);
        return eventTime.getOutputTime(result) < eventTime.getCurrentTime(result);
    }
}
