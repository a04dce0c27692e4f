// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.retract;

import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.time.EventTime;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.flink.api.common.state.KeyedStateStore;
import org.apache.flink.metrics.Counter;
import org.apache.flink.runtime.io.network.api.writer.ResultPartitionWriter;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.util.StreamRecordCollector;
import org.jspecify.annotations.Nullable;

/**
 * Forwards each row, and retracts it when the clock reaches its time plus the retention.
 *
 * <p>It retracts in time slices and only while the output has buffers, so that a burst does not
 * block the task. A watermark is held back until the rows that it expires have been retracted.
 */
@SuppressWarnings("NullAway.Init") // The transient fields are set when the task opens the operator.
public final class RetractingOperator extends AbstractStreamOperator<RowData>
        implements OneInputStreamOperator<RowData, RowData> {
    private static final long serialVersionUID = 1L;

    private static final long POLL_PERIOD_MILLIS = 200;
    private static final long SLICE_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    /** More than one, so that a backlog shrinks even if the input takes all output buffers. */
    private static final int BACKLOG_ENTRIES_PER_ROW = 2;

    private final RetractionMode mode;
    private final long pathCount;
    private final int sequenceColumn;
    private final InternalTypeInfo<RowData> rowType;
    private final InternalTypeInfo<RowData> keyType;

    private transient StateContext context;
    private transient Consumer<RowData> duplicateListener;
    private transient LiveRowCounts counts;
    private transient ExpiryQueue queue;
    private transient ChangelogEmitter emitter;
    private transient RowStore store;
    private transient Counter droppedRows;
    private transient ResultPartitionWriter[] writers;
    private transient long ttlMillis;
    private transient long inputWatermark;
    private transient @Nullable Watermark heldWatermark;

    /** True if the input has gone idle since the held watermark. */
    private transient boolean isIdleStatusHeld;

    /** True if a slice has left expired entries, in which case the next slice is scheduled. */
    private transient boolean hasBacklog;

    /**
     * See {@link RestoreValidator} for {@code pathCount}, and {@link AppendRowStore} for {@code
     * sequenceColumn}.
     */
    public RetractingOperator(
            RetractionMode mode,
            long pathCount,
            int sequenceColumn,
            InternalTypeInfo<RowData> rowType,
            InternalTypeInfo<RowData> keyType) {
        this.mode = mode;
        this.pathCount = pathCount;
        this.sequenceColumn = sequenceColumn;
        this.rowType = rowType;
        this.keyType = keyType;
    }

    /**
     * Must be called before the state is initialized. {@code listener} receives each row that is
     * not forwarded because an equal one is live.
     */
    public void setContext(StateContext stateContext, Consumer<RowData> listener) {
        context = stateContext;
        duplicateListener = listener;
    }

    @Override
    public void initializeState(StateInitializationContext restored) throws Exception {
        RestoreValidator.validateSnapshot(restored.getOperatorStateStore(), mode, pathCount);
        counts =
                new LiveRowCounts(
                        restored.getOperatorStateStore(),
                        ((CheckpointableKeyedStateBackend<?>) context.backend).getKeyGroupRange(),
                        mode);
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The task cancels its timers when it ends.
    public void open() throws Exception {
        ttlMillis = context.settings.getRetentions().get(0).getTtl().toMillis();
        inputWatermark = Long.MIN_VALUE;
        writers = getContainingTask().getEnvironment().getAllWriters();
        droppedRows = context.metrics.group.counter(ExpiryMetrics.DROPPED_LATE_ROWS);
        context.metrics.setLiveEntryCountSupplier(counts::getTotalCount);

        queue =
                new ExpiryQueue(
                        context,
                        new ChunkStore(
                                this,
                                context,
                                mode == RetractionMode.APPEND ? rowType : keyType,
                                keyType));
        emitter = new ChangelogEmitter(context, new StreamRecordCollector<>(output), counts);
        store = createStore(getKeyedStateStore());
        getProcessingTimeService()
                .scheduleWithFixedDelay(
                        time -> advanceClock(), POLL_PERIOD_MILLIS, POLL_PERIOD_MILLIS);
    }

    private RowStore createStore(KeyedStateStore states) {
        switch (mode) {
            case APPEND:
                return new AppendRowStore(context, queue, emitter, rowType, sequenceColumn);
            case DISTINCT:
                return new DistinctRowStore(
                        context, queue, emitter, rowType, states, duplicateListener);
            case UPSERT:
                return new UpsertRowStore(context, queue, emitter, rowType, states);
            default:
                return new MultisetRowStore(context, queue, emitter, rowType, states);
        }
    }

    @Override
    public void processElement(StreamRecord<RowData> record) throws Exception {
        RowData row = record.getValue();
        long time = context.clock.getRowTime();
        if (time == EventTime.EARLIEST) {
            // The timestamp is invalid, and no earlier row has had a valid one.
            time = context.clock.getProcessingTime();
        }
        long cutoffTime = getCutoffTime();
        if (RowDataUtil.isRetractMsg(row)) {
            store.retractRow(row);
        } else if (time > cutoffTime) {
            store.insertRow(row, time);
        } else {
            droppedRows.inc();
            store.dropLateRow(row);
        }
        for (int i = 0;
                hasBacklog && i < BACKLOG_ENTRIES_PER_ROW && queue.hasEntryUpTo(cutoffTime);
                i++) {
            store.expireEntry(queue.removeEntry(), cutoffTime);
        }
    }

    /** Returns the latest time of an expired row. */
    private long getCutoffTime() {
        return context.clock.getCurrentTime() - ttlMillis;
    }

    /** Does not call Flink's method, which would fire the timers of the {@link ChunkStore}. */
    @Override
    public void processWatermark(Watermark watermark) throws Exception {
        if (watermark.equals(Watermark.MAX_WATERMARK)) {
            finish();
            output.emitWatermark(watermark);
        } else if (context.clock.isEventTime()) {
            inputWatermark = watermark.getTimestamp();
            heldWatermark = watermark;
            advanceClock();
        } else {
            emitter.flush();
            output.emitWatermark(watermark);
        }
    }

    /** Holds IDLE behind a held watermark, because Flink drops the watermarks of an idle stream. */
    @Override
    public void processWatermarkStatus(WatermarkStatus status) {
        isIdleStatusHeld = status.isIdle() && heldWatermark != null;
        if (!isIdleStatusHeld) {
            output.emitWatermarkStatus(status);
        }
    }

    private void advanceClock() throws Exception {
        context.clock.advanceToWatermark(inputWatermark);
        if (!hasBacklog) {
            runSlice();
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task cancels its timers when it ends.
    private void runSlice() throws Exception {
        long cutoffTime = getCutoffTime();
        long deadlineNanos = System.nanoTime() + SLICE_NANOS;
        hasBacklog = queue.hasEntryUpTo(cutoffTime);
        while (hasBacklog && isOutputAvailable() && System.nanoTime() - deadlineNanos < 0) {
            store.expireEntry(queue.removeEntry(), cutoffTime);
            hasBacklog = queue.hasEntryUpTo(cutoffTime);
        }
        if (hasBacklog) {
            getProcessingTimeService()
                    .registerTimer(
                            getProcessingTimeService().getCurrentProcessingTime(),
                            time -> runSlice());
        } else {
            emitHeldWatermark();
        }
    }

    private boolean isOutputAvailable() {
        for (ResultPartitionWriter writer : writers) {
            if (!writer.isAvailable()) {
                return false;
            }
        }
        return true;
    }

    private void emitHeldWatermark() {
        emitter.flush();
        Watermark watermark = heldWatermark;
        if (watermark != null) {
            heldWatermark = null;
            output.emitWatermark(watermark);
            if (isIdleStatusHeld) {
                processWatermarkStatus(WatermarkStatus.IDLE);
            }
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
        emitter.flush();
        queue.spillEntries(0);
        counts.writeToState();
    }

    /** Retracts the rows that had expired before the end of the input, and no others. */
    @Override
    public void finish() throws Exception {
        long cutoffTime = getCutoffTime();
        while (queue.hasEntryUpTo(cutoffTime)) {
            context.checkNotCancelled();
            store.expireEntry(queue.removeEntry(), cutoffTime);
        }
        emitHeldWatermark();
    }
}
