// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.cleanup.StateCleaner;
import io.scopedttl.runtime.restore.StepParameters.Name;
import io.scopedttl.runtime.strategy.BucketIndex;
import io.scopedttl.runtime.strategy.ExpiryStrategy;
import io.scopedttl.runtime.time.WatermarkClock;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.jspecify.annotations.Nullable;

/**
 * Adapts an operator's state to a change of retention or of time domain, while the operator runs.
 * Each change is a {@link MigrationStep}, which a key gets at its first access or from a scan
 * between records.
 *
 * <p>No cleanup may run while a step is pending, because it would remove entries that the step
 * keeps.
 */
public final class StateMigrator implements AutoCloseable {
    /** The delay between two slices, which leaves a busy operator four fifths of its time. */
    private static final long BUSY_DELAY_MILLIS =
            4 * TimeUnit.NANOSECONDS.toMillis(StateCleaner.SLICE_NANOS);

    private final ExpiryStrategy strategy;
    private final TtlRestoreMetadata metadata;
    private final StepPlanner planner;

    /** Null until the first step, so that an operator that needs none has no marker state. */
    private @Nullable PendingSteps steps;

    /** Null while no step is pending. */
    private @Nullable KeyAccessInterceptor interceptor;

    private @Nullable BackgroundScan scan;

    public StateMigrator(ExpiryStrategy strategy, TtlRestoreMetadata metadata) throws Exception {
        this.strategy = strategy;
        this.metadata = metadata;
        planner = new StepPlanner(strategy, metadata);
        if (!metadata.pendingSteps.isEmpty()) {
            steps = new PendingSteps(strategy);
            metadata.pendingSteps.forEach(steps::addStep);
        }
    }

    /**
     * Returns true if some keys may lack a step. Unlike {@link #isPending}, it is valid before the
     * migration starts.
     */
    public boolean hasSteps() {
        return steps != null && !steps.isEmpty();
    }

    /**
     * Returns the effect of the current key's missing steps on the timestamps of {@code stateName},
     * for a state that loses its timestamps before they run. See {@link
     * KeyMigration#createPreview}.
     */
    public LongUnaryOperator createPendingMapper(String stateName) throws IOException {
        LongUnaryOperator mapper = LongUnaryOperator.identity();
        if (steps != null) {
            for (MigrationStep step : steps.findMissingSteps()) {
                mapper =
                        mapper.andThen(
                                KeyMigration.createPreview(strategy, step.parameters, stateName));
            }
        }
        return mapper;
    }

    /**
     * Resumes the snapshot's migration, and adapts the state to the current retentions and clock.
     * {@code watermarkClock} is null under processing time.
     */
    public void startRestoreMigration(
            @Nullable WatermarkClock watermarkClock, boolean switchesToProcessingTime)
            throws Exception {
        metadata.pendingSteps.forEach(step -> planner.removeObsoleteParameters(step.parameters));
        addSteps(planner.planRestore(watermarkClock, switchesToProcessingTime));
        BucketIndex index = strategy.getBucketIndex();
        if (index != null
                && (!metadata.hasSameKeyGroups()
                        || metadata.getPreviousSchedule(index.groups) == null)) {
            index.rebuildFromState();
        }
        if (switchesToProcessingTime) {
            replaceTimestamps(Long.MAX_VALUE, strategy.store.context.clock.getCurrentTime());
        }
    }

    /**
     * Sets each timestamp below {@code threshold} to {@code replacement}, when the entries move to
     * another time domain.
     */
    public void replaceTimestamps(long threshold, long replacement) throws Exception {
        if (!strategy.store.getExpiringStates().isEmpty()) {
            strategy.evictCaches();
            addSteps(List.of(planner.planReplacement(threshold, replacement)));
        }
    }

    private void addSteps(List<MigrationStep> newSteps) throws Exception {
        if (newSteps.isEmpty() && !hasSteps()) {
            return;
        }
        if (steps == null) {
            steps = new PendingSteps(strategy);
        }
        newSteps.forEach(steps::addStep);
        close();
        scan = new BackgroundScan(strategy, steps);
        if (interceptor == null) {
            interceptor = new KeyAccessInterceptor(strategy, this::migrateCurrentKey);
            interceptor.startIntercepting();
        }
        // The operator may access its current key without selecting it again.
        if (strategy.store.context.backend.getCurrentKey() != null) {
            interceptor.runSuspended(this::migrateCurrentKey);
        }
    }

    private void migrateCurrentKey() throws Exception {
        PendingSteps pendingSteps = Objects.requireNonNull(steps);
        List<MigrationStep> missingSteps = pendingSteps.findMissingSteps();
        if (!missingSteps.isEmpty()) {
            pendingSteps.applySteps(missingSteps, true);
        }
    }

    /** Must be called before each record, with its key as the current key. */
    public void beforeRecord() throws Exception {
        if (interceptor != null) {
            interceptor.beforeRecord();
        }
    }

    public boolean isPending() {
        return interceptor != null;
    }

    /**
     * Migrates keys for one time slice, and returns the delay in milliseconds until the next call.
     * Requires {@link #isPending}.
     */
    public long runSlice() throws Exception {
        boolean isBusy = Objects.requireNonNull(interceptor).pollAccess();
        scanKeys(StateCleaner.SLICE_NANOS);
        return isBusy && isPending() ? BUSY_DELAY_MILLIS : 0;
    }

    /** Migrates all remaining keys. */
    public void finishMigration() throws Exception {
        if (isPending()) {
            scanKeys(Long.MAX_VALUE);
        }
    }

    /**
     * Scans at least one key, and further ones for {@code timeoutNanos}. Requires {@link
     * #isPending}.
     */
    public void scanKeys(long timeoutNanos) throws Exception {
        KeyAccessInterceptor activeInterceptor = Objects.requireNonNull(interceptor);
        activeInterceptor.runSuspended(() ->
                strategy.store.context.runPreservingCurrentKey(
                        () -> Objects.requireNonNull(scan).scanKeys(timeoutNanos)));
        if (Objects.requireNonNull(steps).isEmpty()) {
            activeInterceptor.stopIntercepting();
            interceptor = null;
        }
    }

    /**
     * Adds the pending steps to the next checkpoint. Before a savepoint, which stock Flink may
     * restore, it finishes them instead.
     */
    public void prepareSnapshot(
            OperatorStateBackend operatorState, long checkpointId, CheckpointOptions options)
            throws Exception {
        if (options.getCheckpointType().isSavepoint()) {
            finishMigration();
        }
        if (steps != null) {
            MigrationStep.saveSteps(operatorState, checkpointId, steps.getSteps());
        }
    }

    /** Returns true if some entries may still have timestamps of another time domain. */
    public boolean hasPendingReplacement() {
        return steps != null
                && steps.getSteps().stream()
                        .anyMatch(step -> step.parameters.contains(Name.REPLACEMENT));
    }

    @Override
    public void close() {
        if (scan != null) {
            scan.close();
        }
    }
}
