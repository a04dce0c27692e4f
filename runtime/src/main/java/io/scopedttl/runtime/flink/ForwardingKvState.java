// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalKvState;

/**
 * The base class of a cache in front of a backend state. It forwards all that is not an access to
 * the current key.
 */
public abstract class ForwardingKvState<V> implements InternalKvState<Object, VoidNamespace, V> {
    private final InternalKvState<Object, VoidNamespace, V> delegate;

    protected ForwardingKvState(InternalKvState<Object, VoidNamespace, V> delegate) {
        this.delegate = delegate;
    }

    @Override
    public final TypeSerializer<Object> getKeySerializer() {
        return delegate.getKeySerializer();
    }

    @Override
    public final TypeSerializer<VoidNamespace> getNamespaceSerializer() {
        return delegate.getNamespaceSerializer();
    }

    @Override
    public final TypeSerializer<V> getValueSerializer() {
        return delegate.getValueSerializer();
    }

    @Override
    public final void setCurrentNamespace(VoidNamespace namespace) {
        delegate.setCurrentNamespace(namespace);
    }

    @Override
    public final byte[] getSerializedValue(
            byte[] key,
            TypeSerializer<Object> keySerializer,
            TypeSerializer<VoidNamespace> namespaceSerializer,
            TypeSerializer<V> valueSerializer) {
        throw new UnsupportedOperationException("The state of a table operator is not queryable");
    }

    @Override
    public StateIncrementalVisitor<Object, VoidNamespace, V> getStateIncrementalVisitor(
            int maxRecordCount) {
        return delegate.getStateIncrementalVisitor(maxRecordCount);
    }
}
