// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Finds the entries that a row refers to, by running Flink's code on it against states that discard
 * all writes. Each live entry that the code addresses by its key is refreshed.
 */
public final class StateProbe {
    /** Called with a map state's name and the key of an entry that a probe has refreshed. */
    public interface Listener {
        void onEntryRefreshed(String stateName, Object key) throws Exception;
    }

    private enum Mode {
        OFF,
        /** The states appear empty, and the entries that are read or written are refreshed. */
        PROBING,
        READ_ONLY
    }

    private final Listener listener;
    private Mode mode = Mode.OFF;
    private boolean hasFoundEntry;

    public StateProbe(Listener listener) {
        this.listener = listener;
    }

    /**
     * Runs {@code code} on states that appear empty. Returns true if it has addressed a live entry
     * of a map state.
     */
    public boolean refreshAddressedEntries(ThrowingRunnable<Exception> code) throws Exception {
        hasFoundEntry = false;
        runInMode(Mode.PROBING, code);
        return hasFoundEntry;
    }

    public void runReadOnly(ThrowingRunnable<Exception> code) throws Exception {
        runInMode(Mode.READ_ONLY, code);
    }

    private void runInMode(Mode newMode, ThrowingRunnable<Exception> code) throws Exception {
        mode = newMode;
        try {
            code.run();
        } finally {
            mode = Mode.OFF;
        }
    }

    /** Returns a wrapper of {@code state} that is transparent outside the two methods above. */
    @SuppressWarnings("unchecked")
    public State wrapState(String name, State state) {
        if (state instanceof MapState) {
            return new ProbedMapState(name, (MapState<Object, Object>) state);
        }
        return state instanceof ListState
                ? new ProbedListState((ListState<Object>) state)
                : new ProbedValueState((ValueState<Object>) state);
    }

    private final class ProbedMapState extends ForwardingMapState<Object, Object> {
        private final String name;
        private final MapState<Object, Object> state;

        ProbedMapState(String name, MapState<Object, Object> state) {
            super(state);
            this.name = name;
            this.state = state;
        }

        private void refreshEntry(Object key) throws Exception {
            if (!(state instanceof ExpiringMapState)) {
                hasFoundEntry |= state.contains(key);
            } else if (((ExpiringMapState<Object, Object>) state).refreshIfLive(key)) {
                hasFoundEntry = true;
                listener.onEntryRefreshed(name, key);
            }
        }

        @Override
        public @Nullable Object get(Object key) throws Exception {
            if (mode != Mode.PROBING) {
                return state.get(key);
            }
            refreshEntry(key);
            return null;
        }

        @Override
        public boolean contains(Object key) throws Exception {
            return mode == Mode.PROBING ? get(key) != null : state.contains(key);
        }

        @Override
        public void put(Object key, Object value) throws Exception {
            if (mode == Mode.OFF) {
                state.put(key, value);
            } else if (mode == Mode.PROBING) {
                refreshEntry(key);
            }
        }

        @Override
        public void putAll(Map<Object, Object> map) throws Exception {
            if (mode == Mode.OFF) {
                state.putAll(map);
            }
        }

        @Override
        public void remove(Object key) throws Exception {
            if (mode == Mode.OFF) {
                state.remove(key);
            }
        }

        @Override
        public void clear() {
            if (mode == Mode.OFF) {
                state.clear();
            }
        }

        @Override
        public Iterable<Map.Entry<Object, Object>> entries() throws Exception {
            return mode == Mode.PROBING ? List.of() : state.entries();
        }

        @Override
        public Iterable<Object> keys() throws Exception {
            return mode == Mode.PROBING ? List.of() : state.keys();
        }

        @Override
        public Iterable<Object> values() throws Exception {
            return mode == Mode.PROBING ? List.of() : state.values();
        }

        @Override
        public Iterator<Map.Entry<Object, Object>> iterator() throws Exception {
            return mode == Mode.PROBING ? Collections.emptyIterator() : state.iterator();
        }

        @Override
        public boolean isEmpty() throws Exception {
            return mode == Mode.PROBING || state.isEmpty();
        }
    }

    private final class ProbedValueState implements ValueState<Object> {
        private final ValueState<Object> state;

        ProbedValueState(ValueState<Object> state) {
            this.state = state;
        }

        /** A value in a view is refreshed by being read. */
        @Override
        public @Nullable Object value() throws IOException {
            Object value = state.value();
            return mode == Mode.PROBING ? null : value;
        }

        @Override
        public void update(Object value) throws IOException {
            if (mode == Mode.OFF) {
                state.update(value);
            }
        }

        @Override
        public void clear() {
            if (mode == Mode.OFF) {
                state.clear();
            }
        }
    }

    private final class ProbedListState implements ListState<Object> {
        private final ListState<Object> state;

        ProbedListState(ListState<Object> state) {
            this.state = state;
        }

        @Override
        public Iterable<Object> get() throws Exception {
            return mode == Mode.PROBING ? new ArrayList<>() : state.get();
        }

        @Override
        public void add(Object value) throws Exception {
            if (mode == Mode.OFF) {
                state.add(value);
            }
        }

        @Override
        public void addAll(List<Object> values) throws Exception {
            if (mode == Mode.OFF) {
                state.addAll(values);
            }
        }

        @Override
        public void update(List<Object> values) throws Exception {
            if (mode == Mode.OFF) {
                state.update(values);
            }
        }

        @Override
        public void clear() {
            if (mode == Mode.OFF) {
                state.clear();
            }
        }
    }
}
