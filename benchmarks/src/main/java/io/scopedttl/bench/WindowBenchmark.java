// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Compares RETRACT_ON_EXPIRY over 30 minutes with a HOP window that slides by 10 seconds. */
@Command(
        name = "window",
        description = "Throughput and state of RETRACT_ON_EXPIRY, and of stock Flink's HOP.",
        showDefaultValues = true)
final class WindowBenchmark implements Callable<Integer> {
    private static final long WINDOW_MILLIS = Duration.ofMinutes(30).toMillis();

    @Option(names = "--backend")
    private String backend = "rocksdb";

    @Option(
            names = "--queries",
            split = ",",
            description = "Names of the group last, or all of them.")
    private List<String> queries = List.of();

    @Option(names = "--rates", split = ",", description = "Rows in each second of event time.")
    private List<Integer> rates = List.of(100, 1000);

    @Option(names = "--seconds", description = "The duration of a measurement.")
    private int seconds = 10;

    @Option(names = "--fill-seconds", description = "The longest wait for a full window.")
    private int fillSeconds = 120;

    @Option(names = "--hop", negatable = true, defaultValue = "true", fallbackValue = "true")
    private boolean runsHop = true;

    /** {@code filledShare} is the share of the window that was full when the measurement began. */
    private record Measurement(
            double rowsPerCpuSecond, double stateMegabytes, double filledShare) {}

    @Override
    public Integer call() throws Exception {
        List<Workload> retracting = Workload.loadWorkloads(List.of("last"));
        List<Workload> hopping = Workload.loadWorkloads(List.of("hop"));
        System.out.println(
                "| Query | Rows in the window | k rows/s | HOP, k rows/s | Ratio | State, MB | HOP's state, MB | HOP's window |");
        System.out.println("|---|---|---|---|---|---|---|---|");
        for (int index = 0; index < retracting.size(); index++) {
            if (queries.isEmpty() || queries.contains(retracting.get(index).name())) {
                for (int rate : rates) {
                    compareWorkloads(retracting.get(index), hopping.get(index), rate);
                }
            }
        }
        return 0;
    }

    private void compareWorkloads(Workload retracting, Workload hopping, int rate)
            throws Exception {
        Measurement own = measureJob(BenchmarkVariant.RETRACT_ON_EXPIRY, retracting, rate);
        Measurement hop =
                runsHop
                        ? measureJob(BenchmarkVariant.NO_TTL, hopping, rate)
                        : new Measurement(Double.NaN, Double.NaN, 0);
        System.out.printf(
                "| %s | %,d | %.1f | %.1f | %.1f | %.1f | %.1f | %.0f%% full |%n",
                retracting.name(),
                WINDOW_MILLIS / 1000 * rate,
                own.rowsPerCpuSecond / 1000,
                hop.rowsPerCpuSecond / 1000,
                own.rowsPerCpuSecond / hop.rowsPerCpuSecond,
                own.stateMegabytes,
                hop.stateMegabytes,
                100 * hop.filledShare);
    }

    /**
     * Measures by the sink's watermark, once the window is full and the code has had time to warm
     * up.
     */
    private Measurement measureJob(BenchmarkVariant variant, Workload workload, int rate)
            throws Exception {
        EventGenerator generator = new EventGenerator(KeyDistribution.UNIFORM, 1000.0 / rate, 0);
        try (BenchmarkJob job =
                new BenchmarkJob(
                        variant,
                        workload,
                        BenchmarkJob.createPeriodicCheckpointSettings(backend),
                        WINDOW_MILLIS,
                        new BenchmarkProbe.Source(generator, Long.MAX_VALUE / 4))) {
            for (int second = 0;
                    second < seconds
                            || (second < fillSeconds
                                    && getFilledShare(job.probe.getProgress()) < 1);
                    second++) {
                job.throwIfFailed();
                TimeUnit.SECONDS.sleep(1);
            }
            BenchmarkProbe.Progress start = awaitProgress(job);
            TimeUnit.SECONDS.sleep(seconds);
            BenchmarkProbe.Progress end = awaitProgress(job);
            double rowCount = (end.watermarkMillis() - start.watermarkMillis()) / 1000.0 * rate;
            return new Measurement(
                    rowCount * 1e9 / (end.cpuNanos() - start.cpuNanos()),
                    job.measureCheckpointMegabytes(),
                    getFilledShare(start));
        }
    }

    private static BenchmarkProbe.Progress awaitProgress(BenchmarkJob job) throws Exception {
        long watermarkMillis = job.probe.sinkWatermarkMillis;
        while (job.probe.sinkWatermarkMillis == watermarkMillis) {
            job.throwIfFailed();
            Thread.sleep(1);
        }
        return job.probe.getProgress();
    }

    private static double getFilledShare(BenchmarkProbe.Progress progress) {
        return Math.min(
                1,
                (progress.watermarkMillis() - InputGenerator.START_MILLIS)
                        / (double) WINDOW_MILLIS);
    }
}
