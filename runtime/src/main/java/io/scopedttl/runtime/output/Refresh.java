// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.output;

import java.util.function.Consumer;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.function.ThrowingConsumer;

/** A refresh record that an operator has received. */
public final class Refresh {
    public final int inputIndex;

    /** A row that the input has delivered before. Its kind is INSERT. */
    public final RowData row;

    /** True if stock Flink with a TTL would have delivered {@link #row} again. */
    public final boolean isRepeatable;

    /** The event time of the keep-alive, or {@code EventTime.EARLIEST} if it has none. */
    public final long eventTime;

    private final ThrowingConsumer<StreamRecord<RowData>, Exception> operatorInput;
    private final RoutingOutput output;

    public Refresh(
            int inputIndex,
            StreamRecord<RowData> record,
            ThrowingConsumer<StreamRecord<RowData>, Exception> operatorInput,
            RoutingOutput output) {
        this.inputIndex = inputIndex;
        this.row = record.getValue();
        this.isRepeatable = RefreshRecords.isRepeatable(record);
        this.eventTime = RefreshRecords.getEventTime(record);
        this.operatorInput = operatorInput;
        this.output = output;
    }

    /**
     * Runs Flink's operator on {@code input}, and passes its results to {@code resultConsumer} and
     * not downstream. The caller must ensure that this changes no state.
     */
    public void runOperator(RowData input, Consumer<RowData> resultConsumer) throws Exception {
        output.interceptRows(() -> operatorInput.accept(new StreamRecord<>(input)), resultConsumer);
    }

    /** Passes {@link #row} to Flink's operator as data. */
    public void applyAsData() throws Exception {
        operatorInput.accept(new StreamRecord<>(row));
    }

    /** Sends a keep-alive for {@code result}, which derives from {@link #row}. */
    public void forwardResult(RowData result) {
        output.emitKeepAlive(result, isRepeatable);
    }
}
