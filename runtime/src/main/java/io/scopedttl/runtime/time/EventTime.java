// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import io.scopedttl.runtime.flink.MiniBatchKeyAccessor;
import io.scopedttl.runtime.flink.StreamOperatorAccessor;
import io.scopedttl.runtime.memory.KeyTimestamps;
import io.scopedttl.runtime.memory.MemoryShare;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.bundle.trigger.BundleTriggerCallback;
import org.jspecify.annotations.Nullable;

/**
 * Tracks the event time of an operator's current call, and its watermark.
 *
 * <p>A watermark cannot serve as a write's timestamp, as a row may be arbitrarily far ahead of it.
 * So each row's time is carried in its record. A time more than one day ahead of processing time is
 * treated as invalid.
 */
public final class EventTime implements AutoCloseable {
    /**
     * A time before any row and any watermark. A retention can be added to or subtracted from it
     * and {@code LATEST} without overflow.
     */
    public static final long EARLIEST = Long.MIN_VALUE / 4;

    private static final long LATEST = Long.MAX_VALUE / 4;
    private static final long MAX_FUTURE_SKEW_MILLIS = TimeUnit.DAYS.toMillis(1);

    private static final int NO_INPUT = -1;

    private final InputTime[] inputs;
    private final @Nullable LateTimeSource lateTimeSource;
    private TtlTimeProvider processingTimeProvider = TtlTimeProvider.DEFAULT;
    private long maxValidTimestamp = EARLIEST;
    private long watermark = EARLIEST;
    private boolean isWatermarkInvalid;
    private long latestTime = EARLIEST;
    private long latestRowTime = EARLIEST;
    private boolean hasUntimestampedRow;
    private long invalidTimestampCount;

    /** The time of the row or the watermark that the operator is handling. */
    private long callTime;

    /**
     * The time of the watermark that the operator is handling, or {@link #EARLIEST} if there is
     * none.
     */
    private long releaseTime = EARLIEST;

    /**
     * The input of the current row if {@link #callTime} is its own time, otherwise {@link
     * #NO_INPUT}.
     */
    private int timestampedInputIndex = NO_INPUT;

    private boolean isInCall;

    /** True if the current record has its own time, whatever the open mini-batch holds. */
    private boolean bypassesBatch;

    private @Nullable MiniBatchKeyAccessor batchAccessor;

    /** For each key in the open mini-batch, the time of its latest row from each input. */
    private final KeyTimestamps batchTimestamps;

    // A lower bound on the current key's time, so that a result is no older than the state that it
    // replaces.
    private Supplier<@Nullable Object> currentKey = () -> null;
    private @Nullable Object lowerBoundKey;
    private long timeLowerBound;

    private static final class InputTime {
        final RowTimeExtractor[] extractors;
        long watermark = EARLIEST;
        boolean isIdle;

        /** The time of the input's first row or, until there is one, of its first watermark. */
        long startTime = EARLIEST;

        boolean hasReceivedRow;

        InputTime(RowTimeExtractor[] extractors) {
            this.extractors = extractors;
        }
    }

    public EventTime(EventTimeSettings settings, MemoryShare share) {
        batchTimestamps = new KeyTimestamps(share);
        lateTimeSource = settings.lateTimeSource;
        inputs =
                Arrays.stream(settings.inputExtractors)
                        .map(InputTime::new)
                        .toArray(InputTime[]::new);
    }

    public void setProcessingTimeProvider(TtlTimeProvider provider) {
        processingTimeProvider = provider;
    }

    public void open(StreamOperator<RowData> operator) throws Exception {
        batchAccessor =
                operator instanceof BundleTriggerCallback
                        ? new MiniBatchKeyAccessor(operator)
                        : null;
        KeyedStateBackend<Object> backend = StreamOperatorAccessor.getKeyedStateBackend(operator);
        if (backend != null) {
            currentKey = backend::getCurrentKey;
        }
        for (InputTime input : inputs) {
            for (RowTimeExtractor extractor : input.extractors) {
                extractor.open(StreamOperatorAccessor.getRuntimeContext(operator));
            }
        }
    }

    @Override
    public void close() throws Exception {
        for (InputTime input : inputs) {
            for (RowTimeExtractor extractor : input.extractors) {
                extractor.close();
            }
        }
    }

    boolean isValidTimestamp(long time) {
        if (time > maxValidTimestamp) {
            maxValidTimestamp = processingTimeProvider.currentTimestamp() + MAX_FUTURE_SKEW_MILLIS;
        }
        return time <= maxValidTimestamp;
    }

    public void beginRecord(int inputIndex, StreamRecord<RowData> record) throws Exception {
        beginRecord(inputIndex, record, extractTime(inputIndex, record));
    }

    /** Returns the event time of {@code record}, or {@link #EARLIEST} if it has none. */
    public long extractTime(int inputIndex, StreamRecord<RowData> record) throws Exception {
        long time = EARLIEST;
        for (RowTimeExtractor extractor : inputs[inputIndex].extractors) {
            time = Math.max(time, extractor.extractTimestamp(record));
        }
        return time;
    }

    /** Makes the next call leave the times of the open mini-batch unchanged, and not use them. */
    public void bypassBatch() {
        bypassesBatch = true;
    }

    /**
     * Begins a call for {@code record}, whose event time is {@code time}, or {@link #EARLIEST} if
     * it has none.
     */
    public void beginRecord(int inputIndex, StreamRecord<RowData> record, long time)
            throws Exception {
        InputTime input = inputs[inputIndex];
        callTime = time;
        timestampedInputIndex = inputIndex;
        if (callTime == EARLIEST || !isValidTimestamp(callTime)) {
            invalidTimestampCount += callTime == EARLIEST ? 0 : 1;
            hasUntimestampedRow |= latestRowTime == EARLIEST;
            callTime = latestRowTime;
            timestampedInputIndex = NO_INPUT;
        } else if (!input.hasReceivedRow) {
            input.hasReceivedRow = true;
            input.startTime = callTime;
        }
        isInCall = true;
        latestRowTime = Math.max(latestRowTime, callTime);
        latestTime = Math.max(latestTime, callTime);
        if (batchAccessor != null && !bypassesBatch) {
            long[] times =
                    batchTimestamps.getOrCreate(
                            batchAccessor.getInputKey(record.getValue()), 2, EARLIEST);
            times[inputIndex] =
                    Math.max(
                            times[inputIndex],
                            timestampedInputIndex == NO_INPUT
                                    ? Math.max(callTime, watermark)
                                    : callTime);
        }
    }

    /**
     * Begins a call for a watermark. The final watermark only signals the end of input, so it does
     * not count as a time and expires nothing.
     */
    public void beginWatermark(int inputIndex, long timestamp) {
        InputTime input = inputs[inputIndex];
        input.watermark = timestamp;
        if (isValidTimestamp(timestamp)) {
            latestTime = Math.max(latestTime, timestamp);
            input.startTime =
                    input.startTime == EARLIEST ? Math.max(timestamp, EARLIEST) : input.startTime;
        }
        beginWatermarkStatus(inputIndex, false);
    }

    /**
     * Begins a call for a watermark status. Timers fire up to the minimum watermark of the inputs
     * that are not idle.
     */
    public void beginWatermarkStatus(int inputIndex, boolean isIdle) {
        inputs[inputIndex].isIdle = isIdle;
        long minWatermark = LATEST;
        for (InputTime input : inputs) {
            minWatermark = input.isIdle ? minWatermark : Math.min(minWatermark, input.watermark);
        }
        callTime = isValidTimestamp(minWatermark) ? minWatermark : latestTime;
        releaseTime = callTime;
        isInCall = true;
    }

    /**
     * Makes {@code rowTime} the time of the following writes and results, if a watermark is
     * releasing a row that has waited for it.
     */
    void beginReleasedRow(long rowTime) {
        if (releaseTime != EARLIEST) {
            callTime = Math.min(rowTime, releaseTime);
        }
    }

    public void endCall() {
        releaseTime = EARLIEST;
        isInCall = false;
        bypassesBatch = false;
        timestampedInputIndex = NO_INPUT;
        lowerBoundKey = null;
    }

    /** Returns true if the open mini-batch has a row with the current key. */
    public boolean isCurrentKeyBatched() {
        return batchAccessor != null
                && batchTimestamps.get(batchAccessor.getCurrentKey(null)) != null;
    }

    /** Returns true if the mini-batch should be flushed, so that its timestamps can be released. */
    public boolean isBatchFull() {
        return batchTimestamps.isFull();
    }

    public void onBatchEnd() {
        batchTimestamps.clear();
    }

    void raiseLowerBound(long time) {
        Object key = currentKey.get();
        timeLowerBound = key == lowerBoundKey ? Math.max(timeLowerBound, time) : time;
        lowerBoundKey = key;
    }

    /**
     * Records a watermark that the operator has emitted. By then Flink has combined all inputs and
     * fired all timers that were due.
     */
    public void onWatermarkEmitted(long timestamp) {
        if (timestamp < LATEST) {
            invalidTimestampCount += isWatermarkInvalid || isValidTimestamp(timestamp) ? 0 : 1;
            isWatermarkInvalid = !isValidTimestamp(timestamp);
            watermark = isWatermarkInvalid ? watermark : Math.max(watermark, timestamp);
        }
    }

    /** Returns the last emitted watermark that was not too far in the future. */
    long getWatermark() {
        return watermark;
    }

    boolean isWatermarkInvalid() {
        return isWatermarkInvalid;
    }

    /**
     * Returns the input watermark of a one-input operator, even if it is in the future, or {@link
     * #EARLIEST} once the input has ended.
     */
    public long getInputWatermark() {
        return inputs[0].watermark < LATEST ? inputs[0].watermark : EARLIEST;
    }

    /**
     * Returns the event time of the current write, or of {@code result} if it is not null. For a
     * late row, that is the watermark.
     */
    public long getCurrentTime(@Nullable RowData result) {
        long time = isInCall ? callTime : latestTime;
        if (batchAccessor != null && !bypassesBatch) {
            long[] times = batchTimestamps.get(batchAccessor.getCurrentKey(result));
            time = times == null ? time : Math.max(times[0], times[1]);
        }
        return Math.max(
                watermark,
                lowerBoundKey != null && lowerBoundKey == currentKey.get()
                        ? Math.max(time, timeLowerBound)
                        : time);
    }

    /**
     * Like {@link #getCurrentTime}, but a late result keeps its time if a later operator closes
     * periods.
     */
    public long getOutputTime(RowData result) {
        if (lateTimeSource != null) {
            long time =
                    lateTimeSource.outputColumn == LateTimeSource.NO_COLUMN
                            ? getInputRowTime(lateTimeSource.inputIndex, result)
                            : RowTimeExtractor.readTimestamp(result, lateTimeSource.outputColumn);
            if (time != EARLIEST && time < watermark - lateTimeSource.minLatenessMillis) {
                return time;
            }
        }
        return getCurrentTime(result);
    }

    /**
     * Returns the latest time of the rows that cause {@code result}, or {@link #EARLIEST} unless
     * they are all from {@code inputIndex}.
     */
    private long getInputRowTime(int inputIndex, RowData result) {
        if (batchAccessor == null) {
            return timestampedInputIndex == inputIndex ? callTime : EARLIEST;
        }
        long[] times = batchTimestamps.get(batchAccessor.getCurrentKey(result));
        return times == null || times[1 - inputIndex] != EARLIEST ? EARLIEST : times[inputIndex];
    }

    /**
     * Like {@link #getCurrentTime}, for one input of a join, so that in a mini-batch a slower
     * input's rows are not assigned the faster input's time.
     */
    long getCurrentInputTime(int input) {
        long[] times =
                batchAccessor == null
                        ? null
                        : batchTimestamps.get(batchAccessor.getCurrentKey(null));
        return times == null || times[input] == EARLIEST
                ? getCurrentTime(null)
                : Math.max(watermark, times[input]);
    }

    /** Returns the current record's own time, even if it is behind the watermark. */
    long getRowTime() {
        return callTime;
    }

    /** Returns the latest valid time of any row or watermark that this operator has received. */
    long getLatestTime() {
        return latestTime;
    }

    /**
     * Returns the number of rows with a timestamp too far in the future, plus the number of times
     * that the watermark has become invalid.
     */
    long getInvalidTimestampCount() {
        return invalidTimestampCount;
    }

    boolean hasUntimestampedRow() {
        return hasUntimestampedRow;
    }

    /**
     * Returns the latest start time of all inputs, or {@link #EARLIEST} if an input has not
     * started.
     */
    long getLatestInputStartTime() {
        long startTime = EARLIEST;
        for (InputTime input : inputs) {
            if (input.startTime == EARLIEST) {
                return EARLIEST;
            }
            startTime = Math.max(startTime, input.startTime);
        }
        return startTime;
    }
}
