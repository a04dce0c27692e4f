// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TimeColumnTest {
    @ParameterizedTest
    @CsvSource({"1, 31, 31", "7, 31, 38", "31, 366, 366", "7, 1, 7"})
    void addsInnerPeriodUnlessItIsAligned(int innerDays, int outerDays, int expectedDays) {
        TimeColumn column =
                TimeColumn.createTime(TimeColumn.Clock.EVENT_TIME)
                        .withPeriod(Duration.ofDays(innerDays), null)
                        .withPeriod(Duration.ofDays(outerDays), null);

        assertThat(column.getPeriod()).hasDays(expectedDays);
    }
}
