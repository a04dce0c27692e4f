// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.options;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.report.ReportDiff;
import io.scopedttl.report.Target;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Verifies that a job that switches between processing time and event time either keeps its state
 * or fails to start.
 */
class TimeDomainChangeIT {
    private static final String EVENT_TIME_HINT = "/*+ STATE_TTL('1h', EVENT_TIME) */";
    private static final String PROCESSING_TIME_HINT = "/*+ STATE_TTL('1h') */";

    /** Uses one value state and one map state. */
    private static final String SQL = "SELECT %s k, COUNT(*), COUNT(DISTINCT v) FROM ev GROUP BY k";

    @TempDir Path savepoints;

    /** At the first watermark, event time is years behind processing time, or hours ahead of it. */
    @ParameterizedTest
    @CsvSource({
        "HEAP, -P2000D, 1h",
        "ROCKSDB, -P2000D, 1h",
        "HEAP, PT20H, 1h",
        "ROCKSDB, PT20H, 1h",
        "ROCKSDB, -P2000D, 0"
    })
    void startsTtlOfRestoredEntriesAtFirstWatermark(
            BackendType backend, Duration eventTimeOffset, String previousTtl) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            job.startQuery(SQL.formatted(PROCESSING_TIME_HINT.replace("1h", previousTtl)))
                    .insertRow("ev", 1, "a", 1)
                    .insertRow("ev", 1, "b", 1);
            job.stopWithSavepoint(savepoints).startQuery(SQL.formatted(EVENT_TIME_HINT));
            job.stopWithSavepoint(savepoints)
                    .startQuery(SQL.formatted(EVENT_TIME_HINT))
                    .drainAndAdvanceClock(ofDays(1));
            Duration start = job.getProcessingTimeAsEventTime().plus(eventTimeOffset);
            job.setEventTime(start)
                    .sendWatermark()
                    .setEventTime(start.plusMinutes(59))
                    .sendWatermark()
                    .insertRow("ev", 1, "a", 1);
            job.setEventTime(start.plusMinutes(90)).sendWatermark().insertRow("ev", 1, "b", 1);
            assertThat(job.collectTable()).containsExactly("a, 2, 1", "b, 1, 1", "b, 1, 1");
        }
    }

    @ParameterizedTest
    @EnumSource
    void restoresEventTimeStateWithoutPluginViaProcessingTimeSavepoint(BackendType backend)
            throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend).withEventTime().setOption("table.exec.state.ttl", "1h")) {
            job.startQuery(SQL.formatted(EVENT_TIME_HINT))
                    .setEventTime(ofHours(0))
                    .sendWatermark()
                    .insertRow("ev", 1, "a", 1)
                    .insertRow("ev", 1, "b", 1);
            job.stopWithSavepoint(savepoints)
                    .startQuery(SQL.formatted(PROCESSING_TIME_HINT))
                    .stopWithSavepoint(savepoints);
            job.withPlugin(false)
                    .startQuery(SQL.formatted(""))
                    .drainAndAdvanceClock(ofMinutes(59))
                    .insertRow("ev", 1, "a", 1);
            job.drainAndAdvanceClock(ofMinutes(31)).insertRow("ev", 1, "b", 1);
            assertThat(job.collectTable()).containsExactly("a, 2, 1", "b, 1, 1", "b, 1, 1");
        }
    }

    @Test
    void rejectsEventTimeStateUnderFlinkTtlAndPreservesSavepoint() throws Exception {
        try (ClockedJob job =
                new ClockedJob(BackendType.HEAP)
                        .withEventTime()
                        .setOption("table.exec.state.ttl", "1h")) {
            ReportDiff diff =
                    ReportDiff.compareReports(
                            job.createReport(SQL.formatted(EVENT_TIME_HINT)),
                            job.createReport(SQL.formatted("")),
                            Target.DEFAULT);
            assertThat(diff.toString()).contains("1h EVENT_TIME -> 1h", "will not restore");
            job.startQuery(SQL.formatted(EVENT_TIME_HINT))
                    .setEventTime(ofHours(0))
                    .insertRow("ev", 1, "a", 1)
                    .stopWithSavepoint(savepoints);
            assertThatThrownBy(() -> job.startQuery(SQL.formatted("")))
                    .hasStackTraceContaining(
                            "Restore it with a STATE_TTL hint that lacks EVENT_TIME");
            assertThat(
                            job.startQuery(SQL.formatted(EVENT_TIME_HINT))
                                    .insertRow("ev", 1, "a", 2)
                                    .collectTable())
                    .containsExactly("a, 2, 2");
        }
    }

    @ParameterizedTest
    @EnumSource
    void switchesTimeDomainOfRowtimeOverWindowInBothDirections(BackendType backend)
            throws Exception {
        String sql = "SELECT %s id, COUNT(*) OVER (PARTITION BY k ORDER BY ts) FROM ev";
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            int id = 0;
            for (String hint :
                    List.of(PROCESSING_TIME_HINT, EVENT_TIME_HINT, PROCESSING_TIME_HINT)) {
                job.startQuery(sql.formatted(hint))
                        .setEventTime(ofMinutes(++id))
                        .insertRow("ev", id, "a", 1)
                        .sendWatermark()
                        .stopWithSavepoint(savepoints);
            }
            assertThat(job.getEmittedChanges()).containsExactly("+I[1, 1]", "+I[2, 2]", "+I[3, 3]");
        }
    }

    @ParameterizedTest
    @EnumSource
    void restoresWatermark(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            job.startQuery(SQL.formatted(EVENT_TIME_HINT))
                    .setEventTime(ofHours(5))
                    .sendWatermark()
                    .stopWithSavepoint(savepoints);
            job.startQuery(SQL.formatted(EVENT_TIME_HINT))
                    .setEventTime(ofHours(0))
                    .insertRow("ev", 1, "a", 1);
            job.setEventTime(ofMinutes(359)).sendWatermark().insertRow("ev", 1, "a", 1);
            assertThat(job.collectTable()).containsExactly("a, 2, 1");
        }
    }
}
