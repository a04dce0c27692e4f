// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NumberFormatsTest {

    @ParameterizedTest
    @CsvSource({"0,0%", "0.001,0.1%", "0.1234,12%", "0.00001256,0.0013%", "1,100%"})
    void formatsPercentWithTwoSignificantDigits(double ratio, String expected) {
        assertThat(NumberFormats.formatPercent(ratio)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "0,0 B",
        "999,999 B",
        "1000,1.0 kB",
        "10000,10 kB",
        "999499,999 kB",
        "999500,1.0 MB",
        "2000000000000000000,2000 PB"
    })
    void formatsBytesInDecimalUnits(long bytes, String expected) {
        assertThat(NumberFormats.formatBytes(bytes)).isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({"999,999ms", "1000,1s", "61000,1min 1s", "3601000,1h", "90061000,1d 1h"})
    void formatsDurationWithTwoLargestUnits(long millis, String expected) {
        assertThat(NumberFormats.formatDuration(millis)).isEqualTo(expected);
    }

    @Test
    void groupsCountDigits() {
        assertThat(NumberFormats.formatCount(1_234_567)).isEqualTo("1,234,567");
    }
}
