// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.convert;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.runtime.state.ttl.TtlValue;
import org.jspecify.annotations.Nullable;

/** Converts a state through Flink's state interfaces, on the heap and on ForSt. */
final class KeyByKeyCopier implements EntryCopier {
    private final Conversion conversion;
    private final State source;
    private final Stream<Object> keys;

    KeyByKeyCopier(Conversion conversion, State source) throws IOException {
        this.conversion = conversion;
        this.source = source;
        keys = conversion.context.streamKeys(conversion.descriptor.getName());
    }

    @Override
    @SuppressWarnings("unchecked")
    public void copyEntries(State target) throws Exception {
        for (Iterator<Object> iterator = keys.iterator(); iterator.hasNext(); ) {
            conversion.beginKey(iterator.next());
            if (source instanceof MapState) {
                copyMap((MapState<Object, Object>) source, (MapState<Object, Object>) target);
            } else if (source instanceof ListState) {
                copyList((ListState<Object>) source, (ListState<Object>) target);
            } else {
                copyValue((ValueState<Object>) source, (ValueState<Object>) target);
            }
            if (conversion.context.isOnHeap()) {
                // The heap must not have to hold the state twice.
                source.clear();
            }
        }
    }

    private void copyMap(MapState<Object, Object> from, MapState<Object, Object> to)
            throws Exception {
        for (Map.Entry<Object, Object> entry : from.entries()) {
            conversion.recordEntry();
            Object value = entry.getValue();
            if (value == null && !conversion.addsTimestamps) {
                // Flink's own migration gives a null value no timestamp.
                to.put(entry.getKey(), null);
            } else if (isLive(value)) {
                to.put(entry.getKey(), convertValue(value));
            }
        }
    }

    private void copyList(ListState<Object> from, ListState<Object> to) throws Exception {
        List<Object> elements = new ArrayList<>();
        for (Object element : Objects.requireNonNullElse(from.get(), List.of())) {
            conversion.recordEntry();
            if (isLive(element)) {
                elements.add(convertValue(element));
            }
        }
        if (!elements.isEmpty()) {
            to.update(elements);
        }
    }

    private void copyValue(ValueState<Object> from, ValueState<Object> to) throws IOException {
        conversion.recordEntry();
        Object value = from.value();
        if (value != null && isLive(value)) {
            to.update(convertValue(value));
        }
    }

    private boolean isLive(Object storedValue) {
        return conversion.addsTimestamps
                || conversion.checkLive(((TtlValue<?>) storedValue).getLastAccessTimestamp());
    }

    private @Nullable Object convertValue(Object storedValue) {
        return conversion.addsTimestamps
                ? new TtlValue<>(storedValue, conversion.newTimestamp)
                : ((TtlValue<?>) storedValue).getUserValue();
    }

    @Override
    public void close() {
        keys.close();
    }
}
