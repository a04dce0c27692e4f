// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.operator;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.operators.Input;
import org.apache.flink.streaming.api.operators.MultipleInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.LatencyMarker;
import org.apache.flink.streaming.runtime.streamrecord.RecordAttributes;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;

/** An {@link ExpiringOperator} for a multi-join. */
final class ExpiringMultiInputOperator
        extends ExpiringOperator<MultipleInputStreamOperator<RowData>>
        implements MultipleInputStreamOperator<RowData> {
    private static final long serialVersionUID = 1L;

    ExpiringMultiInputOperator(
            MultipleInputStreamOperator<RowData> operator, WrapperContext wrapperContext) {
        super(operator, wrapperContext);
    }

    @Override
    @SuppressWarnings({"rawtypes", "unchecked"}) // Flink's signature uses the raw type.
    public List<Input> getInputs() {
        List<Input> inputs = new ArrayList<>();
        for (Input<RowData> input : operator.getInputs()) {
            inputs.add(new ExpiringInput(inputs.size(), input));
        }
        return inputs;
    }

    private final class ExpiringInput implements Input<RowData> {
        private final int index;
        private final Input<RowData> input;

        ExpiringInput(int index, Input<RowData> input) {
            this.index = index;
            this.input = input;
        }

        @Override
        public void processElement(StreamRecord<RowData> record) throws Exception {
            if (isRefresh(record)) {
                processRefresh(index, record, input::processElement);
                return;
            }
            beginRecord(index, record);
            if (!interceptRecord(index, record)) {
                input.processElement(record);
            }
            endCall();
        }

        @Override
        public void processWatermark(Watermark watermark) throws Exception {
            handleWatermark(index, watermark, () -> input.processWatermark(watermark));
        }

        @Override
        public void processWatermarkStatus(WatermarkStatus status) throws Exception {
            handleWatermarkStatus(index, status, () -> input.processWatermarkStatus(status));
        }

        @Override
        public void processLatencyMarker(LatencyMarker marker) throws Exception {
            input.processLatencyMarker(marker);
        }

        @Override
        public void processRecordAttributes(RecordAttributes attributes) throws Exception {
            input.processRecordAttributes(attributes);
        }

        @Override
        public void setKeyContextElement(StreamRecord<RowData> record) throws Exception {
            input.setKeyContextElement(record);
        }
    }
}
