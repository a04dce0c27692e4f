// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The rows, watermarks, checkpoints and restores of one run of a job.
 *
 * @param initialDeployment the deployment at the first start
 */
public record JobInput(boolean usesRocksDb, Deployment initialDeployment, List<Tick> ticks) {
    /** A job's parallelism, and whether it uses the query's changed retentions. */
    public record Deployment(int parallelism, boolean retentionsChanged) {}

    /** An event that precedes a tick's rows. */
    public enum ControlEvent {
        NONE,
        /** All previous rows are sent again. */
        HEARTBEAT,
        /** A watermark that is decades in the future is sent. */
        BAD_WATERMARK,
        /** A snapshot starts before the rows, and is written after them. */
        CHECKPOINT
    }

    /**
     * A watermark followed by rows that arrive simultaneously. Times are relative to the job's
     * start.
     *
     * @param restoreDeployment if not null, the job takes a snapshot, processes the rows while the
     *     snapshot is written, fails, and receives the rows again in this deployment
     */
    public record Tick(
            long processingTimeMillis,
            long eventTimeMillis,
            List<Write> writes,
            ControlEvent controlEvent,
            Deployment restoreDeployment) {
        public Tick withWrites(List<Write> replacements) {
            return new Tick(
                    processingTimeMillis,
                    eventTimeMillis,
                    replacements,
                    controlEvent,
                    restoreDeployment);
        }

        /**
         * Returns true if a row's timestamp is far ahead of the watermark, but not of processing
         * time.
         */
        public boolean hasEarlyRow() {
            return writes.stream()
                    .anyMatch(write ->
                            write.skewMillis > 0 && write.skewMillis < Write.INVALID_SKEW_MILLIS);
        }

        public Tick withRestore(Deployment deployment) {
            return new Tick(
                    processingTimeMillis, eventTimeMillis, writes, controlEvent, deployment);
        }

        public Tick withoutControlEvents() {
            return new Tick(processingTimeMillis, eventTimeMillis, writes, ControlEvent.NONE, null);
        }

        @Override
        public String toString() {
            return "wall %.3f event %.3f %s%s%s"
                    .formatted(
                            processingTimeMillis / 1000.0,
                            eventTimeMillis / 1000.0,
                            restoreDeployment == null ? "" : "RESTORE " + restoreDeployment + " ",
                            controlEvent == ControlEvent.NONE ? "" : controlEvent + " ",
                            writes);
        }
    }

    /**
     * Appends a row or, in an updating table, upserts or deletes the row with {@code id}. Any
     * subsequence of writes yields a valid changelog.
     *
     * @param skewMillis the offset of the row's timestamp from its tick's event time
     */
    public record Write(
            SourceTable table, boolean isDelete, long id, Long k, Long v, long skewMillis) {
        /** The skew of a row with an invalid timestamp. */
        public static final long INVALID_SKEW_MILLIS = Duration.ofDays(50 * 365).toMillis();

        @Override
        public String toString() {
            return isDelete
                    ? "%s delete %d".formatted(table.getSqlName(), id)
                    : "%s %d,%d,%d%s"
                            .formatted(
                                    table.getSqlName(),
                                    id,
                                    k,
                                    v,
                                    skewMillis == 0 ? "" : " @" + skewMillis);
        }
    }

    /**
     * Returns the watermark's lag behind a tick's event time. A valid row lags by up to twice this
     * value.
     */
    public static long getWatermarkLagMillis(Query query) {
        return query.baseTtlMillis() / 128;
    }

    public boolean hasParallelDeployment() {
        return Stream.concat(
                        Stream.of(initialDeployment), ticks.stream().map(Tick::restoreDeployment))
                .anyMatch(deployment -> deployment != null && deployment.parallelism > 1);
    }

    public JobInput withTicks(List<Tick> replacements) {
        return new JobInput(usesRocksDb, initialDeployment, replacements);
    }

    @Override
    public String toString() {
        return (usesRocksDb ? "RocksDB, " : "heap, ")
                + initialDeployment
                + ticks.stream().map(tick -> "\n  " + tick).collect(Collectors.joining());
    }
}
