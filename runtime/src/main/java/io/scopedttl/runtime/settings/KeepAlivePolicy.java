// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.settings;

import java.io.Serializable;

/**
 * Defines when an operator sends a keep-alive for the unchanged result of an active key.
 *
 * <p>A keep-alive is <em>repeatable</em> if stock Flink with a TTL would emit the result again in
 * its place. Only such a keep-alive becomes a repeated row where it leaves the job.
 */
public final class KeepAlivePolicy implements Serializable {
    private static final long serialVersionUID = 1L;

    public static final KeepAlivePolicy NEVER = new KeepAlivePolicy(0, 0, false, false, false);

    private final long processingTimePeriodMillis;
    private final long eventTimePeriodMillis;
    private final boolean isRepeatedByFlink;
    private final boolean hasExpiringConsumer;
    private final boolean hasRepeatConsumer;

    /**
     * Creates a policy that sends a keep-alive at a key's first row in each period of either clock.
     * A period is a power of two, or zero if nothing depends on that clock.
     *
     * @param hasExpiringConsumer true if a refresh record can reach state that expires
     * @param hasRepeatConsumer true if a downstream operator or sink requires the repeatable
     *     keep-alives
     */
    public KeepAlivePolicy(
            long processingTimePeriodMillis,
            long eventTimePeriodMillis,
            boolean isRepeatedByFlink,
            boolean hasExpiringConsumer,
            boolean hasRepeatConsumer) {
        this.processingTimePeriodMillis = processingTimePeriodMillis;
        this.eventTimePeriodMillis = eventTimePeriodMillis;
        this.isRepeatedByFlink = isRepeatedByFlink;
        this.hasExpiringConsumer = hasExpiringConsumer;
        this.hasRepeatConsumer = hasRepeatConsumer;
    }

    public long getProcessingTimePeriodMillis() {
        return processingTimePeriodMillis;
    }

    public long getEventTimePeriodMillis() {
        return eventTimePeriodMillis;
    }

    /** Returns true if the keep-alives that the operator's own input rows cause are repeatable. */
    public boolean isRepeatedByFlink() {
        return isRepeatedByFlink;
    }

    public boolean hasRepeatConsumer() {
        return hasRepeatConsumer;
    }

    /** Returns true if a keep-alive would have an effect downstream. */
    public boolean isNeeded(boolean isRepeatable) {
        return hasExpiringConsumer || (isRepeatable && hasRepeatConsumer);
    }

    public boolean isNever() {
        return !isNeeded(true);
    }
}
