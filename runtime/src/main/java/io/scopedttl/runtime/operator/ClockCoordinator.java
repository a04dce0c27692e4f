// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.operator;

import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.metrics.EventTimeMetrics;
import io.scopedttl.runtime.restore.StateMigrator;
import io.scopedttl.runtime.restore.TtlRestoreMetadata;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpiryClock;
import io.scopedttl.runtime.strategy.ExpiryStrategy;
import io.scopedttl.runtime.time.BackendClock;
import io.scopedttl.runtime.time.EventTime;
import io.scopedttl.runtime.time.KeyGroupWatermarks;
import io.scopedttl.runtime.time.SavedClock;
import io.scopedttl.runtime.time.WatermarkClock;
import java.util.Objects;
import java.util.Optional;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.state.CheckpointableKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.OperatorStateBackend;
import org.jspecify.annotations.Nullable;

/**
 * Creates and synchronizes an operator's clocks, and migrates restored state to the current clock
 * and retentions.
 */
final class ClockCoordinator {
    final ExpiryClock clock;
    final BackendClock backendClock;
    final boolean isRestored;
    final boolean wasEventTime;
    private final OperatorStateBackend operatorState;

    private final @Nullable WatermarkClock watermarkClock;
    final TtlRestoreMetadata restoreMetadata;
    private final KeyGroupRange keyGroups;

    private final boolean switchesToProcessingTime;

    ClockCoordinator(
            KeyedStateBackend<Object> backend,
            OperatorStateBackend operatorState,
            ExpirySettings settings,
            @Nullable EventTime eventTime,
            Environment environment)
            throws Exception {
        this.operatorState = operatorState;
        Optional<Long> checkpointId = environment.getTaskStateManager().getRestoreCheckpointId();
        isRestored = checkpointId.isPresent();
        keyGroups = ((CheckpointableKeyedStateBackend<?>) backend).getKeyGroupRange();
        restoreMetadata =
                new TtlRestoreMetadata(operatorState, checkpointId.orElse(-1L), keyGroups);
        SavedClock savedClock = SavedClock.readAndRemove(operatorState);
        wasEventTime = savedClock != null;
        boolean usesEventTime = settings.hasOption(Retention.Option.EVENT_TIME);
        backendClock = BackendClock.getFrom(backend);
        switchesToProcessingTime = savedClock != null && !usesEventTime;
        if (eventTime != null) {
            eventTime.setProcessingTimeProvider(backendClock.getProcessingTimeProvider());
        }
        watermarkClock =
                usesEventTime
                        ? new WatermarkClock(
                                Objects.requireNonNull(eventTime),
                                backendClock.getProcessingTimeProvider(),
                                settings,
                                environment.getTaskInfo().getNumberOfParallelSubtasks(),
                                isRestored,
                                savedClock,
                                restoreMetadata.getCommonWatermark())
                        : null;
        clock = new ExpiryClock(backendClock.getProcessingTimeProvider(), watermarkClock);
    }

    StateMigrator createMigrator(ExpiryStrategy strategy) throws Exception {
        return new StateMigrator(strategy, restoreMetadata);
    }

    void startRestoreMigration(StateMigrator migrator) throws Exception {
        if (isRestored) {
            migrator.startRestoreMigration(watermarkClock, switchesToProcessingTime);
        }
    }

    /** Advances the clock to the watermark, and returns true if its time changed. */
    boolean advanceClock(StateMigrator migrator) throws Exception {
        return watermarkClock != null && watermarkClock.advanceTime(migrator::replaceTimestamps);
    }

    /**
     * Advances a clock that tracks processing time after an invalid watermark, because such a clock
     * also advances between calls.
     */
    void advanceFallbackClock(StateMigrator migrator) throws Exception {
        if (watermarkClock != null && watermarkClock.isAdvancingByProcessingTime()) {
            advanceClock(migrator);
        }
    }

    void updateClockHealth(@Nullable EventTimeMetrics health) {
        if (watermarkClock != null && health != null) {
            health.updateGauges(
                    watermarkClock.getCurrentTime(),
                    watermarkClock.getCurrentTime() > EventTime.EARLIEST,
                    watermarkClock.getLatestAccessTime(),
                    clock.getProcessingTime(),
                    watermarkClock.getInvalidTimestampCount());
        }
    }

    void prepareSnapshot(
            ExpiringStateStore store,
            StateMigrator migrator,
            long checkpointId,
            CheckpointOptions options)
            throws Exception {
        migrator.prepareSnapshot(operatorState, checkpointId, options);
        restoreMetadata.writeMetadata(store, checkpointId, options);
        if (watermarkClock == null) {
            SavedClock.setRestoreGuard(operatorState, migrator.hasPendingReplacement());
        } else {
            watermarkClock.createSnapshot().writeToBackend(operatorState);
            KeyGroupWatermarks.saveWatermark(
                    operatorState, keyGroups, watermarkClock.getCurrentTime(), options);
        }
    }
}
