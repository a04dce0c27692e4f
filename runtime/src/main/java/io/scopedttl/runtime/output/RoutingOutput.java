// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.output;

import io.scopedttl.runtime.flink.ForwardingOutput;
import io.scopedttl.runtime.output.OutputRoute.TimestampMode;
import io.scopedttl.runtime.time.EventTime;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.operators.Output;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * An operator's output that sends each row and each keep-alive in the form of each {@link
 * OutputRoute}.
 */
public final class RoutingOutput extends ForwardingOutput {
    private static final RowData EMPTY_ROW = new GenericRowData(0);

    private final OutputRoute[] routes;
    private final boolean emitsUpdateBefore;
    private final @Nullable EventTime eventTime;

    /** If not null, receives the rows that Flink's operator emits, in place of the consumers. */
    private @Nullable Consumer<RowData> interceptor;

    private @Nullable BiConsumer<RowData, Boolean> rowListener;

    public RoutingOutput(
            Output<StreamRecord<RowData>> delegate,
            RoutingSettings settings,
            @Nullable EventTime eventTime) {
        super(delegate);
        this.routes = settings.routes;
        this.emitsUpdateBefore = settings.emitsUpdateBefore;
        this.eventTime = eventTime;
    }

    @Override
    public void collect(StreamRecord<RowData> record) {
        if (interceptor != null) {
            interceptor.accept(record.getValue());
        } else {
            emitRecord(record);
        }
    }

    /** Makes {@code rowConsumer} receive each row that Flink's operator emits from now on. */
    public void setInterceptor(Consumer<RowData> rowConsumer) {
        interceptor = rowConsumer;
    }

    /** Sends {@code record} to the consumers, even if there is an interceptor. */
    public void emitRecord(StreamRecord<RowData> record) {
        // With object reuse, a chained consumer can replace the value and change its kind.
        RowData row = record.getValue();
        boolean isInsertion = RowDataUtil.isAccumulateMsg(row);
        for (OutputRoute route : routes) {
            StreamRecord<RowData> routed = route.tag == null ? record : record.copy(row);
            if (route.timestampMode != TimestampMode.UNCHANGED) {
                setTimestamp(
                        routed,
                        route.timestampMode == TimestampMode.EVENT_TIME
                                ? Objects.requireNonNull(eventTime).getOutputTime(row)
                                : EventTime.EARLIEST);
            }
            sendRecord(route, routed);
        }
        notifyListener(row, isInsertion);
    }

    /**
     * Adds a listener that is called after each row and each keep-alive has been sent. Its second
     * argument is false for a retraction or a keep-alive.
     */
    public void addRowListener(BiConsumer<RowData, Boolean> listener) {
        rowListener = rowListener == null ? listener : rowListener.andThen(listener);
    }

    private void notifyListener(RowData row, boolean isInsertion) {
        if (rowListener != null) {
            rowListener.accept(row, isInsertion);
        }
    }

    /**
     * Runs {@code call}, and passes each row that it emits, other than a retraction, to {@code
     * rowConsumer} and not to the consumers.
     */
    public void interceptRows(ThrowingRunnable<Exception> call, Consumer<RowData> rowConsumer)
            throws Exception {
        Consumer<RowData> previousInterceptor = interceptor;
        interceptor =
                row -> {
                    if (RowDataUtil.isAccumulateMsg(row)) {
                        rowConsumer.accept(row);
                    }
                };
        try {
            call.run();
        } finally {
            interceptor = previousInterceptor;
        }
    }

    /**
     * Sends a keep-alive for {@code row}, which the operator has emitted before and not retracted.
     */
    public void emitKeepAlive(RowData row, boolean isRepeatable) {
        sendKeepAlive(
                row,
                eventTime == null ? EventTime.EARLIEST : eventTime.getCurrentTime(row),
                isRepeatable);
        notifyListener(row, false);
    }

    /** Sends {@code row} as a refresh record. Only a route with event time uses {@code time}. */
    public void emitDerivedRefresh(RowData row, long time) {
        sendKeepAlive(row, time, false);
    }

    private void sendKeepAlive(RowData row, long rowTime, boolean isRepeatable) {
        for (OutputRoute route : routes) {
            long time =
                    route.timestampMode == TimestampMode.EVENT_TIME ? rowTime : EventTime.EARLIEST;
            if (isRepeatable && route.keepAliveMode.hasRepeatedRows()) {
                if (emitsUpdateBefore) {
                    sendRow(route, withKind(RowKind.UPDATE_BEFORE, row), time);
                }
                sendRow(route, withKind(RowKind.UPDATE_AFTER, row), time);
            } else if (route.keepAliveMode.hasRefreshRecords()) {
                sendRecord(
                        route,
                        RefreshRecords.createRecord(
                                withKind(RowKind.INSERT, row), time, isRepeatable));
            }
        }
    }

    /** Wraps {@code row}, which may be the instance in the state and so must not change. */
    private static RowData withKind(RowKind kind, RowData row) {
        return new JoinedRowData(kind, row, EMPTY_ROW);
    }

    private static void setTimestamp(StreamRecord<RowData> record, long time) {
        if (time == EventTime.EARLIEST) {
            record.eraseTimestamp();
        } else {
            record.setTimestamp(time);
        }
    }

    private void sendRow(OutputRoute route, RowData row, long time) {
        StreamRecord<RowData> record = new StreamRecord<>(row);
        setTimestamp(record, time);
        sendRecord(route, record);
    }

    private void sendRecord(OutputRoute route, StreamRecord<RowData> record) {
        if (route.tag == null) {
            delegate.collect(record);
        } else {
            delegate.collect(route.tag, record);
        }
    }
}
