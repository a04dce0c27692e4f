// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.operator;

import org.apache.flink.streaming.api.operators.TwoInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;

/** An {@link ExpiringOperator} with two inputs. */
final class ExpiringTwoInputOperator
        extends ExpiringOperator<TwoInputStreamOperator<RowData, RowData, RowData>>
        implements TwoInputStreamOperator<RowData, RowData, RowData> {
    private static final long serialVersionUID = 1L;

    ExpiringTwoInputOperator(
            TwoInputStreamOperator<RowData, RowData, RowData> operator,
            WrapperContext wrapperContext) {
        super(operator, wrapperContext);
    }

    @Override
    public void processElement1(StreamRecord<RowData> record) throws Exception {
        if (isRefresh(record)) {
            processRefresh(0, record, operator::processElement1);
            return;
        }
        beginRecord(0, record);
        if (!interceptRecord(0, record)) {
            operator.processElement1(record);
        }
        endCall();
    }

    @Override
    public void processWatermark1(Watermark watermark) throws Exception {
        handleWatermark(0, watermark, () -> operator.processWatermark1(watermark));
    }

    @Override
    public void processWatermarkStatus1(WatermarkStatus status) throws Exception {
        handleWatermarkStatus(0, status, () -> operator.processWatermarkStatus1(status));
    }

    @Override
    public void processLatencyMarker1(LatencyMarker marker) throws Exception {
        operator.processLatencyMarker1(marker);
    }

    @Override
    public void processRecordAttributes1(RecordAttributes attributes) throws Exception {
        operator.processRecordAttributes1(attributes);
    }

    @Override
    public void processElement2(StreamRecord<RowData> record) throws Exception {
        if (isRefresh(record)) {
            processRefresh(1, record, operator::processElement2);
            return;
        }
        beginRecord(1, record);
        if (!interceptRecord(1, record)) {
            operator.processElement2(record);
        }
        endCall();
    }

    @Override
    public void processWatermark2(Watermark watermark) throws Exception {
        handleWatermark(1, watermark, () -> operator.processWatermark2(watermark));
    }

    @Override
    public void processWatermarkStatus2(WatermarkStatus status) throws Exception {
        handleWatermarkStatus(1, status, () -> operator.processWatermarkStatus2(status));
    }

    @Override
    public void processLatencyMarker2(LatencyMarker marker) throws Exception {
        operator.processLatencyMarker2(marker);
    }

    @Override
    public void processRecordAttributes2(RecordAttributes attributes) throws Exception {
        operator.processRecordAttributes2(attributes);
    }
}
