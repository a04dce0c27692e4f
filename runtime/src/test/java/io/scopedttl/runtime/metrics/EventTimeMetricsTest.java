// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.metrics;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.settings.KeepAlivePolicy;
import io.scopedttl.runtime.state.HeapStateFixture;
import java.util.Set;
import org.junit.jupiter.api.Test;

class EventTimeMetricsTest {
    private final HeapStateFixture fixture =
            new HeapStateFixture(
                    HeapStateFixture.createSettings(
                            OperatorKind.JOIN,
                            KeepAlivePolicy.NEVER,
                            HeapStateFixture.TTL.withOptions(Set.of(Retention.Option.EVENT_TIME))));
    private final EventTimeMetrics metrics = fixture.context.metrics.eventTimeMetrics;

    @Test
    void reportsStallAfterOneMinuteOfRowsWithoutWatermark() {
        metrics.updateGauges(100, true, 100, 1000, 0);

        metrics.updateGauges(100, true, 200, 60_999, 0);
        assertThat(fixture.readMetric("eventTimeStalled")).isEqualTo(0L);
        metrics.updateGauges(100, true, 200, 61_000, 3);
        assertThat(fixture.readMetric("eventTimeStalled")).isEqualTo(1L);
        assertThat(fixture.readMetric("eventTimeLagMs")).isEqualTo(60_900L);
        assertThat(fixture.readMetric("badTimestamps")).isEqualTo(3L);
    }

    @Test
    void reportsNoStallForIdleInput() {
        metrics.updateGauges(100, true, 100, 1000, 0);
        metrics.updateGauges(100, true, 100, 900_000, 0);

        assertThat(fixture.readMetric("eventTimeStalled")).isEqualTo(0L);
    }
}
