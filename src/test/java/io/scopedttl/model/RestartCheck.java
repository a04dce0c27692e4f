// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.JobInput.ControlEvent;
import io.scopedttl.model.job.JobInput.Tick;
import io.scopedttl.model.job.JobInput.Write;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.model.job.SourceTable;
import io.scopedttl.model.reference.ExpiryTimeline;
import io.scopedttl.model.reference.ModelViolation;
import io.scopedttl.model.reference.OperatorModelChecker;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.JobDriver;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Checks that a job in which all state has expired goes on like a new job without a TTL. The late
 * retractions of the expired rows may only take back their own results.
 */
final class RestartCheck {
    private final PlanCache plans;
    private final Query query;
    private final JobInput input;
    private final List<Tick> ticks;
    private final ExecutionTrace trace;
    private final List<ExpiryTimeline> timelines;

    RestartCheck(PlanCache plans, JobInput input, ExecutionTrace hintedTrace) {
        this.plans = plans;
        query = plans.query;
        this.input = input;
        ticks = input.ticks();
        trace = hintedTrace;
        timelines = new OperatorModelChecker(query, input, trace).getTimelines();
    }

    /**
     * Returns the first tick at which the state of all earlier rows must be gone, if the job can be
     * compared from there on.
     */
    OptionalInt findRestartTick() {
        boolean hasOutlier =
                ticks.stream()
                        .anyMatch(tick ->
                                tick.controlEvent() == ControlEvent.BAD_WATERMARK
                                        || tick.controlEvent() == ControlEvent.HEARTBEAT
                                        || tick.writes().stream()
                                                .anyMatch(write -> write.skewMillis() > 0));
        boolean mayReorderRows =
                query.isBatched()
                        || trace.getPeriods().size() > 1
                        || trace.getInitialPlan().nodes().stream()
                                .anyMatch(
                                        node -> node.isRegularJoin() || node.isDataStreamOutput());
        if (hasOutlier
                || !trace.hasConstantRetentions()
                || (mayReorderRows && query.hasTrait(Trait.DEPENDS_ON_ORDER))) {
            return OptionalInt.empty();
        }
        return IntStream.range(2, ticks.size())
                .filter(tick ->
                        isIdleAfter(tick - 1)
                                && timelines.stream()
                                        .allMatch(timeline ->
                                                timeline.mustBeForgotten(tick - 1, tick)))
                .findFirst();
    }

    /**
     * Returns true if no row arrives at {@code tick}, and its watermark has released all earlier
     * rows.
     */
    private boolean isIdleAfter(int tick) {
        return ticks.get(tick).writes().isEmpty()
                && ticks.get(tick).eventTimeMillis() - ticks.get(tick - 1).eventTimeMillis()
                        > 2 * JobInput.getWatermarkLagMillis(query);
    }

    Optional<ModelViolation> findViolation(int restartTick) {
        int endTick = restartTick;
        int ambiguousTick = findAmbiguousRetractionTick(restartTick);
        while (endTick < ambiguousTick && !mayHaveExpiredRow(restartTick, endTick)) {
            endTick++;
        }
        JobInput freshInput = input.withTicks(ticks.subList(restartTick, endTick));
        ExecutionTrace freshTrace =
                JobDriver.runReferenceJob(
                        query, freshInput, deployment -> plans.getNoTtlPlan(), 1, null);
        SinkHistory expected = SinkHistory.of(query, freshInput, freshTrace);
        SinkHistory actual = SinkHistory.of(query, input, trace, restartTick);
        int matchingTickCount = expected.getCommonPrefixLength(actual);
        if (freshTrace.getFailure().isPresent() || restartTick + matchingTickCount == endTick) {
            return Optional.empty();
        }
        return Optional.of(
                new ModelViolation(
                        "incorrect changes after all state has expired",
                        "from tick %d to tick %d the sink gets %s, expected %s"
                                .formatted(
                                        restartTick,
                                        restartTick + matchingTickCount,
                                        actual.rowCountsByTick().get(matchingTickCount),
                                        expected.rowCountsByTick().get(matchingTickCount))));
    }

    private boolean mayHaveExpiredRow(int sinceTick, int tick) {
        return timelines.stream()
                .anyMatch(timeline ->
                        timeline.mayBeExpired(sinceTick, tick) || timeline.getRowTick(tick) < tick);
    }

    /**
     * Returns the first tick at which the retraction of an expired row may meet a live row of its
     * input, or the number of ticks. An operator cannot tell it from that row's retraction.
     */
    private int findAmbiguousRetractionTick(int restartTick) {
        boolean mergesTables = query.toString().matches("(?s).*(UNION| ALL |FULL JOIN).*");
        Predicate<Write> isLiveRow =
                write -> !write.isDelete() && (mergesTables || write.table() == SourceTable.CDC);
        Set<Long> expiredIds = new HashSet<>();
        boolean hasLiveRow = false;
        for (int tick = 0; tick < ticks.size(); tick++) {
            List<Write> writes = ticks.get(tick).writes();
            for (Write write : writes) {
                boolean isRetraction =
                        write.table() == SourceTable.CDC && expiredIds.remove(write.id());
                if (tick < restartTick) {
                    if (write.table() == SourceTable.CDC && !write.isDelete()) {
                        expiredIds.add(write.id());
                    }
                    continue;
                }
                // The mini-batches of parallel subtasks arrive in any order.
                boolean mayBeOvertaken =
                        query.isBatched()
                                && writes.stream().filter(isLiveRow).count()
                                        > (write.isDelete() ? 0 : 1);
                if (isRetraction && (hasLiveRow || mayBeOvertaken)) {
                    return tick;
                }
                hasLiveRow |= isLiveRow.test(write);
            }
        }
        return ticks.size();
    }
}
