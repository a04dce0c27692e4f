// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model;

import io.scopedttl.model.job.InputGenerator;
import io.scopedttl.model.job.JobInput;
import io.scopedttl.model.job.JobInput.Deployment;
import io.scopedttl.model.job.Query;
import io.scopedttl.model.job.QueryGenerator;
import io.scopedttl.model.reference.ModelViolation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.flink.table.api.ValidationException;

/**
 * Runs generated jobs and checks them against the expiry semantics. A job is a query and an input,
 * and is determined by its seed. System properties select the jobs:
 *
 * <ul>
 *   <li>{@code model.seed}: the seed of the first job; later jobs use consecutive seeds
 *   <li>{@code model.count}: the number of jobs
 *   <li>{@code model.examples}: the number of shrunk examples for each kind of violation; default 1
 *   <li>{@code model.failFast}: if {@code true}, stop after the first job with a violation
 * </ul>
 */
public final class ModelRunner {
    static final int DEFAULT_JOB_COUNT = 200;

    /** Each query runs on several inputs, because planning takes much longer than a run. */
    private static final int INPUTS_PER_QUERY = 10;

    private static final int MAX_PRINTED_SEEDS = 12;

    private final long firstSeed;
    private final int requestedJobCount;
    private final int maxExampleCount = Integer.getInteger("model.examples", 1);
    private final boolean isFailFast = Boolean.getBoolean("model.failFast");
    private final Map<String, List<Long>> seedsByViolation = new TreeMap<>();
    private final Map<String, List<Long>> seedsByNote = new TreeMap<>();
    private final StringBuilder exampleOutput = new StringBuilder();
    private int jobCount;
    private int queryCount;

    ModelRunner(int requestedJobCount) {
        this(Long.getLong("model.seed", 0), requestedJobCount);
    }

    ModelRunner(long firstSeed, int requestedJobCount) {
        this.firstSeed = firstSeed;
        this.requestedJobCount = requestedJobCount;
    }

    /** Runs the jobs. Each argument sets a system property, as in {@code model.count=500}. */
    public static void main(String[] arguments) {
        for (String argument : arguments) {
            System.setProperty(argument.split("=")[0], argument.split("=")[1]);
        }
        ModelRunner model =
                new ModelRunner(Integer.getInteger("model.count", DEFAULT_JOB_COUNT)).runJobs();
        System.out.println(model);
        System.exit(model.seedsByViolation.isEmpty() ? 0 : 1);
    }

    ModelRunner runJobs() {
        long seed = firstSeed;
        while (jobCount < requestedJobCount && shouldContinue()) {
            long querySeed = seed / INPUTS_PER_QUERY;
            long nextQuerySeed = (querySeed + 1) * INPUTS_PER_QUERY;
            PlanCache plans = new PlanCache(QueryGenerator.generateQuery(querySeed));
            if (canPlan(plans, seed)) {
                queryCount++;
                for (;
                        seed < nextQuerySeed && jobCount < requestedJobCount && shouldContinue();
                        seed++, jobCount++) {
                    checkJob(plans, seed);
                }
            }
            seed = nextQuerySeed;
        }
        return this;
    }

    Set<String> getViolationKinds() {
        return seedsByViolation.keySet();
    }

    private boolean shouldContinue() {
        return !isFailFast || seedsByViolation.isEmpty();
    }

    private boolean canPlan(PlanCache plans, long seed) {
        try {
            plans.getNoTtlPlan();
        } catch (RuntimeException | AssertionError e) {
            recordSeed(
                    seedsByNote,
                    "not run, as stock Flink cannot plan it: "
                            + ModelViolation.fromRootCause(e).kind(),
                    seed);
            return false;
        }
        try {
            plans.getHintedPlan(new Deployment(1, false));
            return true;
        } catch (RuntimeException | AssertionError e) {
            ModelViolation cause = ModelViolation.fromRootCause(e);
            if (e instanceof ValidationException && e.getMessage().contains("EVENT_TIME")) {
                recordSeed(seedsByNote, "skipped because EVENT_TIME is rejected", seed);
            } else if (recordViolation("planning failed: " + cause.kind(), seed)) {
                appendExample(
                        seed,
                        new ModelViolation("planning failed", cause.detail()),
                        plans.query,
                        "");
            }
            return false;
        }
    }

    private void checkJob(PlanCache plans, long seed) {
        JobInput input = InputGenerator.generateInput(plans.query, ~seed);
        ModelCheck check = new ModelCheck(plans, input);
        for (ModelViolation violation : check.findViolations()) {
            if (recordViolation(violation.kind(), seed)) {
                Function<JobInput, Optional<ModelViolation>> findSameKind =
                        other -> findViolation(plans, other, violation.kind());
                JobInput shrunkInput =
                        InputShrinker.shrinkInput(
                                input, other -> findSameKind.apply(other).isPresent());
                appendExample(
                        seed,
                        findSameKind.apply(shrunkInput).orElse(violation),
                        plans.query,
                        shrunkInput);
            }
        }
        check.notes.forEach(note -> recordSeed(seedsByNote, note, seed));
    }

    /**
     * Records a violation, and returns true if it is within the example limit for its {@code kind}.
     */
    private boolean recordViolation(String kind, long seed) {
        recordSeed(seedsByViolation, kind, seed);
        return seedsByViolation.get(kind).size() <= maxExampleCount;
    }

    private static void recordSeed(Map<String, List<Long>> seeds, String kind, long seed) {
        seeds.computeIfAbsent(kind, key -> new ArrayList<>()).add(seed);
    }

    private void appendExample(long seed, ModelViolation violation, Query query, Object input) {
        exampleOutput.append(
                "== %s (-Dmodel.seed=%d -Dmodel.count=1)%n%s%n%s%n"
                        .formatted(violation.kind(), seed, violation.detail(), query));
        if (input.toString().contains("retentionsChanged=true")) {
            exampleOutput
                    .append("retuned: ")
                    .append(query.withChangedRetentions().hints())
                    .append(" for ")
                    .append(query.hints())
                    .append('\n');
        }
        exampleOutput.append(input).append("\n\n");
    }

    @Override
    public String toString() {
        return exampleOutput
                + "%d jobs on %d queries%n%sFaults: %d kinds%n%s"
                        .formatted(
                                jobCount,
                                queryCount,
                                formatSeedTable(seedsByNote),
                                seedsByViolation.size(),
                                formatSeedTable(seedsByViolation));
    }

    private static String formatSeedTable(Map<String, List<Long>> seeds) {
        StringBuilder lines = new StringBuilder();
        seeds.forEach((kind, kindSeeds) -> {
            List<Long> printedSeeds = kindSeeds.stream().limit(MAX_PRINTED_SEEDS).toList();
            lines.append("%6d  %s %s%n".formatted(kindSeeds.size(), kind, printedSeeds));
        });
        return lines.toString();
    }

    private static Optional<ModelViolation> findViolation(
            PlanCache plans, JobInput input, String kind) {
        List<ModelViolation> violations = new ModelCheck(plans, input).findViolations();
        return violations.stream().filter(violation -> violation.kind().equals(kind)).findFirst();
    }
}
