// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.state.HeapStateFixture;
import org.junit.jupiter.api.Test;

class StateLossMetricsTest {
    @Test
    void countsEachRecordOnce() {
        HeapStateFixture fixture = new HeapStateFixture();
        StateLossMetrics metrics = fixture.context.metrics.lossMetrics;

        metrics.recordAccessAfterExpiry("key", 8);
        metrics.recordAccessAfterExpiry("key", 8);
        metrics.beginRecord();
        metrics.recordAccessAfterExpiry("key", 8);

        assertThat(fixture.readMetric(ExpiryMetrics.RETURNED_AFTER_EXPIRY)).isEqualTo(16L);
        assertThat(fixture.readMetric(ExpiryMetrics.LOST_RETRACTIONS)).isEqualTo(0L);
    }
}
