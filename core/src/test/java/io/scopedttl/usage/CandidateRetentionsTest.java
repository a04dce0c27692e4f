// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.usage;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.Retention;
import org.junit.jupiter.api.Test;

class CandidateRetentionsTest {
    /** The index of a candidate is part of the metric's wire format. */
    @Test
    void listsFortyAscendingRetentions() {
        assertThat(CandidateRetentions.VALUES)
                .hasSize(40)
                .doesNotHaveDuplicates()
                .isSortedAccordingTo(Retention.BY_DURATION)
                .startsWith(Retention.parse("1s"))
                .endsWith(Retention.parse("365d"));
    }
}
