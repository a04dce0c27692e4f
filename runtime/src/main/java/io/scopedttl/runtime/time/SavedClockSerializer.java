// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/**
 * Deserializes a {@link SavedClock} only during a restore by this runtime. Flink's TTL would
 * interpret event times as processing times and delete the state, so its restore must fail.
 *
 * <p>Savepoints store the name of the snapshot class, and its bytes. Neither may change.
 */
public final class SavedClockSerializer extends RuntimeOnlySerializer<SavedClock> {
    private static final long serialVersionUID = 1L;

    /**
     * The class name serves as an error message: it appears in the exception when Flink restores
     * without this class on its class path.
     */
    public static final class EventTimeStateNeedsScopedTtl
            extends SimpleTypeSerializerSnapshot<SavedClock> {
        public EventTimeStateNeedsScopedTtl() {
            super(SavedClockSerializer::new);
        }
    }

    public SavedClockSerializer() {
        super(
                3 * Long.BYTES + Integer.BYTES,
                "This state has EVENT_TIME timestamps, and Flink's own TTL would delete it. Restore"
                        + " it with a STATE_TTL hint that lacks EVENT_TIME, and continue from a"
                        + " savepoint of that job.");
    }

    @Override
    public void serialize(SavedClock clock, DataOutputView out) throws IOException {
        out.writeLong(clock.watermark);
        out.writeLong(clock.latestTime);
        out.writeInt(clock.parallelism);
        out.writeLong(clock.eventTimeInputMask);
    }

    @Override
    protected SavedClock readValue(DataInputView in) throws IOException {
        return new SavedClock(in.readLong(), in.readLong(), in.readInt(), in.readLong());
    }

    @Override
    public SavedClock createInstance() {
        return new SavedClock(EventTime.EARLIEST, EventTime.EARLIEST, 0, 0);
    }

    @Override
    public TypeSerializerSnapshot<SavedClock> snapshotConfiguration() {
        return new EventTimeStateNeedsScopedTtl();
    }
}
