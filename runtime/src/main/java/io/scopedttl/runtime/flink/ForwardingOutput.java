// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import org.apache.flink.runtime.event.WatermarkEvent;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;

/** An output that forwards all elements to a delegate, so that a subclass can override some. */
public abstract class ForwardingOutput implements Output<StreamRecord<RowData>> {
    protected final Output<StreamRecord<RowData>> delegate;

    protected ForwardingOutput(Output<StreamRecord<RowData>> delegate) {
        this.delegate = delegate;
    }

    @Override
    public void collect(StreamRecord<RowData> record) {
        delegate.collect(record);
    }

    @Override
    public <X> void collect(OutputTag<X> tag, StreamRecord<X> record) {
        delegate.collect(tag, record);
    }

    @Override
    public void emitWatermark(Watermark watermark) {
        delegate.emitWatermark(watermark);
    }

    @Override
    public void emitWatermark(WatermarkEvent watermark) {
        delegate.emitWatermark(watermark);
    }

    @Override
    public void emitWatermarkStatus(WatermarkStatus status) {
        delegate.emitWatermarkStatus(status);
    }

    @Override
    public void emitLatencyMarker(LatencyMarker marker) {
        delegate.emitLatencyMarker(marker);
    }

    @Override
    public void emitRecordAttributes(RecordAttributes attributes) {
        delegate.emitRecordAttributes(attributes);
    }

    @Override
    public void close() {
        delegate.close();
    }
}
