// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.JoinOperatorAccessor;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;

/** One input of a join in the sample: its counters, and the ids of its tracked rows. */
final class JoinSide {
    private static final int ROWS_PER_KEY = 8;
    // An id's low bits are, from the lowest: a bit that is always set, the row's position under its
    // key, and the input.
    private static final int POSITION_SHIFT = 1;
    private static final int INPUT_SHIFT = 4;
    static final long LOW_BITS_MASK = (1 << 12) - 1;

    /** An auxiliary entry holds a hash, a number and a timestamp. */
    private static final int AUXILIARY_ENTRY_BYTES = 3 * Long.BYTES;

    final int inputIndex;
    final JoinOperatorAccessor.InputSide accessor;
    final AccessCounters counters;
    final boolean isRefreshedByReads;

    boolean hasUpdates;

    private final Sampler sampler;
    private final int auxiliaryEntriesPerRow;
    private double totalBytes;
    private long measuredRowCount;

    JoinSide(
            Sampler sampler,
            int inputIndex,
            JoinOperatorAccessor.InputSide accessor,
            int auxiliaryEntriesPerRow) {
        this.auxiliaryEntriesPerRow = auxiliaryEntriesPerRow;
        this.sampler = sampler;
        this.inputIndex = inputIndex;
        this.accessor = accessor;
        counters = new AccessCounters(sampler.context, inputIndex, "rows");
        counters.setRestoredEntryCount(sampler.countRestoredEntries(List.of(accessor.stateName)));
        isRefreshedByReads =
                accessor.countsMatches
                        || sampler.context.settings.hasOption(Retention.Option.REFRESH_ON_READ);
    }

    /**
     * Returns the number of rows tracked under one key. Once the key table is no longer exact, it
     * is 1 for an append-only input, whose first row remains its oldest.
     */
    int getPositionCount(SampleTable keyTable) {
        return !accessor.hasOneRowPerKey && (hasUpdates || keyTable.isExact()) ? ROWS_PER_KEY : 1;
    }

    /**
     * Records that the current record needs a row of this input that was refreshed at {@code
     * rowTime}, and has already expired under {@code expiredCandidateCount} candidates.
     */
    void recordReturn(int expiredCandidateCount, long rowTime, long lastUseTime, double weight) {
        if (weight > 0) {
            sampler.getArrivalClock()
                    .runAtArrival(
                            sampler.context.clock.getAccessTime(),
                            time -> {
                                counters.recordReaccess(
                                        Math.max(
                                                expiredCandidateCount,
                                                CandidateSchedules.countExpiredCandidates(
                                                        rowTime, time)),
                                        time - lastUseTime,
                                        weight);
                                counters.recordIfReordered(rowTime, time, weight);
                            });
        }
    }

    void recordRetraction(
            SampleTable table, int slot, int expiredCandidateCount, boolean isExpired) {
        long now = sampler.context.clock.getArrivalTime(inputIndex);
        double weight = table.getWeight(slot, now);
        table.recordReturnAge(slot, now);
        recordReturn(expiredCandidateCount, table.getTime(slot), table.getTime(slot), weight);
        if (isExpired) {
            counters.recordAccessAfterExpiry(weight);
            counters.recordLostRetraction(weight);
        }
    }

    void recordRowSize(BinaryRowData key, RowData row) throws Exception {
        double overheadBytes = AverageStateSize.ENTRY_OVERHEAD_BYTES + key.getSizeInBytes();
        totalBytes +=
                overheadBytes
                        + accessor.estimateStoredBytes(row)
                        + auxiliaryEntriesPerRow * (overheadBytes + AUXILIARY_ENTRY_BYTES);
        measuredRowCount++;
    }

    AverageStateSize getAverageRowSize() {
        int timestampBytes = counters.getMaxLiveAgeMillis() == Long.MAX_VALUE ? 0 : Long.BYTES;
        return new AverageStateSize(1, totalBytes / Math.max(1, measuredRowCount) + timestampBytes);
    }

    static int getInputIndex(long entryId) {
        return (int) ((entryId & LOW_BITS_MASK) >>> INPUT_SHIFT);
    }

    long createEntryId(long hash, int position) {
        return (hash & ~LOW_BITS_MASK)
                | (long) inputIndex << INPUT_SHIFT
                | (long) position << POSITION_SHIFT
                | 1;
    }
}
