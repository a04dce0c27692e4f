// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.LongStream;
import org.apache.flink.metrics.HistogramStatistics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdleTimeHistogramTest {
    @ParameterizedTest
    @ValueSource(longs = {0, 1, 3, 4, 7, 8, 9, 1000, 3_600_000, Long.MAX_VALUE / 4})
    void overestimatesQuantileByAtMost25Percent(long value) {
        IdleTimeHistogram histogram = new IdleTimeHistogram();
        histogram.update(value);
        histogram.update(Long.MAX_VALUE);

        assertThat(histogram.getStatistics().getQuantile(0.5))
                .isBetween((double) value, value * 1.25);
    }

    @Test
    void retainsSingleOutlierAsMaximum() {
        IdleTimeHistogram histogram = new IdleTimeHistogram();
        histogram.update(86_400_000);
        LongStream.range(0, 100_000).forEach(i -> histogram.update(5));

        HistogramStatistics statistics = histogram.getStatistics();
        assertThat(histogram.getCount()).isEqualTo(100_001);
        assertThat(statistics.getMax()).isEqualTo(86_400_000);
        assertThat(statistics.getQuantile(0.99)).isEqualTo(5);
    }
}
