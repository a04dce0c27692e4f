// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.restore;

import io.scopedttl.runtime.flink.StateBackendAccessor;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.time.RuntimeOnlySerializer;
import java.io.IOException;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.IntSerializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.checkpoint.CheckpointOptions;
import org.apache.flink.runtime.state.OperatorStateBackend;

/**
 * Marks a checkpoint whose in-flight data may hold refresh records. Stock Flink would process them
 * as rows, so only the runtime can deserialize the marker.
 *
 * <p>Checkpoints store the name of the snapshot class, which must not change.
 */
public final class InFlightRefreshMarker {
    private final OperatorStateBackend backend;
    private final boolean mayHaveRecordsInFlight;

    /** Removes the restored marker, if any, from {@code backend}. */
    public InFlightRefreshMarker(OperatorStateBackend backend, boolean sendsRefreshes)
            throws Exception {
        this.backend = backend;
        mayHaveRecordsInFlight =
                !StateBackendAccessor.readAndRemoveState(backend, createDescriptor()).isEmpty()
                        || sendsRefreshes;
    }

    /** Adds the marker to the next snapshot if that may store in-flight data. */
    public void prepareSnapshot(CheckpointOptions options) throws Exception {
        StateBackendAccessor.readAndRemoveState(backend, createDescriptor());
        if (mayHaveRecordsInFlight && options.needsChannelState()) {
            backend.getBroadcastState(createDescriptor()).put(0, true);
        }
    }

    private static MapStateDescriptor<Integer, Boolean> createDescriptor() {
        return new MapStateDescriptor<>(
                ExpiringStateStore.STATE_NAME_PREFIX + "refreshes-in-flight",
                IntSerializer.INSTANCE,
                new MarkerSerializer());
    }

    /**
     * The class name serves as an error message: it appears in the exception when Flink restores
     * without this class on its class path.
     */
    public static final class UnalignedCheckpointNeedsScopedTtl
            extends SimpleTypeSerializerSnapshot<Boolean> {
        public UnalignedCheckpointNeedsScopedTtl() {
            super(MarkerSerializer::new);
        }
    }

    private static final class MarkerSerializer extends RuntimeOnlySerializer<Boolean> {
        private static final long serialVersionUID = 1L;

        MarkerSerializer() {
            super(
                    1,
                    "This unaligned checkpoint may hold keep-alives in flight, which Flink's own"
                            + " operators would process as rows. Restore it with the STATE_TTL hints,"
                            + " and continue from a savepoint of that job.");
        }

        @Override
        public void serialize(Boolean marker, DataOutputView out) throws IOException {
            out.writeBoolean(marker);
        }

        @Override
        protected Boolean readValue(DataInputView in) throws IOException {
            return in.readBoolean();
        }

        @Override
        public Boolean createInstance() {
            return true;
        }

        @Override
        public TypeSerializerSnapshot<Boolean> snapshotConfiguration() {
            return new UnalignedCheckpointNeedsScopedTtl();
        }
    }
}
