// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import io.scopedttl.bench.Workload.RetentionPolicy;
import io.scopedttl.bench.Workload.Step;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.runtime.checkpoint.AbstractCheckpointStats;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Sends unique keys at a constant rate to a deduplication on RocksDB, for several TTLs. */
@Command(
        name = "compaction",
        description =
                "Uploads, disk, pauses and the time to cancel, with large state that expires.",
        showDefaultValues = true)
final class CompactionBenchmark implements Callable<Integer> {
    private static final int ROW_BYTES = 1000;
    private static final Workload WORKLOAD =
            new Workload(
                    new Step(
                            "result",
                            RetentionPolicy.TTL,
                            "SELECT k, label FROM (SELECT k, label, ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME() DESC) rn FROM events) WHERE rn = 1"));
    private static final double WARM_UP_SECONDS = 3;

    /** The sizes of RocksDB in a slot with Flink's defaults, in megabytes. */
    private static final Map<String, Integer> ROCKSDB_MEGABYTES =
            Map.of(
                    "state.backend.rocksdb.memory.fixed-per-slot", 512,
                    "state.backend.rocksdb.writebuffer.size", 64,
                    "state.backend.rocksdb.compaction.level.target-file-size-base", 64,
                    "state.backend.rocksdb.compaction.level.max-size-level-base", 256);

    @Option(names = "--megabytes", description = "Of live state.")
    private int megabytes = 1000;

    @Option(names = "--ttl-seconds")
    private int ttl = 60;

    @Option(names = "--ttls", description = "The length of a run.")
    private double length = 3.5;

    @Option(names = "--checkpoint-seconds")
    private double checkpointSeconds = 10;

    @Option(
            names = "--scale",
            description =
                    "Multiplies the state size, the TTL, the checkpoint interval and RocksDB's memory and file sizes.")
    private double scale = 1;

    @Option(names = "--contenders", split = ",", description = "Of ${COMPLETION-CANDIDATES}.")
    private List<BenchmarkVariant> contenders =
            List.of(BenchmarkVariant.PEER, BenchmarkVariant.SCOPED);

    @Option(names = "--set", description = "A setting of Flink's, for all contenders.")
    private Map<String, String> settings = new HashMap<>();

    @Override
    public Integer call() throws Exception {
        for (BenchmarkVariant variant : contenders) {
            // Class loading and compilation would otherwise count as the first contender's pause.
            try (BenchmarkJob job = startJob(variant, WARM_UP_SECONDS)) {
                job.measureCheckpointMegabytes();
                job.awaitRowsPerSecond();
            }
        }
        System.out.println(
                "| Contender | Rows | Checkpoints | Mean upload, MB | Largest upload, MB | All uploads, MB | Peak disk, MB | Longest synchronous part, ms | Longest pause, ms | Cancel, ms |");
        System.out.println("|---|---|---|---|---|---|---|---|---|---|");
        for (BenchmarkVariant variant : contenders) {
            runVariant(variant);
        }
        return 0;
    }

    private BenchmarkJob startJob(BenchmarkVariant variant, double seconds) throws Exception {
        var jobSettings = new HashMap<>(BenchmarkJob.createPeriodicCheckpointSettings("rocksdb"));
        jobSettings.put(
                "execution.checkpointing.interval",
                Math.round(checkpointSeconds * scale * 1000) + " ms");
        if (scale != 1) {
            ROCKSDB_MEGABYTES.forEach(
                    (key, size) -> jobSettings.put(key, Math.round(size * scale * 1024) + " kb"));
        }
        jobSettings.putAll(settings);
        var source =
                new BenchmarkProbe.Source(
                        new EventGenerator(KeyDistribution.ONCE, 0.1, ROW_BYTES),
                        Long.MAX_VALUE,
                        megabytes * 1e6 / ROW_BYTES / ttl,
                        seconds);
        return new BenchmarkJob(
                variant, WORKLOAD, jobSettings, Math.round(ttl * scale * 1000), source);
    }

    private void runVariant(BenchmarkVariant variant) throws Exception {
        Map<Long, AbstractCheckpointStats> checkpoints = new HashMap<>();
        double peakDiskMegabytes = 0;
        try (BenchmarkJob job = startJob(variant, length * ttl * scale)) {
            while (!job.probe.elapsedNanos.isDone()) {
                Thread.sleep(250);
                job.throwIfFailed();
                peakDiskMegabytes = Math.max(peakDiskMegabytes, job.measureDiskMegabytes());
                job.getCheckpointStats().getHistory().getCheckpoints().stream()
                        .filter(checkpoint -> checkpoint.getStatus().isCompleted())
                        .forEach(checkpoint ->
                                checkpoints.put(checkpoint.getCheckpointId(), checkpoint));
            }
            long startNanos = System.nanoTime();
            job.cancelJob();
            double cancelMillis = (System.nanoTime() - startNanos) / 1e6;
            var uploads =
                    checkpoints.values().stream()
                            .mapToDouble(checkpoint -> checkpoint.getCheckpointedSize() / 1e6)
                            .summaryStatistics();
            long maxSyncMillis =
                    checkpoints.values().stream()
                            .flatMap(checkpoint -> checkpoint.getAllTaskStateStats().stream())
                            .mapToLong(task ->
                                    task.getSummaryStats()
                                            .getSyncCheckpointDurationStats()
                                            .getMaximum())
                            .max()
                            .orElse(0);
            System.out.printf(
                    "| %s | %d | %d | %.1f | %.0f | %.0f | %.0f | %d | %.0f | %.0f |%n",
                    variant,
                    job.probe.rowsSent,
                    uploads.getCount(),
                    uploads.getAverage(),
                    uploads.getMax(),
                    uploads.getSum(),
                    peakDiskMegabytes,
                    maxSyncMillis,
                    job.probe.longestPauseNanos / 1e6,
                    cancelMillis);
        }
    }
}
