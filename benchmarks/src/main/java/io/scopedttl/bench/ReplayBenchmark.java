// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Replays one day of events without a rate limit, under a retention of one hour. */
@Command(
        name = "replay",
        description =
                "Peak checkpoint size and throughput of a replay, under EVENT_TIME and on stock Flink.",
        showDefaultValues = true)
final class ReplayBenchmark implements Callable<Integer> {
    private static final long TTL_MILLIS = Duration.ofHours(1).toMillis();
    private static final long CHECKPOINT_INTERVAL_MILLIS = 300;
    private static final List<BenchmarkVariant> VARIANTS =
            List.of(BenchmarkVariant.JOB_WIDE, BenchmarkVariant.EVENT_TIME);

    @Option(names = "--backends", split = ",")
    private List<String> backends = List.of("hashmap", "rocksdb");

    @Option(names = "--queries", split = ",", description = "Groups or names in bench/queries.sql.")
    private List<String> queries = List.of("replay");

    @Option(names = "--rows", description = "In the day.")
    private long rows = 8_640_000;

    @Option(names = "--rounds")
    private int rounds = 3;

    @Override
    public Integer call() throws Exception {
        System.out.println(
                "| Backend | Query | Stock's peak, MB | Peak, MB | Share | Stock, k rows/s | Ratio | Result |");
        System.out.println("|---|---|---|---|---|---|---|---|");
        for (String backend : backends) {
            for (Workload workload : Workload.loadWorkloads(queries)) {
                compareVariants(backend, workload);
            }
        }
        return 0;
    }

    /**
     * Prints the results for {@code workload}. The run with checkpoints executes first, and is the
     * warm-up for the timed runs.
     */
    private void compareVariants(String backend, Workload workload) throws Exception {
        double peakMegabytes = measurePeakMegabytes(workload, backend);
        double baselinePeakMegabytes = 0;
        double[][] rates = new double[rounds][VARIANTS.size()];
        Set<Long> checksums = new HashSet<>();
        for (int round = 0; round < rounds; round++) {
            for (int offset = 0; offset < VARIANTS.size(); offset++) {
                int variant = (round + offset) % VARIANTS.size();
                try (BenchmarkJob job = startJob(VARIANTS.get(variant), workload, backend)) {
                    rates[round][variant] = job.awaitRowsPerSecond();
                    checksums.add(job.probe.checksum);
                    if (round == 0 && variant == 0) {
                        // Stock Flink's state only grows, so its final size is its peak.
                        baselinePeakMegabytes = job.measureCheckpointMegabytes();
                    }
                }
            }
        }
        System.out.printf(
                "| %s | %s | %.1f | %.1f | %.3f | %.0f | %.2f | %s |%n",
                backend,
                workload.name(),
                baselinePeakMegabytes,
                peakMegabytes,
                peakMegabytes / baselinePeakMegabytes,
                Statistics.computeMedian(
                        Arrays.stream(rates).mapToDouble(round -> round[0] / 1000)),
                Statistics.computeMedian(
                        Arrays.stream(rates).mapToDouble(round -> round[1] / round[0])),
                checksums.size() == 1 ? "same" : "DIFFERENT");
    }

    private double measurePeakMegabytes(Workload workload, String backend) throws Exception {
        try (BenchmarkJob job = startJob(BenchmarkVariant.EVENT_TIME, workload, backend)) {
            double peakMegabytes = 0;
            while (!job.probe.elapsedNanos.isDone()) {
                peakMegabytes = Math.max(peakMegabytes, job.measureCheckpointMegabytes());
                Thread.sleep(CHECKPOINT_INTERVAL_MILLIS);
            }
            return Math.max(peakMegabytes, job.measureCheckpointMegabytes());
        }
    }

    private BenchmarkJob startJob(BenchmarkVariant variant, Workload workload, String backend)
            throws Exception {
        EventGenerator generator =
                new EventGenerator(
                        KeyDistribution.FEW, (double) Duration.ofDays(1).toMillis() / rows, 0);
        return new BenchmarkJob(
                variant,
                workload,
                BenchmarkJob.createManualCheckpointSettings(backend),
                TTL_MILLIS,
                new BenchmarkProbe.Source(generator, rows));
    }
}
