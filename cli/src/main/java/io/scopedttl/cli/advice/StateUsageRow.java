// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.util.List;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;
import org.jspecify.annotations.Nullable;

/** The size and expiry statistics of one operator state, with its source position. */
public final class StateUsageRow {
    @JsonProperty("place")
    public final SourcePosition position;

    @JsonProperty("operator")
    public final String stateName;

    /** {@code keys}, {@code values} or {@code rows}. */
    @JsonProperty("unit")
    public final String unit;

    @JsonProperty("retention")
    public final Retention retention;

    @JsonProperty("exact")
    public final boolean exact;

    @JsonProperty("entries")
    public final long entryCount;

    @JsonProperty("bytes")
    public final long sizeBytes;

    @JsonProperty("returns")
    public final long reaccessCount;

    @JsonProperty("returnedAfterExpiry")
    public final long expiredReaccessCount;

    @JsonProperty("lostRetractions")
    public final long lostRetractionCount;

    @JsonProperty("maxIdleMs")
    public final long maxIdleMillis;

    /**
     * The shortest tested retention that is sufficient for this state in isolation, or null if
     * there is none.
     */
    @JsonProperty("needs")
    public final @Nullable Retention requiredRetention;

    StateUsageRow(MeasuredState measured, double maxMissRatio) {
        position = measured.getPosition();
        stateName = measured.job.formatStateName(measured.operator, measured.inputStats.input);
        unit = measured.inputStats.unit;
        retention = measured.getState().getRetention();
        exact = measured.inputStats.exact;
        entryCount = measured.inputStats.entries;
        sizeBytes = measured.inputStats.bytes;
        reaccessCount = Math.max(measured.inputStats.returns, measured.inputStats.stored.returns);
        expiredReaccessCount = measured.inputStats.returnedAfterExpiry;
        lostRetractionCount = measured.inputStats.lostRetractions;
        maxIdleMillis = measured.inputStats.maxIdleMs;
        requiredRetention =
                new MissRatioCurve(List.of(measured), maxMissRatio)
                        .findShortestSufficient(maxMissRatio)
                        .map(point -> point.retention)
                        .orElse(null);
    }
}
