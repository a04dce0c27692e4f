// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.time;

import java.io.IOException;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.function.ThrowingRunnable;

/**
 * A serializer of immutable, fixed-length values that fails a restore without this runtime, because
 * Flink's own operators would misread the snapshot.
 */
public abstract class RuntimeOnlySerializer<T> extends TypeSerializerSingleton<T> {
    private static final long serialVersionUID = 1L;
    private static final ThreadLocal<Boolean> DESERIALIZATION_ENABLED =
            ThreadLocal.withInitial(() -> false);

    private final int lengthBytes;
    private final String rejectionMessage;

    protected RuntimeOnlySerializer(int lengthBytes, String rejectionMessage) {
        this.lengthBytes = lengthBytes;
        this.rejectionMessage = rejectionMessage;
    }

    static void runWithDeserializationEnabled(ThrowingRunnable<Exception> restore)
            throws Exception {
        DESERIALIZATION_ENABLED.set(true);
        try {
            restore.run();
        } finally {
            DESERIALIZATION_ENABLED.remove();
        }
    }

    protected abstract T readValue(DataInputView in) throws IOException;

    @Override
    public final T deserialize(DataInputView in) throws IOException {
        if (!DESERIALIZATION_ENABLED.get()) {
            throw new SuppressRestartsException(new IllegalStateException(rejectionMessage));
        }
        return readValue(in);
    }

    @Override
    public final T deserialize(T reuse, DataInputView in) throws IOException {
        return deserialize(in);
    }

    @Override
    public final void copy(DataInputView in, DataOutputView out) throws IOException {
        out.write(in, lengthBytes);
    }

    @Override
    public final T copy(T value) {
        return value;
    }

    @Override
    public final T copy(T value, T reuse) {
        return value;
    }

    @Override
    public final boolean isImmutableType() {
        return true;
    }

    @Override
    public final int getLength() {
        return lengthBytes;
    }
}
