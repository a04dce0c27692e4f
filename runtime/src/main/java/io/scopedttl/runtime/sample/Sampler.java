// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import io.scopedttl.runtime.hash.Fingerprints;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.RawState;
import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.runtime.time.EventTime;
import io.scopedttl.usage.OperatorStateStats;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tracks a sample of an operator's entries, chosen by hash, past their expiry. From it, estimates
 * the accesses missed under the actual retention and under each candidate retention. It uses less
 * than 1 MB of the slot's memory budget, and is not checkpointed.
 *
 * <p>No query result depends on the sample, so a failure stops the sampler and not the job.
 */
public final class Sampler {
    private static final Logger LOG = LoggerFactory.getLogger(Sampler.class);

    private static final long MEASUREMENT_TIMEOUT_NANOS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long MAX_BACKOFF_NANOS = TimeUnit.SECONDS.toNanos(5);
    private static final int BACKOFF_FACTOR = 500;
    private static final int SMALL_SAMPLE_SIZE = 2048;

    final StateContext context;
    final StateSizeEstimator sizeEstimator;
    final boolean isRestored;

    private final ExpiringStateStore store;
    private AccessTracker[] trackers = {};
    private @Nullable KeyAccessTracker keyTracker;
    private @Nullable StoredReturnCounter storedReturns;

    /** One clock per input. Under processing time they get no rows, and are always resolved. */
    private final ArrivalClock[] arrivalClocks;

    private ArrivalClock arrivalClock;
    private @Nullable Object rowKey;
    private @Nullable Object hashedKey;
    private long cachedKeyHash;
    private @Nullable Object retractedKey;
    private final RecordTimeline timeline = new RecordTimeline();
    private boolean isRunning = true;
    private boolean isRefreshing;
    private final long openTime;

    private long earliestAccessTime = Long.MAX_VALUE;
    private long nextSnapshotNanos = System.nanoTime();

    /** Creates a sampler for {@code store}. The operator must have created its states. */
    public Sampler(
            ExpiringStateStore store,
            boolean isRestored,
            IntFunction<Supplier<Object>> channelReaders) {
        this.store = store;
        this.context = store.context;
        this.isRestored = isRestored;
        sizeEstimator = new StateSizeEstimator(store);
        openTime = context.clock.getCurrentTime();

        // A temporal join has two inputs and one retention.
        arrivalClocks = new ArrivalClock[Math.max(2, context.settings.getRetentions().size())];
        Arrays.setAll(
                arrivalClocks, inputIndex -> new ArrivalClock(channelReaders.apply(inputIndex)));
        arrivalClock = arrivalClocks[0];
    }

    /**
     * Tracks keys that each row refreshes.
     *
     * @param markerStateNames the states that are non-empty exactly while a key exists
     * @param stateNames all states that expire with a key
     */
    public void trackKeys(List<String> markerStateNames, List<String> stateNames) {
        keyTracker = addTracker(new KeyAccessTracker(this, markerStateNames, stateNames));
    }

    /**
     * Like {@link #trackKeys}, for an operator that may drop a row. A key is tracked once {@link
     * #onKeyStored} reports it.
     */
    public void trackStoredKeys(List<String> markerStateNames, List<String> stateNames) {
        KeyAccessTracker tracker = new KeyAccessTracker(this, markerStateNames, stateNames);
        tracker.isTrackedOnStore = true;
        keyTracker = addTracker(tracker);
    }

    /** Tracks keys whose TTL starts at their first row. */
    public void trackFirstRows(List<String> stateNames) {
        FirstRowAccessTracker tracker = new FirstRowAccessTracker(this, stateNames);
        keyTracker = addTracker(tracker);
        storedReturns = tracker.storedReturns;
    }

    /**
     * Called when a keep-first deduplication has read the current key's state, whose {@code
     * timestamp} is {@link ExpiringState#NO_TIMESTAMP} if there is none.
     */
    public void onFirstRowLookup(long timestamp) {
        StoredReturnCounter counter = storedReturns;
        if (timestamp == ExpiringState.NO_TIMESTAMP) {
            reportNewRow();
        } else if (counter != null) {
            runGuarded(() -> counter.onReturn(timestamp));
        }
    }

    /** Returns the clock of the current record's input. */
    ArrivalClock getArrivalClock() {
        return arrivalClock;
    }

    /**
     * See {@link ArrivalClock#onNewRow}. Ignores a mini-batch's accesses, which are for earlier
     * rows.
     */
    void reportNewRow() {
        if (!arrivalClock.isResolved() && isRunning && rowKey == context.backend.getCurrentKey()) {
            runGuarded(arrivalClock::onNewRow);
        }
    }

    /**
     * Tracks the entries of the map states in {@code stateNames}. The caller must report each
     * lookup and removal to the returned tracker.
     */
    public ValueAccessTracker trackValues(List<String> stateNames, BooleanSupplier isNewKey) {
        return addTracker(new ValueAccessTracker(this, stateNames, null, isNewKey));
    }

    /** Tracks the rows in the list values of the map state named {@code state}. */
    public void trackListRows(
            String state, String markerStateName, UnaryOperator<RowData> sortKeySelector) {
        addTracker(
                new ValueAccessTracker(
                        this, List.of(state), sortKeySelector, () -> isKeyAbsent(markerStateName)));
    }

    public void trackJoin(
            List<JoinOperatorAccessor.InputSide> inputs,
            Predicate<BinaryRowData> canMatch,
            IntUnaryOperator auxiliaryEntriesPerRow) {
        addTracker(new JoinAccessTracker(this, inputs, canMatch, auxiliaryEntriesPerRow));
    }

    private boolean isKeyAbsent(String markerStateName) {
        return !FunctionUtils.uncheckedSupplier(
                        () -> sizeEstimator.hasLiveEntry(List.of(markerStateName)))
                .get();
    }

    private <F extends AccessTracker> F addTracker(F tracker) {
        trackers = ArrayUtils.add(trackers, tracker);
        return tracker;
    }

    long countRestoredEntries(List<String> stateNames) {
        return isRestored
                ? stateNames.stream()
                        .map(store::getRawState)
                        .map(FunctionUtils.uncheckedFunction(RawState::countEntries))
                        .mapToLong(count -> count)
                        .sum()
                : 0;
    }

    /** Called before the operator processes {@code row}, with the row's key as the current key. */
    public void onRow(int inputIndex, RowData row) {
        try {
            if (isRunning) {
                recordRow(inputIndex, row);
            }
        } catch (Exception failure) {
            stopSampling(failure);
        }
    }

    /** Runs {@code action} unless the sampler has stopped, and stops it if the action fails. */
    public void runGuarded(ThrowingRunnable<Exception> action) {
        try {
            if (isRunning) {
                action.run();
            }
        } catch (Exception failure) {
            stopSampling(failure);
        }
    }

    boolean isRunning() {
        return isRunning;
    }

    /**
     * Stops sampling after {@code failure}, and resets the published statistics so that no
     * recommendation is based on stale values.
     */
    void stopSampling(Exception failure) {
        context.checkNotCancelled();
        LOG.warn(
                "State sampling failed and is disabled for this operator until its task restarts",
                failure);
        isRunning = false;
        trackers = new AccessTracker[0];
        keyTracker = null;
        storedReturns = null;
        context.metrics.publishStats(new OperatorStateStats());
    }

    private void recordRow(int inputIndex, RowData row) throws Exception {
        countRecord(inputIndex);
        long key = getCurrentKeyHash();
        retractedKey = RowDataUtil.isRetractMsg(row) ? hashedKey : null;
        context.metrics.lossMetrics.beginRecord();
        for (AccessTracker tracker : trackers) {
            tracker.onRow(inputIndex, row, key);
        }
    }

    /**
     * Called before the operator applies a refresh record, which prolongs the life of tracked
     * entries and adds none.
     */
    public void beginRefresh(int inputIndex, RowData row) {
        isRefreshing = true;
        runGuarded(() -> {
            countRecord(inputIndex);
            for (AccessTracker tracker : trackers) {
                tracker.onRefresh(inputIndex, row, getCurrentKeyHash());
            }
        });
    }

    public void endRefresh() {
        isRefreshing = false;
    }

    boolean isRefreshing() {
        return isRefreshing;
    }

    private void countRecord(int inputIndex) {
        if (context.clock.isEventTime()) {
            rowKey = context.backend.getCurrentKey();
            arrivalClock = arrivalClocks[inputIndex];
            arrivalClock.onRow(context.clock.getRowTime());
        }
        if (timeline.countRecord()) {
            timeline.setRecordTime(
                    Math.max(context.clock.getAccessTime(), arrivalClock.getFrontier()));
        }
    }

    public void onKeyStored() {
        KeyAccessTracker tracker = keyTracker;
        if (tracker != null && tracker.isTrackedOnStore) {
            runGuarded(() -> tracker.onKeyStored(getCurrentKeyHash()));
        }
    }

    /** Called when the operator has cleared the current key's state. */
    public void onKeyRemoved() {
        KeyAccessTracker tracker = keyTracker;
        if (tracker != null) {
            runGuarded(() -> tracker.onKeyRemoved(getCurrentKeyHash()));
        }
    }

    long getCurrentKeyHash() {
        Object key = context.backend.getCurrentKey();
        if (key != hashedKey) {
            hashedKey = key;
            cachedKeyHash = Fingerprints.hashRow(0, (BinaryRowData) key);
        }
        return cachedKeyHash;
    }

    /**
     * Returns true if the current key's row is a retraction. The result is unreliable in a
     * mini-batch, which accesses the state after its rows were sampled.
     */
    boolean isRetracting() {
        return retractedKey == context.backend.getCurrentKey();
    }

    /**
     * Returns true if the current call has a time, which tracking requires. Under event time, a job
     * starts without one.
     */
    boolean hasTime() {
        long now = context.clock.getAccessTime();
        if (now < EventTime.EARLIEST / 2) {
            return false;
        }
        earliestAccessTime = Math.min(earliestAccessTime, now);
        return true;
    }

    /**
     * Returns the time at which sampling began. Under event time it is valid only after {@link
     * #hasTime} has returned true.
     */
    long getSamplingStartTime() {
        return context.clock.isEventTime() ? earliestAccessTime : openTime;
    }

    long getObservedMillis() {
        long now = context.clock.getLatestAccessTime();
        return context.clock.isEventTime()
                ? timeline.getSpanMillis(now)
                : Math.max(0, now - openTime);
    }

    long getSampleAgeMillis(long now) {
        return now - earliestAccessTime;
    }

    /**
     * Returns an upper bound on the re-accesses so far: one per record, or two if a record also
     * reads other inputs' rows or single values.
     */
    double getMaxReaccessCount() {
        return (double) timeline.getRecordCount()
                * (keyTracker != null && trackers.length == 1 ? 1 : 2);
    }

    /**
     * Returns true if the backoff since the last statistics snapshot has elapsed, or if {@code
     * beforeCheckpoint} is true and the sample is small enough to be cheap to count.
     */
    public boolean isStatisticsSnapshotDue(boolean beforeCheckpoint) {
        return System.nanoTime() - nextSnapshotNanos >= 0
                || (beforeCheckpoint
                        && streamTables().mapToInt(SampleTable::size).sum() < SMALL_SAMPLE_SIZE);
    }

    private Stream<SampleTable> streamTables() {
        return Arrays.stream(trackers).flatMap(tracker -> tracker.getTables().stream());
    }

    /** Releases memory that the slot's budget has reassigned to other consumers. */
    public void shrinkToBudget() {
        runGuarded(() ->
                streamTables()
                        .forEach(table ->
                                table.shrinkToBudget(context.clock.getLatestAccessTime())));
    }

    /** Computes statistics from the sample, and updates the gauges. */
    public void snapshotStatistics(boolean measureAllKeys) {
        runGuarded(() -> publishStatistics(measureAllKeys));
    }

    private void publishStatistics(boolean measureAllKeys) throws Exception {
        long startNanos = System.nanoTime();
        sizeEstimator.measureStateSize(
                startNanos + (measureAllKeys ? MAX_BACKOFF_NANOS : MEASUREMENT_TIMEOUT_NANOS));
        long now = context.clock.getLatestAccessTime();
        OperatorStateStats stats = new OperatorStateStats();
        stats.watchedMs = getObservedMillis();
        stats.restored = isRestored;
        stats.counted = true;
        for (ArrivalClock clock : arrivalClocks) {
            clock.flush();
            stats.skewMs = Math.max(stats.skewMs, clock.getMaxRewindMillis());
        }
        stats.sampleBytes = streamTables().mapToLong(SampleTable::getSizeBytes).sum();
        Arrays.stream(trackers)
                .forEach(tracker -> stats.parts.addAll(tracker.snapshotStatistics(now)));
        context.metrics.publishStats(stats);
        long endNanos = System.nanoTime();
        nextSnapshotNanos =
                endNanos + Math.min(MAX_BACKOFF_NANOS, BACKOFF_FACTOR * (endNanos - startNanos));
    }
}
