// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.cleanup.OrphanSweeper;
import io.scopedttl.runtime.cleanup.StateCleaner;
import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.settings.ExpirySettings;
import io.scopedttl.runtime.state.ExpiringMapState;
import io.scopedttl.runtime.state.ExpiringState;
import io.scopedttl.runtime.state.ExpiringStateStore;
import io.scopedttl.runtime.state.ExpiringValueState;
import io.scopedttl.runtime.state.ForwardingValueState;
import io.scopedttl.runtime.state.StateContext;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.state.State;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.functions.aggregate.CollectAggFunction.CollectAccumulator;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.jspecify.annotations.Nullable;

/**
 * The data views in which an aggregate collects values for a key, in addition to its accumulator.
 *
 * <p>No entry outlives the accumulator. The entries that make up the result expire with it and no
 * sooner: {@link FullResultViews} and {@link CurrentResultValue} refresh them.
 */
public final class AggregateDataViews {
    private final StateContext context;
    private final ExpiringValueState<RowData> accumulator;
    private final @Nullable AggsHandleFunction handler;
    private final List<ExpiringState> timestampedViews = new ArrayList<>();

    /**
     * The views of which any entry may appear in the result, as with LISTAGG, COLLECT or a user's
     * function.
     */
    private final List<ExpiringState> fullResultViews = new ArrayList<>();

    /** Null if {@code fullResultViews} is empty. */
    private final @Nullable FullResultViews fullResultExpiry;

    private final Map<String, CurrentResultValue> resultValues = new HashMap<>();
    private final Map<String, State> untimestampedViews = new HashMap<>();

    AggregateDataViews(
            ExpiringStateStore store,
            ExpiringValueState<RowData> accumulator,
            @Nullable AggsHandleFunction handler)
            throws Exception {
        this.context = store.context;
        this.accumulator = accumulator;
        this.handler = handler;
        store.getStatesByName().forEach((name, state) -> addView(name, state, store));
        fullResultExpiry =
                fullResultViews.isEmpty()
                        ? null
                        : new FullResultViews(store, accumulator, fullResultViews);
    }

    private void addView(String name, State state, ExpiringStateStore store) {
        if (!(state instanceof ExpiringState)) {
            untimestampedViews.put(name, state);
            return;
        }
        if (state == accumulator) {
            return;
        }
        timestampedViews.add((ExpiringState) state);
        AggsHandleFunction code = handler;
        if (isFullResultView(name, code, context.settings)) {
            fullResultViews.add((ExpiringState) state);
            if (code != null) {
                dropNegativeElementCounts(code, name, state);
            }
        } else if (code != null && AggregateFunctionAccessor.parseDistinctIndex(name) < 0) {
            resultValues.computeIfAbsent(
                    AggregateFunctionAccessor.parseViewOwner(name),
                    owner -> CurrentResultValue.of(code, owner, store));
        }
    }

    /** COLLECT would show the retraction of an expired element as a count of -1. */
    private static void dropNegativeElementCounts(
            AggsHandleFunction code, String name, State view) {
        if (view instanceof ExpiringMapState
                && AggregateFunctionAccessor.parseDistinctIndex(name) < 0
                && AggregateFunctionAccessor.createAccumulatorReader(
                                        code, AggregateFunctionAccessor.parseViewOwner(name))
                                .get()
                        instanceof CollectAccumulator) {
            ((ExpiringMapState<?, ?>) view).setWriteFilter((element, count) -> (Integer) count > 0);
        }
    }

    Map<String, CurrentResultValue> getResultValues() {
        return resultValues;
    }

    public ExpiringValueState<RowData> getAccumulator() {
        return accumulator;
    }

    public List<ExpiringState> getTimestampedViews() {
        return timestampedViews;
    }

    /** Returns true if any entry of {@code view} may appear in the result. */
    public boolean isFullResultView(ExpiringState view) {
        return fullResultViews.contains(view);
    }

    /**
     * Refreshes the entry of {@code view} that is the result of {@code accumulatorRow}, if one is.
     */
    public void refreshResultValue(ExpiringState view, RowData accumulatorRow, long timestamp)
            throws Exception {
        CurrentResultValue value =
                resultValues.get(AggregateFunctionAccessor.parseViewOwner(view.name));
        if (value != null && handler != null) {
            handler.setAccumulators(accumulatorRow);
            value.refreshEntry(timestamp);
        }
    }

    boolean hasIndividuallyExpiringValues() {
        return timestampedViews.size() > fullResultViews.size();
    }

    /**
     * Refreshes the entries in other views that belong to the entry of {@code value} in {@code
     * viewName}.
     */
    void refreshRelatedEntries(String viewName, Object value) throws Exception {
        CurrentResultValue function =
                resultValues.get(AggregateFunctionAccessor.parseViewOwner(viewName));
        if (function != null) {
            function.refreshRelatedEntries(viewName, value);
        }
    }

    static boolean isFullResultView(
            String view, @Nullable AggsHandleFunction handler, ExpirySettings settings) {
        int distinctIndex = AggregateFunctionAccessor.parseDistinctIndex(view);
        if (distinctIndex >= 0) {
            return settings.getListedDistinctIndexes().contains(distinctIndex);
        }
        return handler == null
                || !CurrentResultValue.isSupportedFunction(
                        handler, AggregateFunctionAccessor.parseViewOwner(view));
    }

    /**
     * Returns the accumulator state for Flink's operator, wrapped so that its reads and writes
     * clear and refresh the views.
     */
    ValueState<RowData> wrapAccumulator() {
        if (fullResultViews.isEmpty() && resultValues.isEmpty() && untimestampedViews.isEmpty()) {
            return accumulator;
        }
        return new ForwardingValueState<>(accumulator) {
            @Override
            protected void afterRead(@Nullable RowData value) throws Exception {
                if (fullResultExpiry != null) {
                    fullResultExpiry.afterAccumulatorRead(value != null);
                }
                if (value == null) {
                    untimestampedViews.values().forEach(State::clear);
                }
            }

            @Override
            protected void beforeWrite(RowData value) throws Exception {
                refreshResultEntries(
                        accumulator.getLastReadTimestamp(), accumulator.getWriteTimestamp());
            }
        };
    }

    private void refreshResultEntries(long lastAccessTime, long now) throws Exception {
        boolean isNewKey = lastAccessTime == ExpiringState.NO_TIMESTAMP;
        boolean isFirstInEpoch =
                !isNewKey && !accumulator.schedule.isSameEpoch(lastAccessTime, now);
        if (fullResultExpiry != null) {
            fullResultExpiry.beforeAccumulatorWrite(now, isFirstInEpoch);
        }
        if (isNewKey) {
            return;
        }
        for (CurrentResultValue value : resultValues.values()) {
            if (value.pollCandidatesScanned() || isFirstInEpoch) {
                value.refreshEntry(now);
            }
        }
    }

    void beforeSavepoint() throws Exception {
        if (fullResultExpiry != null) {
            fullResultExpiry.pinnedKeys.beforeSavepoint();
        }
    }

    List<StateCleaner> createCleaners() throws IOException {
        List<StateCleaner> cleaners = new ArrayList<>();
        if (fullResultExpiry != null) {
            cleaners.add(fullResultExpiry.pinnedKeys.createCleaner());
        }
        untimestampedViews.forEach((name, view) ->
                cleaners.add(OrphanSweeper.forViewOf(accumulator, name, view, context)));
        return cleaners;
    }
}
