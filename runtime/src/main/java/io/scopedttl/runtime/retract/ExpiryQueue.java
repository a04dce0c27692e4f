// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.retract;

import io.scopedttl.runtime.memory.MemoryShare;
import io.scopedttl.runtime.state.StateContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.apache.flink.table.data.binary.BinaryRowData;

/**
 * An external priority queue of rows by time. It holds the earliest and the newest entries in a
 * binary heap of bounded size, and spills the rest to a {@link ChunkStore}. So a row needs neither
 * a timer nor a state access of its own.
 */
final class ExpiryQueue {
    /** A spill of half as many entries gives 128 key groups chunks of 64 entries. */
    private static final int MAX_HEAP_ENTRIES = 16_384;

    private static final Comparator<QueueEntry> BY_TIME =
            (first, second) -> Long.compare(first.time, second.time);

    private final StateContext context;
    private final ChunkStore chunks;
    private final MemoryShare share;
    private final PriorityQueue<QueueEntry> heap = new PriorityQueue<>(BY_TIME);
    private long heapBytes;

    ExpiryQueue(StateContext context, ChunkStore chunks) {
        this.context = context;
        this.chunks = chunks;
        share = context.budget.createShare();
    }

    /** Adds {@code row}, which must belong to the current key and must not be modified later. */
    void addRow(long time, BinaryRowData row, long rowIndex) throws Exception {
        addToHeap(new QueueEntry(time, context.getCurrentKeyGroup(), row, rowIndex));
        spillIfFull();
    }

    void addCurrentKey(long time, long rowIndex) throws Exception {
        addRow(time, (BinaryRowData) context.backend.getCurrentKey(), rowIndex);
    }

    private void addToHeap(QueueEntry entry) {
        heap.add(entry);
        heapBytes += entry.getHeapBytes();
    }

    /** Returns true if an entry's time is at most {@code maxTime}. May change the current key. */
    boolean hasEntryUpTo(long maxTime) throws Exception {
        if (!hasHeapEntryUpTo(maxTime)) {
            chunks.loadChunk(maxTime, this::addToHeap);
        }
        return hasHeapEntryUpTo(maxTime);
    }

    private boolean hasHeapEntryUpTo(long maxTime) {
        return !heap.isEmpty() && heap.element().time <= maxTime;
    }

    /** Removes and returns the entry that {@link #hasEntryUpTo} has found. */
    QueueEntry removeEntry() throws Exception {
        QueueEntry entry = heap.remove();
        heapBytes -= entry.getHeapBytes();
        spillIfFull();
        return entry;
    }

    private void spillIfFull() throws Exception {
        if (heap.size() > MAX_HEAP_ENTRIES || !share.tryReserve(heapBytes)) {
            spillEntries(heap.size() / 2);
        }
    }

    /** Moves all entries but the {@code retainedCount} earliest to the state. */
    void spillEntries(int retainedCount) throws Exception {
        List<QueueEntry> entries = new ArrayList<>(heap);
        entries.sort(BY_TIME);
        heap.clear();
        heapBytes = 0;
        entries.subList(0, retainedCount).forEach(this::addToHeap);
        context.runPreservingCurrentKey(
                () -> chunks.storeEntries(entries.subList(retainedCount, entries.size())));
    }
}
