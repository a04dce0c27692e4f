// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.options;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tests the {@code REFRESH_ON_READ} option in running jobs. */
class RefreshOnReadIT {
    /**
     * The join stores table {@code dim} as a map for each key, and table {@code ups} as a single
     * row.
     */
    @ParameterizedTest
    @CsvSource({
        "HEAP, dim, REFRESH_ON_READ, 4",
        "ROCKSDB, dim, REFRESH_ON_READ, 4",
        "HEAP, ups, REFRESH_ON_READ, 4",
        "ROCKSDB, ups, REFRESH_ON_READ, 4",
        "ROCKSDB, dim, 'REFRESH_ON_READ, EVENT_TIME', 4",
        "HEAP, ups, 'REFRESH_ON_READ, EVENT_TIME', 4",
        "HEAP, ups, EVENT_TIME, 1"
    })
    void refreshesRowOnJoinMatch(
            BackendType backend, String table, String options, int expectedMatchCount)
            throws Exception {
        try (ClockedJob job = new ClockedJob(backend).withEventTime()) {
            job.startQuery(
                    "SELECT /*+ STATE_TTL('1h', %s) */ e.v FROM ev e JOIN %s d ON e.id = d.id"
                            .formatted(options, table));
            job.setEventTime(ofHours(0)).insertRow(table, 1, "a", 9);
            int minutes = 0;
            for (int gapMinutes : new int[] {59, 59, 5, 59, 90}) {
                minutes += gapMinutes;
                job.setEventTime(ofMinutes(minutes))
                        .sendWatermark()
                        .drainAndAdvanceClock(ofMinutes(gapMinutes))
                        .insertRow("ev", 1, "a", minutes);
            }
            assertThat(job.collectTable())
                    .containsExactlyInAnyOrderElementsOf(
                            List.of("59", "118", "123", "182").subList(0, expectedMatchCount));
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, false", "ROCKSDB, false", "ROCKSDB, true"})
    void refreshesDeduplicationStateOnDuplicates(BackendType backend, boolean isMiniBatch)
            throws Exception {
        try (ClockedJob job =
                isMiniBatch ? new ClockedJob(backend).withMiniBatch(10) : new ClockedJob(backend)) {
            job.startQuery(
                    "SELECT v FROM (SELECT /*+ STATE_TTL('1h', REFRESH_ON_READ) */ v, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM ev) WHERE n = 1");
            for (int v = 1; v <= 4; v++) {
                job.insertRow("ev", 1, "a", v)
                        .insertRow("ev", 10 + v, "a", 0)
                        .drainAndAdvanceClock(ofMinutes(59));
            }
            job.drainAndAdvanceClock(ofMinutes(31)).insertRow("ev", 1, "a", 5);
            assertThat(job.collectTable()).containsExactly("0", "0", "0", "0", "1", "5");
        }
    }
}
