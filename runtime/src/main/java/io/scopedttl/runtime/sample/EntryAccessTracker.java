// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import java.util.List;
import java.util.function.LongConsumer;

/**
 * Tracks entries that have one slot each in one table. An entry's timestamp determines its actual
 * expiry, and the arrival times of its rows determine the misses of the candidate retentions.
 */
abstract class EntryAccessTracker extends AccessTracker {
    final AccessCounters counters;
    final SampleTable table;

    EntryAccessTracker(Sampler sampler, String unit, int maxSlots, int extraColumnCount) {
        super(sampler);
        counters = new AccessCounters(context, 0, unit);
        table =
                new SampleTable(
                        maxSlots,
                        extraColumnCount,
                        context.clock.isEventTime(),
                        counters.getMaxLiveAgeMillis(),
                        context.budget.createShare());
    }

    /** Records that the current row writes the entry in {@code slot} without reading it. */
    final void recordWrite(int slot, long now) {
        sampler.reportNewRow();
        ArrivalClock clock = sampler.getArrivalClock();
        if (clock.isResolved()) {
            onWrite(slot, Math.max(now, clock.getFrontier()));
            return;
        }
        long id = table.getId(slot);
        clock.runAtArrivalOfNewRow(
                now,
                time -> {
                    int currentSlot = table.findSlot(id);
                    if (currentSlot != SampleTable.ABSENT) {
                        onWrite(currentSlot, time);
                    }
                });
    }

    void onWrite(int slot, long arrivalTime) {
        table.advanceArrivalTime(slot, arrivalTime, false);
    }

    /** Records that the current row reads the entry in {@code slot}. Must precede its refresh. */
    final void recordReturn(int slot, long now, double weight) {
        table.recordReturnAge(slot, now);
        // An upstream operator may have raised the time of a repeated row to the watermark.
        long rowTime = context.clock.getRowTime();
        boolean isNewRow =
                rowTime > context.clock.getCurrentTime() && rowTime != table.getTime(slot);
        if (isNewRow) {
            sampler.reportNewRow();
        }
        ArrivalClock clock = sampler.getArrivalClock();
        if (clock.isResolved()) {
            countReturn(slot, Math.max(now, clock.getFrontier()), weight);
            return;
        }
        long id = table.getId(slot);
        long lastArrivalTime = table.getArrivalTime(slot);
        LongConsumer action =
                time -> {
                    int currentSlot = table.findSlot(id);
                    if (currentSlot == SampleTable.ABSENT) {
                        counters.recordGap(lastArrivalTime, time, weight);
                    } else {
                        countReturn(currentSlot, time, weight);
                    }
                };
        if (isNewRow) {
            clock.runAtArrivalOfNewRow(now, action);
        } else {
            clock.runAtArrival(now, action);
        }
    }

    private void countReturn(int slot, long arrivalTime, double weight) {
        long lastArrivalTime = table.getArrivalTime(slot);
        if (arrivalTime < lastArrivalTime
                && context.clock.isEventTime()
                && !table.hasReturned(slot)) {
            // An entry's first two rows were read in reverse order, from different splits.
            counters.recordGap(arrivalTime, lastArrivalTime, weight);
        } else {
            onReturn(slot, arrivalTime, weight);
        }
        table.advanceArrivalTime(slot, arrivalTime, true);
    }

    void onReturn(int slot, long arrivalTime, double weight) {
        counters.recordGap(table.getArrivalTime(slot), arrivalTime, weight);
    }

    @Override
    final List<SampleTable> getTables() {
        return List.of(table);
    }
}
