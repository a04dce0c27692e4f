// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.operator;

import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;

/** An {@link ExpiringOperator} with one input. */
final class ExpiringOneInputOperator
        extends ExpiringOperator<OneInputStreamOperator<RowData, RowData>>
        implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    ExpiringOneInputOperator(
            OneInputStreamOperator<RowData, RowData> operator, WrapperContext wrapperContext) {
        super(operator, wrapperContext);
    }

    @Override
    public void processElement(StreamRecord<RowData> record) throws Exception {
        if (isRefresh(record)) {
            processRefresh(0, record, operator::processElement);
            return;
        }
        if (tryDropLateRow(record)) {
            return;
        }
        beginRecord(0, record);
        if (!interceptRecord(0, record)) {
            operator.processElement(record);
        }
        endCall();
    }

    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        handleWatermark(0, watermark, () -> operator.processWatermark(watermark));
    }

    @Override
    public void processWatermarkStatus(WatermarkStatus status) throws Exception {
        handleWatermarkStatus(0, status, () -> operator.processWatermarkStatus(status));
    }

    @Override
    public void processLatencyMarker(LatencyMarker marker) throws Exception {
        operator.processLatencyMarker(marker);
    }

    @Override
    public void processRecordAttributes(RecordAttributes attributes) throws Exception {
        operator.processRecordAttributes(attributes);
    }
}
