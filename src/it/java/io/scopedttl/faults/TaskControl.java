// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import io.scopedttl.support.RowCounts;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

/** The variables that the test shares with the tasks of its job, which run in the same JVM. */
final class TaskControl {
    private static volatile TaskControl current = new TaskControl();

    /** The source emits no row at or after this index. */
    volatile int rowLimit;

    /** The index of the source's next row. */
    volatile int sourcePosition;

    /** If true, each sink subtask adds its rows to {@link #publishedTables} at a snapshot. */
    volatile boolean isPublishing;

    final AtomicBoolean isTaskFailureRequested = new AtomicBoolean();
    final AtomicBoolean isDeclineRequested = new AtomicBoolean();
    final Map<SinkSubtask, RowCounts<String>> publishedTables = new ConcurrentHashMap<>();

    record SinkSubtask(int branchIndex, int subtaskIndex) {}

    /** Returns a new instance, which all tasks that start from now on use. */
    static TaskControl createCurrent() {
        TaskControl control = new TaskControl();
        current = control;
        return control;
    }

    static TaskControl getCurrent() {
        return current;
    }
}
