// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import io.scopedttl.runtime.memory.OperatorBudget;
import io.scopedttl.runtime.memory.SlotBudget;
import java.time.Duration;
import java.util.Collections;
import java.util.Set;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.GenericRowData;

/** An {@link EventTime} that reads record timestamps, with a manual processing-time clock. */
public final class EventTimeFixture {
    static final long DAY_MILLIS = Duration.ofDays(1).toMillis();

    public final EventTime eventTime;
    long processingTime = 1_000_000;

    public EventTimeFixture(int inputCount) {
        this(inputCount, null);
    }

    EventTimeFixture(int inputCount, LateTimeSource lateTimeSource) {
        EventTimeSettings settings =
                new EventTimeSettings(
                        Collections.nCopies(inputCount, Set.of(RowTimeExtractor.RECORD_TIMESTAMP)),
                        0,
                        0,
                        lateTimeSource,
                        null);
        eventTime =
                new EventTime(
                        settings, new OperatorBudget(new SlotBudget(), 1 << 20).createShare());
        eventTime.setProcessingTimeProvider(() -> processingTime);
    }

    public void beginRecord(int inputIndex, long timestamp) throws Exception {
        eventTime.endCall();
        eventTime.beginRecord(inputIndex, new StreamRecord<>(GenericRowData.of(), timestamp));
    }

    void passWatermark(long timestamp) {
        eventTime.beginWatermark(0, timestamp);
        eventTime.onWatermarkEmitted(timestamp);
        eventTime.endCall();
    }
}
