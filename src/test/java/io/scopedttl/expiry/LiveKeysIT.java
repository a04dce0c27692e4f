// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Tests which entries of an active key are retained although their values do not recur, and which
 * expire.
 */
class LiveKeysIT {
    private static final String TOP_N =
            """
            SELECT /*+ STATE_TTL('1h') */ k, SUM(v) FROM (
              SELECT /*+ STATE_TTL('%s') */ k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) rn
              FROM %s)
            WHERE rn <= %d GROUP BY k
            """;

    @ParameterizedTest
    @CsvSource({
        "HEAP, 1h, ev, 1, 100", "ROCKSDB, 1h, ev, 2, 190", "HEAP, 0, ev, 2, 190",
        "HEAP, 1h, cdc, 2, 190", "ROCKSDB, 1h, cdc, 2, 190", "ROCKSDB, 0, cdc, 2, 190"
    })
    void refreshesPartitionAndConsumerOnRowsOutsideTopN(
            BackendType backend, String ttl, String table, int rankLimit, int expectedSum)
            throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend).startQuery(TOP_N.formatted(ttl, table, rankLimit))) {
            job.insertRow(table, 1, "a", 90).insertRow(table, 2, "a", 80);
            for (int i = 0; i < 6; i++) {
                job.drainAndAdvanceClock(ofMinutes(50)).insertRow(table, 10 + i, "a", i);
            }
            job.insertRow(table, 3, "a", 100);

            assertThat(job.collectTable()).containsExactly("a, " + expectedSum);
        }
    }

    @ParameterizedTest
    @CsvSource({"HEAP, ev, 1", "ROCKSDB, ev, 2", "HEAP, cdc, 2"})
    void expiresIdlePartition(BackendType backend, String table, int rankLimit) throws Exception {
        try (ClockedJob job =
                new ClockedJob(backend).startQuery(TOP_N.formatted("1h", table, rankLimit))) {
            job.insertRow(table, 1, "a", 90)
                    .drainAndAdvanceClock(ofMinutes(90))
                    .insertRow(table, 2, "a", 1);

            assertThat(job.collectChanges()).containsExactly("+I[a, 90]", "+I[a, 1]");
        }
    }

    @ParameterizedTest
    @EnumSource
    void expiresRowsOutsideTopNInActivePartition(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend).startQuery(TOP_N.formatted("1h", "cdc", 1))) {
            job.insertRow("cdc", 1, "a", 90).insertRow("cdc", 2, "a", 80);
            job.drainAndAdvanceClock(ofMinutes(50))
                    .insertRow("cdc", 3, "a", 1)
                    .drainAndAdvanceClock(ofMinutes(50))
                    .insertRow("cdc", 4, "a", 2);
            job.sendRow(RowKind.DELETE, "cdc", 1, "a", 90);

            assertThat(job.collectTable()).containsExactly("a, 2");
        }
    }

    @ParameterizedTest
    @EnumSource
    void expiresIdleDistinctValueOfActiveKey(BackendType backend) throws Exception {
        try (ClockedJob job = new ClockedJob(backend)) {
            job.startQuery("SELECT /*+ STATE_TTL('1h') */ k, COUNT(DISTINCT v) FROM ev GROUP BY k");
            job.insertRow("ev", 1, "a", 1)
                    .drainAndAdvanceClock(ofMinutes(50))
                    .insertRow("ev", 1, "a", 2);
            job.drainAndAdvanceClock(ofMinutes(50))
                    .insertRow("ev", 1, "a", 1)
                    .insertRow("ev", 1, "a", 2);

            assertThat(job.collectTable()).containsExactly("a, 3");
        }
    }

    /**
     * Stock Flink repeats a result at the sink only if the operator that absorbs the row has a TTL.
     */
    @ParameterizedTest
    @CsvSource({"0, 0, false", "1d, 0, true", "0, 16h, false", "1d, 16h, true"})
    void rateLimitsResendsOfUnchangedResult(
            String innerTtl, String outerTtl, boolean expectsResends) throws Exception {
        String query =
                "SELECT /*+ STATE_TTL('%s') */ m, COUNT(*) FROM"
                        + " (SELECT /*+ STATE_TTL('%s') */ k, MAX(v) m FROM ev GROUP BY k) GROUP BY m";
        try (ClockedJob job =
                new ClockedJob(BackendType.HEAP).startQuery(query.formatted(outerTtl, innerTtl))) {
            job.insertRow("ev", 1, "a", 9).drainAndAdvanceClock(ofHours(1));
            for (int i = 0; i < 20; i++) {
                job.insertRow("ev", 1, "a", 1).drainAndAdvanceClock(ofSeconds(1));
            }

            int resendCount = job.collectChanges().size() / 2;
            assertThat(resendCount).isBetween(expectsResends ? 1 : 0, expectsResends ? 3 : 0);
        }
    }

    @Test
    void usesFlinkTtlWhenRuntimeIsDisabled() throws Exception {
        try (ClockedJob job =
                new ClockedJob(BackendType.HEAP).setOption("scoped-ttl.runtime.enabled", "false")) {
            job.startQuery("SELECT /*+ STATE_TTL('1h') */ k, COUNT(DISTINCT v) FROM ev GROUP BY k");
            job.insertRow("ev", 1, "a", 1)
                    .drainAndAdvanceClock(ofMinutes(50))
                    .insertRow("ev", 1, "a", 1);
            job.drainAndAdvanceClock(ofMinutes(50)).insertRow("ev", 1, "a", 1);

            assertThat(job.collectTable()).containsExactly("a, 2");
        }
    }
}
