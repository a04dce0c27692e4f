// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.usage;

import java.util.Arrays;
import org.apache.flink.shaded.jackson2.com.fasterxml.jackson.annotation.JsonProperty;

/** One estimate of a state's returns. The fields mean the same as in {@link InputStateStats}. */
public final class ReturnCounts {
    @JsonProperty("returns")
    public long returns;

    @JsonProperty("returnsSeen")
    public long returnsSeen;

    @JsonProperty("missed")
    public long[] missed = new long[CandidateRetentions.COUNT];

    void mergeCounts(ReturnCounts other) {
        returns += other.returns;
        returnsSeen += other.returnsSeen;
        Arrays.setAll(missed, index -> missed[index] + other.missed[index]);
    }
}
