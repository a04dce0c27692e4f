// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import io.scopedttl.runtime.flink.ForwardingKvState;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.StateEntry;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.heap.AbstractHeapState;
import org.apache.flink.runtime.state.heap.StateTable;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.jspecify.annotations.Nullable;

/**
 * A map state of the heap backend that looks up a key's map once for consecutive accesses. Flink's
 * own hashes the key for each access, and replaces the map between the two rows of an update.
 */
final class HeapMapCache<K, V> extends ForwardingKvState<Map<K, V>>
        implements InternalMapState<Object, VoidNamespace, K, V> {
    private final AbstractKeyedStateBackend<Object> backend;
    private final StateTable<Object, VoidNamespace, Map<K, V>> table;

    private @Nullable Object cachedKey;
    private int cachedKeyGroup;

    /** The map of {@code cachedKey} in {@code table}, or null if it has none. */
    private @Nullable Map<K, V> cachedMap;

    HeapMapCache(
            KeyedStateBackend<Object> backend,
            AbstractHeapState<Object, VoidNamespace, Map<K, V>> delegate) {
        super(delegate);
        this.backend = (AbstractKeyedStateBackend<Object>) backend;
        table = delegate.getStateTable();
    }

    /**
     * Forgets the cached map, and removes it from the table if it is empty. Must be called after a
     * snapshot has started, because the table then copies a map on its next lookup.
     */
    void invalidate() {
        if (cachedMap != null && cachedMap.isEmpty()) {
            table.getMapForKeyGroup(cachedKeyGroup).remove(cachedKey, VoidNamespace.INSTANCE);
        }
        cachedKey = null;
        cachedMap = null;
    }

    private @Nullable Map<K, V> findMap() {
        Object key = backend.getCurrentKey();
        if (key != cachedKey) {
            if (!key.equals(cachedKey)) {
                invalidate();
                cachedMap = table.get(VoidNamespace.INSTANCE);
                cachedKeyGroup = backend.getCurrentKeyGroupIndex();
            }
            cachedKey = key;
        }
        return cachedMap;
    }

    private Map<K, V> getMapOrEmpty() {
        Map<K, V> map = findMap();
        return map == null ? Collections.emptyMap() : map;
    }

    private Map<K, V> getOrCreateMap() {
        Map<K, V> map = findMap();
        if (map == null) {
            map = new HashMap<>();
            table.put(VoidNamespace.INSTANCE, map);
            cachedMap = map;
        }
        return map;
    }

    @Override
    public @Nullable V get(K key) {
        return getMapOrEmpty().get(key);
    }

    @Override
    public boolean contains(K key) {
        return getMapOrEmpty().containsKey(key);
    }

    @Override
    public void put(K key, V value) {
        getOrCreateMap().put(key, value);
    }

    @Override
    public void putAll(Map<K, V> map) {
        getOrCreateMap().putAll(map);
    }

    @Override
    public void remove(K key) {
        getMapOrEmpty().remove(key);
    }

    @Override
    public Iterable<Map.Entry<K, V>> entries() {
        return getMapOrEmpty().entrySet();
    }

    @Override
    public Iterable<K> keys() {
        return getMapOrEmpty().keySet();
    }

    @Override
    public Iterable<V> values() {
        return getMapOrEmpty().values();
    }

    @Override
    public Iterator<Map.Entry<K, V>> iterator() {
        return entries().iterator();
    }

    @Override
    public boolean isEmpty() {
        return getMapOrEmpty().isEmpty();
    }

    @Override
    public void clear() {
        invalidate();
        table.remove(VoidNamespace.INSTANCE);
    }

    @Override
    public StateIncrementalVisitor<Object, VoidNamespace, Map<K, V>> getStateIncrementalVisitor(
            int maxRecordCount) {
        StateIncrementalVisitor<Object, VoidNamespace, Map<K, V>> visitor =
                super.getStateIncrementalVisitor(maxRecordCount);
        return new StateIncrementalVisitor<>() {
            @Override
            public boolean hasNext() {
                return visitor.hasNext();
            }

            @Override
            public Collection<StateEntry<Object, VoidNamespace, Map<K, V>>> nextEntries() {
                return visitor.nextEntries();
            }

            @Override
            public void remove(StateEntry<Object, VoidNamespace, Map<K, V>> entry) {
                invalidate();
                visitor.remove(entry);
            }

            @Override
            public void update(StateEntry<Object, VoidNamespace, Map<K, V>> entry, Map<K, V> map) {
                invalidate();
                visitor.update(entry, map);
            }
        };
    }
}
