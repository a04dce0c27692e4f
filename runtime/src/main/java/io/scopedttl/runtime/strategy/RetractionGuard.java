// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import io.scopedttl.runtime.flink.AggregateCountAccessor;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.dataview.StateDataViewStore;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.jspecify.annotations.Nullable;

/**
 * Wraps the handler of a group aggregate's state, so that the retraction of an expired row makes no
 * count negative.
 *
 * <p>Without mini-batch, Flink clears a key when its row count reaches zero, and drops retractions
 * until the next insertion. This class does the same within a mini-batch.
 */
final class RetractionGuard implements AggsHandleFunction {
    private static final long serialVersionUID = 1L;

    private final transient AggsHandleFunction delegate;
    private final int rowCountIndex;
    private final transient Set<Integer> summedCountIndexes;
    private transient List<AggregateCountAccessor> counts = List.of();
    private transient Map<String, CurrentResultValue> resultValues = Map.of();
    private long rowCount;

    /** True if the accumulator and the views may hold values, whatever {@code rowCount} is. */
    private boolean hasContent;

    private transient @Nullable BatchSegments segments;
    private transient BatchSegments.@Nullable Accumulation segmentMerger;

    RetractionGuard(
            AggsHandleFunction delegate, int rowCountIndex, Set<Integer> summedCountIndexes) {
        this.summedCountIndexes = summedCountIndexes;
        this.delegate = delegate;
        this.rowCountIndex = rowCountIndex;
    }

    void setResultValues(Map<String, CurrentResultValue> resultValues) {
        this.resultValues = resultValues;
    }

    /** Sets the segments that replace the argument of the next {@link #merge}. */
    void setSegments(BatchSegments segments, BatchSegments.Accumulation segmentMerger) {
        this.segments = segments;
        this.segmentMerger = segmentMerger;
    }

    @Override
    public void open(StateDataViewStore store) throws Exception {
        delegate.open(store);
        counts = AggregateCountAccessor.findCounts(delegate, summedCountIndexes);
    }

    @Override
    public void setAccumulators(RowData accumulators) throws Exception {
        delegate.setAccumulators(accumulators);
        // Stock Flink's global phase can have stored a negative count.
        rowCount = accumulators.getLong(rowCountIndex);
        hasContent = rowCount != 0;
        resultValues.values().forEach(CurrentResultValue::beginUpdate);
    }

    @Override
    public void accumulate(RowData input) throws Exception {
        if (rowCount <= 0) {
            clearKey();
        }
        delegate.accumulate(input);
        rowCount++;
        hasContent = true;
    }

    @Override
    public void retract(RowData input) throws Exception {
        if (rowCount <= 0) {
            clearKey();
            return;
        }
        delegate.retract(input);
        rowCount--;
        resetNegativeCounts();
    }

    @Override
    public void merge(RowData accumulators) throws Exception {
        BatchSegments batch = Objects.requireNonNull(segments);
        segments = null;
        RowData merged = batch.tail;
        if (rowCount + batch.headCount <= 0) {
            clearKey();
        } else {
            merged = batch.mergeSegments(Objects.requireNonNull(segmentMerger));
        }
        if (merged != null) {
            RowData reinsertions =
                    MinMaxBatchCounts.extractReinsertions(merged, this::getStoredCount);
            delegate.merge(merged);
            if (reinsertions != null) {
                delegate.merge(reinsertions);
            }
            resetNegativeCounts();
        }
    }

    /** A function without an entry in {@code resultValues} has a view that never expires. */
    private long getStoredCount(String function, Object value) throws Exception {
        CurrentResultValue resultValue = resultValues.get(function);
        return resultValue == null
                ? Long.MAX_VALUE
                : (Long) Objects.requireNonNullElse(resultValue.candidates.get(value), 0L);
    }

    private void clearKey() throws Exception {
        if (hasContent) {
            delegate.cleanup();
            setAccumulators(delegate.createAccumulators());
        }
    }

    private void resetNegativeCounts() throws Exception {
        for (int i = 0; i < counts.size(); i++) {
            counts.get(i).resetIfNegative();
        }
    }

    @Override
    public RowData getValue() throws Exception {
        for (CurrentResultValue value : resultValues.values()) {
            value.replaceIfRetracted();
        }
        return delegate.getValue();
    }

    @Override
    public void setWindowSize(int windowSize) {
        delegate.setWindowSize(windowSize);
    }

    @Override
    public void resetAccumulators() throws Exception {
        delegate.resetAccumulators();
    }

    @Override
    public RowData getAccumulators() throws Exception {
        return delegate.getAccumulators();
    }

    @Override
    public RowData createAccumulators() throws Exception {
        return delegate.createAccumulators();
    }

    @Override
    public void cleanup() throws Exception {
        delegate.cleanup();
    }

    @Override
    public void close() throws Exception {
        delegate.close();
    }
}
