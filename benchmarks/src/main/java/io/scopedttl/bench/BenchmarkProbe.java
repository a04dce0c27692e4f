// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import java.util.HashMap;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.apache.flink.streaming.api.functions.sink.legacy.SinkFunction;
import org.apache.flink.streaming.api.functions.source.legacy.SourceFunction;
import org.apache.flink.streaming.api.watermark.Watermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** The source, sink and measurements of the current benchmark job. Only one job runs at a time. */
final class BenchmarkProbe {
    private static volatile BenchmarkProbe current = new BenchmarkProbe();

    private static final int MAX_ROWS_PER_WATERMARK = 256;

    /** A rate-limited source emits smaller batches, so that its sleeps do not count as pauses. */
    private static final int MIN_WATERMARKS_PER_SECOND = 200;

    final CountDownLatch startLatch = new CountDownLatch(1);

    /** The nanoseconds from the first row until the last has passed every operator. */
    final CompletableFuture<Long> elapsedNanos = new CompletableFuture<>();

    /** The value of {@link System#nanoTime} when the sink received its first record. */
    final CompletableFuture<Long> firstRecordNanos = new CompletableFuture<>();

    /** The number of {@code INSERT} records at the sink. */
    final AtomicLong insertCount = new AtomicLong();

    /** The number of {@code UPDATE_AFTER} records at the sink. */
    final AtomicLong updateCount = new AtomicLong();

    volatile long rowsSent;

    volatile long sinkWatermarkMillis;

    /**
     * The CPU time of all threads during {@code elapsedNanos}, including those of RocksDB and the
     * garbage collector.
     */
    volatile long cpuNanos;

    /** The longest interval between two watermarks at the sink, regardless of its cause. */
    volatile long longestPauseNanos;

    /**
     * The sum of the hashes of the final table's rows, independent of the changelog that produced
     * it.
     */
    long checksum;

    private volatile long startNanos;
    private volatile long startCpuNanos;
    private volatile long lastWatermarkNanos;

    /** Returns {@code longestPauseNanos}, or the length of the current pause if that is longer. */
    long getLongestPauseUntilNowNanos() {
        return Math.max(longestPauseNanos, System.nanoTime() - lastWatermarkNanos);
    }

    /** The sink's watermark, and the CPU time of all threads so far. */
    record Progress(long watermarkMillis, long cpuNanos) {}

    Progress getProgress() {
        return new Progress(sinkWatermarkMillis, getProcessCpuNanos());
    }

    /** Directs the measurements of the source and the sink to {@code probe}. */
    static void setCurrent(BenchmarkProbe probe) {
        current = probe;
    }

    private static long getProcessCpuNanos() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
    }

    /**
     * Emits {@code rowsPerSecond} events per second until {@code maxRows} or {@code maxSeconds} is
     * reached, and then blocks until cancelled.
     */
    record Source(InputGenerator generator, long maxRows, double rowsPerSecond, double maxSeconds)
            implements SourceFunction<RowData> {
        Source(InputGenerator generator, long maxRows) {
            this(generator, maxRows, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);
        }

        @Override
        public void run(SourceContext<RowData> out) throws InterruptedException {
            BenchmarkProbe probe = current;
            Consumer<RowData> output = out::collect;
            long batchSize =
                    (long)
                            Math.clamp(
                                    rowsPerSecond / MIN_WATERMARKS_PER_SECOND,
                                    1,
                                    MAX_ROWS_PER_WATERMARK);
            probe.startLatch.await();
            long startNanos = System.nanoTime();
            probe.startNanos = startNanos;
            probe.startCpuNanos = getProcessCpuNanos();
            for (long n = 0;
                    n < maxRows && System.nanoTime() - startNanos < maxSeconds * 1e9;
                    probe.rowsSent = n) {
                TimeUnit.NANOSECONDS.sleep(
                        startNanos + (long) (n / rowsPerSecond * 1e9) - System.nanoTime());
                synchronized (out.getCheckpointLock()) {
                    out.emitWatermark(new Watermark(generator.getTimestampMillis(n) - 1));
                    for (long end = Math.min(maxRows, n + batchSize); n < end; n++) {
                        generator.emitEvent(n, output);
                    }
                }
            }
            synchronized (out.getCheckpointLock()) {
                out.emitWatermark(Watermark.MAX_WATERMARK);
            }
            new CountDownLatch(1).await();
        }

        /** Does nothing, because Flink interrupts the blocked source thread. */
        @Override
        public void cancel() {}
    }

    /**
     * Computes the checksum, and blocks for {@code delayMicros} per record on average. If {@code
     * isUpsert}, the first column is the primary key.
     */
    static final class Sink implements SinkFunction<Row> {
        private static final long serialVersionUID = 1L;

        /** Shorter delays are accumulated, because a sleep is not that precise. */
        private static final long MIN_SLEEP_MICROS = 2000;

        private final long delayMicros;
        private final boolean isUpsert;
        private final HashMap<Object, Long> hashesByKey = new HashMap<>();
        private long pendingDelayMicros;

        Sink(long delayMicros, boolean isUpsert) {
            this.isUpsert = isUpsert;
            this.delayMicros = delayMicros;
        }

        @Override
        public void invoke(Row change, Context context) throws InterruptedException {
            BenchmarkProbe probe = current;
            if (!probe.firstRecordNanos.isDone()) {
                probe.lastWatermarkNanos = System.nanoTime();
                probe.firstRecordNanos.complete(probe.lastWatermarkNanos);
            }
            long hash = 0;
            for (int i = 0; i < change.getArity(); i++) {
                hash = EventGenerator.computeHash(hash + Objects.hashCode(change.getField(i)));
            }
            boolean isAccumulate =
                    change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER;
            if (isUpsert) {
                Object key = change.getField(0);
                Long previous = isAccumulate ? hashesByKey.put(key, hash) : hashesByKey.remove(key);
                probe.checksum += (isAccumulate ? hash : 0) - (previous == null ? 0 : previous);
            } else {
                probe.checksum += isAccumulate ? hash : -hash;
            }
            if (isAccumulate) {
                // This thread is the only writer, so the increment needs no atomic instruction.
                AtomicLong count =
                        change.getKind() == RowKind.INSERT ? probe.insertCount : probe.updateCount;
                count.setOpaque(count.getPlain() + 1);
            }
            pendingDelayMicros += delayMicros;
            if (pendingDelayMicros >= MIN_SLEEP_MICROS) {
                TimeUnit.MICROSECONDS.sleep(pendingDelayMicros);
                pendingDelayMicros = 0;
            }
        }

        @Override
        public void writeWatermark(org.apache.flink.api.common.eventtime.Watermark watermark) {
            BenchmarkProbe probe = current;
            long nowNanos = System.nanoTime();
            if (probe.lastWatermarkNanos != 0) {
                probe.longestPauseNanos =
                        Math.max(probe.longestPauseNanos, nowNanos - probe.lastWatermarkNanos);
            }
            probe.lastWatermarkNanos = nowNanos;
            probe.sinkWatermarkMillis = watermark.getTimestamp();
            if (watermark.getTimestamp() == Long.MAX_VALUE) {
                probe.cpuNanos = getProcessCpuNanos() - probe.startCpuNanos;
                probe.elapsedNanos.complete(nowNanos - probe.startNanos);
            }
        }
    }
}
