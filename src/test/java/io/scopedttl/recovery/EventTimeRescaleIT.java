// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.recovery;

import static java.time.Duration.ofMinutes;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.time.BackendClock;
import io.scopedttl.support.ClockedBackend;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.flink.runtime.state.KeyGroupRangeAssignment;
import org.apache.flink.runtime.state.ttl.TtlTimeProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.VarCharType;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Verifies that a rescaled job expires state by its restored watermark, starting with the first
 * row.
 */
@Timeout(120)
class EventTimeRescaleIT {

    private static final String QUERY =
            "SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ k, COUNT(DISTINCT v) FROM ev GROUP BY k";

    private volatile boolean isDelaying;

    @ParameterizedTest
    @EnumSource
    void keepsLiveKeyAndNotExpiredKey(BackendType backend, @TempDir Path savepoints)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            job.setOption("parallelism.default", "2").startQuery(QUERY);
            job.setEventTime(ofMinutes(0)).insertRow("ev", 0, "expired", 1);
            job.setEventTime(ofMinutes(10)).insertRow("ev", 0, "live", 1);
            job.setEventTime(ofMinutes(69)).sendWatermark().stopWithSavepoint(savepoints);

            job.setOption("parallelism.default", "3").startQuery(QUERY);
            job.insertRow("ev", 0, "expired", 2).insertRow("ev", 0, "live", 2);

            assertThat(job.collectTable()).containsExactly("expired, 1", "expired, 1", "live, 2");
        }
    }

    /**
     * At the checkpoint, subtask 1 has passed the watermark that expires its keys. Subtask 0 is
     * slow, and still has in-flight rows that refresh its keys before that watermark.
     */
    @ParameterizedTest
    @EnumSource
    void expiresEachKeyByItsOwnSubtaskAfterUnalignedCheckpoint(
            BackendType backend, @TempDir Path checkpoints) throws Exception {
        Map<Boolean, List<String>> keysByIsSlow =
                IntStream.range(0, 40)
                        .mapToObj(index -> "k" + index)
                        .collect(partitioningBy(key -> getSubtaskIndex(key) == 0));
        List<String> slowKeys = keysByIsSlow.get(true);
        List<String> fastKeys = keysByIsSlow.get(false);
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            job.withRetainedCheckpoints(checkpoints)
                    .setOption("execution.checkpointing.unaligned.enabled", "true")
                    .setOption("parallelism.default", "2")
                    .setBackendOpenListener(this::delayFirstSubtask)
                    .startQuery(QUERY)
                    .setEventTime(ofMinutes(0));
            Stream.concat(slowKeys.stream(), fastKeys.stream())
                    .forEach(key -> job.insertRow("ev", 0, key, 1));
            job.awaitChange("+I[%s, 1]".formatted(slowKeys.getLast()));

            isDelaying = true;
            job.setEventTime(ofMinutes(30));
            IntStream.range(0, 500).forEach(row -> job.insertRow("ev", 0, slowKeys.getFirst(), 1));
            slowKeys.forEach(key -> job.insertRow("ev", 0, key, 2));
            job.setEventTime(ofMinutes(69))
                    .sendWatermark()
                    .insertRow("ev", 0, fastKeys.getFirst(), 9);
            while (job.getEmittedChanges().stream()
                            .filter("+I[%s, 1]".formatted(fastKeys.getFirst())::equals)
                            .count()
                    < 2) {
                Thread.sleep(10);
            }
            job.stopWithCheckpoint();
            isDelaying = false;

            job.setOption("parallelism.default", "3").submitJob(QUERY);
            fastKeys.forEach(key -> job.insertRow("ev", 0, key, 9));
            slowKeys.forEach(key -> job.insertRow("ev", 0, key, 9));
            for (String key : slowKeys) {
                job.awaitChange("+U[%s, 3]".formatted(key));
            }

            assertThat(job.collectChanges())
                    .doesNotContainAnyElementsOf(
                            fastKeys.stream().map("+U[%s, 2]"::formatted).toList());
        }
    }

    private static int getSubtaskIndex(String key) {
        return KeyGroupRangeAssignment.assignKeyToParallelOperator(
                new RowDataSerializer(new VarCharType())
                        .toBinaryRow(GenericRowData.of(StringData.fromString(key))),
                KeyGroupRangeAssignment.DEFAULT_LOWER_BOUND_MAX_PARALLELISM,
                2);
    }

    /**
     * Delays each processing-time read of subtask 0. The operator reads that time for each
     * unchanged result, to schedule its keep-alive.
     */
    private void delayFirstSubtask(BackendClock clock) {
        TtlTimeProvider processingTimeProvider = clock.getProcessingTimeProvider();
        ClockedBackend.replaceProcessingTimeClock(
                clock,
                () -> {
                    if (isDelaying && Thread.currentThread().getName().contains("(1/2)")) {
                        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
                    }
                    return processingTimeProvider.currentTimestamp();
                });
    }
}
