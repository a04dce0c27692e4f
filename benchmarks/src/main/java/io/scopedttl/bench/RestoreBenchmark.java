// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import io.scopedttl.bench.Workload.RetentionPolicy;
import io.scopedttl.bench.Workload.Step;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.ToDoubleFunction;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Restores a COUNT DISTINCT with one value for each key, on stock Flink and on scoped-ttl. */
@Command(
        name = "restore",
        description =
                "Time from submission to the first record after a restore, and the throughput after it.",
        showDefaultValues = true)
final class RestoreBenchmark implements Callable<Integer> {
    private static final Duration SAVED_TTL = Duration.ofDays(30);
    private static final long WARM_UP_KEY_COUNT = 50_000;

    /** An estimate for a key's accumulator and map view on the heap backend. */
    private static final long HEAP_BYTES_PER_KEY = 900;

    private static final Workload WORKLOAD =
            new Workload(
                    new Step(
                            "result",
                            RetentionPolicy.TTL,
                            "SELECT k, COUNT(DISTINCT v) n FROM events GROUP BY k"));

    /** A change of retention, with the variants whose savepoints the two contenders restore. */
    enum Scenario {
        LONGER(BenchmarkVariant.PEER, BenchmarkVariant.SCOPED, 2),
        SHORTER(BenchmarkVariant.PEER, BenchmarkVariant.SCOPED, 0.5),
        FROM_STOCK(BenchmarkVariant.PEER, BenchmarkVariant.PEER, 1),
        FROM_NEVER(BenchmarkVariant.NO_TTL, BenchmarkVariant.NO_TTL, 1);

        private final BenchmarkVariant stockOrigin;
        private final BenchmarkVariant scopedOrigin;
        private final long ttlMillis;

        Scenario(BenchmarkVariant stockOrigin, BenchmarkVariant scopedOrigin, double ttlFactor) {
            this.stockOrigin = stockOrigin;
            this.scopedOrigin = scopedOrigin;
            this.ttlMillis = (long) (SAVED_TTL.toMillis() * ttlFactor);
        }
    }

    /**
     * The first {@code keyCount} events create one key each. Each later event adds a new value to a
     * random one of those keys.
     */
    private record KeyGenerator(long keyCount, long firstIndex) implements InputGenerator {
        @Override
        public String getColumns() {
            return "k BIGINT, v BIGINT, ts TIMESTAMP(3)";
        }

        @Override
        public void registerViews(StreamTableEnvironment tableEnv, DataStream<RowData> rows) {
            tableEnv.createTemporaryView(
                    "events",
                    rows,
                    Schema.newBuilder().watermark("ts", "SOURCE_WATERMARK()").build());
        }

        @Override
        public void emitEvent(long eventIndex, Consumer<RowData> output) {
            long n = firstIndex + eventIndex;
            long key = n < keyCount ? n : Math.floorMod(EventGenerator.computeHash(n), keyCount);
            output.accept(
                    GenericRowData.of(
                            key, n, TimestampData.fromEpochMillis(getTimestampMillis(eventIndex))));
        }
    }

    private record RunResult(
            double firstRecordSeconds,
            double rowsPerSecond,
            double pauseMillis,
            long lostKeyCount) {}

    @Option(names = "--keys", split = ",")
    private List<Long> keyCounts = List.of(1_000_000L);

    @Option(names = "--backends", split = ",")
    private List<String> backends = List.of("hashmap", "rocksdb");

    @Option(names = "--scenarios", split = ",", description = "Of ${COMPLETION-CANDIDATES}.")
    private List<Scenario> scenarios =
            List.of(Scenario.LONGER, Scenario.FROM_STOCK, Scenario.FROM_NEVER);

    @Option(names = "--format", description = "Of the savepoints: ${COMPLETION-CANDIDATES}.")
    private SavepointFormatType format = SavepointFormatType.CANONICAL;

    @Option(
            names = "--savepoints",
            description = "A directory that keeps savepoints for later runs.")
    private @Nullable Path keptDirectory;

    @Option(names = "--seconds", description = "Of throughput measurement after the first record.")
    private double seconds = 5;

    @Option(names = "--rounds")
    private int rounds = 1;

    private boolean hasLostKeys;

    @Override
    public Integer call() throws Exception {
        Path temporaryDirectory = Files.createTempDirectory("scoped-ttl-savepoints");
        Path directory = keptDirectory == null ? temporaryDirectory : keptDirectory;
        System.out.println(
                "| Keys | Backend | Scenario | Stock's first record, s | First record, s | Ratio | Stock, k rows/s | k rows/s | Stock's longest pause, ms | Longest pause, ms | State |");
        System.out.println("|---|---|---|---|---|---|---|---|---|---|---|");
        try {
            for (String backend : backends) {
                for (Scenario scenario : scenarios) {
                    var warmUp =
                            new Trial(temporaryDirectory, backend, scenario, WARM_UP_KEY_COUNT);
                    measureRestore(warmUp, BenchmarkVariant.PEER, Math.min(1, seconds));
                    measureRestore(warmUp, BenchmarkVariant.SCOPED, Math.min(1, seconds));
                    for (long keyCount : keyCounts) {
                        compareVariants(new Trial(directory, backend, scenario, keyCount));
                    }
                }
            }
        } finally {
            FileUtils.deleteDirectory(temporaryDirectory.toFile());
        }
        return hasLostKeys ? 1 : 0;
    }

    private record Trial(Path directory, String backend, Scenario scenario, long keyCount) {}

    private void compareVariants(Trial trial) throws Exception {
        String label = "| %d | %s | %s |".formatted(trial.keyCount, trial.backend, trial.scenario);
        if (trial.backend.equals("hashmap") && !fitsOnHeap(trial.keyCount)) {
            System.out.printf(
                    "%s | | | | | | | skipped: needs an old generation of %d MB |%n",
                    label, trial.keyCount * HEAP_BYTES_PER_KEY / 1_000_000);
            return;
        }
        List<RunResult> stock = new ArrayList<>();
        List<RunResult> scoped = new ArrayList<>();
        for (int round = 0; round < rounds; round++) {
            stock.add(measureRestore(trial, BenchmarkVariant.PEER, seconds));
            scoped.add(measureRestore(trial, BenchmarkVariant.SCOPED, seconds));
        }
        boolean isRestored =
                List.of(stock, scoped).stream()
                        .flatMap(List::stream)
                        .allMatch(run -> run.lostKeyCount == 0);
        hasLostKeys |= !isRestored;
        double stockSeconds = computeMedian(stock, RunResult::firstRecordSeconds);
        double scopedSeconds = computeMedian(scoped, RunResult::firstRecordSeconds);
        System.out.printf(
                "%s %.2f | %.2f | %.2f | %.1f | %.1f | %.0f | %.0f | %s |%n",
                label,
                stockSeconds,
                scopedSeconds,
                scopedSeconds / stockSeconds,
                computeMedian(stock, RunResult::rowsPerSecond) / 1000,
                computeMedian(scoped, RunResult::rowsPerSecond) / 1000,
                computeMedian(stock, RunResult::pauseMillis),
                computeMedian(scoped, RunResult::pauseMillis),
                isRestored ? "restored" : "KEYS LOST");
    }

    private RunResult measureRestore(Trial trial, BenchmarkVariant variant, double runSeconds)
            throws Exception {
        BenchmarkVariant origin =
                variant == BenchmarkVariant.SCOPED
                        ? trial.scenario.scopedOrigin
                        : trial.scenario.stockOrigin;
        var settings = new HashMap<>(BenchmarkJob.createManualCheckpointSettings(trial.backend));
        settings.put(
                BenchmarkJob.RESTORE_PATH_KEY,
                getOrCreateSavepoint(trial, origin).toUri().toString());
        var source =
                new BenchmarkProbe.Source(
                        new KeyGenerator(trial.keyCount, trial.keyCount), Long.MAX_VALUE);
        try (var job =
                new BenchmarkJob(variant, WORKLOAD, settings, trial.scenario.ttlMillis, source)) {
            double firstRecordSeconds = job.awaitFirstRecordSeconds();
            job.probe.longestPauseNanos = 0;
            Thread.sleep((long) (runSeconds * 1000));
            long rowCount = job.probe.updateCount.get();
            long elapsedNanos = System.nanoTime() - job.probe.firstRecordNanos.get();
            job.throwIfFailed();
            // Every key is in the savepoint, so an insert means that its state is missing.
            return new RunResult(
                    firstRecordSeconds,
                    rowCount * 1e9 / elapsedNanos,
                    job.probe.getLongestPauseUntilNowNanos() / 1e6,
                    job.probe.insertCount.get());
        }
    }

    /** Both backends restore the same canonical savepoint, which the faster one builds. */
    private Path getOrCreateSavepoint(Trial trial, BenchmarkVariant origin) throws Exception {
        boolean isCanonical = format == SavepointFormatType.CANONICAL;
        String name =
                "%s-%d-%s"
                        .formatted(
                                origin, trial.keyCount, isCanonical ? "canonical" : trial.backend);
        Path savepoint = trial.directory.resolve(name);
        if (Files.exists(savepoint)) {
            return savepoint;
        }
        String fastestBackend = fitsOnHeap(trial.keyCount) ? "hashmap" : "rocksdb";
        Map<String, String> settings =
                new HashMap<>(
                        BenchmarkJob.createManualCheckpointSettings(
                                isCanonical ? fastestBackend : trial.backend));
        settings.put("pipeline.object-reuse", "true");
        // Bloom filters would be part of a native savepoint's files, and speed up its restored job.
        settings.put("state.backend.rocksdb.use-bloom-filter", String.valueOf(isCanonical));
        var source = new BenchmarkProbe.Source(new KeyGenerator(trial.keyCount, 0), trial.keyCount);
        try (var job = new BenchmarkJob(origin, WORKLOAD, settings, SAVED_TTL.toMillis(), source)) {
            job.awaitRowsPerSecond();
            return Files.move(job.takeSavepoint(trial.directory, format), savepoint);
        }
    }

    private static boolean fitsOnHeap(long keyCount) {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getType() == MemoryType.HEAP)
                .anyMatch(pool -> pool.getUsage().getMax() > keyCount * HEAP_BYTES_PER_KEY);
    }

    private static double computeMedian(List<RunResult> runs, ToDoubleFunction<RunResult> metric) {
        return Statistics.computeMedian(runs.stream().mapToDouble(metric));
    }
}
