// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.Epochs;
import io.scopedttl.runtime.restore.StepParameters.Name;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpirySchedule;
import io.scopedttl.runtime.time.EventTime;
import org.jspecify.annotations.Nullable;

/** Maps the restored timestamps of one state from its previous schedule to its current one. */
final class TimestampAligner {
    private final @Nullable ExpirySchedule previousSchedule;
    private final long previousCutoff;
    private final long maxTimestamp;
    private final long latestAccessTime;
    private final boolean isProcessingTime;
    private final boolean isStale;

    /**
     * The length of the previous epoch if an access may be later in it than its timestamp, or else
     * 1.
     */
    private final long lagMillis;

    TimestampAligner(String stateName, StepParameters parameters) {
        previousSchedule =
                parameters.contains(Name.PREVIOUS_TTL, stateName)
                        ? new ExpirySchedule(parameters.get(Name.PREVIOUS_TTL, stateName))
                        : null;
        previousCutoff =
                previousSchedule == null
                        ? Long.MIN_VALUE
                        : previousSchedule.getExpiryCutoff(parameters.get(Name.SNAPSHOT_TIME));
        maxTimestamp = parameters.get(Name.MAX_TIMESTAMP);
        latestAccessTime = parameters.get(Name.LATEST_ACCESS_TIME);
        isProcessingTime = parameters.contains(Name.PROCESSING_TIME);
        // Without valid metadata, stock Flink may have run in between, and it does not update the
        // states that scoped-ttl adds.
        isStale =
                previousSchedule == null
                        && stateName.startsWith(ExpiringStateStore.STATE_NAME_PREFIX);
        lagMillis = parameters.get(Name.LAG, stateName);
    }

    /**
     * Adds the parameters by which a step aligns {@code state}. {@code previousSchedule} is null if
     * it is unknown.
     */
    static void addParameters(
            StepParameters parameters,
            ExpiringState state,
            @Nullable ExpirySchedule previousSchedule) {
        long lagMillis = 1;
        if (previousSchedule != null) {
            parameters.put(Name.PREVIOUS_TTL, state.name, previousSchedule.ttlMillis);
            if (state.canTimestampLag()
                    && previousSchedule.epochMillis > state.schedule.epochMillis) {
                lagMillis = previousSchedule.epochMillis;
            }
        }
        parameters.put(Name.LAG, state.name, lagMillis);
    }

    /**
     * Returns the new timestamp, which is at most {@code maxTimestamp}, or {@code NO_TIMESTAMP} if
     * the entry had expired at the snapshot. If epochs are now shorter, an entry that may have been
     * accessed later in its old epoch moves to the end of that epoch.
     */
    long alignTimestamp(long timestamp) {
        if (isStale || timestamp < previousCutoff) {
            return ExpiringState.NO_TIMESTAMP;
        }
        // Under event time, an entry has the timestamp EARLIEST until the clock starts. A snapshot
        // of that period can be restored under processing time.
        if (isProcessingTime && timestamp == EventTime.EARLIEST) {
            return maxTimestamp;
        }
        long epochEnd = getPeriodEnd(timestamp, lagMillis);
        return Math.min(maxTimestamp, Math.max(timestamp, Math.min(latestAccessTime, epochEnd)));
    }

    private static long getPeriodEnd(long time, long periodMillis) {
        return Epochs.getStartMillis(time, periodMillis) + periodMillis - 1;
    }

    /**
     * Returns true if {@link #alignTimestamp} changes no entry's expiry under {@code schedule} from
     * {@code now} on.
     */
    boolean isRedundant(ExpirySchedule schedule, long now) {
        if (previousSchedule == null
                || lagMillis > 1
                || previousCutoff > schedule.getExpiryCutoff(now)) {
            return false;
        }
        long maxRoundingMillis =
                Math.min(previousSchedule.epochMillis, Epochs.MAX_KEEP_ALIVE_PERIOD_MILLIS);
        long latestTimestamp = getPeriodEnd(latestAccessTime, maxRoundingMillis);
        return latestTimestamp <= maxTimestamp
                || schedule.isSameEpoch(latestTimestamp, maxTimestamp);
    }
}
