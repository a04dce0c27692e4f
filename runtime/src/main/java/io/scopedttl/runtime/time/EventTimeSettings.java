// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import java.io.Serializable;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The settings that the planner passes to an operator that participates in event-time retention.
 */
public final class EventTimeSettings implements Serializable {
    private static final long serialVersionUID = 1L;

    /** For each input, the extractors of a row's time. The maximum of their results is used. */
    final RowTimeExtractor[][] inputExtractors;

    private final long watermarkStepMillis;
    private final long flushPeriodMillis;

    /** Null unless a downstream operator closes periods. */
    final @Nullable LateTimeSource lateTimeSource;

    private final @Nullable PeriodKey periodKey;

    public EventTimeSettings(
            List<Set<RowTimeExtractor>> inputExtractors,
            long watermarkStepMillis,
            long flushPeriodMillis,
            @Nullable LateTimeSource lateTimeSource,
            @Nullable PeriodKey periodKey) {
        this.inputExtractors =
                inputExtractors.stream()
                        .map(extractors -> extractors.toArray(RowTimeExtractor[]::new))
                        .toArray(RowTimeExtractor[][]::new);

        this.watermarkStepMillis = watermarkStepMillis;

        this.flushPeriodMillis = flushPeriodMillis;
        this.lateTimeSource = lateTimeSource;
        this.periodKey = periodKey;
    }

    /** Returns the period in the operator's key, or null if the operator closes no periods. */
    public @Nullable PeriodKey getPeriodKey() {
        return periodKey;
    }

    /**
     * Returns the interval at which an operator downstream of a processing-time mini-batch assigner
     * flushes its batch if the watermark does not advance. Zero for other operators.
     */
    public long getFlushPeriodMillis() {
        return flushPeriodMillis;
    }

    /**
     * Returns the maximum lag of the watermarks that a processing-time mini-batch assigner
     * forwards. Zero for other operators.
     */
    public long getWatermarkStepMillis() {
        return watermarkStepMillis;
    }
}
