// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs each workload under each variant in rotating order, and prints the medians. */
@Command(
        name = "throughput",
        description = "Rows per second of CPU time, longest pause and checkpoint size.",
        showDefaultValues = true)
final class ThroughputBenchmark implements Callable<Integer> {
    private static final int WARM_UP_DIVISOR = 3;
    private static final String CUT_OFF_LABEL = "CUT OFF";

    @Option(names = "--queries", split = ",", description = "Groups or names in bench/queries.sql.")
    private List<String> queries = List.of("core", "special", "nexmark");

    @Option(names = "--backends", split = ",")
    private List<String> backends = List.of("hashmap", "rocksdb");

    @Option(names = "--contenders", split = ",", description = "Of ${COMPLETION-CANDIDATES}.")
    private List<BenchmarkVariant> contenders =
            List.of(BenchmarkVariant.PEER, BenchmarkVariant.SCOPED, BenchmarkVariant.NO_TTL);

    @Option(names = "--ttl", description = "Under a second, it fires within a run.")
    private String ttl = "1h";

    @Option(names = "--keys", split = ",", description = "Of ${COMPLETION-CANDIDATES}.")
    private List<KeyDistribution> inputs = List.of(KeyDistribution.BUSY);

    @Option(names = "--set", description = "A setting of Flink's, for all contenders.")
    private Map<String, String> settings = new HashMap<>();

    @Option(
            names = "--option",
            description = "Overrides an option in bench/queries.sql, such as label-bytes=1000.")
    private Map<String, String> options = new HashMap<>();

    @Option(names = "--from-submission", description = "By the wall clock, with the job's start.")
    private boolean fromSubmission;

    @Option(names = "--rows", description = "By default, that of each query in bench/queries.sql.")
    private @Nullable Long rows;

    @Option(names = "--scale", description = "Multiplies the number of rows.")
    private double scale = 1;

    @Option(
            names = "--seconds",
            description = "A slower run stops here, on less state than the others.")
    private double seconds = 30;

    @Option(names = "--rounds")
    private int rounds = 3;

    private boolean hasResultMismatch;

    private record RunResult(
            double rowsPerSecond,
            double pauseMillis,
            double checkpointMegabytes,
            boolean isCutOff,
            @Nullable Long checksum) {}

    /** Scoped's throughput as a ratio to a contender's, and whether a run of either was cut off. */
    private record Speedup(String query, double ratio, boolean isCutOff) {}

    @Override
    public Integer call() throws Exception {
        Map<String, List<Workload>> groups =
                Workload.loadWorkloads(queries).stream()
                        .map(workload -> workload.withOptions(options))
                        .collect(
                                Collectors.groupingBy(
                                        Workload::group, LinkedHashMap::new, Collectors.toList()));
        for (String backend : backends) {
            for (KeyDistribution keyDistribution : inputs) {
                for (List<Workload> group : groups.values()) {
                    compareVariants(group, backend, keyDistribution);
                }
            }
        }
        return hasResultMismatch ? 1 : 0;
    }

    private void compareVariants(
            List<Workload> group, String backend, KeyDistribution keyDistribution)
            throws Exception {
        Workload first = group.getFirst();
        System.out.printf(
                "%n%s on %s, TTL %s, %s %s%n%n",
                first.group(), backend, ttl, first.createGenerator(keyDistribution), settings);
        System.out.printf(
                "| Query | Contender | k rows per %s | Scoped's ratio to it | Longest pause, ms | Checkpoint, MB | Result |%n",
                fromSubmission || hasSlowSink(first) ? "second" : "CPU second");
        System.out.println("|---|---|---|---|---|---|---|");
        Map<BenchmarkVariant, List<Speedup>> speedups = new EnumMap<>(BenchmarkVariant.class);
        for (Workload workload : group) {
            printResults(workload, measureWorkload(workload, backend, keyDistribution), speedups);
        }
        speedups.remove(BenchmarkVariant.SCOPED);
        speedups.forEach(ThroughputBenchmark::printSummary);
    }

    private static void printSummary(BenchmarkVariant variant, List<Speedup> speedups) {
        List<String> cutOffQueries =
                speedups.stream().filter(Speedup::isCutOff).map(Speedup::query).toList();
        System.out.printf(
                "| Geometric mean | %s | | %.2f | | | %s |%n",
                variant,
                Statistics.computeGeometricMean(speedups.stream().mapToDouble(Speedup::ratio)),
                cutOffQueries.isEmpty()
                        ? ""
                        : CUT_OFF_LABEL + ": " + String.join(", ", cutOffQueries));
        Speedup lowest =
                speedups.stream().min(Comparator.comparingDouble(Speedup::ratio)).orElseThrow();
        System.out.printf(
                "| Lowest: %s | %s | | %.2f | | | %s |%n",
                lowest.query, variant, lowest.ratio, lowest.isCutOff ? CUT_OFF_LABEL : "");
    }

    /** A slow sink blocks without using CPU time, so its jobs are measured by the wall clock. */
    private static boolean hasSlowSink(Workload workload) {
        return workload.getLongOption("sink-delay-micros") > 0;
    }

    private Map<BenchmarkVariant, List<RunResult>> measureWorkload(
            Workload workload, String backend, KeyDistribution keyDistribution) throws Exception {
        Map<BenchmarkVariant, List<RunResult>> runs = new EnumMap<>(BenchmarkVariant.class);
        for (BenchmarkVariant variant : contenders) {
            runVariant(variant, workload, backend, keyDistribution, WARM_UP_DIVISOR, false);
        }
        for (int round = 0; round < rounds; round++) {
            for (int offset = 0; offset < contenders.size(); offset++) {
                BenchmarkVariant variant = contenders.get((round + offset) % contenders.size());
                RunResult result =
                        runVariant(variant, workload, backend, keyDistribution, 1, round == 0);
                runs.computeIfAbsent(variant, _ -> new ArrayList<>()).add(result);
            }
        }
        return runs;
    }

    private RunResult runVariant(
            BenchmarkVariant variant,
            Workload workload,
            String backend,
            KeyDistribution keyDistribution,
            int divisor,
            boolean checkpoint)
            throws Exception {
        long rowCount =
                Math.round((rows == null ? workload.getRowCount(backend) : rows) * scale / divisor);
        Map<String, String> all =
                new HashMap<>(BenchmarkJob.createPeriodicCheckpointSettings(backend));
        all.putAll(settings);
        BenchmarkProbe.Source source =
                new BenchmarkProbe.Source(
                        workload.createGenerator(keyDistribution),
                        rowCount,
                        Double.POSITIVE_INFINITY,
                        seconds / divisor);
        try (BenchmarkJob job =
                new BenchmarkJob(variant, workload, all, parseTtl().toMillis(), source)) {
            double rowsPerSecond =
                    fromSubmission
                            ? job.awaitRowsPerSecondSinceSubmission()
                            : hasSlowSink(workload)
                                    ? job.awaitRowsPerSecond()
                                    : job.awaitRowsPerCpuSecond();
            boolean isCutOff = job.probe.rowsSent < rowCount;
            boolean mayHaveExpired = job.probe.elapsedNanos.get() > parseTtl().toNanos() / 2;
            return new RunResult(
                    rowsPerSecond,
                    job.probe.longestPauseNanos / 1e6,
                    checkpoint ? job.measureCheckpointMegabytes() : Double.NaN,
                    isCutOff,
                    isCutOff || mayHaveExpired ? null : job.probe.checksum);
        }
    }

    private Duration parseTtl() {
        return TimeUtils.parseDuration(ttl);
    }

    private void printResults(
            Workload workload,
            Map<BenchmarkVariant, List<RunResult>> runs,
            Map<BenchmarkVariant, List<Speedup>> speedups) {
        // The first contender that has a checksum is the reference, so that a cut-off one does not
        // prevent the comparison of the others.
        List<RunResult> firstRuns = requireNonNull(runs.get(contenders.getFirst()));
        List<RunResult> referenceRuns =
                contenders.stream()
                        .map(variant -> requireNonNull(runs.get(variant)))
                        .filter(variantRuns -> !getChecksums(variantRuns).isEmpty())
                        .findFirst()
                        .orElse(firstRuns);
        List<RunResult> scopedRuns = runs.getOrDefault(BenchmarkVariant.SCOPED, firstRuns);
        runs.forEach((variant, variantRuns) -> {
            double ratio = computeMedianSpeedup(scopedRuns, variantRuns);
            speedups.computeIfAbsent(variant, _ -> new ArrayList<>())
                    .add(
                            new Speedup(
                                    workload.name(),
                                    ratio,
                                    isAnyCutOff(variantRuns) || isAnyCutOff(scopedRuns)));
            System.out.printf(
                    "| %s | %s | %.1f | %.2f | %.0f | %.1f | %s |%n",
                    workload.name(),
                    variant,
                    Statistics.computeMedian(
                                    variantRuns.stream().mapToDouble(RunResult::rowsPerSecond))
                            / 1000,
                    ratio,
                    Statistics.computeMedian(
                            variantRuns.stream().mapToDouble(RunResult::pauseMillis)),
                    variantRuns.get(0).checkpointMegabytes,
                    compareChecksums(variantRuns, referenceRuns)
                            + (isAnyCutOff(variantRuns) ? ", " + CUT_OFF_LABEL : ""));
        });
    }

    private static boolean isAnyCutOff(List<RunResult> runs) {
        return runs.stream().anyMatch(RunResult::isCutOff);
    }

    private double computeMedianSpeedup(List<RunResult> runs, List<RunResult> otherRuns) {
        return Statistics.computeMedian(
                IntStream.range(0, rounds)
                        .mapToDouble(
                                i -> runs.get(i).rowsPerSecond / otherRuns.get(i).rowsPerSecond));
    }

    /**
     * Compares the checksums of {@code variantRuns} with those of {@code referenceRuns}. Only
     * complete runs in which nothing expires have a deterministic result.
     */
    private String compareChecksums(List<RunResult> variantRuns, List<RunResult> referenceRuns) {
        List<Long> actual = getChecksums(variantRuns);
        List<Long> expected = getChecksums(referenceRuns);
        if (actual.isEmpty() || expected.isEmpty()) {
            return "not compared";
        }
        boolean isEqual = actual.stream().allMatch(expected.get(0)::equals);
        hasResultMismatch |= !isEqual;
        return !isEqual ? "DIFFERENT" : variantRuns.equals(referenceRuns) ? "reference" : "same";
    }

    private static List<Long> getChecksums(List<RunResult> runs) {
        return runs.stream().map(RunResult::checksum).filter(Objects::nonNull).toList();
    }
}
