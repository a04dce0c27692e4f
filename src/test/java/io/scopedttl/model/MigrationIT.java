// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.assertj.core.api.Assumptions.assumeThatCode;

import io.scopedttl.model.job.InputGenerator;
import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.JobInput.Deployment;
import io.scopedttl.model.job.JobInput.Tick;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.model.job.QueryGenerator;
import io.scopedttl.model.reference.ModelViolation;
import io.scopedttl.model.run.ExecutionTrace;
import io.scopedttl.model.run.JobDriver;
import io.scopedttl.support.SeededRandom;
import io.scopedttl.support.TestTier;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Verifies that the result of a migration does not depend on when each key is migrated. Generated
 * jobs are killed, rescaled and given other retentions at many ticks. A run whose scans never
 * progress, and one whose scans progress by a few keys at a time, must equal a run that finishes
 * each migration at once.
 */
class MigrationIT {
    private static final int INPUTS_PER_QUERY = 4;
    private static final int RESTORE_PERCENT = 35;
    private static final int ROCKSDB_PERCENT = 12;
    private static final int MAX_SCAN_STEPS = 6;

    static LongStream getSeeds() {
        long firstSeed = Long.getLong("migration.seed", 0);
        return LongStream.range(
                firstSeed, firstSeed + TestTier.getCount("migration.count", 10, 60));
    }

    @ParameterizedTest
    @MethodSource("getSeeds")
    void matchesEagerMigration(long seed) {
        PlanCache plans = new PlanCache(QueryGenerator.generateQuery(seed));
        // Changed retentions may split or merge duplicate subplans, which makes the snapshot
        // incompatible.
        assumeThat(plans.query.hasTrait(Trait.DUPLICATE_AGGREGATES)).isFalse();
        assumeThatCode(() -> plans.getHintedPlan(new Deployment(1, false)))
                .doesNotThrowAnyException();
        assumeThatCode(() -> plans.getHintedPlan(new Deployment(1, true)))
                .doesNotThrowAnyException();
        SeededRandom random = new SeededRandom(seed);
        for (int i = 0; i < INPUTS_PER_QUERY; i++) {
            JobInput input = generateInput(plans.query, allowsRetentionChange(plans), random);
            ExecutionTrace eager = runJob(plans, input, () -> Integer.MAX_VALUE);
            for (IntSupplier scanStepCounts :
                    List.<IntSupplier>of(() -> 0, () -> random.nextInt(MAX_SCAN_STEPS))) {
                assertSameResult(plans.query, input, runJob(plans, input, scanStepCounts), eager);
            }
        }
    }

    static void assertSameResult(
            Query query, JobInput input, ExecutionTrace actual, ExecutionTrace expected) {
        String job = query + "\n" + query.withChangedRetentions().hints() + "\n" + input;
        assertThat(actual.getFailure().map(ModelViolation::fromRootCause).map(ModelViolation::kind))
                .as(job)
                .isEqualTo(
                        expected.getFailure()
                                .map(ModelViolation::fromRootCause)
                                .map(ModelViolation::kind));
        if (expected.getFailure().isEmpty()) {
            SinkHistory history = SinkHistory.of(query, input, actual);
            assertThat(history.getCommonPrefixLength(SinkHistory.of(query, input, expected)))
                    .as("the number of ticks with equal tables in %s", job)
                    .isEqualTo(input.ticks().size());
            assertThat(actual.getRemainingEntryCounts())
                    .as(job)
                    .isEqualTo(expected.getRemainingEntryCounts());
        }
    }

    private static ExecutionTrace runJob(
            PlanCache plans, JobInput input, IntSupplier scanStepCounts) {
        return JobDriver.runWithManualMigration(
                plans.query, input, plans::getHintedPlan, scanStepCounts);
    }

    /**
     * A change to never during a migration may retain expired entries of an operator with several
     * entries for a key.
     */
    private static boolean allowsRetentionChange(PlanCache plans) {
        return plans.query.withChangedRetentions().hints().stream()
                        .noneMatch(hint -> hint.millis() == 0)
                || plans.getNoTtlPlan().nodes().stream()
                        .noneMatch(node ->
                                node.getName()
                                        .matches(
                                                ".*(Aggregate|Rank|Limit|ProcessTableFunction).*"));
    }

    private static JobInput generateInput(
            Query query, boolean allowsRetentionChange, SeededRandom random) {
        JobInput input = InputGenerator.generateInput(query, random.nextLong(Long.MAX_VALUE));
        List<Tick> ticks = new ArrayList<>();
        for (Tick tick : input.ticks()) {
            Deployment restore =
                    !ticks.isEmpty() && random.nextBoolean(RESTORE_PERCENT)
                            ? new Deployment(
                                    random.nextInt(1, 4),
                                    random.nextBoolean(50) && allowsRetentionChange)
                            : null;
            ticks.add(tick.withRestore(restore));
        }
        return new JobInput(random.nextBoolean(ROCKSDB_PERCENT), input.initialDeployment(), ticks);
    }
}
