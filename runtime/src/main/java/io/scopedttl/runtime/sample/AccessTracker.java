// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.state.StateContext;
import io.scopedttl.usage.InputStateStats;
import java.util.List;
import org.apache.flink.table.data.RowData;

/** Tracks the accesses to a sample of one type of state entry, including accesses after expiry. */
abstract class AccessTracker {
    final Sampler sampler;
    final StateContext context;

    AccessTracker(Sampler sampler) {
        this.sampler = sampler;
        this.context = sampler.context;
    }

    /**
     * Called before the operator processes {@code row}. {@code keyHash} is the hash of the row's
     * key.
     */
    abstract void onRow(int inputIndex, RowData row, long keyHash) throws Exception;

    /** Like {@link #onRow}, for a refresh record. */
    abstract void onRefresh(int inputIndex, RowData row, long keyHash) throws Exception;

    abstract List<SampleTable> getTables();

    abstract List<InputStateStats> snapshotStatistics(long now);

    /** Converts {@code hash} to the nonzero id of an entry in a {@link SampleTable}. */
    static long toEntryId(long hash) {
        return hash | 1;
    }

    /**
     * Adds {@code slot} to the statistics snapshot in {@code counters}, for a table whose entries
     * expire by their time column.
     */
    static void countSlot(SampleTable table, int slot, AccessCounters counters, long now) {
        double weight = table.getWeight(slot, now);
        counters.countUnit(table.getTime(slot), weight);
        counters.recordRetained(
                CandidateSchedules.countExpiredCandidates(table.getArrivalTime(slot), now),
                CandidateSchedules.SIZE,
                weight);
    }

    final InputStateStats createInputStats(
            AccessCounters counters, AverageStateSize size, boolean isExact) {
        InputStateStats stats =
                counters.finishSnapshot(
                        size, sampler.getObservedMillis(), sampler.getMaxReaccessCount());
        stats.exact = isExact;
        return stats;
    }
}
