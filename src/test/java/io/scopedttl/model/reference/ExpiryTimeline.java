// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.reference;

import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.JobInput.Tick;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.ExecutionTrace.DeploymentPeriod;
import io.scopedttl.model.run.JobDriver;
import io.scopedttl.model.run.ReportedRetention;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Computes when an entry of one operator input expires: it is retained for its retention, and
 * expired after 1.5 times the retention. Times are tick indexes.
 */
public final class ExpiryTimeline {
    private final Query query;
    private final List<Tick> ticks;
    private final List<DeploymentPeriod> periods;
    private final Function<DeploymentPeriod, ReportedRetention> retentionLookup;

    ExpiryTimeline(
            Query query,
            JobInput input,
            ExecutionTrace trace,
            Function<DeploymentPeriod, ReportedRetention> retentionLookup) {
        this.query = query;
        this.ticks = input.ticks();
        this.periods = trace.getPeriods();
        this.retentionLookup = retentionLookup;
    }

    /**
     * Returns true if an entry last refreshed at {@code sinceTick} may have expired. One that
     * expired before a restore with a longer retention may or may not reappear.
     */
    public boolean mayBeExpired(int sinceTick, int tick) {
        if (sinceTick < 0) {
            return true;
        }
        for (int i = 0; i < periods.size() && periods.get(i).startTick() <= tick; i++) {
            int fromTick = Math.max(sinceTick, getClockStartTick(periods.get(i).startTick()));
            int nextPeriodTick =
                    i + 1 < periods.size() ? periods.get(i + 1).startTick() : Integer.MAX_VALUE;
            ReportedRetention ttl = retentionLookup.apply(periods.get(i));
            if (nextPeriodTick > sinceTick
                    && tick > sinceTick
                    && ttl.millis() > 0
                    && getElapsedMillis(
                                            ttl,
                                            Math.max(0, fromTick - getDelayTicks(ttl)),
                                            Math.min(tick, nextPeriodTick))
                                    + getToleranceMillis(ttl)
                            >= ttl.millis()) {
                return true;
            }
        }
        return false;
    }

    boolean mustBeExpired(int sinceTick, int tick) {
        // A change to never must not bring back an entry that had expired.
        return mustBeExpiredByRetentionAt(sinceTick, tick)
                || periods.stream()
                        .skip(1)
                        .filter(period -> retentionLookup.apply(period).millis() == 0)
                        .mapToInt(DeploymentPeriod::startTick)
                        .anyMatch(startTick ->
                                startTick > Math.max(0, sinceTick)
                                        && startTick <= tick
                                        && mustBeExpiredByRetentionAt(sinceTick, startTick - 1));
    }

    private boolean mustBeExpiredByRetentionAt(int sinceTick, int tick) {
        ReportedRetention ttl = getRetentionAt(tick);
        int fromTick = Math.max(sinceTick, getClockStartTick(tick));
        return ttl.millis() > 0
                && tick > fromTick
                && getElapsedMillis(ttl, fromTick, tick - getDelayTicks(ttl))
                                - getToleranceMillis(ttl)
                                - getGranularityMillis(sinceTick, tick)
                        >= ttl.millis() * 3 / 2;
    }

    /**
     * Returns true if what a join keeps about an entry for one further retention may have expired
     * too.
     */
    public boolean mayBeForgotten(int sinceTick, int tick) {
        ReportedRetention ttl = getRetentionAt(tick);
        return !ttl.equals(getRetentionAt(sinceTick))
                || getElapsedMillis(ttl, Math.max(0, sinceTick - getDelayTicks(ttl)), tick)
                                + getToleranceMillis(ttl)
                        >= 2 * ttl.millis();
    }

    /**
     * Returns true if an entry has expired, and so has what a join keeps about it for one further
     * retention.
     */
    public boolean mustBeForgotten(int sinceTick, int tick) {
        ReportedRetention ttl = getRetentionAt(tick);
        return ttl.millis() > 0
                && !isWaitingForOtherInput(tick)
                && getElapsedMillis(ttl, sinceTick, tick) - getToleranceMillis(ttl)
                        >= 3 * ttl.millis();
    }

    /**
     * Returns true if a join's row may wait for the other input's first row, whose time differs per
     * subtask.
     */
    boolean isWaitingForOtherInput(int tick) {
        return getRetentionAt(tick).eventTime() && getRetentionAt(tick).refreshOnRead();
    }

    /**
     * Returns the last tick that is not later than the rows of {@code tick}, or -1. It is an
     * earlier tick for a late row.
     */
    public int getRowTick(int tick) {
        long latenessMillis = getLatenessMillis(tick);
        int rowTick = tick;
        // A smaller lateness is within the tolerance.
        while (latenessMillis > JobInput.getWatermarkLagMillis(query)
                && rowTick >= 0
                && getWatermarkMillis(rowTick) > getWatermarkMillis(tick) - latenessMillis) {
            rowTick--;
        }
        return rowTick;
    }

    /** Returns true if the row of {@code tick} may be dropped, provided that it meets no state. */
    boolean mayBeDropped(int tick) {
        return getLatenessMillis(tick) > getRetentionAt(tick).millis();
    }

    boolean mustBeDropped(int tick) {
        return getLatenessMillis(tick)
                > getRetentionAt(tick).millis() + (query.isBatched() ? 3 * Query.BATCH_MILLIS : 0);
    }

    /**
     * Returns how far the oldest row of {@code tick} is behind the watermark, or 0 if periods do
     * not close.
     */
    private long getLatenessMillis(int tick) {
        if (!query.hasTrait(Trait.PERIOD_KEY) || !getRetentionAt(tick).eventTime()) {
            return 0;
        }
        long skewMillis =
                ticks.get(tick).writes().stream()
                        .mapToLong(JobInput.Write::skewMillis)
                        .min()
                        .orElse(0);
        return Math.max(0, -skewMillis - JobInput.getWatermarkLagMillis(query));
    }

    /**
     * Returns the first tick whose watermark has certainly passed {@code timestampMillis}, or the
     * number of ticks.
     */
    int findReleaseTick(long timestampMillis) {
        int tick = 0;
        while (tick < ticks.size()
                && getWatermarkMillis(tick) < timestampMillis + 3 * Query.BATCH_MILLIS) {
            tick++;
        }
        return tick;
    }

    long getWatermarkMillis(int tick) {
        return JobDriver.EVENT_START_MILLIS
                + ticks.get(tick).eventTimeMillis()
                - JobInput.getWatermarkLagMillis(query);
    }

    int getTickCount() {
        return ticks.size();
    }

    /**
     * Returns the precision of an access time recorded under a longer retention, which is 1/16 of
     * that retention.
     */
    private long getGranularityMillis(int sinceTick, int tick) {
        long previousTtlMillis = getRetentionAt(sinceTick).millis();
        return previousTtlMillis > getRetentionAt(tick).millis() ? previousTtlMillis / 16 : 0;
    }

    /**
     * Returns true if an active key's result, last sent at {@code lastSentTick}, is due again for
     * consumers outside the job.
     */
    boolean isKeepAliveOverdue(int lastSentTick, int tick) {
        ReportedRetention ttl = getRetentionAt(tick);
        long period = Math.min(60_000, ttl.millis() / 16) + getToleranceMillis(ttl);
        return ttl.millis() > 0
                && getElapsedMillis(ttl, lastSentTick, Math.max(0, tick - getDelayTicks(ttl)))
                        > period
                && getElapsedMillis(ReportedRetention.NEVER, lastSentTick, tick) > period;
    }

    ReportedRetention getRetentionAt(int tick) {
        DeploymentPeriod current = periods.get(0);
        for (DeploymentPeriod period : periods) {
            current = period.startTick() <= tick ? period : current;
        }
        return retentionLookup.apply(current);
    }

    /**
     * Returns the tick of the last restore that changed the clock or ended never, from which the
     * age of all entries counts, or 0.
     */
    private int getClockStartTick(int tick) {
        int startTick = 0;
        for (int i = 1; i < periods.size() && periods.get(i).startTick() <= tick; i++) {
            ReportedRetention previous = retentionLookup.apply(periods.get(i - 1));
            ReportedRetention current = retentionLookup.apply(periods.get(i));
            if (current.eventTime() != previous.eventTime()
                    || (previous.millis() == 0 && current.millis() > 0)) {
                startTick = periods.get(i).startTick();
            }
        }
        return startTick;
    }

    private long getElapsedMillis(ReportedRetention ttl, int fromTick, int toTick) {
        ToLongFunction<Tick> clock =
                ttl.eventTime() ? Tick::eventTimeMillis : Tick::processingTimeMillis;
        return clock.applyAsLong(ticks.get(toTick)) - clock.applyAsLong(ticks.get(fromTick));
    }

    /** Returns the maximum offset of a row's processing time or timestamp from its tick's time. */
    private long getToleranceMillis(ReportedRetention ttl) {
        return (query.isBatched() ? 3 * Query.BATCH_MILLIS : 0)
                + (ttl.eventTime()
                        ? 2 * JobInput.getWatermarkLagMillis(query) + query.watermarkDelayMillis()
                        : 0);
    }

    /** Returns true if rows may arrive at {@code tick} before its watermark. */
    boolean hasDelayedRows(int tick) {
        return getDelayTicks(getRetentionAt(tick)) > 0;
    }

    /**
     * Returns 1 if rows wait for a watermark: they arrive one tick late, and before that watermark.
     */
    private int getDelayTicks(ReportedRetention ttl) {
        return ttl.eventTime() && query.hasTrait(Trait.READS_ROW_TIME) ? 1 : 0;
    }
}
