// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import io.scopedttl.support.RewindingReader;
import io.scopedttl.support.SingleReaderSource;
import org.apache.flink.api.common.eventtime.Watermark;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.types.Row;

/**
 * Emits a workload up to {@link TaskControl#rowLimit}, and rewinds with the job. Its watermarks
 * depend on the position alone.
 */
record WorkloadSource(Workload workload) implements SingleReaderSource<Row> {
    static final TypeInformation<Row> ROW_TYPE =
            Types.ROW_NAMED(
                    new String[] {"n", "k", "category", "pair_key", "side", "score", "payload"},
                    Types.LONG,
                    Types.LONG,
                    Types.LONG,
                    Types.LONG,
                    Types.INT,
                    Types.LONG,
                    Types.STRING);

    private static final int WATERMARKS_PER_TTL = 32;
    private static final int POLL_INTERVAL_MILLIS = 5;

    @Override
    public SourceReader<Row, NumberSequenceSplit> createReader(SourceReaderContext context) {
        return new WorkloadReader(workload);
    }

    private static final class WorkloadReader extends RewindingReader<Row> {
        private final TaskControl control = TaskControl.getCurrent();
        private final Workload workload;

        private int nextWatermarkPosition;

        WorkloadReader(Workload workload) {
            super(POLL_INTERVAL_MILLIS);
            this.workload = workload;
            control.sourcePosition = 0;
        }

        @Override
        public InputStatus pollNext(ReaderOutput<Row> output) {
            control.sourcePosition = position;
            if (position >= control.rowLimit) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            long timestampMillis = workload.getTimestampMillis(position);
            if (position >= nextWatermarkPosition || position == workload.rowCount() - 1) {
                output.emitWatermark(new Watermark(timestampMillis - 1));
                nextWatermarkPosition = position + workload.rowsPerTtl() / WATERMARKS_PER_TTL;
            }
            Event event = workload.getEvent(position++);
            output.collect(
                    Row.of(
                            (long) event.index(),
                            event.key(),
                            event.category(),
                            event.pairKey(),
                            event.side(),
                            event.getScore(),
                            workload.getPayload(event)),
                    timestampMillis);
            return InputStatus.MORE_AVAILABLE;
        }
    }
}
