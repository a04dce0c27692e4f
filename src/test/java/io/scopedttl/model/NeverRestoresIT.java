// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.model.job.InputGenerator;
import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.JobInput.Deployment;
import io.scopedttl.model.job.JobInput.Tick;
import io.scopedttl.model.job.KindQueries;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.JobDriver;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Restores each kind of operator with state in the JVM from never to a duration and back, with a
 * rescale and a kill before its state is migrated. The test fails if its inputs do not reach such a
 * kill in each direction on each backend.
 */
class NeverRestoresIT {
    private static final int MAX_INPUTS_PER_BACKEND = 10;
    private static final int TICKS_PER_RETENTION = 4;
    private static final int MAX_TICK_COUNT = 3 * TICKS_PER_RETENTION;
    private static final int MAX_PARALLELISM = 3;

    /** A local aggregate has no state, and the state of a Python operator is outside the JVM. */
    static Stream<Arguments> getKindsAndClocks() {
        // A job has no operator of RETRACT_ON_EXPIRY under never.
        Set<OperatorKind> kinds =
                EnumSet.complementOf(
                        EnumSet.of(OperatorKind.LOCAL_AGGREGATE, OperatorKind.RETRACTION));
        kinds.removeIf(kind -> kind.hasTrait(OperatorKind.Trait.EXPIRED_BY_FLINK));
        // Under event time, a change from never always continues in the background.
        Stream<OperatorKind> eventTimeKinds =
                Stream.of(OperatorKind.GROUP_AGGREGATE, OperatorKind.TOP_N, OperatorKind.JOIN);
        return Stream.concat(
                kinds.stream().map(kind -> Arguments.of(kind, false)),
                eventTimeKinds.map(kind -> Arguments.of(kind, true)));
    }

    @ParameterizedTest(name = "{0}, event time: {1}")
    @MethodSource("getKindsAndClocks")
    void restoresInBothDirections(OperatorKind kind, boolean usesEventTime) {
        PlanCache plans = new PlanCache(KindQueries.selectQuery(kind, usesEventTime));
        long seed = 0;
        for (boolean usesRocksDb : List.of(false, true)) {
            Set<Direction> directions = EnumSet.noneOf(Direction.class);
            for (int i = 0;
                    i < MAX_INPUTS_PER_BACKEND && directions.size() < Direction.values().length;
                    i++) {
                directions.addAll(
                        checkInput(plans, kind, generateInput(plans.query, usesRocksDb, seed++)));
            }
            assertThat(directions)
                    .as(
                            "the interrupted changes on %s of %s",
                            usesRocksDb ? "RocksDB" : "heap", plans.query)
                    .containsExactly(Direction.values());
        }
    }

    private enum Direction {
        FROM_NEVER,
        TO_NEVER
    }

    /**
     * Returns the directions in which an operator of {@code kind} was killed before it had
     * migrated.
     */
    private static Set<Direction> checkInput(PlanCache plans, OperatorKind kind, JobInput input) {
        ExecutionTrace expected =
                JobDriver.runWithManualMigration(
                        plans.query, input, plans::getHintedPlan, () -> Integer.MAX_VALUE);
        ExecutionTrace actual =
                JobDriver.runWithInterruptedRestores(
                        plans.query, input, plans::getHintedPlan, () -> 0, kind);
        assertThat(actual.getFailure()).as("%s%n%s", plans.query, input).isEmpty();
        MigrationIT.assertSameResult(plans.query, input, actual, expected);
        if (!input.usesRocksDb()) {
            assertThat(new ModelCheck(plans, input).findViolations())
                    .as("%s%n%s", plans.query, input)
                    .isEmpty();
        }

        Set<Direction> directions = new HashSet<>();
        List<ExecutionTrace.DeploymentPeriod> periods = actual.getPeriods();
        for (int index : actual.getInterruptedPeriodIndexes()) {
            if (index > 0 && periods.get(index).plan() != periods.get(index - 1).plan()) {
                boolean isNever =
                        input.ticks()
                                .get(periods.get(index).startTick())
                                .restoreDeployment()
                                .retentionsChanged();
                directions.add(isNever ? Direction.TO_NEVER : Direction.FROM_NEVER);
            }
        }
        return directions;
    }

    private static JobInput generateInput(Query query, boolean usesRocksDb, long seed) {
        List<Tick> ticks = InputGenerator.generateInput(query, seed).ticks();
        return new JobInput(
                usesRocksDb,
                new Deployment(1, true),
                IntStream.range(0, Math.min(ticks.size(), MAX_TICK_COUNT))
                        .mapToObj(i -> ticks.get(i).withRestore(getRestore(i)))
                        .toList());
    }

    /**
     * Returns the restore at {@code tickIndex}, or null. The retention alternates between never and
     * a duration, and the job is killed again one tick after each change. Each restore rescales.
     */
    private static Deployment getRestore(int tickIndex) {
        int changeCount = tickIndex / TICKS_PER_RETENTION;
        int ticksSinceChange = tickIndex % TICKS_PER_RETENTION;
        if (changeCount == 0 || ticksSinceChange > 1) {
            return null;
        }
        int restoreCount = 2 * changeCount - 1 + ticksSinceChange;
        return new Deployment(1 + restoreCount % MAX_PARALLELISM, changeCount % 2 == 0);
    }
}
