// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.TestTier;
import org.junit.jupiter.api.Test;

/**
 * Runs {@link RetractionCheck}. {@code -Dretraction.count} and {@code .seed} choose the queries.
 */
class RetractionModelIT {
    @Test
    void equalsBatchResultAtEachWatermark() {
        RetractionCheck check =
                new RetractionCheck(
                        Long.getLong("retraction.seed", 0),
                        TestTier.getCount("retraction.count", 10, 30));

        System.out.println(check);
        assertThat(check.faults).isEmpty();
    }
}
