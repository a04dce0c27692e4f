// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static java.util.stream.Collectors.toSet;

import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Describes how a column's value derives from the time of its row. Instances are immutable.
 *
 * <p>A column has no clock unless it comes from a time attribute. It can still have a period, as
 * the date of any timestamp has. The job that writes its source may know the clock.
 */
public final class TimeColumn {
    /** The clock of the time from which a column is derived. */
    public enum Clock {
        EVENT_TIME,
        PROCESSING_TIME,
        NONE
    }

    /** A column that is unrelated to the time of its row. */
    public static final TimeColumn UNRELATED = createTime(Clock.NONE);

    private static final Duration LONGEST_MONTH = Duration.ofDays(31);

    private final Clock clock;
    private final Duration period;
    private final @Nullable Duration cycle;
    private final boolean windowResult;
    private final @Nullable String windowBound;
    private final int sourceId;
    private final @Nullable String sourceColumn;

    /** The constants that are added to the time. They differ only between the inputs of a union. */
    private final Set<Duration> shifts;

    private TimeColumn(
            Clock clock,
            Duration period,
            @Nullable Duration cycle,
            boolean windowResult,
            @Nullable String windowBound,
            int sourceId,
            @Nullable String sourceColumn,
            Set<Duration> shifts) {
        this.clock = clock;
        this.period = period;
        this.cycle = cycle;
        this.windowResult = windowResult;
        this.windowBound = windowBound;
        this.sourceId = sourceId;
        this.sourceColumn = sourceColumn;
        this.shifts = shifts;
    }

    /** Creates a column that holds the time itself. */
    public static TimeColumn createTime(Clock clock) {
        return new TimeColumn(
                clock, Duration.ZERO, null, false, null, 0, null, Set.of(Duration.ZERO));
    }

    /** Creates the column {@code name} of the source operator {@code sourceId}. */
    public static TimeColumn createSourceColumn(Clock clock, int sourceId, String name) {
        return new TimeColumn(
                clock, Duration.ZERO, null, false, null, sourceId, name, Set.of(Duration.ZERO));
    }

    public TimeColumn withClock(Clock newClock) {
        return new TimeColumn(
                newClock, period, cycle, windowResult, windowBound, sourceId, sourceColumn, shifts);
    }

    /** Returns this column with the constant {@code shift} added to its time. */
    public TimeColumn addShift(Duration shift) {
        return new TimeColumn(
                clock,
                period,
                cycle,
                windowResult,
                windowBound,
                sourceId,
                sourceColumn,
                shifts.stream().map(shift::plus).collect(toSet()));
    }

    /**
     * Returns this column truncated to {@code length}.
     *
     * @param newCycle the time after which a value recurs, such as a day for the hour of the day;
     *     null if values never recur, and zero if that is unknown
     */
    public TimeColumn withPeriod(Duration length, @Nullable Duration newCycle) {
        boolean isCoarser = length.compareTo(period) > 0;
        return new TimeColumn(
                clock,
                isCoarser ? length.plus(getOverhang(length)) : period,
                newCycle == null ? cycle : newCycle,
                windowResult && !isCoarser,
                isCoarser ? null : windowBound,
                sourceId,
                sourceColumn,
                shifts);
    }

    /**
     * Returns the time by which this column's period can reach beyond one of {@code length}, as a
     * week does beyond a month. Months are aligned with longer periods.
     */
    private Duration getOverhang(Duration length) {
        boolean isAligned =
                period.isZero()
                        || period.compareTo(LONGEST_MONTH) >= 0
                        || length.toMillis() % period.toMillis() == 0;
        return isAligned ? Duration.ZERO : period;
    }

    /**
     * Returns this column as the bound of a window of {@code size}.
     *
     * @param boundName {@code window_start} or {@code window_end}; null for any other property
     */
    public TimeColumn toWindowBound(Duration size, @Nullable String boundName) {
        return new TimeColumn(
                clock,
                withPeriod(size, null).period,
                cycle,
                false,
                boundName,
                sourceId,
                sourceColumn,
                shifts);
    }

    /** Returns this column in the result of a window, whose rows are emitted together. */
    public TimeColumn toWindowResult() {
        return new TimeColumn(
                clock, period, cycle, true, windowBound, sourceId, sourceColumn, shifts);
    }

    /** Returns the column of a union of this column and {@code other}. */
    public TimeColumn mergeColumn(TimeColumn other) {
        if (clock != other.clock || !Objects.equals(cycle, other.cycle)) {
            return UNRELATED;
        }
        TimeColumn longer = period.compareTo(other.period) >= 0 ? this : other;
        Set<Duration> allShifts = new HashSet<>(shifts);
        allShifts.addAll(other.shifts);
        return new TimeColumn(
                clock, longer.period, cycle, longer.windowResult, null, 0, null, allShifts);
    }

    /**
     * Returns true if the column is derived from a time attribute, or is a part of another time.
     */
    public boolean isDerivedFromTime() {
        return clock != Clock.NONE || !period.isZero() || cycle != null;
    }

    public Clock getClock() {
        return clock;
    }

    /**
     * Returns the longest time in which rows have one value; zero for the time itself. Inputs of a
     * union that shift the time differently reach a value one after the other.
     */
    public Duration getPeriod() {
        return period.isZero()
                ? period
                : period.plus(Collections.max(shifts)).minus(Collections.min(shifts));
    }

    /**
     * Returns the time after which a value recurs: null if none does, and zero if that is unknown.
     */
    public @Nullable Duration getCycle() {
        return cycle;
    }

    /** Returns true if the rows with one value are emitted together, and not during the period. */
    public boolean isWindowResult() {
        return windowResult;
    }

    /** Returns {@code window_start} or {@code window_end} if the column is that bound, or null. */
    public @Nullable String getWindowBound() {
        return windowBound;
    }

    /** Returns the ID of the source operator that has {@link #getSourceColumn}. */
    public int getSourceId() {
        return sourceId;
    }

    /** Returns the name of the only source column from which this one is derived, or null. */
    public @Nullable String getSourceColumn() {
        return sourceColumn;
    }
}
