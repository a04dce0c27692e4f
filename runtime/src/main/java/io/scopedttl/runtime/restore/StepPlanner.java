// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.restore.StepParameters.Name;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiryClock;
import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.runtime.strategy.CleanupTimer;
import io.scopedttl.runtime.strategy.ExpiryStrategy;
import io.scopedttl.runtime.strategy.JoinExpiryStrategy;
import io.scopedttl.runtime.strategy.OverExpiryStrategy;
import io.scopedttl.runtime.time.WatermarkClock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.KeyGroupRange;
import org.jspecify.annotations.Nullable;

/** Decides which steps a restore or a change of clock requires, and with which parameters. */
final class StepPlanner {
    private final ExpiryStrategy strategy;
    private final ExpiryClock clock;
    private final TtlRestoreMetadata metadata;
    private final KeyGroupRange keyGroups;

    StepPlanner(ExpiryStrategy strategy, TtlRestoreMetadata metadata) {
        this.strategy = strategy;
        this.metadata = metadata;
        clock = strategy.store.context.clock;
        keyGroups =
                ((AbstractKeyedStateBackend<?>) strategy.store.context.backend).getKeyGroupRange();
    }

    /**
     * Returns the steps that adapt restored state to the current retentions.
     *
     * @param watermarkClock null under processing time
     */
    List<MigrationStep> planRestore(
            @Nullable WatermarkClock watermarkClock, boolean switchesToProcessingTime) {
        List<MigrationStep> steps = new ArrayList<>();
        // A later step that replaces all timestamps would bring the expired entries back.
        boolean replacesTimestamps =
                switchesToProcessingTime
                        || (watermarkClock != null && watermarkClock.hasInvalidTimestamps());
        if ((replacesTimestamps || !metadata.matchesAllStates(strategy.store))
                && !isAlignedByConversion()) {
            long maxTimestamp = getMaxTimestamp(watermarkClock);
            for (KeyGroupRange range : splitBySnapshotTime()) {
                StepParameters parameters =
                        createParameters()
                                .put(
                                        Name.SNAPSHOT_TIME,
                                        metadata.getSnapshotTimeMillis(range.getStartKeyGroup()))
                                .put(Name.MAX_TIMESTAMP, maxTimestamp)
                                .put(
                                        Name.LATEST_ACCESS_TIME,
                                        metadata.getLatestAccessTime(maxTimestamp));
                if (addAlignment(parameters, replacesTimestamps)) {
                    steps.add(new MigrationStep(parameters, range));
                }
            }
        }
        Duration ttl = strategy.store.context.settings.getRetentions().get(0).getTtl();
        Duration previousTtl = metadata.getPreviousRetention().orElse(null);
        if (strategy instanceof OverExpiryStrategy
                && strategy.getCleanupTimer() != null
                && !ttl.equals(previousTtl)) {
            StepParameters parameters =
                    createParameters()
                            .put(Name.TIMER_RETENTION, ttl.toMillis())
                            .put(
                                    Name.PREVIOUS_TIMER_RETENTION,
                                    Objects.requireNonNullElse(previousTtl, ttl).toMillis());
            if (previousTtl != null && !switchesToProcessingTime) {
                parameters.put(
                        Name.SNAPSHOT_TIME,
                        metadata.getSnapshotTimeMillis(keyGroups.getStartKeyGroup()));
            }
            steps.add(new MigrationStep(parameters, keyGroups));
        }
        return steps;
    }

    /**
     * Returns true if a change from never has given all entries the same timestamp, and no
     * auxiliary entry has to be derived from them.
     */
    private boolean isAlignedByConversion() {
        return !clock.isEventTime()
                && metadata.areAllStatesFresh(strategy.store)
                && strategy.getUntimestampedStateNames().isEmpty()
                && !(strategy instanceof JoinExpiryStrategy
                        && ((JoinExpiryStrategy) strategy).history.hasTombstones());
    }

    /**
     * Removes the parts of a restored step that concern what no longer expires, which a later
     * restore may give new timestamps.
     */
    void removeObsoleteParameters(StepParameters parameters) {
        parameters.retainStates(
                strategy.store.getExpiringStates().stream()
                        .map(state -> state.name)
                        .collect(Collectors.toSet()));
        if (KeyRealignment.createAction(strategy, false) == null) {
            parameters.remove(Name.REALIGNS_KEYS);
        }
        if (strategy.getCleanupTimer() == null) {
            parameters.remove(Name.TIMER_RETENTION);
        }
        if (strategy.store.getExpiringStates().isEmpty()) {
            parameters.remove(Name.REPLACEMENT);
        }
    }

    private long getMaxTimestamp(@Nullable WatermarkClock watermarkClock) {
        if (watermarkClock == null) {
            return clock.getCurrentTime();
        }
        return metadata.isPresent() ? Long.MAX_VALUE : watermarkClock.revalidateTimestamps();
    }

    private List<KeyGroupRange> splitBySnapshotTime() {
        List<KeyGroupRange> ranges = new ArrayList<>();
        int firstKeyGroup = keyGroups.getStartKeyGroup();
        for (int keyGroup : keyGroups) {
            if (keyGroup == keyGroups.getEndKeyGroup()
                    || metadata.getSnapshotTimeMillis(keyGroup)
                            != metadata.getSnapshotTimeMillis(keyGroup + 1)) {
                ranges.add(KeyGroupRange.of(firstKeyGroup, keyGroup));
                firstKeyGroup = keyGroup + 1;
            }
        }
        return ranges;
    }

    /**
     * Adds the alignment of all states to {@code parameters}, and returns false if it would have no
     * effect.
     */
    private boolean addAlignment(StepParameters parameters, boolean replacesTimestamps) {
        parameters.setFlag(Name.REALIGNS_KEYS, true);
        boolean hasEffect =
                replacesTimestamps || KeyRealignment.createAction(strategy, false) != null;
        for (ExpiringState state : strategy.store.getExpiringStates()) {
            ExpirySchedule previousSchedule = metadata.getPreviousSchedule(state);
            TimestampAligner.addParameters(parameters, state, previousSchedule);
            if (previousSchedule == null && state.isAuxiliary()) {
                parameters.put(Name.INITIALIZES, state.name, 1);
            }
            hasEffect |=
                    !new TimestampAligner(state.name, parameters)
                            .isRedundant(state.schedule, clock.getCurrentTime());
        }
        return hasEffect;
    }

    /** Returns the step that sets each timestamp below {@code threshold} to {@code replacement}. */
    MigrationStep planReplacement(long threshold, long replacement) {
        StepParameters parameters =
                createParameters()
                        .put(Name.REPLACEMENT_THRESHOLD, threshold)
                        .put(Name.REPLACEMENT, replacement);
        parameters.setFlag(Name.REALIGNS_KEYS, true);
        return new MigrationStep(parameters, keyGroups);
    }

    private StepParameters createParameters() {
        StepParameters parameters =
                new StepParameters(Map.of()).put(Name.TIME, clock.getCurrentTime());
        parameters.setFlag(Name.PROCESSING_TIME, !clock.isEventTime());
        parameters.setFlag(Name.UNKNOWN_SNAPSHOT, !metadata.isPresent());
        CleanupTimer timer = strategy.getCleanupTimer();
        if (timer != null) {
            parameters.put(Name.TIMER_TIME, timer.service.currentProcessingTime());
        }
        for (ExpiringState state : strategy.store.getExpiringStates()) {
            parameters.put(Name.TTL, state.name, state.schedule.ttlMillis);
        }
        return parameters;
    }
}
