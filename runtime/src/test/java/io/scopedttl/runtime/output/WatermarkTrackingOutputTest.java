// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.output;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.time.EventTime;
import io.scopedttl.runtime.time.EventTimeFixture;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.junit.jupiter.api.Test;

class WatermarkTrackingOutputTest {
    private final EventTime eventTime = new EventTimeFixture(1).eventTime;
    private final RecordingOutput recorder = new RecordingOutput();
    private final WatermarkTrackingOutput output =
            new WatermarkTrackingOutput(recorder, eventTime, 100);

    @Test
    void replacesProcessingTimeWithInputWatermark() {
        eventTime.beginWatermark(0, 500);
        output.emitWatermark(new Watermark(1_000_000));
        output.emitWatermark(Watermark.MAX_WATERMARK);

        assertThat(recorder.watermarks).containsExactly(500L, Long.MAX_VALUE);
    }

    @Test
    void forwardsInputWatermarkOncePerStep() {
        for (long watermark : new long[] {500, 599, 600}) {
            eventTime.beginWatermark(0, watermark);
            output.afterWatermark();
        }

        assertThat(recorder.watermarks).containsExactly(500L, 600L);
    }
}
