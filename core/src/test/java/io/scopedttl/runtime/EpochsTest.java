// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EpochsTest {
    @ParameterizedTest
    @CsvSource({"1, 1", "31, 1", "32, 2", "1023, 32", "1024, 64", "3600000, 131072"})
    void usesLargestPowerOfTwoInSixteenthOfTtl(long ttlMillis, long expectedMillis) {
        assertThat(Epochs.getLengthMillis(Retention.ofMillis(ttlMillis))).isEqualTo(expectedMillis);
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "63, 0", "64, 64", "-1, -64", "-64, -64", "-65, -128"})
    void roundsTimeDownToEpochStart(long timeMillis, long expectedMillis) {
        assertThat(Epochs.getStartMillis(timeMillis, 64)).isEqualTo(expectedMillis);
    }
}
