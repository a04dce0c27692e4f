// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.memory;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.runtime.memory.MemoryManager;

/**
 * Divides the heap memory that scoped-ttl may use in one slot among its consumers, with max-min
 * fairness: a consumer gets its demand, or an equal part of what the smaller demands leave.
 */
public final class SlotBudget {

    /** A slot is identified by its memory manager, which all its tasks share. */
    private static final Map<MemoryManager, SlotBudget> BY_SLOT =
            Collections.synchronizedMap(new WeakHashMap<>());

    /** The shares with a demand, guarded by {@code this}. */
    private final List<MemoryShare> shares = new ArrayList<>();

    static SlotBudget getForTask(Environment environment) {
        return BY_SLOT.computeIfAbsent(environment.getMemoryManager(), slot -> new SlotBudget());
    }

    /** Sets the demand of {@code share}. A demand of zero removes it from the slot. */
    synchronized void setDemand(MemoryShare share, long demandBytes) {
        shares.remove(share);
        share.demandBytes = demandBytes;
        share.grantedBytes = 0;
        if (demandBytes > 0) {
            shares.add(share);
        }
        shares.sort(Comparator.comparingLong(candidate -> candidate.demandBytes));
        // Statements with different settings can share a slot. The largest setting applies.
        long freeBytes =
                shares.stream().mapToLong(candidate -> candidate.slotBytes).max().orElse(0);
        for (int index = 0; index < shares.size(); index++) {
            MemoryShare next = shares.get(index);
            next.grantedBytes = Math.min(next.demandBytes, freeBytes / (shares.size() - index));
            freeBytes -= next.grantedBytes;
        }
    }
}
