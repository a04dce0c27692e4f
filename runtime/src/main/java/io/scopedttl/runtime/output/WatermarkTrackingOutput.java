// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.output;

import io.scopedttl.runtime.flink.ForwardingOutput;
import io.scopedttl.runtime.time.EventTime;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;

/**
 * An operator's output that reports its watermarks to {@link EventTime}.
 *
 * <p>A processing-time mini-batch assigner emits the processing time instead of watermarks. This
 * class replaces those values with the input watermark.
 */
public final class WatermarkTrackingOutput extends ForwardingOutput {
    private final EventTime eventTime;

    /**
     * The maximum lag of a replaced watermark; zero if the operator does not replace watermarks.
     */
    private final long watermarkStepMillis;

    private long lastEmittedWatermark = EventTime.EARLIEST;
    private long lastInputWatermark = EventTime.EARLIEST;

    public WatermarkTrackingOutput(
            Output<StreamRecord<RowData>> delegate, EventTime eventTime, long watermarkStepMillis) {
        super(delegate);
        this.eventTime = eventTime;
        this.watermarkStepMillis = watermarkStepMillis;
    }

    @Override
    public void emitWatermark(Watermark watermark) {
        if (watermarkStepMillis > 0) {
            emitInputWatermark(1);
        }
        if (watermarkStepMillis == 0 || watermark.equals(Watermark.MAX_WATERMARK)) {
            forwardWatermark(watermark);
        }
    }

    /**
     * Emits the input watermark once it has advanced by {@code watermarkStepMillis}, because during
     * a replay event time advances by many retentions between two mini-batch intervals.
     */
    public void afterWatermark() {
        if (watermarkStepMillis > 0) {
            emitInputWatermark(watermarkStepMillis);
        }
    }

    private void emitInputWatermark(long minAdvanceMillis) {
        // The final watermark expires nothing, so the one before it must not be skipped.
        lastInputWatermark = Math.max(lastInputWatermark, eventTime.getInputWatermark());
        if (lastInputWatermark - minAdvanceMillis >= lastEmittedWatermark) {
            forwardWatermark(new Watermark(lastInputWatermark));
        }
    }

    private void forwardWatermark(Watermark watermark) {
        lastEmittedWatermark = watermark.getTimestamp();
        eventTime.onWatermarkEmitted(watermark.getTimestamp());
        delegate.emitWatermark(watermark);
    }
}
