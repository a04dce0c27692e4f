// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.run;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Delayed;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.operators.ProcessingTimeService.ProcessingTimeCallback;
import org.apache.flink.streaming.runtime.tasks.ProcessingTimeService;
import org.apache.flink.util.clock.Clock;
import org.apache.flink.util.clock.ManualClock;

/** A manually advanced processing-time clock, with its timers. */
final class SimulatedClock {
    static final long START_MILLIS = 1_700_000_000_000L;

    /**
     * A timer that is due within this interval continues the previous timer's work, and fires
     * without delay.
     */
    private static final long EXACT_FIRING_WINDOW_MILLIS = 20;

    /**
     * Other timers may fire late, so that hours of mini-batch timers take at most this many steps.
     */
    private static final int MAX_ADVANCE_STEPS = 16;

    private final ManualClock clock = new ManualClock(START_MILLIS * 1_000_000);
    private final PriorityQueue<Timer> timers =
            new PriorityQueue<>(
                    Comparator.<Timer>comparingLong(timer -> timer.dueMillis)
                            .thenComparingLong(timer -> timer.sequenceNumber));
    private final List<Timer> suspendedTimers = new ArrayList<>();
    private boolean suspendsCleanupTimers;
    private long registeredTimerCount;

    long getTimeMillis() {
        return clock.absoluteTimeMillis();
    }

    void advanceTimeTo(long targetMillis) throws Exception {
        long strideMillis = (targetMillis - getTimeMillis()) / MAX_ADVANCE_STEPS;
        while (!timers.isEmpty()
                && timers.peek().dueMillis <= Math.max(targetMillis, getTimeMillis())) {
            Timer timer = timers.poll();
            if (timer.isDone()) {
                continue;
            }
            boolean isImminent = timer.dueMillis - getTimeMillis() <= EXACT_FIRING_WINDOW_MILLIS;
            setTimeMillis(
                    isImminent
                            ? timer.dueMillis
                            : Math.min(
                                    targetMillis,
                                    Math.max(timer.dueMillis, getTimeMillis() + strideMillis)));
            timer.callback.onProcessingTime(timer.dueMillis);
            if (timer.periodMillis > 0) {
                timer.dueMillis = getTimeMillis() + timer.periodMillis;
                timers.add(timer);
            }
        }
        setTimeMillis(targetMillis);
    }

    /**
     * Makes the cleanup timers that the runtime registers from now on wait for {@link
     * #resumeCleanupTimers}.
     */
    void suspendCleanupTimers() {
        suspendsCleanupTimers = true;
    }

    void resumeCleanupTimers() {
        suspendsCleanupTimers = false;
        timers.addAll(suspendedTimers);
        suspendedTimers.clear();
    }

    void clearTimers() {
        suspendedTimers.clear();
        timers.clear();
    }

    private void setTimeMillis(long timeMillis) {
        clock.advanceTime(Math.max(0, timeMillis - getTimeMillis()), TimeUnit.MILLISECONDS);
    }

    ProcessingTimeService createTimeService() {
        return new ProcessingTimeService() {
            @Override
            public Clock getClock() {
                return clock;
            }

            @Override
            public long getCurrentProcessingTime() {
                return getTimeMillis();
            }

            /**
             * Registers a timer that fires one millisecond after {@code timeMillis}, as on a
             * cluster.
             */
            @Override
            public ScheduledFuture<?> registerTimer(
                    long timeMillis, ProcessingTimeCallback callback) {
                Timer timer =
                        scheduleTimer(
                                Math.max(timeMillis, getTimeMillis()) + 1,
                                0,
                                fired -> callback.onProcessingTime(timeMillis));
                if (suspendsCleanupTimers
                        && callback.getClass().getName().contains("ExpiryCoordinator")
                        && timers.remove(timer)) {
                    suspendedTimers.add(timer);
                }
                return timer;
            }

            @Override
            public ScheduledFuture<?> scheduleAtFixedRate(
                    ProcessingTimeCallback callback, long delayMillis, long periodMillis) {
                return scheduleTimer(getTimeMillis() + delayMillis, periodMillis, callback);
            }

            @Override
            public ScheduledFuture<?> scheduleWithFixedDelay(
                    ProcessingTimeCallback callback, long delayMillis, long periodMillis) {
                return scheduleTimer(getTimeMillis() + delayMillis, periodMillis, callback);
            }

            @Override
            public CompletableFuture<Void> quiesce() {
                return CompletableFuture.completedFuture(null);
            }
        };
    }

    private Timer scheduleTimer(
            long dueMillis, long periodMillis, ProcessingTimeCallback callback) {
        Timer timer = new Timer(dueMillis, periodMillis, callback);
        // A due time near Long.MAX_VALUE has overflowed, and the timer never fires.
        if (dueMillis > 0) {
            timers.add(timer);
        }
        return timer;
    }

    private final class Timer extends CompletableFuture<Void> implements ScheduledFuture<Void> {
        private final long sequenceNumber = registeredTimerCount++;
        private final long periodMillis;
        private final ProcessingTimeCallback callback;
        private long dueMillis;

        Timer(long dueMillis, long periodMillis, ProcessingTimeCallback callback) {
            this.dueMillis = dueMillis;
            this.periodMillis = periodMillis;
            this.callback = callback;
        }

        @Override
        public long getDelay(TimeUnit unit) {
            return unit.convert(dueMillis - getTimeMillis(), TimeUnit.MILLISECONDS);
        }

        @Override
        public int compareTo(Delayed other) {
            return Long.compare(
                    getDelay(TimeUnit.MILLISECONDS), other.getDelay(TimeUnit.MILLISECONDS));
        }
    }
}
