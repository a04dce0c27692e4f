// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.strategy;

import org.apache.flink.table.data.RowData;
import org.jspecify.annotations.Nullable;

/**
 * The inputs of one key in a mini-batch, as two accumulators. The head ends where the running row
 * count is at its minimum for the last time, and the tail has the rest.
 *
 * <p>Whatever row count the key has in the state, it can reach zero for the last time only at the
 * end of the head. If it does, the key's new state is the tail. So {@code -U 5, +U 6, -U 6, +U 7}
 * has a head with the count -1 and the tail {@code 7}, and gives 7 whether or not 5 has expired.
 */
final class BatchSegments {
    /** Adds an input or an accumulator to an accumulator, which is created if it is null. */
    interface Accumulation {
        RowData addTo(@Nullable RowData accumulator, RowData addend) throws Exception;
    }

    @Nullable RowData head;
    @Nullable RowData tail;

    /** The net row count of the head, which is at most zero. */
    long headCount;

    private long tailCount;

    /**
     * The tail's only input, if it has no accumulator yet. In a series of updates the next input
     * moves it to the head, which then needs no merge.
     */
    private @Nullable RowData deferredInput;

    /** Returns true if an insertion would be the first input after the head. */
    boolean isAtEndOfHead() {
        return head != null && tailCount == 0;
    }

    /** Adds one inserted row if {@link #isAtEndOfHead}. The caller must not reuse {@code input}. */
    void deferInsertion(RowData input) {
        deferredInput = input;
        tailCount = 1;
    }

    /** Adds {@code input}, which changes the row count by {@code countDelta}. */
    void addInput(RowData input, long countDelta, Accumulation adder, Accumulation merger)
            throws Exception {
        tailCount += countDelta;
        if (tailCount > 0) {
            completeTail(adder);
            tail = adder.addTo(tail, input);
            return;
        }
        head = deferredInput == null ? mergeSegments(merger) : adder.addTo(head, deferredInput);
        head = adder.addTo(head, input);
        headCount += tailCount;
        deferredInput = null;
        tail = null;
        tailCount = 0;
    }

    /** Makes {@link #tail} include a deferred insertion. */
    void completeTail(Accumulation adder) throws Exception {
        if (deferredInput != null) {
            tail = adder.addTo(null, deferredInput);
            deferredInput = null;
        }
    }

    /** Returns the accumulator of both segments, or null if there is none. May modify both. */
    @Nullable RowData mergeSegments(Accumulation merger) throws Exception {
        if (head == null || tail == null) {
            return head == null ? tail : head;
        }
        RowData source = tail;
        RowData reinsertions = MinMaxBatchCounts.extractReinsertions(source);
        RowData merged = merger.addTo(head, source);
        return reinsertions == null ? merged : merger.addTo(merged, reinsertions);
    }
}
