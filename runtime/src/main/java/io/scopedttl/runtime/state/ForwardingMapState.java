// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import java.util.Iterator;
import java.util.Map;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.jspecify.annotations.Nullable;

/**
 * A map state that forwards all calls to a delegate, so that a subclass can override some. A
 * dynamic proxy would add overhead to every row.
 */
public abstract class ForwardingMapState<K, V> implements MapState<K, V> {
    private final MapState<K, V> delegate;

    @SuppressWarnings("unchecked")
    protected ForwardingMapState(State delegate) {
        this.delegate = (MapState<K, V>) delegate;
    }

    @Override
    public @Nullable V get(K key) throws Exception {
        return delegate.get(key);
    }

    @Override
    public void put(K key, V value) throws Exception {
        delegate.put(key, value);
    }

    @Override
    public void putAll(Map<K, V> map) throws Exception {
        delegate.putAll(map);
    }

    @Override
    public void remove(K key) throws Exception {
        delegate.remove(key);
    }

    @Override
    public boolean contains(K key) throws Exception {
        return delegate.contains(key);
    }

    @Override
    public Iterable<Map.Entry<K, V>> entries() throws Exception {
        return delegate.entries();
    }

    @Override
    public Iterable<K> keys() throws Exception {
        return delegate.keys();
    }

    @Override
    public Iterable<V> values() throws Exception {
        return delegate.values();
    }

    @Override
    public Iterator<Map.Entry<K, V>> iterator() throws Exception {
        return delegate.iterator();
    }

    @Override
    public boolean isEmpty() throws Exception {
        return delegate.isEmpty();
    }

    @Override
    public void clear() {
        delegate.clear();
    }
}
