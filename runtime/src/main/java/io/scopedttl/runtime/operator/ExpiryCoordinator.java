// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.operator;

import io.scopedttl.runtime.cleanup.CleanupScheduler;
import io.scopedttl.runtime.convert.KeyRepairer;
import io.scopedttl.runtime.convert.StateConverter;
import io.scopedttl.runtime.flink.KeyedBackends;
import io.scopedttl.runtime.flink.StreamOperatorAccessor;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.runtime.output.Refresh;
import io.scopedttl.runtime.restore.InFlightRefreshMarker;
import io.scopedttl.runtime.restore.StateMigrator;
import io.scopedttl.runtime.rocks.WriteBackCache;
import io.scopedttl.runtime.sample.Sampler;
import io.scopedttl.runtime.sample.plan.SamplingPlan;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.runtime.state.ExpiryClock;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.strategy.ClosedPeriodFilter;
import io.scopedttl.runtime.strategy.ExpiryStrategy;
import io.scopedttl.runtime.strategy.ExpiryStrategyFactory;
import io.scopedttl.runtime.strategy.KeepAliveEmitter;
import io.scopedttl.runtime.time.EventTime;
import io.scopedttl.runtime.time.PeriodKey;
import java.util.Objects;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.streaming.api.operators.StreamOperator;
import org.apache.flink.streaming.api.operators.StreamOperatorParameters;
import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * Coordinates the clocks, cache, cleanup and sampling of one running operator that has keyed state.
 */
final class ExpiryCoordinator implements AutoCloseable {
    private final ExpiryClock clock;
    private final ExpiryStrategy strategy;
    private final StateMigrator migrator;
    private final StateConverter converter;
    private final InFlightRefreshMarker refreshMarker;
    private final @Nullable SamplingPlan samplingPlan;
    private final ClockCoordinator clockCoordinator;
    private final ProcessingTimeService timerService;
    private final @Nullable WriteBackCache cache;
    private final @Nullable PeriodKey periodKey;
    private @Nullable ClosedPeriodFilter closedPeriodFilter;
    private @Nullable CleanupScheduler cleanupScheduler;
    private @Nullable Sampler sampler;
    private @Nullable ScheduledFuture<?> cleanupTimer;

    /** The operator must have its backends, and must not have created any state yet. */
    ExpiryCoordinator(
            StreamOperator<RowData> operator,
            ExpirySettings settings,
            WrapperContext wrapperContext)
            throws Exception {
        StreamOperatorParameters<RowData> parameters = wrapperContext.parameters;
        EventTime eventTime = wrapperContext.eventTime;
        timerService = parameters.getProcessingTimeService();
        periodKey = wrapperContext.periodKey;
        KeyedStateBackend<Object> backend =
                KeyedBackends.unwrapBackend(
                        Objects.requireNonNull(
                                StreamOperatorAccessor.getKeyedStateBackend(operator)));
        Environment environment = parameters.getContainingTask().getEnvironment();
        clockCoordinator =
                new ClockCoordinator(
                        backend,
                        StreamOperatorAccessor.getOperatorStateBackend(operator),
                        settings,
                        eventTime,
                        environment);
        clock = clockCoordinator.clock;
        ExpiryMetrics metrics =
                new ExpiryMetrics(
                        operator.getMetricGroup(),
                        parameters.getStreamConfig().getOperatorID().toHexString(),
                        environment.getTaskInfo().getNumberOfParallelSubtasks(),
                        settings);
        cache =
                KeyedBackends.isRocksDb(backend)
                        ? new WriteBackCache(
                                backend, wrapperContext.budget.createShare(), metrics.group)
                        : null;
        StateContext context =
                new StateContext(
                        backend,
                        clock,
                        metrics,
                        settings,
                        cache,
                        wrapperContext.budget,
                        parameters.getContainingTask()::isCanceled);
        context.setFormerTtlLookup(clockCoordinator.restoreMetadata::retainFormerTtlMillis);
        KeepAliveEmitter emitter = new KeepAliveEmitter(context, eventTime, wrapperContext.output);

        strategy =
                ExpiryStrategyFactory.forKind(settings.getKind())
                        .inspectOperator(settings.getKind(), operator)
                        .apply(context, emitter);
        migrator = clockCoordinator.createMigrator(strategy);
        converter = new StateConverter(context, clockCoordinator.restoreMetadata, migrator);
        strategy.store.setRegistrar(converter);
        refreshMarker =
                new InFlightRefreshMarker(
                        StreamOperatorAccessor.getOperatorStateBackend(operator),
                        settings.getBuckets() != null
                                || (wrapperContext.routing.isSendingRefreshes()
                                        && !settings.getKeepAlive().isNever()));
        samplingPlan = settings.getSampling().isEnabled ? SamplingPlan.install(strategy) : null;

        strategy.store.interceptStateCreation(StreamOperatorAccessor.getKeyedStateStore(operator));
    }

    void startExpiry(IntFunction<Supplier<Object>> channelReaders) throws Exception {
        strategy.afterOpen();
        if (periodKey != null) {
            closedPeriodFilter = ClosedPeriodFilter.create(strategy, periodKey);
        }
        new KeyRepairer(converter, strategy).repairKeys(clockCoordinator.wasEventTime);
        clockCoordinator.startRestoreMigration(migrator);
        cleanupScheduler =
                new CleanupScheduler(
                        strategy.store.context,
                        strategy.store.getExpiringStates(),
                        strategy.createCleaners(),
                        clockCoordinator.backendClock,
                        migrator.isPending());
        if (samplingPlan != null) {
            sampler = samplingPlan.startSampler(clockCoordinator.isRestored, channelReaders);
        }
        if (sampler != null
                || cache != null
                || migrator.isPending()
                || !strategy.store.getExpiringStates().isEmpty()) {
            scheduleCleanup(0);
        }
    }

    /** Returns null unless the operator closes periods. */
    @Nullable ClosedPeriodFilter getClosedPeriodFilter() {
        return closedPeriodFilter;
    }

    private void scheduleCleanup(long delayMillis) {
        cleanupTimer =
                timerService.registerTimer(
                        timerService.getCurrentProcessingTime() + delayMillis, due -> runCleanup());
    }

    private void runCleanup() throws Exception {
        CleanupScheduler due = Objects.requireNonNull(cleanupScheduler);
        cleanupTimer = null;
        beginCall();
        if (migrator.isPending()) {
            scheduleCleanup(migrator.runSlice());
        } else {
            strategy.store.context.runPreservingCurrentKey(() -> scheduleCleanup(due.runSlice()));
        }
        if (sampler != null) {
            sampler.shrinkToBudget();
        }
        updateMetrics(false, false);
        endCall();
    }

    private void updateMetrics(boolean isBeforeCheckpoint, boolean isEndOfInput) throws Exception {
        clockCoordinator.updateClockHealth(strategy.store.context.metrics.eventTimeMetrics);
        if (sampler != null
                && (isEndOfInput || sampler.isStatisticsSnapshotDue(isBeforeCheckpoint))) {
            sampler.snapshotStatistics(isEndOfInput);
        }
    }

    /**
     * Must precede each operator call that may access state. {@link #endCall} must follow that
     * call.
     */
    void beginCall() throws Exception {
        clock.startCachingTime();
        clockCoordinator.advanceFallbackClock(migrator);
        strategy.beforeCall();
    }

    void beginCall(int inputIndex, RowData row) throws Exception {
        beginCall();
        migrator.beforeRecord();
        if (sampler != null) {
            sampler.onRow(inputIndex, row);
        }
        strategy.beforeRow(row);
    }

    boolean interceptRow(int inputIndex, RowData row) throws Exception {
        return strategy.interceptRow(inputIndex, row);
    }

    /** Begins a call, and applies {@code refresh}. {@link #endCall} must follow. */
    void processRefresh(Refresh refresh) throws Exception {
        beginCall();
        migrator.beforeRecord();
        if (sampler != null) {
            sampler.beginRefresh(refresh.inputIndex, refresh.row);
        }
        if (closedPeriodFilter != null) {
            closedPeriodFilter.beforeRefresh(refresh);
        }
        strategy.processRefresh(refresh);
        if (sampler != null) {
            sampler.endRefresh();
        }
    }

    void endCall() throws Exception {
        strategy.afterCall();
        strategy.store.flushPendingRefreshes();
        clock.stopCachingTime();
        // In a replay, event time advances by many TTLs before the cleanup timer fires, so the
        // timer is rescheduled to fire now. A timer that is already due is not rescheduled: it may
        // be in the mailbox even though cancel() succeeds.
        if (clockCoordinator.advanceClock(migrator)
                && cleanupScheduler != null
                && cleanupScheduler.pollOverdueCheck()
                && cleanupTimer != null
                && cleanupTimer.getDelay(TimeUnit.MILLISECONDS) > 1
                && cleanupTimer.cancel(false)) {
            scheduleCleanup(0);
        }
    }

    void prepareSnapshot(long checkpointId, CheckpointOptions options) throws Exception {
        updateMetrics(true, false);
        clockCoordinator.prepareSnapshot(strategy.store, migrator, checkpointId, options);
        refreshMarker.prepareSnapshot(options);
        if (options.getCheckpointType().isSavepoint()) {
            strategy.beforeSavepoint();
        }
        if (cache != null) {
            strategy.beforeSnapshot();
            cache.setWriteThrough(true);
        }
    }

    void registerSnapshot(@Nullable Future<?> keyedStateFuture) throws Exception {
        strategy.store.onSnapshotStarted();
        if (cache != null) {
            cache.setWriteThrough(false);
        }
        if (cleanupScheduler != null) {
            cleanupScheduler.registerSnapshot(keyedStateFuture);
        }
    }

    void finishInput() throws Exception {
        // No timer fires from now on, and Flink takes no checkpoint of union state while only some
        // subtasks have finished.
        migrator.finishMigration();
        if (cleanupScheduler != null) {
            cleanupScheduler.runFinalSweep();
        }
        strategy.beforeSnapshot();
        updateMetrics(false, true);
    }

    @Override
    public void close() {
        migrator.close();
        if (cleanupScheduler != null) {
            cleanupScheduler.close();
        }
        if (cache != null) {
            cache.close();
        }
    }
}
