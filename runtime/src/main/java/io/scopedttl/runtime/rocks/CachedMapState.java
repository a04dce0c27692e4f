// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.rocks;

import java.io.IOException;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.common.typeutils.base.MapSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputSerializer;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.internal.InternalMapState;
import org.apache.flink.util.function.FunctionUtils;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * A map state behind the cache. A small map is fully cached once it is scanned; a larger one is
 * cached entry by entry.
 */
final class CachedMapState<K, V> extends CachedState<Map<K, V>>
        implements InternalMapState<Object, VoidNamespace, K, V> {

    private final MapState<K, V> delegate;
    private final TypeSerializer<K> keySerializer;
    private final TypeSerializer<V> valueSerializer;
    private final DataInputDeserializer in = new DataInputDeserializer();

    CachedMapState(
            WriteBackCache cache,
            int stateIndex,
            InternalMapState<Object, VoidNamespace, K, V> delegate) {
        super(cache, stateIndex, delegate);
        this.delegate = delegate;
        MapSerializer<K, V> mapSerializer = (MapSerializer<K, V>) delegate.getValueSerializer();
        keySerializer = mapSerializer.getKeySerializer();
        valueSerializer = mapSerializer.getValueSerializer();
    }

    private DataOutputSerializer serializeKey(K key) throws IOException {
        DataOutputSerializer out = resetOutput();
        keySerializer.serialize(key, out);
        return out;
    }

    private @Nullable DataInputView findSerializedValue(K key) throws IOException {
        DataOutputSerializer out = serializeKey(key);
        return cache.getValue(stateIndex, out.getSharedBuffer(), out.length());
    }

    private @Nullable V deserializeValue(@Nullable DataInputView in) throws IOException {
        return in == null || in.readBoolean() ? null : valueSerializer.deserialize(in);
    }

    @Override
    public @Nullable V get(K key) throws IOException {
        return deserializeValue(findSerializedValue(key));
    }

    @Override
    public boolean contains(K key) throws IOException {
        return findSerializedValue(key) != null;
    }

    @Override
    public void put(K key, @Nullable V value) throws IOException {
        putAfterKey(serializeKey(key), value);
    }

    private void putAfterKey(DataOutputSerializer out, @Nullable V value) throws IOException {
        int keyLength = out.length();
        out.writeBoolean(value == null);
        if (value != null) {
            valueSerializer.serialize(value, out);
        }
        cache.putEntry(stateIndex, out.getSharedBuffer(), keyLength, out.length() - keyLength);
    }

    @Override
    public void putAll(@Nullable Map<K, V> map) throws IOException {
        for (Map.Entry<K, V> entry : Objects.requireNonNullElse(map, Map.<K, V>of()).entrySet()) {
            put(entry.getKey(), entry.getValue());
        }
    }

    @Override
    public void remove(K key) throws IOException {
        DataOutputSerializer out = serializeKey(key);
        cache.putEntry(stateIndex, out.getSharedBuffer(), out.length(), PackedEntries.ABSENT);
    }

    @Override
    public void clear() {
        ThrowingRunnable.unchecked(
                        () -> {
                            PackedEntries packedEntries = cache.getEntries(stateIndex);
                            if (packedEntries.isComplete) {
                                PackedEntries snapshot = packedEntries.createSnapshot();
                                for (int i = snapshot.getCount() - 1; i >= 0; i--) {
                                    cache.removeEntry(stateIndex, snapshot, i);
                                }
                            } else {
                                cache.evictState(stateIndex, packedEntries);
                                delegate.clear();
                                packedEntries.isComplete = true;
                            }
                        })
                .run();
    }

    @Override
    public boolean isEmpty() throws IOException {
        PackedEntries packedEntries = cache.getEntries(stateIndex);
        if (packedEntries.findNextPresentIndex(0) < packedEntries.getCount()) {
            return false;
        }
        return packedEntries.isComplete
                || cache.readPage(stateIndex, packedEntries, WriteBackCache.NO_KEY, 1).getCount()
                        == 0;
    }

    @Override
    public Iterable<Map.Entry<K, V>> entries() {
        return () -> createIterator(Entry::new);
    }

    @Override
    public Iterable<K> keys() {
        return () -> createIterator(this::readKeyAt);
    }

    @Override
    public Iterable<V> values() {
        return () -> createIterator(this::readValueAt);
    }

    @Override
    public Iterator<Map.Entry<K, V>> iterator() {
        return entries().iterator();
    }

    private <T> Iterator<T> createIterator(CachedMapIterator.EntryReader<T> reader) {
        return FunctionUtils.uncheckedSupplier(
                        () -> new CachedMapIterator<>(cache, stateIndex, reader))
                .get();
    }

    private K readKeyAt(PackedEntries packedEntries, int index) throws IOException {
        return keySerializer.deserialize(packedEntries.readKey(index, in));
    }

    private @Nullable V readValueAt(PackedEntries packedEntries, int index) throws IOException {
        return deserializeValue(packedEntries.readValue(index, in));
    }

    /** A map entry whose key is deserialized only on demand. */
    private final class Entry implements Map.Entry<K, V> {
        private final PackedEntries packedEntries;
        private final int index;
        private @Nullable V value;

        Entry(PackedEntries packedEntries, int index) throws IOException {
            this.packedEntries = packedEntries;
            this.index = index;
            this.value = readValueAt(packedEntries, index);
        }

        @Override
        public K getKey() {
            return FunctionUtils.uncheckedSupplier(() -> readKeyAt(packedEntries, index)).get();
        }

        @Override
        public @Nullable V getValue() {
            return value;
        }

        @Override
        public @Nullable V setValue(V newValue) {
            ThrowingRunnable.unchecked(
                            () -> {
                                DataOutputSerializer out = resetOutput();
                                out.write(packedEntries.copyKey(index, WriteBackCache.NO_KEY));
                                putAfterKey(out, newValue);
                            })
                    .run();
            V oldValue = value;
            value = newValue;
            return oldValue;
        }
    }
}
