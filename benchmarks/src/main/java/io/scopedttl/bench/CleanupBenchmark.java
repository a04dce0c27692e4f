// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import io.scopedttl.bench.Workload.RetentionPolicy;
import io.scopedttl.bench.Workload.Step;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;

/** Measures how much expired state is freed, and how long cleanup delays record processing. */
@Command(
        name = "cleanup",
        description = "State size under load and when idle, and the pause on a huge key.")
final class CleanupBenchmark implements Callable<Integer> {
    private static final long TTL_MILLIS = 4000;
    private static final int ROWS_PER_SECOND = 25_000;
    private static final int LARGE_KEY_ENTRY_COUNT = 5_000_000;
    private static final long LARGE_KEY_TTL_MILLIS = 14_000;

    /** Returns a join that stores every row of its left input, and whose right input is empty. */
    private static Workload createAccumulatingJoin(String key, String rows) {
        String sql =
                ("SELECT a.j, a.price FROM (SELECT %s x, j, price FROM events WHERE %s) a"
                                + " JOIN (SELECT k FROM events WHERE kind < 0) b ON a.x = b.k")
                        .formatted(key, rows);
        return new Workload(new Step("result", RetentionPolicy.TTL, sql));
    }

    @Override
    public Integer call() throws Exception {
        System.out.println(
                "| Backend | Contender | Live, MB | Peak under load, MB | After two idle TTLs, MB |");
        System.out.println("|---|---|---|---|---|");
        for (String backend : List.of("hashmap", "rocksdb")) {
            for (BenchmarkVariant variant :
                    List.of(BenchmarkVariant.PEER, BenchmarkVariant.SCOPED)) {
                measureStateSizes(backend, variant);
            }
        }
        measureLargeKeyPause();
        return 0;
    }

    private static void measureStateSizes(String backend, BenchmarkVariant variant)
            throws Exception {
        BenchmarkProbe.Source source =
                new BenchmarkProbe.Source(
                        new EventGenerator(KeyDistribution.FEW),
                        Long.MAX_VALUE,
                        ROWS_PER_SECOND,
                        3 * TTL_MILLIS / 1e3);
        try (BenchmarkJob job =
                new BenchmarkJob(
                        variant,
                        createAccumulatingJoin("j", "TRUE"),
                        BenchmarkJob.createManualCheckpointSettings(backend),
                        TTL_MILLIS,
                        source)) {
            // Nothing has expired yet, so extrapolate the state size of the rows received in one
            // TTL.
            Thread.sleep(TTL_MILLIS * 3 / 4);
            long rows = job.probe.rowsSent;
            double liveMegabytes =
                    job.measureCheckpointMegabytes() / rows * ROWS_PER_SECOND * TTL_MILLIS / 1000;
            double peakMegabytes = 0;
            while (!job.probe.elapsedNanos.isDone()) {
                peakMegabytes = Math.max(peakMegabytes, job.measureCheckpointMegabytes());
                Thread.sleep(TTL_MILLIS / 10);
            }
            Thread.sleep(2 * TTL_MILLIS);
            System.out.printf(
                    "| %s | %s | %.2f | %.2f | %.2f |%n",
                    backend,
                    variant,
                    liveMegabytes,
                    peakMegabytes,
                    job.measureCheckpointMegabytes());
        }
    }

    private static void measureLargeKeyPause() throws Exception {
        // MOD prevents the optimizer from detecting the constant key; j increments every two rows.
        Workload workload = createAccumulatingJoin("MOD(j, 1)", "j < " + LARGE_KEY_ENTRY_COUNT / 2);
        BenchmarkProbe.Source source =
                new BenchmarkProbe.Source(
                        new EventGenerator(KeyDistribution.FEW),
                        Long.MAX_VALUE,
                        500_000,
                        2.2 * LARGE_KEY_TTL_MILLIS / 1e3);
        try (BenchmarkJob job =
                new BenchmarkJob(
                        BenchmarkVariant.SCOPED,
                        workload,
                        BenchmarkJob.createManualCheckpointSettings("hashmap"),
                        LARGE_KEY_TTL_MILLIS,
                        source)) {
            while (job.probe.rowsSent < LARGE_KEY_ENTRY_COUNT * 1.05) {
                Thread.sleep(100);
            }
            // Promotes the new entries out of the young generation, so that GC pauses are not
            // attributed to cleanup.
            System.gc();
            Thread.sleep(500);
            job.probe.longestPauseNanos = 0;
            job.awaitRowsPerSecond();
            System.out.printf(
                    "%nWhile %d entries of one key expire, the longest pause is %.0f ms; %.2f MB are left.%n",
                    LARGE_KEY_ENTRY_COUNT,
                    job.probe.longestPauseNanos / 1e6,
                    job.measureCheckpointMegabytes());
        }
    }
}
