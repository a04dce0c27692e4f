// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.OperatorSignature;
import io.scopedttl.report.Report;
import io.scopedttl.report.State;
import io.scopedttl.runtime.Retention;
import io.scopedttl.usage.CandidateRetentions;
import io.scopedttl.usage.InputStateStats;
import io.scopedttl.usage.OperatorStateStats;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Set;

/** Creates planned jobs and operator statistics without a planner or a cluster. */
public final class TestJobs {
    public static final SourcePosition HINT_POSITION = new SourcePosition("job.sql", 2, 12, null);

    private TestJobs() {}

    /**
     * Returns a job that aggregates the table {@code orders} under a hint with {@code retention}.
     */
    public static Job createAggregateJob(String retention) {
        State state =
                new State(
                        List.of("id"),
                        Retention.parse(retention),
                        State.Origin.FRAGMENT,
                        List.of(),
                        null,
                        null);
        return createJob(
                retention,
                List.of(
                        createOperator(0, List.of(), List.of()),
                        createOperator(1, List.of(0), List.of(state))));
    }

    public static Job createJob(String retention, List<Operator> operators) {
        Fragment fragment =
                new Fragment(
                        0, Retention.parse(retention), Fragment.Origin.HINT, HINT_POSITION, false);
        return new Job(
                new SourcePosition("job.sql", 1, 1, null),
                false,
                List.of(fragment),
                operators,
                "2.3",
                "hashmap",
                null);
    }

    /** Returns a source if {@code inputIds} is empty, and otherwise an aggregate. */
    public static Operator createOperator(int id, List<Integer> inputIds, List<State> states) {
        boolean isSource = inputIds.isEmpty();
        return new Operator(
                id,
                isSource ? "TableSourceScan" : "GroupAggregate",
                isSource ? OperatorCategory.SOURCE : OperatorCategory.AGGREGATE,
                isSource ? "orders" : null,
                new SourcePosition("job.sql", 2, 1, null),
                inputIds,
                Operator.OutputMode.UPDATES,
                false,
                0,
                Operator.AssignmentReason.OWN,
                List.of(0),
                states,
                new OperatorSignature(
                        List.of("id" + id), "layout", "logic" + id, null, null, null, null),
                null);
    }

    public static Report createReport(Job... jobs) {
        return new Report(List.of(jobs), List.of(), List.of());
    }

    /**
     * Returns statistics for the aggregate of {@link #createAggregateJob}: three hours with 3,000
     * re-accesses, of which half would miss under any retention below ten minutes.
     */
    public static OperatorStateStats createStats(String retention) {
        InputStateStats input = new InputStateStats();
        input.unit = "keys";
        input.retentionMs = Retention.parse(retention).getTtl().toMillis();
        input.entries = 100;
        input.bytes = 2_000;
        input.returns = 3_000;
        input.returnsSeen = 3_000;
        input.maxIdleMs = 540_000;
        Arrays.fill(input.missed, 0, getCandidateIndex("10min"), 1_500);
        Arrays.fill(input.heldEntries, 100);
        Arrays.fill(input.heldBytes, 2_000);
        OperatorStateStats stats = new OperatorStateStats();
        stats.operatorId = "id1";
        stats.logic = "logic1";
        stats.watchedMs = Duration.ofHours(3).toMillis();
        stats.parts.add(input);
        return stats;
    }

    public static int getCandidateIndex(String retention) {
        return CandidateRetentions.VALUES.indexOf(Retention.parse(retention));
    }

    public static JobMeasurement measureJob(Job job, OperatorStateStats... stats) {
        return new JobMeasurement(job, "j1", List.of(stats), Set.of());
    }

    public static RetentionRecommendations createRecommendations(JobMeasurement measurement) {
        return new RetentionRecommendations(
                createReport(measurement.job), List.of(measurement), 0.001);
    }
}
