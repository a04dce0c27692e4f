// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.memory;

/**
 * One data structure's part of a {@link SlotBudget}. Its grant falls when other consumers ask for
 * more, so the owner must check it again at each use or periodically, and shrink. Only the task
 * thread calls the methods.
 */
public final class MemoryShare {

    /** Always granted, so that a structure can hold a few entries under any budget. */
    static final long MIN_BYTES = 2048;

    final long slotBytes;
    private final SlotBudget slot;

    // Both are written by the slot, under its lock.
    long demandBytes;
    volatile long grantedBytes;

    MemoryShare(SlotBudget slot, long slotBytes) {
        this.slot = slot;
        this.slotBytes = slotBytes;
    }

    /**
     * Returns true if the owner may hold {@code bytes} now. The demand rises in steps of a quarter,
     * so that a growing structure rarely takes the slot's lock.
     */
    public boolean tryReserve(long bytes) {
        if (bytes > demandBytes) {
            slot.setDemand(this, Math.max(bytes, demandBytes + demandBytes / 4));
        }
        return bytes <= Math.max(MIN_BYTES, grantedBytes);
    }

    /** Returns the current grant of an owner that can use any amount, such as a cache. */
    public long reserveAvailableBytes() {
        if (demandBytes != Long.MAX_VALUE) {
            slot.setDemand(this, Long.MAX_VALUE);
        }
        return grantedBytes;
    }

    void releaseGrant() {
        slot.setDemand(this, 0);
    }
}
