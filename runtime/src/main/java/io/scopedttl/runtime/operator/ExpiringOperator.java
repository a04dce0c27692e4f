// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.operator;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import io.scopedttl.runtime.flink.RocksTuning;
import io.scopedttl.runtime.flink.StateBackendAccessor;
import io.scopedttl.runtime.flink.StreamOperatorAccessor;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.output.RefreshRecords;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.runtime.strategy.ClosedPeriodFilter;
import io.scopedttl.runtime.strategy.LocalAggregateRefresher;
import io.scopedttl.runtime.strategy.LocalBatchFunction;
import io.scopedttl.runtime.strategy.StatelessRefresher;
import io.scopedttl.runtime.strategy.ZeroCountPreserver;
import io.scopedttl.runtime.time.BackendClock;
import io.scopedttl.runtime.time.EventTime;
import java.util.Objects;
import org.apache.flink.api.common.operators.MailboxExecutor;
import org.apache.flink.metrics.groups.OperatorMetricGroup;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.jobgraph.OperatorID;
import org.apache.flink.runtime.state.CheckpointStreamFactory;
import org.apache.flink.streaming.api.graph.StreamConfig;
import org.apache.flink.streaming.api.operators.BoundedMultiInput;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OperatorAttributes;
import org.apache.flink.streaming.api.operators.OperatorSnapshotFutures;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.streaming.api.operators.YieldingOperator;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.watermarkstatus.WatermarkStatus;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.operators.bundle.MapBundleOperator;
import org.apache.flink.table.runtime.operators.bundle.trigger.BundleTriggerCallback;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.function.ThrowingConsumer;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Wraps one of Flink's operators, and invokes {@link ExpiryCoordinator} and {@link EventTime}
 * before and after each call.
 */
abstract class ExpiringOperator<O extends StreamOperator<RowData>>
        implements YieldingOperator<RowData>, BoundedMultiInput {
    private static final long serialVersionUID = 1L;

    final O operator;
    private final transient WrapperContext wrapperContext;
    private final transient @Nullable EventTime eventTime;
    private final boolean receivesRefreshes;
    private transient @Nullable ExpiryCoordinator expiry;
    private transient @Nullable ThrowingConsumer<Refresh, Exception> statelessRefresher;

    ExpiringOperator(O operator, WrapperContext wrapperContext) {
        this.operator = operator;
        this.wrapperContext = wrapperContext;
        this.eventTime = wrapperContext.eventTime;
        this.receivesRefreshes = wrapperContext.routing.isReceivingRefreshes();
    }

    final boolean isRefresh(StreamRecord<RowData> record) {
        return receivesRefreshes && RefreshRecords.isRefresh(record);
    }

    /** Handles a refresh record, which {@code operatorInput} must never receive as data. */
    final void processRefresh(
            int inputIndex,
            StreamRecord<RowData> record,
            ThrowingConsumer<StreamRecord<RowData>, Exception> operatorInput)
            throws Exception {
        if (eventTime != null) {
            endMiniBatchIfFull(eventTime);
            ExpirySettings settings = wrapperContext.expirySettings;
            if (settings != null && settings.getBuckets() != null) {
                // The refresh of a group must not give the group's late rows a later time.
                eventTime.bypassBatch();
            }
            eventTime.beginRecord(inputIndex, record, RefreshRecords.getEventTime(record));
        }
        Refresh refresh = new Refresh(inputIndex, record, operatorInput, wrapperContext.output);
        if (expiry != null) {
            expiry.processRefresh(refresh);
        } else {
            Objects.requireNonNull(statelessRefresher).accept(refresh);
        }
        endCall();
    }

    final void beginRecord(int inputIndex, StreamRecord<RowData> record) throws Exception {
        if (eventTime != null) {
            endMiniBatchIfFull(eventTime);
            eventTime.beginRecord(inputIndex, record);
        }
        if (expiry != null) {
            expiry.beginCall(inputIndex, record.getValue());
        }
    }

    /** Returns true if {@code record} is dropped, because it is a late row of a closed period. */
    final boolean tryDropLateRow(StreamRecord<RowData> record) throws Exception {
        ClosedPeriodFilter filter = expiry == null ? null : expiry.getClosedPeriodFilter();
        if (filter == null) {
            return false;
        }
        long time = Objects.requireNonNull(eventTime).extractTime(0, record);
        if (!filter.isLate(record.getValue(), time) || tryAcceptLateRow(filter, record)) {
            return false;
        }
        // A buffered row may create the key's state.
        if (eventTime.isCurrentKeyBatched()) {
            endMiniBatchPreservingKey();
            if (tryAcceptLateRow(filter, record)) {
                return false;
            }
        }
        filter.recordDroppedRow(time);
        return true;
    }

    private boolean tryAcceptLateRow(ClosedPeriodFilter filter, StreamRecord<RowData> record)
            throws Exception {
        Objects.requireNonNull(expiry).beginCall();
        boolean isAccepted = filter.tryAcceptLateRow(record);
        endCall();
        return isAccepted;
    }

    /** Returns true if the expiry strategy has applied {@code record} instead of the operator. */
    final boolean interceptRecord(int inputIndex, StreamRecord<RowData> record) throws Exception {
        return expiry != null && expiry.interceptRow(inputIndex, record.getValue());
    }

    private void endMiniBatchIfFull(EventTime time) throws Exception {
        if (time.isBatchFull()) {
            endMiniBatchPreservingKey();
        }
    }

    private void endMiniBatchPreservingKey() throws Exception {
        // A local aggregate has no current key.
        Object key =
                StreamOperatorAccessor.getKeyedStateBackend(operator) == null
                        ? null
                        : operator.getCurrentKey();
        endMiniBatch();
        if (key != null) {
            operator.setCurrentKey(key);
        }
    }

    final void endCall() throws Exception {
        if (expiry != null) {
            expiry.endCall();
        }
        if (eventTime != null) {
            eventTime.endCall();
        }
    }

    private void runWithExpiry(ThrowingRunnable<Exception> call) throws Exception {
        if (expiry != null) {
            expiry.beginCall();
        }
        call.run();
        endCall();
    }

    final void handleWatermark(
            int inputIndex, Watermark watermark, ThrowingRunnable<Exception> call)
            throws Exception {
        if (eventTime != null) {
            eventTime.beginWatermark(inputIndex, watermark.getTimestamp());
        }
        runWithExpiry(call);
        if (eventTime != null && wrapperContext.watermarkOutput != null) {
            eventTime.onBatchEnd();
            wrapperContext.watermarkOutput.afterWatermark();
        }
    }

    /**
     * Ends an open mini-batch first, because an input that goes idle lets the watermark pass the
     * rows in it.
     */
    final void handleWatermarkStatus(
            int inputIndex, WatermarkStatus status, ThrowingRunnable<Exception> call)
            throws Exception {
        if (eventTime != null) {
            endMiniBatch();
            eventTime.beginWatermarkStatus(inputIndex, status.isIdle());
        }
        runWithExpiry(call);
    }

    private void endMiniBatch() throws Exception {
        if (operator instanceof BundleTriggerCallback) {
            runWithExpiry(((BundleTriggerCallback) operator)::finishBundle);
        }
        if (eventTime != null) {
            eventTime.onBatchEnd();
        }
    }

    @Override
    public void initializeState(StreamTaskStateInitializer initializer) throws Exception {
        wrapperContext.processingTime = StateBackendAccessor.getClock(initializer);
        if (eventTime != null) {
            eventTime.setProcessingTimeProvider(wrapperContext.processingTime);
        }

        ExpirySettings settings = wrapperContext.expirySettings;
        if (settings == null || settings.getKind() == OperatorKind.LOCAL_AGGREGATE) {
            operator.initializeState(initializer);
            return;
        }
        // Some operators create their state as they are initialized.
        StreamTaskStateInitializer interceptingInitializer =
                StreamOperatorAccessor.addRestoreCallback(
                        initializer,
                        () -> expiry = new ExpiryCoordinator(operator, settings, wrapperContext));
        RocksTuning.runWithTunedOptions(
                initializer,
                wrapperContext.parameters.getContainingTask().getEnvironment(),
                () ->
                        BackendClock.runRestore(
                                initializer,
                                () -> operator.initializeState(interceptingInitializer)));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The task cancels its timers when it ends.
    public void open() throws Exception {
        if (eventTime != null) {
            eventTime.open(operator);
        }
        if (receivesRefreshes && expiry == null) {
            statelessRefresher =
                    operator instanceof MapBundleOperator
                            ? new LocalAggregateRefresher(operator)::processRefresh
                            : new StatelessRefresher(wrapperContext.routing.hasSideEffects())
                                    ::processRefresh;
        }
        if (wrapperContext.expirySettings != null) {
            wrapAggregatePhase(wrapperContext.expirySettings);
        }
        wrapperContext.startGroupRefreshes(operator);
        operator.open();
        if (expiry != null) {
            expiry.startExpiry(wrapperContext::createChannelReader);
        }
        if (wrapperContext.flushPeriodMillis > 0) {
            wrapperContext
                    .parameters
                    .getProcessingTimeService()
                    .scheduleWithFixedDelay(
                            time -> endMiniBatch(),
                            wrapperContext.flushPeriodMillis,
                            wrapperContext.flushPeriodMillis);
        }
    }

    private void wrapAggregatePhase(ExpirySettings settings) {
        StreamConfig config = wrapperContext.parameters.getStreamConfig();
        ZeroCountPreserver.preserveZeroCounts(operator, settings, config);
        if (settings.getKind() == OperatorKind.LOCAL_AGGREGATE) {
            ClassLoader loader =
                    wrapperContext.parameters.getContainingTask().getUserCodeClassLoader();
            new LocalBatchFunction(
                            operator,
                            config.getTypeSerializerIn(0, loader),
                            !wrapperContext.routing.getSplitConsumers().isEmpty())
                    .installInOperator();
        }
    }

    @Override
    public void prepareSnapshotPreBarrier(long checkpointId) throws Exception {
        runWithExpiry(() -> operator.prepareSnapshotPreBarrier(checkpointId));
    }

    @Override
    public OperatorSnapshotFutures snapshotState(
            long checkpointId,
            long timestamp,
            CheckpointOptions options,
            CheckpointStreamFactory storage)
            throws Exception {
        if (expiry == null) {
            return operator.snapshotState(checkpointId, timestamp, options, storage);
        }
        expiry.prepareSnapshot(checkpointId, options);
        OperatorSnapshotFutures snapshot =
                operator.snapshotState(checkpointId, timestamp, options, storage);
        expiry.registerSnapshot(snapshot.getKeyedStateManagedFuture());
        return snapshot;
    }

    @Override
    public void endInput(int inputIndex) throws Exception {
        if (operator instanceof BoundedOneInput) {
            runWithExpiry(((BoundedOneInput) operator)::endInput);
        } else if (operator instanceof BoundedMultiInput) {
            runWithExpiry(() -> ((BoundedMultiInput) operator).endInput(inputIndex));
        }
    }

    @Override
    public void finish() throws Exception {
        runWithExpiry(operator::finish);
        if (expiry != null) {
            runWithExpiry(expiry::finishInput);
        }
    }

    @Override
    public void close() throws Exception {
        JoinOperatorAccessor.createMissingBuffers(operator);
        // Each is closed even if an earlier one fails. Null elements are skipped.
        IOUtils.closeAll(expiry, wrapperContext.budget, operator::close, eventTime);
    }

    @Override
    public void setMailboxExecutor(MailboxExecutor executor) {
        if (operator instanceof YieldingOperator) {
            ((YieldingOperator<?>) operator).setMailboxExecutor(executor);
        }
    }

    @Override
    public void notifyCheckpointComplete(long checkpointId) throws Exception {
        operator.notifyCheckpointComplete(checkpointId);
    }

    @Override
    public void notifyCheckpointAborted(long checkpointId) throws Exception {
        operator.notifyCheckpointAborted(checkpointId);
    }

    @Override
    public void setKeyContextElement1(StreamRecord<?> record) throws Exception {
        operator.setKeyContextElement1(record);
    }

    @Override
    public void setKeyContextElement2(StreamRecord<?> record) throws Exception {
        operator.setKeyContextElement2(record);
    }

    @Override
    public void setCurrentKey(Object key) {
        operator.setCurrentKey(key);
    }

    @Override
    public Object getCurrentKey() {
        return operator.getCurrentKey();
    }

    @Override
    public OperatorMetricGroup getMetricGroup() {
        return operator.getMetricGroup();
    }

    @Override
    public OperatorID getOperatorID() {
        return operator.getOperatorID();
    }

    @Override
    public OperatorAttributes getOperatorAttributes() {
        return operator.getOperatorAttributes();
    }
}
