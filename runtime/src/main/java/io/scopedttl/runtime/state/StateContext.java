// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.state;

import io.scopedttl.runtime.memory.OperatorBudget;
import io.scopedttl.runtime.metrics.ExpiryMetrics;
import io.scopedttl.runtime.rocks.StoredKeyCursor;
import io.scopedttl.runtime.rocks.WriteBackCache;
import io.scopedttl.runtime.settings.ExpirySettings;
import java.io.IOException;
import java.util.Iterator;
import java.util.function.BooleanSupplier;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.runtime.execution.CancelTaskException;
import org.apache.flink.runtime.state.AbstractKeyedStateBackend;
import org.apache.flink.runtime.state.KeyedStateBackend;
import org.apache.flink.runtime.state.VoidNamespace;
import org.apache.flink.runtime.state.heap.HeapKeyedStateBackend;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * The backend, clock, metrics, settings, cache and memory budget that the states of one operator
 * share.
 */
public final class StateContext {
    public final KeyedStateBackend<Object> backend;
    public final ExpiryClock clock;
    public final ExpiryMetrics metrics;
    public final ExpirySettings settings;

    /** Null unless the backend is RocksDB. */
    public final @Nullable WriteBackCache cache;

    public final OperatorBudget budget;
    private final BooleanSupplier isTaskCancelled;
    private ToLongFunction<String> formerTtlLookup = stateName -> 0;

    public StateContext(
            KeyedStateBackend<Object> backend,
            ExpiryClock clock,
            ExpiryMetrics metrics,
            ExpirySettings settings,
            @Nullable WriteBackCache cache,
            OperatorBudget budget,
            BooleanSupplier isTaskCancelled) {
        this.budget = budget;
        this.isTaskCancelled = isTaskCancelled;
        this.cache = cache;
        this.backend = backend;
        this.clock = clock;
        this.metrics = metrics;
        this.settings = settings;
    }

    /**
     * Throws {@link CancelTaskException} if the task is cancelled. Each loop whose length grows
     * with the state must call this: Flink cancels a task by interrupting its thread, which neither
     * RocksDB nor the heap backend checks.
     */
    public void checkNotCancelled() {
        if (isTaskCancelled.getAsBoolean()) {
            throw new CancelTaskException();
        }
    }

    public void setFormerTtlLookup(ToLongFunction<String> formerTtlLookup) {
        this.formerTtlLookup = formerTtlLookup;
    }

    /**
     * Returns the retention of the input whose rows are in {@code stateName}. After a change to
     * never it returns the former one, as rows that expired under it can still be retracted.
     * Returns 0 if no row has expired.
     */
    public long getLastTtlMillis(int inputIndex, String stateName) {
        long ttlMillis = settings.getRetentions().get(inputIndex).getTtl().toMillis();
        return ttlMillis > 0 ? ttlMillis : formerTtlLookup.applyAsLong(stateName);
    }

    public int getCurrentKeyGroup() {
        return ((AbstractKeyedStateBackend<?>) backend).getCurrentKeyGroupIndex();
    }

    public boolean isOnHeap() {
        return backend instanceof HeapKeyedStateBackend;
    }

    /**
     * Runs {@code action}, which may change the backend's current key, and then restores that key.
     */
    public <E extends Exception> void runPreservingCurrentKey(ThrowingRunnable<E> action) throws E {
        Object key = backend.getCurrentKey();
        try {
            action.run();
        } finally {
            if (key != null && key != backend.getCurrentKey()) {
                backend.setCurrentKey(key);
            }
        }
    }

    public <E extends Exception> void runWithKey(Object key, ThrowingRunnable<E> action) throws E {
        runPreservingCurrentKey(() -> {
            if (key != backend.getCurrentKey()) {
                backend.setCurrentKey(key);
            }
            action.run();
        });
    }

    /**
     * Returns the keys currently in {@code stateName}. The state may be written while the stream is
     * read.
     */
    public Stream<Object> streamKeys(String stateName) throws IOException {
        if (cache != null) {
            return StoredKeyCursor.streamKeys(cache, stateName);
        }
        Stream<Object> keys = backend.getKeys(stateName, VoidNamespace.INSTANCE);
        return isOnHeap() ? keys.collect(Collectors.toList()).stream() : keys;
    }

    public void forEachKey(String stateName, ThrowingRunnable<Exception> action) throws Exception {
        try (Stream<Object> keys = streamKeys(stateName)) {
            for (Iterator<Object> iterator = keys.iterator(); iterator.hasNext(); ) {
                checkNotCancelled();
                runWithKey(iterator.next(), action);
            }
        }
    }
}
