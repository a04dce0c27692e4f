// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.memory;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.execution.Environment;
import org.jspecify.annotations.Nullable;

/** Creates one operator's shares of its slot's budget, and releases them when it closes. */
public final class OperatorBudget implements AutoCloseable {

    private static final long MAX_DEFAULT_BYTES = 64 << 20;
    private static final int HEAP_BYTES_PER_BUDGET_BYTE = 16;

    private final SlotBudget slot;
    private final long slotBytes;
    private final List<MemoryShare> shares = new ArrayList<>();

    public OperatorBudget(SlotBudget slot, long slotBytes) {
        this.slot = slot;
        this.slotBytes = slotBytes;
    }

    /**
     * Creates an operator's budget. If {@code slotSize} is null, the slot's budget is a sixteenth
     * of its share of the heap, up to 64 MB.
     */
    public static OperatorBudget create(Environment environment, @Nullable MemorySize slotSize) {
        int slotCount =
                environment
                        .getTaskManagerInfo()
                        .getConfiguration()
                        .get(TaskManagerOptions.NUM_TASK_SLOTS);
        long slotHeapBytes = Runtime.getRuntime().maxMemory() / Math.max(slotCount, 1);
        return new OperatorBudget(
                SlotBudget.getForTask(environment),
                slotSize == null
                        ? Math.min(MAX_DEFAULT_BYTES, slotHeapBytes / HEAP_BYTES_PER_BUDGET_BYTE)
                        : slotSize.getBytes());
    }

    /** Returns a share that takes nothing from the slot until its first reservation. */
    public MemoryShare createShare() {
        MemoryShare share = new MemoryShare(slot, slotBytes);
        shares.add(share);
        return share;
    }

    @Override
    public void close() {
        shares.forEach(MemoryShare::releaseGrant);
    }
}
