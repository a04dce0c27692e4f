// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import io.scopedttl.runtime.flink.ForwardingKvState;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalKvState;

/**
 * A backend state that is read and written through the cache. Its namespace is always {@code
 * VoidNamespace}.
 */
abstract class CachedState<V> extends ForwardingKvState<V> {
    final WriteBackCache cache;
    final int stateIndex;

    private final DataOutputSerializer out = new DataOutputSerializer(128);

    CachedState(
            WriteBackCache cache,
            int stateIndex,
            InternalKvState<Object, VoidNamespace, V> delegate) {
        super(delegate);
        this.cache = cache;
        this.stateIndex = stateIndex;
    }

    final DataOutputSerializer resetOutput() {
        out.clear();
        return out;
    }
}
