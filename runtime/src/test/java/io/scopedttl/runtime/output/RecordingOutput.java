// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.output;

import io.scopedttl.runtime.flink.ForwardingOutput;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.OutputTag;

/** Records each row, with its side output and timestamp, and each watermark. */
final class RecordingOutput extends ForwardingOutput {
    final List<String> records = new ArrayList<>();
    final List<Long> watermarks = new ArrayList<>();

    RecordingOutput() {
        super(null);
    }

    @Override
    public void collect(StreamRecord<RowData> record) {
        records.add("main " + formatRecord(record));
    }

    @Override
    public <X> void collect(OutputTag<X> tag, StreamRecord<X> record) {
        records.add(tag.getId() + " " + formatRecord(record));
    }

    @Override
    public void emitWatermark(Watermark watermark) {
        watermarks.add(watermark.getTimestamp());
    }

    private static String formatRecord(StreamRecord<?> record) {
        RowData row = (RowData) record.getValue();
        if (RefreshRecords.isRefresh(record)) {
            return "refresh " + row.getInt(0) + " @" + RefreshRecords.getEventTime(record);
        }
        return row.getRowKind().shortString()
                + " "
                + row.getInt(0)
                + (record.hasTimestamp() ? " @" + record.getTimestamp() : "");
    }
}
