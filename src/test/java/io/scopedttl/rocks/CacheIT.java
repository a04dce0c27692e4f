// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.rocks;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Tests the cache in front of RocksDB through its metrics. */
@Timeout(120)
class CacheIT {
    private static final String COUNT_QUERY =
            "SELECT /*+ STATE_TTL('1h') */ k, COUNT(*) n FROM ev GROUP BY k";
    private static final int KEY_COUNT = 20_000;

    @Test
    void readsRestoredKeyFromDatabaseOnce(@TempDir Path savepoints) throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.ROCKSDB).startQuery(COUNT_QUERY)) {
            job.insertRow("ev", 0, "a", 0).stopWithSavepoint(savepoints).startQuery(COUNT_QUERY);
            for (int i = 0; i < 100; i++) {
                job.insertRow("ev", i, "a", 0);
            }
            assertThat(job.collectTable()).containsExactly("a, 101");
            assertThat(job.getMetricSum("cacheMisses")).isOne();
            assertThat(job.getMetricSum("cacheHits")).isGreaterThanOrEqualTo(99);
        }
    }

    @Test
    void skipsDatabaseReadForMostNewKeys() throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.ROCKSDB).startQuery(COUNT_QUERY)) {
            assertThat(sendNewKeys(job).getMetricSum("cacheMisses")).isLessThan(KEY_COUNT / 2);
        }
    }

    @Test
    void sharesSlotBudgetBetweenCachesAndSamples() throws Exception {
        int budgetBytes = 1 << 20;
        try (ClockedJob job = new ClockedJob(BackendType.ROCKSDB)) {
            job.setOption("scoped-ttl.rocksdb.cache-size", budgetBytes + " b")
                    .startQuery(
                            "SELECT /*+ STATE_TTL('1h') */ c.k FROM ("
                                    + COUNT_QUERY
                                    + ") c JOIN (SELECT DISTINCT id, k FROM ev) e ON c.k = e.k");
            sendNewKeys(job);
            // Wait until the samples have grown, their statistics are published, and the caches
            // have shrunk to fit the budget.
            while (job.getStateStats().stream()
                            .anyMatch(usage -> usage.parts.get(0).entries < KEY_COUNT / 2)
                    || getUsedBytes(job) > budgetBytes) {
                Thread.sleep(100);
            }

            assertThat(job.getMetricSum("sampleBytes")).isGreaterThan(budgetBytes / 10);
            assertThat(getUsedBytes(job)).isGreaterThan(budgetBytes / 2);
        }
    }

    private static ClockedJob sendNewKeys(ClockedJob job) {
        for (int i = 0; i < KEY_COUNT; i++) {
            job.insertRow("ev", i, "k" + i, 0);
        }
        return job;
    }

    private static long getUsedBytes(ClockedJob job) throws Exception {
        return job.getMetricSum("cacheBytes") + job.getMetricSum("sampleBytes");
    }
}
