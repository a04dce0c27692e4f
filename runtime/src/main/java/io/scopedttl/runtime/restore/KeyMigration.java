// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.restore.StepParameters.Name;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.runtime.state.PinnedTimestamps;
import io.scopedttl.runtime.strategy.CleanupTimer;
import io.scopedttl.runtime.strategy.ExpiryStrategy;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Applies one migration step to the current key. It runs at the step's time and under the step's
 * schedules, so its result does not depend on when it runs, nor on a later change of retention.
 */
final class KeyMigration {
    private final ExpiryStrategy strategy;
    private final StepParameters parameters;
    private final long time;
    private final List<ThrowingRunnable<Exception>> actions = new ArrayList<>();

    /** The step's schedules that differ from the current ones. */
    private final Map<ExpiringState, ExpirySchedule> otherSchedules = new IdentityHashMap<>();

    KeyMigration(ExpiryStrategy strategy, StepParameters parameters) {
        this.strategy = strategy;
        this.parameters = parameters;
        time = parameters.get(Name.TIME);
        for (ExpiringState state : strategy.store.getExpiringStates()) {
            if (parameters.contains(Name.TTL, state.name)) {
                addStateActions(state);
            }
        }
        ThrowingRunnable<Exception> realignment =
                KeyRealignment.createAction(strategy, parameters.contains(Name.UNKNOWN_SNAPSHOT));
        if (realignment != null && parameters.contains(Name.REALIGNS_KEYS)) {
            actions.add(realignment);
        }
        CleanupTimer timer = strategy.getCleanupTimer();
        if (timer != null && parameters.contains(Name.TIMER_RETENTION)) {
            actions.add(() -> rescheduleTimer(timer));
        }
    }

    private void addStateActions(ExpiringState state) {
        long ttlMillis = parameters.get(Name.TTL, state.name);
        if (ttlMillis != state.schedule.ttlMillis) {
            otherSchedules.put(state, new ExpirySchedule(ttlMillis));
        }
        LongUnaryOperator timestampMapper = createMapper(parameters, state.name);
        if (timestampMapper != null) {
            addRewrite(state, timestampMapper);
        }
        if (parameters.contains(Name.INITIALIZES, state.name)) {
            long timerTime =
                    parameters.contains(Name.TIMER_TIME) ? parameters.get(Name.TIMER_TIME) : time;
            actions.add(() -> strategy.initializeAccessTimes(state, timerTime));
        }
    }

    /** Returns null if the step maps no timestamps of the state. */
    private static @Nullable LongUnaryOperator createMapper(
            StepParameters parameters, String stateName) {
        if (parameters.contains(Name.LAG, stateName)) {
            return new TimestampAligner(stateName, parameters)::alignTimestamp;
        }
        if (!parameters.contains(Name.REPLACEMENT)) {
            return null;
        }
        long threshold = parameters.get(Name.REPLACEMENT_THRESHOLD);
        long replacement = parameters.get(Name.REPLACEMENT);
        return timestamp -> timestamp < threshold ? replacement : timestamp;
    }

    /**
     * Returns an upper bound on the timestamp that the step would give an entry, as a function of
     * its own. Either is {@code NO_TIMESTAMP} for an absent entry. It is exact unless the
     * realignment may raise it by the key's other entries.
     */
    static LongUnaryOperator createPreview(
            ExpiryStrategy strategy, StepParameters parameters, String stateName) {
        if (parameters.contains(Name.INITIALIZES, stateName)) {
            return timestamp -> parameters.get(Name.TIME);
        }
        LongUnaryOperator mapper = createMapper(parameters, stateName);
        if (mapper == null) {
            return LongUnaryOperator.identity();
        }
        boolean mayBeRaised = KeyRealignment.mayRaiseTimestamps(strategy, stateName);
        return timestamp -> {
            long newTimestamp =
                    timestamp == ExpiringState.NO_TIMESTAMP
                            ? timestamp
                            : mapper.applyAsLong(timestamp);
            return mayBeRaised && newTimestamp != ExpiringState.NO_TIMESTAMP
                    ? PinnedTimestamps.PINNED
                    : newTimestamp;
        };
    }

    private void addRewrite(ExpiringState state, LongUnaryOperator timestampMapper) {
        LongUnaryOperator recordingMapper =
                timestamp -> {
                    long newTimestamp = timestampMapper.applyAsLong(timestamp);
                    if (newTimestamp != timestamp) {
                        // A changed timestamp no longer identifies the last keep-alive.
                        strategy.keepAliveEmitter.recordMigratedTimestamp(newTimestamp);
                    }
                    return newTimestamp;
                };
        actions.add(() -> state.rewriteTimestamps(recordingMapper));
    }

    /**
     * Estimates the time of the key's last row from its timer, which Flink sets at least one
     * retention later.
     */
    private void rescheduleTimer(CleanupTimer timer) throws Exception {
        if (parameters.contains(Name.SNAPSHOT_TIME)) {
            // An earlier step may have moved the timer to before the snapshot.
            timer.fireIfOverdue(parameters.get(Name.SNAPSHOT_TIME));
        }
        Long cleanupTime = timer.getTimeMillis();
        if (cleanupTime != null) {
            long lastRowTime =
                    Math.min(
                            parameters.get(Name.TIMER_TIME),
                            cleanupTime - parameters.get(Name.PREVIOUS_TIMER_RETENTION));
            timer.rescheduleTimer(lastRowTime + parameters.get(Name.TIMER_RETENTION));
        }
    }

    void migrateCurrentKey() throws Exception {
        swapSchedules();
        try {
            strategy.store.context.clock.runAtTime(
                    time,
                    () -> {
                        for (ThrowingRunnable<Exception> action : actions) {
                            action.run();
                        }
                    });
        } finally {
            swapSchedules();
        }
    }

    private void swapSchedules() {
        if (!otherSchedules.isEmpty()) {
            otherSchedules.replaceAll(ExpiringState::replaceSchedule);
        }
    }
}
