// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.usage;

import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;

/**
 * Statistics of entries that share an expiry policy: an operator's keys, its values, or an input's
 * rows.
 */
public final class InputStateStats {
    @JsonProperty("input")
    public int input;

    /** {@code keys}, {@code values} or {@code rows}. */
    @JsonProperty("unit")
    public String unit = "";

    /** Zero if the entries never expire. */
    @JsonProperty("retentionMs")
    public long retentionMs;

    /** True if every entry was tracked, false if only a sample was. */
    @JsonProperty("exact")
    public boolean exact = true;

    /**
     * True if an entry may be read although no record refers to it, as when the maximum above it is
     * retracted. Such an access is not counted in {@link #returns}.
     */
    @JsonProperty("readsAll")
    public boolean readsAll;

    @JsonProperty("entries")
    public long entries;

    @JsonProperty("bytes")
    public long bytes;

    /** The number of records that accessed an entry which would exist if nothing expired. */
    @JsonProperty("returns")
    public long returns;

    /**
     * The effective sample size behind {@link #returns}, given that sampled records have different
     * weights.
     */
    @JsonProperty("returnsSeen")
    public long returnsSeen;

    @JsonProperty("returnedAfterExpiry")
    public long returnedAfterExpiry;

    @JsonProperty("lostRetractions")
    public long lostRetractions;

    @JsonProperty("maxIdleMs")
    public long maxIdleMs;

    /**
     * For each of the {@link CandidateRetentions}, the number of {@code returns} that would have
     * arrived after expiry.
     */
    @JsonProperty("missed")
    public long[] missed = new long[CandidateRetentions.COUNT];

    /** For each candidate retention, the number of entries that the state would hold now. */
    @JsonProperty("heldEntries")
    public long[] heldEntries = new long[CandidateRetentions.COUNT];

    @JsonProperty("heldBytes")
    public long[] heldBytes = new long[CandidateRetentions.COUNT];

    /**
     * For each candidate retention, the reads of a join's row that arrived more than that retention
     * after the reading row in event time, because the inputs were read at different paces.
     */
    @JsonProperty("reordered")
    public long[] reordered = new long[CandidateRetentions.COUNT];

    /** The returns as counted from the timestamps of a keep-first deduplication; otherwise zero. */
    @JsonProperty("stored")
    public ReturnCounts stored = new ReturnCounts();

    void mergeStats(InputStateStats other) {
        stored.mergeCounts(other.stored);
        exact &= other.exact;
        readsAll |= other.readsAll;
        entries += other.entries;
        bytes += other.bytes;
        returns += other.returns;
        returnsSeen += other.returnsSeen;
        returnedAfterExpiry += other.returnedAfterExpiry;
        lostRetractions += other.lostRetractions;
        maxIdleMs = Math.max(maxIdleMs, other.maxIdleMs);
        for (int candidateIndex = 0; candidateIndex < CandidateRetentions.COUNT; candidateIndex++) {
            missed[candidateIndex] += other.missed[candidateIndex];
            reordered[candidateIndex] += other.reordered[candidateIndex];
            heldEntries[candidateIndex] += other.heldEntries[candidateIndex];
            heldBytes[candidateIndex] += other.heldBytes[candidateIndex];
        }
    }
}
