// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * All that a seed determines: a job, its input, and the faults to inject. Thread scheduling is not
 * determined, so a race may need several runs of one seed.
 *
 * @param isHinted false for the control run on stock Flink, in which nothing expires
 * @param managedMemoryMegabytes the managed memory of each slot
 * @param sinkDelayMicros the mean time that a sink takes for a row
 * @param options Flink options of the job
 */
record Scenario(
        boolean isHinted,
        boolean isEventTime,
        Workload workload,
        List<Branch> branches,
        int managedMemoryMegabytes,
        int sinkDelayMicros,
        Map<String, String> options,
        Deployment firstDeployment,
        List<Fault> faults) {

    /**
     * One query of the job, with a sink of its own.
     *
     * @param hasUniqueKeys true if no key recurs, so that the result does not depend on how much
     *     processing time passes
     */
    record Branch(Query query, long ttlMillis, boolean hasUniqueKeys) {}

    /**
     * The job parameters that may change on resubmission.
     *
     * @param ttlFactor 1 or 2; multiplies the retention of each branch
     */
    record Deployment(int parallelism, int ttlFactor) {}

    /**
     * One step of the schedule.
     *
     * @param rowIndex the source position at which the fault is injected
     * @param delayMillis the wait before a cancel or a kill
     * @param deployment the deployment after the fault
     */
    record Fault(FaultKind kind, int rowIndex, int delayMillis, Deployment deployment) {
        @Override
        public String toString() {
            return kind + "@" + rowIndex + (kind.isResubmission() ? " " + deployment : "");
        }
    }

    enum FaultKind {
        CHECKPOINT,
        DECLINED_CHECKPOINT,
        TASK_FAILURE,
        TASK_MANAGER_KILL,
        /** A task failure, and a kill while the tasks restore. */
        KILL_DURING_RESTORE,
        CANCEL,
        CANCEL_DURING_CHECKPOINT,
        /** A cancel, and another while the next job restores. */
        CANCEL_DURING_RESTORE,
        CANONICAL_SAVEPOINT,
        NATIVE_SAVEPOINT;

        /** Returns true if the job is cancelled, and a new one continues from a snapshot. */
        boolean isResubmission() {
            return compareTo(CANCEL) >= 0;
        }
    }

    String formatDescription() {
        return """
          %s, %s, %d MB of managed memory per slot, sink delay %d us, %s
          %s
          %s
          %s
          %s\
        """
                .formatted(
                        isHinted ? "hinted" : "stock Flink",
                        isEventTime ? "event time" : "processing time",
                        managedMemoryMegabytes,
                        sinkDelayMicros,
                        firstDeployment,
                        workload,
                        branches,
                        options,
                        faults.stream().map(Fault::toString).collect(Collectors.joining(", ")));
    }
}
