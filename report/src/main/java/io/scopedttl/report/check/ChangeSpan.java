// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report.check;

import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * A bound on the time in which a key or a row changes: a period, and a delay after the end of that
 * period. It follows from the data, so it holds on either clock.
 */
final class ChangeSpan {
    static final ChangeSpan ZERO = ofDelay(Duration.ZERO);

    private final Duration period;
    private final Duration delay;

    private ChangeSpan(Duration period, Duration delay) {
        this.period = period;
        this.delay = delay;
    }

    static ChangeSpan ofDelay(Duration delay) {
        return new ChangeSpan(Duration.ZERO, delay);
    }

    static ChangeSpan ofPeriod(Duration period) {
        return new ChangeSpan(period, Duration.ZERO);
    }

    /** Returns the span with the longer period and the longer delay. */
    ChangeSpan mergeSpan(ChangeSpan other) {
        return new ChangeSpan(
                Collections.max(List.of(period, other.period)),
                Collections.max(List.of(delay, other.delay)));
    }

    /** Returns the shortest retention that covers this span. */
    Retention toMinimumRetention() {
        return State.toEffectiveRetention(Retention.of(period.plus(delay)));
    }

    /**
     * Returns the retention that a fix writes. With a period, it is the next whole hour or day
     * above the span, so that a late row still finds its key.
     */
    Retention toCoveringRetention() {
        if (period.isZero()) {
            return toMinimumRetention();
        }
        Duration total = period.plus(delay);
        Duration unit = total.toDays() > 0 ? Duration.ofDays(1) : Duration.ofHours(1);
        return State.toEffectiveRetention(
                Retention.of(unit.multipliedBy(total.dividedBy(unit) + 1)));
    }

    /** Returns the sentence that explains {@link #toCoveringRetention}. */
    String describeCoveringRetention() {
        String subject = toCoveringRetention().formatDuration() + " covers ";
        if (period.isZero()) {
            return subject + "the update horizon";
        }
        return subject
                + "a period of "
                + Retention.of(period)
                + (delay.isZero() ? "" : ", an update horizon of " + Retention.of(delay))
                + " and late rows";
    }
}
