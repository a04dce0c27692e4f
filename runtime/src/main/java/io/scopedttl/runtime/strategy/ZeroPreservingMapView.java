// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.flink.table.api.dataview.MapView;

/** The counts of a mini-batch's values. It stores a zero when Flink removes a count. */
class ZeroPreservingMapView<K, V> extends MapView<K, V> {
    /** Supplies the zero for a value that is not in the map: a count, or an array of counts. */
    private final Supplier<V> zeroSupplier;

    ZeroPreservingMapView(Supplier<V> zeroSupplier) {
        this.zeroSupplier = zeroSupplier;
    }

    @Override
    public void remove(K value) throws Exception {
        V count = get(value);
        put(value, count == null ? zeroSupplier.get() : createZeroLike(count));
    }

    @SuppressWarnings("unchecked")
    private V createZeroLike(V count) {
        return (V) (count instanceof long[] ? new long[((long[]) count).length] : (Object) 0L);
    }

    /** Omits values with a count of zero, because MAX and MIN select their result from the keys. */
    @Override
    public Iterable<K> keys() {
        return getMap().entrySet().stream()
                .filter(entry -> !entry.getValue().equals(0L))
                .map(Map.Entry::getKey)
                .collect(Collectors.toList());
    }
}
