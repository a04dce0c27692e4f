// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.expiry;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Verifies that results stay correct and the output bounded when the keys far exceed the memory
 * budget.
 */
@Timeout(120)
class SmallBudgetIT {

    /**
     * Exceeds {@code table.exec.rank.topn-cache-size}, so that each row loads its partition from
     * state.
     */
    private static final int KEY_COUNT = 300;

    private static final String TOP_N =
            """
            SELECT k, v FROM (
              SELECT /*+ STATE_TTL('1h'%s) */ k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) rn FROM ev)
            WHERE rn <= 2\
            """;

    @AutoClose
    private final ClockedJob job =
            new ClockedJob(BackendType.ROCKSDB)
                    .withEventTime()
                    .setOption("scoped-ttl.rocksdb.cache-size", "0")
                    .setOption("table.exec.rank.topn-cache-size", "10");

    @Test
    void endsBatchOfLocalAggregateEarly() throws Exception {
        job.withMiniBatch(1000)
                .startQuery(
                        "SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ k, COUNT(*) FROM ev GROUP BY k")
                .setEventTime(ZERO);

        sendRowToEachKey(1);
        sendRowToEachKey(1);

        assertThat(job.collectTable()).hasSize(KEY_COUNT).allMatch(row -> row.endsWith(", 2"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ", EVENT_TIME"})
    void keepsConsumerOfEachTopNPartitionAlive(String option) throws Exception {
        job.startQuery(
                        "SELECT /*+ STATE_TTL('1h'%s) */ k, SUM(v) FROM (%s) GROUP BY k"
                                .formatted(option, TOP_N.formatted(option)))
                .setEventTime(ZERO);
        sendRowToEachKey(5);
        sendRowToEachKey(4);

        for (int minutes = 50; minutes <= 150; minutes += 50) {
            job.drainAndAdvanceClock(ofMinutes(50))
                    .setEventTime(ofMinutes(minutes))
                    .sendWatermark();
            sendRowToEachKey(0);
        }
        sendRowToEachKey(7);

        assertThat(job.collectTable()).hasSize(KEY_COUNT).allMatch(row -> row.endsWith(", 12"));
    }

    private void sendRowToEachKey(int value) {
        for (int key = 0; key < KEY_COUNT; key++) {
            job.insertRow("ev", 0, "k" + key, value);
        }
    }
}
