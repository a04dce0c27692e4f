// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.tuning;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.runtime.Retention;
import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Verifies that the sample of a running operator uses less than 1 MB, regardless of the key count.
 */
class SampleMemoryIT {
    @ParameterizedTest
    @EnumSource
    void usesSameMemoryForTenTimesMoreKeys(PredictionsIT.Query query, @TempDir Path directory)
            throws Exception {
        try (ClockedJob job =
                new ClockedJob(BackendType.HEAP)
                        .setOption("execution.checkpointing.dir", directory.toUri().toString())) {
            job.startInsert(
                    "CREATE TABLE s (a INT%s) WITH ('connector' = 'blackhole')"
                            .formatted(query == PredictionsIT.Query.AGGREGATE ? ", b BIGINT" : ""),
                    "INSERT INTO s " + query.formatSql(Retention.parse("1h")));
            List<Long> sampleSizes = new ArrayList<>();
            for (int keyCount : List.of(25_000, 250_000)) {
                IntStream.range(0, keyCount).forEach(key -> job.insertRow("ev", key, "", key));
                job.collectChanges();
                // Wait for the next statistics snapshot.
                while (job.getStateStats().get(0).parts.get(0).entries < keyCount * 0.9) {
                    Thread.sleep(100);
                }
                sampleSizes.add(job.getMetricSum("sampleBytes"));
            }

            assertThat(sampleSizes.get(1))
                    .isEqualTo(sampleSizes.get(0))
                    .isBetween(300_000L, 1_000_000L);
        }
    }
}
