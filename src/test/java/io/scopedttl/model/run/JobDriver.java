// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.JobInput.ControlEvent;
import io.scopedttl.model.job.JobInput.Deployment;
import io.scopedttl.model.job.JobInput.Tick;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.run.ChangelogGenerator.SourceChange;
import java.io.File;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FileUtils;

/** Runs a job on an input, and records the trace. */
public final class JobDriver {
    /** Years before processing time, as in a replay. */
    public static final long EVENT_START_MILLIS = 1_500_000_000_000L;

    private static final long INVALID_WATERMARK_MILLIS = 4_000_000_000_000L;
    private static final Duration COMPACTION_TIMEOUT = Duration.ofSeconds(5);

    /** Each round advances the clock by a quarter of the longest retention. */
    private static final int IDLE_ROUND_COUNT = 12;

    private final Query query;
    private final JobInput input;
    private final Function<Deployment, OperatorPlan> planFactory;
    private final boolean isReference;
    private final InputSchedule schedule;
    private final SimulatedClock clock = new SimulatedClock();
    private final TtlTimeProvider ttlClock;
    private final ExecutionTrace trace = new ExecutionTrace();
    private final ChangelogGenerator changelogGenerator = new ChangelogGenerator();
    private File directory = new File(System.getProperty("java.io.tmpdir"));
    private SimulatedJob job;

    /** Null if migrations are left to the cleanup timers. */
    private IntSupplier scanStepCounts;

    /** Null unless the first attempt of each change of retention fails. */
    private OperatorKind interruptedKind;

    private long lastCheckpointId;
    private long currentWatermark = Long.MIN_VALUE;

    private JobDriver(
            Query query,
            JobInput input,
            Function<Deployment, OperatorPlan> planFactory,
            boolean isReference,
            double ttlClockRate,
            InputSchedule schedule) {
        this.isReference = isReference;
        this.schedule = schedule;
        this.query = query;
        this.input = input;
        this.planFactory = planFactory;
        ttlClock =
                () ->
                        SimulatedClock.START_MILLIS
                                + (long)
                                        ((clock.getTimeMillis() - SimulatedClock.START_MILLIS)
                                                * ttlClockRate);
    }

    /**
     * Runs {@code input}, and then keeps the job idle until all expiring state should have been
     * removed.
     */
    public static ExecutionTrace runHintedJob(
            Query query, JobInput input, Function<Deployment, OperatorPlan> planFactory) {
        return new JobDriver(query, input, planFactory, false, 1, null).runJob();
    }

    /**
     * Runs {@code input} on Flink's own operators, and avoids the faults of their Top-N and outer
     * join that would make the result useless as a reference.
     *
     * @param ttlClockRate the rate of the TTL clock relative to processing time
     * @param schedule the schedule to follow, or null for none
     */
    public static ExecutionTrace runReferenceJob(
            Query query,
            JobInput input,
            Function<Deployment, OperatorPlan> planFactory,
            double ttlClockRate,
            InputSchedule schedule) {
        return new JobDriver(query, input, planFactory, true, ttlClockRate, schedule).runJob();
    }

    /**
     * Like {@link #runHintedJob}, but no cleanup timer fires before the idle phase. Instead, each
     * pending migration scans {@code scanStepCounts} keys after each restore, watermark and row.
     */
    public static ExecutionTrace runWithManualMigration(
            Query query,
            JobInput input,
            Function<Deployment, OperatorPlan> planFactory,
            IntSupplier scanStepCounts) {
        return runWithInterruptedRestores(query, input, planFactory, scanStepCounts, null);
    }

    /**
     * Like {@link #runWithManualMigration}, but the first attempt of each change of retention fails
     * while an operator of {@code interruptedKind} converts its state, unless that is null.
     */
    public static ExecutionTrace runWithInterruptedRestores(
            Query query,
            JobInput input,
            Function<Deployment, OperatorPlan> planFactory,
            IntSupplier scanStepCounts,
            OperatorKind interruptedKind) {
        JobDriver driver = new JobDriver(query, input, planFactory, false, 1, null);
        driver.scanStepCounts = scanStepCounts;
        driver.interruptedKind = interruptedKind;
        driver.clock.suspendCleanupTimers();
        return driver.runJob();
    }

    private void advanceMigrations() throws Exception {
        if (scanStepCounts != null) {
            job.advanceMigrations(scanStepCounts);
        }
    }

    private ExecutionTrace runJob() {
        try (AutoCloseable closer = this::releaseResources) {
            processInput();
        } catch (Exception e) {
            trace.failure = e;
        }
        return trace;
    }

    private void processInput() throws Exception {
        if (input.usesRocksDb()) {
            directory = Files.createTempDirectory("model").toFile();
        }
        deployJob(input.initialDeployment(), null);
        for (Tick tick : input.ticks()) {
            List<SourceChange> changes = changelogGenerator.generateChanges(tick);
            job.advanceClockTo(SimulatedClock.START_MILLIS + tick.processingTimeMillis());
            if (tick.restoreDeployment() != null) {
                JobSnapshot snapshot = job.takeSnapshot(++lastCheckpointId);
                if (isReference) {
                    // In Flink 1.20 to 2.3, an append-only Top-N mutates the lists that a pending
                    // heap snapshot refers to.
                    snapshot.writeState();
                }
                trace.isRecordingPaused = true;
                sendChanges(changes, tick);
                snapshot.writeState();
                if (interruptedKind != null && job.hasPendingMigration(interruptedKind)) {
                    trace.interruptedPeriodIndexes.add(trace.periods.size() - 1);
                }
                job.close();
                if (interruptedKind != null) {
                    attemptFailingRestore(tick.restoreDeployment(), snapshot);
                }
                trace.isRecordingPaused = false;
                deployJob(tick.restoreDeployment(), snapshot);
            }
            advanceWatermark(
                    EVENT_START_MILLIS
                            + tick.eventTimeMillis()
                            - JobInput.getWatermarkLagMillis(query));
            if (tick.controlEvent() == ControlEvent.BAD_WATERMARK) {
                advanceWatermark(INVALID_WATERMARK_MILLIS);
            }
            JobSnapshot snapshot =
                    tick.controlEvent() == ControlEvent.CHECKPOINT
                            ? job.takeSnapshot(++lastCheckpointId)
                            : null;
            sendChanges(changes, tick);
            flushBatches();
            if (snapshot != null) {
                job.completeCheckpoint(snapshot);
            }
            trace.currentTick++;
        }
        trace.isRecordingPaused = true;
        if (!isReference) {
            runIdlePhase();
        }
    }

    private void attemptFailingRestore(Deployment deployment, JobSnapshot snapshot)
            throws Exception {
        OperatorPlan plan = planFactory.apply(deployment);
        if (plan == trace.periods.getLast().plan()) {
            return;
        }
        try {
            openJob(
                    plan,
                    deployment.parallelism(),
                    snapshot,
                    new RestoreInterrupter(interruptedKind));
        } catch (Exception e) {
            ExceptionUtils.findThrowable(e, RestoreInterrupter.InjectedFailure.class)
                    .orElseThrow(() -> e);
            trace.interruptedPeriodIndexes.add(trace.periods.size());
        }
        job.close();
    }

    private void openJob(
            OperatorPlan plan,
            int parallelism,
            JobSnapshot snapshot,
            RestoreInterrupter interrupter)
            throws Exception {
        job = new SimulatedJob(plan, parallelism, clock, trace, schedule);
        job.openOperators(
                SimulatedJob.createBackend(input.usesRocksDb()),
                ttlClock,
                snapshot,
                directory,
                interrupter);
    }

    private void deployJob(Deployment deployment, JobSnapshot snapshot) throws Exception {
        OperatorPlan plan = planFactory.apply(deployment);
        openJob(plan, deployment.parallelism(), snapshot, null);
        if (isReference) {
            job.ignoreStoredRowKinds();
            job.splitJoinUpdates();
        }
        trace.periods.add(
                new ExecutionTrace.DeploymentPeriod(trace.currentTick, plan, job.getRetentions()));
        currentWatermark = Long.MIN_VALUE;
        advanceMigrations();
    }

    /**
     * Sends {@code timeMillis} if it exceeds the current watermark, so an invalid watermark is the
     * last one until a restart.
     */
    private void advanceWatermark(long timeMillis) throws Exception {
        if (timeMillis > currentWatermark) {
            currentWatermark = timeMillis;
            job.sendWatermark(timeMillis);
            advanceMigrations();
        }
        flushBatches();
    }

    private void sendChanges(List<SourceChange> changes, Tick tick) throws Exception {
        for (SourceChange change : changes) {
            job.sendRow(
                    change.table(),
                    change.row(),
                    EVENT_START_MILLIS + tick.eventTimeMillis() + change.skewMillis());
            advanceMigrations();
        }
    }

    private void flushBatches() throws Exception {
        if (query.isBatched()) {
            job.advanceClockTo(clock.getTimeMillis() + Query.BATCH_MILLIS + 1);
            job.flushBatches(++lastCheckpointId);
        }
    }

    private void runIdlePhase() throws Exception {
        clock.resumeCleanupTimers();
        long maxRetentionMillis =
                job.getRetentions().values().stream()
                        .flatMap(List::stream)
                        .mapToLong(ReportedRetention::millis)
                        .max()
                        .orElse(0);
        if (maxRetentionMillis == 0) {
            return;
        }
        long maxEventTimeMillis =
                input.ticks().stream()
                        .mapToLong(tick ->
                                tick.eventTimeMillis()
                                        + (tick.hasEarlyRow()
                                                ? tick.writes().get(0).skewMillis()
                                                : 0))
                        .max()
                        .orElse(0);
        // RocksDB compacts in background threads, which run in real time.
        long deadlineNanos =
                System.nanoTime() + (input.usesRocksDb() ? COMPACTION_TIMEOUT.toNanos() : 0);
        for (int round = 1;
                round <= IDLE_ROUND_COUNT || System.nanoTime() < deadlineNanos;
                round++) {
            // The first delay releases the waiting rows, and the second passes their release time.
            advanceWatermark(
                    EVENT_START_MILLIS
                            + maxEventTimeMillis
                            + Math.min(round, 2) * query.watermarkDelayMillis()
                            + Math.min(round, 1000) * maxRetentionMillis / 4);
            job.advanceClockTo(clock.getTimeMillis() + maxRetentionMillis / 4);
            if (round == IDLE_ROUND_COUNT) {
                // RocksDB stores fired timers until the next checkpoint.
                job.completeCheckpoint(job.takeSnapshot(++lastCheckpointId));
            }
            trace.remainingEntryCounts.clear();
            trace.remainingEntryCounts.putAll(job.countExpiringEntries());
            if (trace.remainingEntryCounts.isEmpty()) {
                return;
            }
            if (input.usesRocksDb()) {
                Thread.sleep(round);
            }
        }
    }

    private void releaseResources() throws Exception {
        try {
            if (job != null) {
                job.close();
            }
        } finally {
            if (input.usesRocksDb()) {
                FileUtils.deleteDirectory(directory);
            }
        }
    }
}
