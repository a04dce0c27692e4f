// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.report.Operator;
import io.scopedttl.runtime.Retention;
import java.util.Set;

/** The time after a key's last update during which an operator can still retract its row. */
final class RetractionWindow {
    final Retention duration;

    /** The source or stateful operator from which the retractions originate. */
    final Operator origin;

    /** False if the origin does not repeat the unchanged row of a busy key at a sink. */
    final boolean repeatsRows;

    /** The duration that a fix writes, which can include a margin for late rows. */
    private final Retention coveringDuration;

    /** True if the duration holds on either clock, as it is not a retention in the same job. */
    private final boolean isClockIndependent;

    private RetractionWindow(
            Retention duration,
            Retention coveringDuration,
            boolean isClockIndependent,
            Operator origin,
            boolean repeatsRows) {
        this.duration = duration;
        this.coveringDuration = coveringDuration;
        this.isClockIndependent = isClockIndependent;
        this.origin = origin;
        this.repeatsRows = repeatsRows;
    }

    static RetractionWindow ofRetention(Retention retention, Operator origin, boolean repeatsRows) {
        return new RetractionWindow(retention, retention, retention.isNever(), origin, repeatsRows);
    }

    static RetractionWindow ofSpan(ChangeSpan span, Operator origin) {
        return new RetractionWindow(
                span.toMinimumRetention(), span.toCoveringRetention(), true, origin, true);
    }

    /** Returns this window of a sink as that of {@code source}, whose job has clocks of its own. */
    RetractionWindow toReaderWindow(Operator source) {
        return new RetractionWindow(
                Retention.of(duration.getTtl()),
                Retention.of(coveringDuration.getTtl()),
                true,
                source,
                true);
    }

    /** Returns the window that covers this one and {@code other}. */
    RetractionWindow mergeWindow(RetractionWindow other) {
        RetractionWindow longer = other.duration.isLongerThan(duration) ? other : this;
        RetractionWindow shorter = other.duration.isLongerThan(duration) ? this : other;
        Set<Retention.Option> options =
                longer.isClockIndependent ? shorter.duration.getOptions() : Set.of();
        return new RetractionWindow(
                longer.duration.withOptionsIfExpiring(options),
                longer.coveringDuration.withOptionsIfExpiring(options),
                longer.duration.isNever() || (isClockIndependent && other.isClockIndependent),
                longer.origin,
                repeatsRows && other.repeatsRows);
    }

    /** Returns true if a retraction can arrive after state with {@code retention} has expired. */
    boolean exceedsRetention(Retention retention) {
        return isClockIndependent
                ? duration.isLongerThan(retention)
                : RetentionExtensions.canExpireLater(duration, retention);
    }

    /** Returns true if only a retention in processing time, or none, covers this window. */
    boolean requiresProcessingTime() {
        return !isClockIndependent && !duration.hasOption(Retention.Option.EVENT_TIME);
    }

    /**
     * Returns the retention that covers this window, on the clock of {@code current} if possible.
     */
    Retention toCoveringRetention(Retention current) {
        return isClockIndependent
                ? RetentionExtensions.copyClock(coveringDuration, current)
                : coveringDuration;
    }
}
