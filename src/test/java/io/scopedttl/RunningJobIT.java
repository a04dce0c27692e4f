// SPDX-License-Identifier: Apache-2.0
package io.scopedttl;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.apache.flink.table.api.Expressions.$;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Verifies that the operators of a running job use the retention of their own fragment. */
class RunningJobIT {
    @ParameterizedTest
    @EnumSource
    void expiresDeduplicationStateBeforeAggregateState(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.startQuery(
                    """
                    SELECT /*+ STATE_TTL('3d') */ k, COUNT(*) FROM (
                      SELECT /*+ STATE_TTL('1h') */ k, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) rn
                      FROM ev)
                    WHERE rn = 1 GROUP BY k
                    """);
            job.insertRow("ev", 1, "a", 0)
                    .drainAndAdvanceClock(ofMinutes(59))
                    .insertRow("ev", 1, "a", 0);
            assertThat(job.collectTable()).containsExactly("a, 1");

            job.drainAndAdvanceClock(ofDays(2)).insertRow("ev", 1, "a", 0);
            assertThat(job.collectTable()).containsExactly("a, 2");

            job.drainAndAdvanceClock(ofDays(4)).insertRow("ev", 1, "a", 0);
            assertThat(job.collectChanges()).last().isEqualTo("+I[a, 1]");
        }
    }

    @ParameterizedTest
    @EnumSource
    void overridesScopeAndJobTtlForNamedInput(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).setOption("table.exec.state.ttl", "1 min")) {
            job.startQuery(
                    "SELECT /*+ STATE_TTL('1h', 'd' = '0') */ e.id, d.id FROM ev e JOIN dim d ON e.k = d.k");
            job.insertRow("dim", 10, "a", 0)
                    .drainAndAdvanceClock(ofDays(9))
                    .insertRow("ev", 1, "a", 0);
            job.drainAndAdvanceClock(ofMinutes(30)).insertRow("dim", 11, "a", 0);
            job.drainAndAdvanceClock(ofHours(1)).insertRow("dim", 12, "a", 0);
            assertThat(job.collectTable()).containsExactly("1, 10", "1, 11");
        }
    }

    @ParameterizedTest
    @EnumSource
    void propagatesRetractionsAcrossFragmentBoundary(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.startQuery(
                    """
                    SELECT /*+ STATE_TTL('2d') */ s, COUNT(*) FROM (
                      SELECT /*+ STATE_TTL('1h') */ k, SUM(v) s FROM cdc GROUP BY k)
                    GROUP BY s
                    """);
            job.insertRow("cdc", 1, "a", 5)
                    .insertRow("cdc", 2, "b", 6)
                    .drainAndAdvanceClock(ofMinutes(30));
            job.sendRow(RowKind.UPDATE_BEFORE, "cdc", 1, "a", 5)
                    .sendRow(RowKind.UPDATE_AFTER, "cdc", 1, "a", 6);
            assertThat(job.collectTable()).containsExactly("6, 2");
        }
    }

    @ParameterizedTest
    @EnumSource
    void expiresStateWithTableApiRetention(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.startQuery(tables ->
                    ScopedTtl.withRetention(
                            tables.from("ev").groupBy($("k")).select($("v").sum()), ofHours(1)));
            job.insertRow("ev", 1, "a", 1)
                    .drainAndAdvanceClock(ofMinutes(59))
                    .insertRow("ev", 2, "a", 2);
            job.drainAndAdvanceClock(ofHours(2)).insertRow("ev", 3, "a", 4);
            assertThat(job.collectTable()).containsExactly("3", "4");
        }
    }
}
