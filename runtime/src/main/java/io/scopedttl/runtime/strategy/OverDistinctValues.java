// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.cleanup.OrphanSweeper;
import io.scopedttl.runtime.cleanup.StateCleaner;
import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ForwardingMapState;
import io.scopedttl.runtime.state.StateContext;
import java.util.Collections;
import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.StreamSupport;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.jspecify.annotations.Nullable;

/**
 * A DISTINCT set of an unbounded OVER window whose values expire individually.
 *
 * <p>Flink stores the set without timestamps. So they are in a separate state, which stock Flink
 * ignores, and a value is live only while it has a live entry there.
 */
final class OverDistinctValues extends ForwardingMapState<Object, Object> {
    private static final int VALUES_PER_STEP = 256;

    /** Has an entry for each live value. */
    final ExpiringMapState<Object, Boolean> accessTimes;

    final String name;
    private final MapState<Object, Object> values;
    private final StateContext context;

    /** The position of the sweep in one key. It may be advanced only while that key is current. */
    private Iterator<Object> unsweptValues = Collections.emptyIterator();

    private boolean hasUnsweptValues;

    @SuppressWarnings("unchecked")
    OverDistinctValues(String name, MapState<Object, Object> values, ExpiringStateStore store)
            throws Exception {
        super(values);
        this.name = name;
        this.values = values;
        context = store.context;
        MapStateDescriptor<Object, Boolean> descriptor =
                new MapStateDescriptor<>(
                        ExpiringStateStore.STATE_NAME_PREFIX + name,
                        store.getRawState(name).getMapKeySerializer(),
                        BooleanSerializer.INSTANCE);
        accessTimes =
                (ExpiringMapState<Object, Boolean>)
                        Objects.requireNonNull(store.createExpiringState(descriptor));
    }

    @Override
    public @Nullable Object get(Object value) throws Exception {
        Object callFlags = values.get(value);
        return callFlags != null && accessTimes.refreshIfLive(value) ? callFlags : null;
    }

    @Override
    public void put(Object value, Object callFlags) throws Exception {
        values.put(value, callFlags);
        accessTimes.put(value, true);
    }

    @Override
    public void clear() {
        values.clear();
        accessTimes.clear();
    }

    /**
     * Counts the current key's values as seen now, after a restore from a snapshot that has no
     * access times.
     */
    void initializeAccessTimes() throws Exception {
        for (Object value : values.keys()) {
            context.checkNotCancelled();
            accessTimes.put(value, true);
        }
    }

    StateCleaner createCleaner() {
        OrphanSweeper sweeper =
                new OrphanSweeper(
                        name, values, accessTimes.schedule, context, this::removeExpiredValues);
        sweeper.repeatKeyWhile(() -> hasUnsweptValues);
        return sweeper;
    }

    /** Checks the next values of the current key, and returns true if one had expired. */
    private boolean removeExpiredValues() throws Exception {
        if (!hasUnsweptValues) {
            unsweptValues = iterateValues();
        }
        long expiryCutoff = accessTimes.getExpiryCutoff();
        boolean hasExpiredValue = false;
        for (int i = 0; i < VALUES_PER_STEP && unsweptValues.hasNext(); i++) {
            Object value = unsweptValues.next();
            TtlValue<Boolean> access = accessTimes.getRawEntry(value);
            if (access == null || access.getLastAccessTimestamp() < expiryCutoff) {
                values.remove(value);
                hasExpiredValue = true;
            }
        }
        hasUnsweptValues = unsweptValues.hasNext();
        if (!hasUnsweptValues) {
            unsweptValues = Collections.emptyIterator();
            if (context.isOnHeap() && values.isEmpty()) {
                values.clear();
            }
        }
        return hasExpiredValue;
    }

    /** A write would invalidate an iterator of the heap backend, so its references are copied. */
    private Iterator<Object> iterateValues() throws Exception {
        Iterable<Object> storedValues = values.keys();
        return context.isOnHeap()
                ? StreamSupport.stream(storedValues.spliterator(), false)
                        .collect(Collectors.toList())
                        .iterator()
                : storedValues.iterator();
    }
}
