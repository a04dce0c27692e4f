// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import java.io.IOException;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalKvState;
import org.apache.flink.runtime.state.internal.InternalValueState;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** A value state behind the cache. */
final class CachedValueState<T> extends CachedState<T>
        implements InternalValueState<Object, VoidNamespace, T> {
    CachedValueState(
            WriteBackCache cache,
            int stateIndex,
            InternalKvState<Object, VoidNamespace, T> delegate) {
        super(cache, stateIndex, delegate);
    }

    @Override
    public @Nullable T value() throws IOException {
        DataInputView in = cache.getValue(stateIndex, WriteBackCache.NO_KEY, 0);
        return in == null ? null : getValueSerializer().deserialize(in);
    }

    @Override
    public void update(@Nullable T value) throws IOException {
        DataOutputSerializer out = resetOutput();
        if (value != null) {
            getValueSerializer().serialize(value, out);
        }
        cache.putEntry(
                stateIndex,
                out.getSharedBuffer(),
                0,
                value == null ? PackedEntries.ABSENT : out.length());
    }

    @Override
    public void clear() {
        ThrowingRunnable.unchecked(() -> update(null)).run();
    }
}
