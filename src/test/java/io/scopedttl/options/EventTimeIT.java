// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.options;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.time.Duration;
import java.util.UUID;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tests the {@code EVENT_TIME} option in running jobs. */
@Timeout(60)
class EventTimeIT {
    private static final String HINT = "/*+ STATE_TTL('1h', EVENT_TIME) */";
    private static final String COUNT_QUERY = "SELECT " + HINT + " k, COUNT(*) FROM ev GROUP BY k";
    private static final String JOIN_QUERY =
            "SELECT " + HINT + " e.id, d.v FROM ev e JOIN dim d ON e.k = d.k";
    private static final int KEY_COUNT = 5_000;
    private static final Duration ONE_MILLISECOND = Duration.ofMillis(1);

    private static ClockedJob createJob(BackendType backend) {
        return new ClockedJob(backend).withEventTime();
    }

    @ParameterizedTest
    @EnumSource
    void startsTtlOfJoinRowAtItsTimestampAheadOfWatermark(BackendType backend) throws Exception {
        try (ClockedJob job = createJob(backend).startQuery(JOIN_QUERY)) {
            job.setEventTime(ofHours(10)).insertRow("dim", 1, "fast", 7);
            job.setEventTime(ofHours(0)).insertRow("dim", 2, "old", 8).sendWatermark("ev");
            job.setEventTime(ofHours(10)).sendWatermark("dim").drainAndAdvanceClock(ofDays(3));
            job.setEventTime(ofHours(11).minus(ONE_MILLISECOND))
                    .sendWatermark()
                    .drainAndAdvanceClock(Duration.ZERO);
            job.insertRow("ev", 1, "fast", 0)
                    .insertRow("ev", 2, "old", 0)
                    .drainAndAdvanceClock(Duration.ZERO);
            job.setEventTime(ofMinutes(690))
                    .sendWatermark()
                    .drainAndAdvanceClock(Duration.ZERO)
                    .insertRow("ev", 3, "fast", 0);
            assertThat(job.collectTable()).containsExactly("1, 7");
        }
    }

    @Test
    void stallsClockUntilInputWithoutWatermarksIsIdle() throws Exception {
        try (ClockedJob job = createJob(BackendType.HEAP).startQuery(JOIN_QUERY)) {
            job.setEventTime(ofHours(0))
                    .insertRow("dim", 1, "a", 7)
                    .sendWatermark()
                    .drainAndAdvanceClock(Duration.ZERO);
            job.setEventTime(ofHours(5))
                    .sendWatermark("ev")
                    .insertRow("ev", 1, "a", 0)
                    .drainAndAdvanceClock(Duration.ZERO);
            job.markIdle("dim")
                    .drainAndAdvanceClock(Duration.ZERO)
                    .insertRow("ev", 2, "a", 0)
                    .drainAndAdvanceClock(Duration.ZERO);
            // When the input becomes active again, its rows are late, so their TTL starts at the
            // watermark.
            job.setEventTime(ofHours(1))
                    .insertRow("dim", 2, "b", 8)
                    .drainAndAdvanceClock(Duration.ZERO);
            job.setEventTime(ofMinutes(359))
                    .sendWatermark()
                    .drainAndAdvanceClock(Duration.ZERO)
                    .insertRow("ev", 3, "b", 0);
            assertThat(job.collectTable()).containsExactly("1, 7", "3, 8");
        }
    }

    @Test
    void keepsRowTimestampOnMatchFromLaggingInput() throws Exception {
        try (ClockedJob job =
                createJob(BackendType.HEAP)
                        .startQuery(
                                "SELECT "
                                        + HINT
                                        + " u.id, d.v FROM ups u LEFT JOIN dim d ON u.k = d.k")) {
            job.setEventTime(ofHours(10))
                    .insertRow("ups", 1, "a", 0)
                    .drainAndAdvanceClock(Duration.ZERO);
            job.setEventTime(ofHours(0))
                    .insertRow("dim", 1, "a", 7)
                    .drainAndAdvanceClock(Duration.ZERO);
            job.setEventTime(ofHours(5))
                    .sendWatermark()
                    .drainAndAdvanceClock(Duration.ZERO)
                    .insertRow("dim", 2, "a", 8);
            assertThat(job.collectTable()).containsExactly("1, 7", "1, 8");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void ignoresDimensionTimestampForReplayedRow(boolean isMiniBatch) throws Exception {
        try (ClockedJob job =
                isMiniBatch
                        ? createJob(BackendType.HEAP).withMiniBatch(100)
                        : createJob(BackendType.HEAP)) {
            job.startQuery("SELECT " + HINT + " e.v, u.v FROM ev e JOIN ups u ON e.id = u.id");
            job.setEventTime(ofDays(300))
                    .insertRow("ups", 1, "a", 7)
                    .setEventTime(ofHours(0))
                    .insertRow("ev", 1, "a", 1)
                    .drainAndAdvanceClock(Duration.ZERO);
            job.setEventTime(ofHours(2))
                    .sendWatermark()
                    .drainAndAdvanceClock(Duration.ZERO)
                    .setEventTime(ofDays(300))
                    .insertRow("ups", 1, "a", 8);
            assertThat(job.collectTable()).containsExactly("1, 7");
        }
    }

    @Test
    void expiresDistinctValuesOfOverWindowWithKey() throws Exception {
        try (ClockedJob job = createJob(BackendType.HEAP)) {
            job.startQuery(
                    "SELECT "
                            + HINT
                            + " id, COUNT(DISTINCT v) OVER (PARTITION BY k ORDER BY pt) FROM ev");
            job.setEventTime(ofHours(0))
                    .insertRow("ev", 1, "a", 7)
                    .setEventTime(ofHours(2))
                    .sendWatermark()
                    .insertRow("ev", 2, "a", 7);
            assertThat(job.collectTable()).containsExactly("1, 1", "2, 1");
        }
    }

    @Test
    void expiresMultiJoinState() throws Exception {
        try (ClockedJob job =
                createJob(BackendType.HEAP)
                        .setOption("table.optimizer.multi-join.enabled", "true")) {
            String sql = JOIN_QUERY + " JOIN cdc c ON e.k = c.k";
            assertThat(job.createReport(sql).toString()).contains("MultiJoin");
            job.startQuery(sql)
                    .setEventTime(ofHours(3))
                    .insertRow("dim", 1, "a", 7)
                    .insertRow("cdc", 1, "a", 0)
                    .drainAndAdvanceClock(ofDays(1));
            job.setEventTime(ofMinutes(239))
                    .sendWatermark()
                    .drainAndAdvanceClock(Duration.ZERO)
                    .insertRow("ev", 1, "a", 0)
                    .drainAndAdvanceClock(Duration.ZERO);
            job.setEventTime(ofMinutes(270))
                    .sendWatermark()
                    .drainAndAdvanceClock(Duration.ZERO)
                    .insertRow("ev", 2, "a", 0);
            assertThat(job.collectTable()).containsExactly("1, 7");
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, 1", "HEAP, 2", "ROCKSDB, 2"})
    void expiresRowtimeOverWindowState(BackendType backend, String version) throws Exception {
        try (ClockedJob job =
                createJob(backend).setOption("table.exec.unbounded-over.version", version)) {
            job.startQuery(
                    "SELECT "
                            + HINT
                            + " id, COUNT(DISTINCT id) OVER (PARTITION BY k ORDER BY ts) FROM ev");
            job.setEventTime(ofHours(0))
                    .insertRow("ev", 1, "a", 0)
                    .sendWatermark()
                    .drainAndAdvanceClock(ofDays(1));
            job.setEventTime(ofMinutes(59)).insertRow("ev", 2, "a", 0).sendWatermark();
            job.setEventTime(ofHours(4))
                    .sendWatermark()
                    .setEventTime(ofHours(5))
                    .insertRow("ev", 3, "a", 0)
                    .sendWatermark();
            assertThat(job.collectTable()).containsExactly("1, 1", "2, 2", "3, 1");
        }
    }

    @Test
    void timestampsWindowResultWithFiringTime() throws Exception {
        try (ClockedJob job = createJob(BackendType.HEAP)) {
            job.startQuery(
                    """
                    SELECT %s k, SUM(n) FROM (
                      SELECT k, COUNT(*) n FROM TABLE(TUMBLE(TABLE ev, DESCRIPTOR(ts), INTERVAL '50' MINUTE))
                      GROUP BY k, window_start, window_end)
                    GROUP BY k\
                    """
                            .formatted(HINT));
            // The first window ends 10 minutes after the start, and the others at intervals of 50
            // minutes.
            for (int minute : new int[] {11, 61, 311}) {
                job.setEventTime(ofMinutes(minute - 1))
                        .sendWatermark()
                        .setEventTime(ofMinutes(minute))
                        .insertRow("ev", 1, "a", 0);
                job.setEventTime(ofMinutes(minute + 49)).sendWatermark();
            }
            assertThat(job.collectTable()).containsExactly("a, 1", "a, 2");
        }
    }

    @Test
    void retainsRetractingTopNStateAcrossWatermarkJump() throws Exception {
        try (ClockedJob job = createJob(BackendType.ROCKSDB)) {
            job.startQuery(
                    "SELECT id FROM (SELECT "
                            + HINT
                            + " id, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v) n FROM cdc) WHERE n <= 2");
            job.setEventTime(ofHours(0))
                    .insertRow("cdc", 1, "a", 1)
                    .insertRow("cdc", 2, "a", 2)
                    .insertRow("cdc", 3, "a", 3)
                    .sendWatermark();
            job.setEventTime(ofHours(9))
                    .insertRow("cdc", 4, "a", 4)
                    .setEventTime(ofHours(8))
                    .sendWatermark();
            job.setEventTime(ofHours(9)).sendRow(RowKind.DELETE, "cdc", 1, "a", 1);
            assertThat(job.collectTable()).containsExactly("2", "4");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/*+ STATE_TTL('0') */", "/*+ STATE_TTL('9d') */"})
    void keepsActiveProcessingTimeKeyAliveInEventTimeConsumer(String innerHint) throws Exception {
        try (ClockedJob job = createJob(BackendType.HEAP)) {
            job.startQuery(
                    "SELECT %s m, COUNT(*) FROM (SELECT %s k, MAX(v) m FROM ev GROUP BY k) GROUP BY m"
                            .formatted(HINT, innerHint));
            for (int step = 0; step < 10; step++) {
                job.setEventTime(ofMinutes(step * 50L))
                        .insertRow("ev", step, "a", 1)
                        .sendWatermark();
            }
            assertThat(job.insertRow("ev", 0, "b", 1).collectTable()).containsExactly("1, 2");
        }
    }

    @Test
    void keepsActiveEventTimeKeyAliveInProcessingTimeConsumer() throws Exception {
        try (ClockedJob job = createJob(BackendType.HEAP)) {
            job.startQuery(
                    "SELECT /*+ STATE_TTL('1h') */ m, COUNT(*) FROM (SELECT %s k, MAX(v) m FROM ev GROUP BY k) GROUP BY m"
                            .formatted(HINT));
            for (int step = 0; step < 5; step++) {
                job.setEventTime(ofHours(0))
                        .insertRow("ev", step, "a", 1)
                        .drainAndAdvanceClock(ofMinutes(50));
            }
            assertThat(job.insertRow("ev", 0, "b", 1).collectTable()).containsExactly("1, 2");
        }
    }

    @Test
    void flushesMiniBatchWhileWatermarkIsStalled() throws Exception {
        try (ClockedJob job =
                createJob(BackendType.HEAP)
                        .withMiniBatch(1000)
                        .setOption("table.exec.mini-batch.allow-latency", "50 ms")) {
            job.startQuery(COUNT_QUERY)
                    .setEventTime(ofHours(0))
                    .sendWatermark()
                    .drainAndAdvanceClock(Duration.ZERO)
                    .insertRow("ev", 1, "a", 1);
            job.awaitChange("+I[a, 1]");
        }
    }

    @ParameterizedTest
    @EnumSource
    void freesStateByWatermarkAndNotByProcessingTime(BackendType backend) throws Exception {
        try (ClockedJob job = createJob(backend).startQuery(COUNT_QUERY + " HAVING COUNT(*) > 1")) {
            job.setEventTime(ofHours(0)).sendWatermark();
            insertKeys(job, 0, 3 * KEY_COUNT);
            insertKeys(job.setEventTime(ofMinutes(31)), 3 * KEY_COUNT, 4 * KEY_COUNT);
            long peakBytes = job.drainAndAdvanceClock(ofDays(9)).getStateSizeBytes();

            // The cleanup pass that removes the older keys has also visited the newer ones.
            job.setEventTime(ofMinutes(90)).sendWatermark().awaitStateSizeBelow(0.4 * peakBytes);

            insertKeys(job, 3 * KEY_COUNT, 4 * KEY_COUNT);
            assertThat(job.collectChanges()).hasSize(KEY_COUNT);
        }
    }

    private static void insertKeys(ClockedJob job, int from, int to) {
        for (int key = from; key < to; key++) {
            job.insertRow(
                    "ev",
                    key,
                    UUID.nameUUIDFromBytes(new byte[] {(byte) key, (byte) (key >> 8)}).toString(),
                    1);
        }
    }
}
