// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import java.io.Serializable;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.Set;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/**
 * The minimum time for which idle state is kept, and the options that define how idle time is
 * measured. It is the value of a hint such as {@code STATE_TTL('1h', EVENT_TIME)}. Instances are
 * immutable.
 */
public final class Retention implements Serializable {
    private static final long serialVersionUID = 1L;

    /** The options that may follow the duration in a hint. */
    public enum Option {
        /**
         * Measures idle time in event time instead of processing time. An entry is kept until the
         * watermark has passed the event time of its last write plus the duration. The inputs need
         * watermarks.
         */
        EVENT_TIME,
        /**
         * Makes a read refresh an entry, as a write does. This affects state whose idle time
         * otherwise starts at insertion, such as a join's rows and the keys of a keep-first
         * deduplication.
         */
        REFRESH_ON_READ,

        /**
         * Retracts each row that enters the scope once it is as old as the duration, so that the
         * scope's result is its query over the rows of that last duration. Nothing else in the
         * scope expires. It cannot be combined with {@link #REFRESH_ON_READ}.
         */
        RETRACT_ON_EXPIRY
    }

    /** State never expires. A hint writes this as {@code '0'}. */
    public static final Retention NEVER = ofMillis(0);

    /**
     * A hundred years, which replaces {@link #NEVER} when a retention is extended. Unlike {@code
     * NEVER}, it keeps the timestamps in the state, so a restore converts nothing, with or without
     * the runtime.
     */
    public static final Retention CENTURY = ofMillis(Duration.ofDays(36_500).toMillis());

    /** Orders retentions by duration, with never as the longest. Options are ignored. */
    public static final Comparator<Retention> BY_DURATION =
            Comparator.comparingLong(
                    retention -> retention.isNever() ? Long.MAX_VALUE : retention.millis);

    /**
     * Flink adds 1.5 times the TTL to the current time. This limit keeps that sum from overflowing.
     */
    private static final Duration MAX_TTL = Duration.ofMillis(Long.MAX_VALUE / 4);

    private static final long[] UNIT_MILLIS = {86_400_000, 3_600_000, 60_000, 1000, 1};
    private static final String[] UNIT_NAMES = {"d", "h", "min", "s", "ms"};

    private final long millis;

    private final EnumSet<Option> options = EnumSet.noneOf(Option.class);

    private Retention(long millis, Collection<Option> options) {
        this.millis = millis;
        this.options.addAll(options);
    }

    /**
     * Returns a retention without options, rounded up to whole milliseconds. Zero means that state
     * never expires.
     *
     * @throws IllegalArgumentException if the duration is negative, under a millisecond but not
     *     zero, or too long for Flink's clock
     */
    public static Retention of(Duration ttl) {
        if (ttl.isNegative()) {
            throw new IllegalArgumentException("a retention cannot be negative");
        }
        if (ttl.compareTo(MAX_TTL) > 0) {
            throw new IllegalArgumentException("it overflows Flink's clock");
        }
        if (!ttl.isZero() && ttl.toMillis() == 0) {
            throw new IllegalArgumentException(
                    "it is shorter than a millisecond, which Flink would read as never");
        }
        return ofMillis(ttl.plusNanos(999_999).toMillis());
    }

    /**
     * Returns a retention of {@code millis} milliseconds, without options. Zero or less means
     * never.
     */
    public static Retention ofMillis(long millis) {
        return new Retention(Math.max(millis, 0), Set.of());
    }

    /** Parses the format of {@link #toString}, such as {@code 1h EVENT_TIME} or {@code never}. */
    public static Retention parse(String text) {
        String[] tokens = text.split(" ", -1);
        Retention baseRetention =
                tokens[0].equals(NEVER.toString()) ? NEVER : of(TimeUtils.parseDuration(tokens[0]));
        return baseRetention.withOptions(
                Arrays.stream(tokens).skip(1).map(Option::valueOf).collect(toList()));
    }

    /** Returns a copy that also has {@code addedOptions}. */
    public Retention withOptions(Collection<Option> addedOptions) {
        Retention retention = new Retention(millis, options);
        retention.options.addAll(addedOptions);
        return retention;
    }

    /** Like {@link #withOptions}, but returns this retention unchanged if it never expires. */
    public Retention withOptionsIfExpiring(Collection<Option> addedOptions) {
        return isNever() ? this : withOptions(addedOptions);
    }

    /** Returns the options that are set, whether or not they have an effect. */
    public Set<Option> getOptions() {
        return Collections.unmodifiableSet(options);
    }

    /**
     * Returns true if {@code option} is set and takes effect. No option takes effect on state that
     * never expires.
     */
    public boolean hasOption(Option option) {
        return !isNever() && options.contains(option);
    }

    /**
     * Returns true if this retention and {@code other} both expire, one in event time and one in
     * processing time. Their durations then do not determine which expires first.
     */
    public boolean hasDifferentClock(Retention other) {
        return !isNever()
                && !other.isNever()
                && hasOption(Option.EVENT_TIME) != other.hasOption(Option.EVENT_TIME);
    }

    /** Returns the duration, which is zero for never, as in {@code table.exec.state.ttl}. */
    public Duration getTtl() {
        return Duration.ofMillis(millis);
    }

    /** Returns whether state never expires under this retention. */
    public boolean isNever() {
        return millis == 0;
    }

    /** Returns true if this retention is {@link #NEVER}, or at least {@link #CENTURY}. */
    public boolean isEffectivelyInfinite() {
        return !CENTURY.isLongerThan(this);
    }

    /** Returns true if this retention sorts after {@code other} in {@link #BY_DURATION}. */
    public boolean isLongerThan(Retention other) {
        return BY_DURATION.compare(this, other) > 0;
    }

    /**
     * Returns the duration in its largest whole unit, such as {@code 90min}, or {@code 0} for
     * never. Both a hint and Flink's options accept this text.
     */
    public String formatDuration() {
        int unitIndex = 0;
        while (millis % UNIT_MILLIS[unitIndex] != 0) {
            unitIndex++;
        }
        return isNever() ? "0" : millis / UNIT_MILLIS[unitIndex] + UNIT_NAMES[unitIndex];
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Retention
                && millis == ((Retention) other).millis
                && options.equals(((Retention) other).options);
    }

    @Override
    public int hashCode() {
        return Long.hashCode(millis);
    }

    @Override
    public String toString() {
        return (isNever() ? "never" : formatDuration())
                + options.stream().map(option -> " " + option).collect(joining());
    }
}
