// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.InputSchedule;
import io.scopedttl.model.run.JobDriver;
import java.util.HashMap;
import java.util.Map;

/** The runs of one input on Flink's own operators, without a TTL and with Flink's. */
final class ReferenceRuns {
    final ExecutionTrace noTtlTrace;

    private final PlanCache plans;
    private final JobInput input;
    private final InputSchedule schedule;
    private final Map<Double, ExecutionTrace> baselineTracesByClockRate = new HashMap<>();

    /** The runs follow {@code schedule}, unless it is null. */
    ReferenceRuns(PlanCache plans, JobInput input, InputSchedule schedule) {
        this.plans = plans;
        this.input = input;
        this.schedule = schedule;
        noTtlTrace =
                JobDriver.runReferenceJob(
                        plans.query, input, deployment -> plans.getNoTtlPlan(), 1, schedule);
    }

    /** Returns the run with Flink's TTL, on a clock at {@code clockRate} times processing time. */
    ExecutionTrace getBaselineTrace(double clockRate) {
        return baselineTracesByClockRate.computeIfAbsent(
                clockRate,
                key ->
                        JobDriver.runReferenceJob(
                                plans.query,
                                input,
                                plans::getBaselineTtlPlan,
                                clockRate,
                                schedule));
    }
}
