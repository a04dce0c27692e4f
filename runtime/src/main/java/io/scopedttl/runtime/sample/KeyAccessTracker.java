// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.sample;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.usage.InputStateStats;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.util.RowDataUtil;

/**
 * Tracks the keys of an operator in which all state of a key expires at once, and each row
 * refreshes its key.
 */
class KeyAccessTracker extends EntryAccessTracker {
    private static final int MAX_SLOTS = 24_576;

    /** The states that are non-empty exactly while a key exists. */
    private final List<String> markerStateNames;

    private final List<String> stateNames;

    /** Whether tracking of a key starts at {@link #onKeyStored}, rather than at its first row. */
    boolean isTrackedOnStore;

    KeyAccessTracker(Sampler sampler, List<String> markerStateNames, List<String> stateNames) {
        this(sampler, markerStateNames, stateNames, MAX_SLOTS, 0);
    }

    KeyAccessTracker(
            Sampler sampler,
            List<String> markerStateNames,
            List<String> stateNames,
            int maxSlots,
            int extraColumnCount) {
        super(sampler, "keys", maxSlots, extraColumnCount);
        this.markerStateNames = markerStateNames;
        this.stateNames = stateNames;
        counters.setRestoredEntryCount(sampler.countRestoredEntries(stateNames));
    }

    @Override
    final void onRow(int inputIndex, RowData row, long keyHash) throws Exception {
        if (table.isSampled(keyHash) && sampler.hasTime()) {
            // A temporal join needs no earlier row to apply a retraction, so it loses none.
            trackAccess(
                    toEntryId(keyHash),
                    RowDataUtil.isRetractMsg(row)
                            && context.settings.getKind() != OperatorKind.TEMPORAL_JOIN);
        }
    }

    @Override
    final void onRefresh(int inputIndex, RowData row, long keyHash) {
        int slot = table.findSlot(toEntryId(keyHash));
        if (slot != SampleTable.ABSENT
                && sampler.hasTime()
                && !counters.hasExpired(getTimestamp(slot))) {
            long now = context.clock.getAccessTime();
            recordReaccess(slot, now, false, table.getWeight(slot, now));
        }
    }

    private void trackAccess(long id, boolean isRetraction) throws Exception {
        long now = context.clock.getAccessTime();
        sampler.sizeEstimator.offerCurrentKey(id);
        int slot = table.findSlot(id);
        boolean isExpired;
        if (slot == SampleTable.ABSENT) {
            boolean mayBeLive = sampler.isRestored || (isRetraction && table.dropsLiveEntries());
            isExpired = !mayBeLive || !sampler.sizeEstimator.hasLiveEntry(markerStateNames);
            if (!isExpired && sampler.isRestored) {
                trackRestoredKey(id, now);
            }
        } else {
            // The backend's state is checked too, because timers and a change of time domain can
            // shift an expiry.
            isExpired =
                    counters.hasExpired(getTimestamp(slot))
                            && !sampler.sizeEstimator.hasLoadedLiveEntry(markerStateNames);
            double weight = table.getWeight(slot, now);
            if (isExpired) {
                counters.recordAccessAfterExpiry(weight);
            }
            if (isExpired && isRetraction) {
                recordReturn(slot, now, weight);
            } else {
                recordReaccess(slot, now, isExpired, weight);
            }
        }
        if (isExpired && isRetraction) {
            counters.recordLostRetraction(table.getWeight());
        } else if (isExpired && slot == SampleTable.ABSENT && !isTrackedOnStore) {
            startTracking(id, now);
        }
    }

    /** Starts tracking a restored key, as if it had last been accessed when sampling began. */
    private void trackRestoredKey(long id, long now) {
        counters.recordRestoredAccess(table.getWeight());
        long startTime = sampler.getSamplingStartTime();
        int slot = table.add(id, startTime);
        if (slot != SampleTable.ABSENT) {
            onTrackingStarted(slot, startTime);
            onWrite(slot, startTime);
            recordReaccess(slot, now, false, table.getWeight());
        }
    }

    private void startTracking(long id, long time) {
        int slot = table.add(id, time);
        if (slot != SampleTable.ABSENT) {
            onTrackingStarted(slot, time);
            recordWrite(slot, time);
        }
    }

    /** Called when the operator has stored the current key, whose hash is {@code keyHash}. */
    final void onKeyStored(long keyHash) {
        if (table.isSampled(keyHash)
                && table.findSlot(toEntryId(keyHash)) == SampleTable.ABSENT
                && sampler.hasTime()) {
            startTracking(toEntryId(keyHash), context.clock.getAccessTime());
        }
    }

    /** Returns the timestamp of the key in {@code slot} under the operator's actual retention. */
    long getTimestamp(int slot) {
        return table.getTime(slot);
    }

    void onTrackingStarted(int slot, long now) {}

    void recordReaccess(int slot, long now, boolean isExpired, double weight) {
        recordReturn(slot, now, weight);
        counters.countIfExpired(table.getTime(slot), weight);
        table.refreshTime(slot, now);
    }

    /**
     * Called when the operator has cleared the key's state, so that its next row counts as a new
     * key.
     */
    final void onKeyRemoved(long keyHash) {
        int slot =
                table.isSampled(keyHash) ? table.findSlot(toEntryId(keyHash)) : SampleTable.ABSENT;
        if (slot != SampleTable.ABSENT) {
            counters.countIfExpired(getTimestamp(slot), table.getWeight());
            table.remove(slot);
        }
    }

    void countKey(int slot, long now) {
        countSlot(table, slot, counters, now);
    }

    @Override
    List<InputStateStats> snapshotStatistics(long now) {
        counters.beginSnapshot();
        table.forEach(slot -> countKey(slot, now));
        return List.of(
                createInputStats(
                        counters,
                        sampler.sizeEstimator.getAverageStateSize(stateNames),
                        table.isExact()));
    }
}
