// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import static io.scopedttl.cli.advice.TestJobs.createAggregateJob;
import static io.scopedttl.cli.advice.TestJobs.createStats;
import static io.scopedttl.cli.advice.TestJobs.measureJob;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.usage.OperatorStateStats;
import org.junit.jupiter.api.Test;

class JobStateStatsTest {

    @Test
    void warnsOfRestoreStalledWatermarkAndFutureTimestamps() {
        OperatorStateStats stats = createStats("1d");
        JobMeasurement measurement = measureJob(createAggregateJob("1d"), stats);
        assertThat(new JobStateStats(measurement, 0.001).warnings).isEmpty();
        stats.restored = true;
        stats.stalled = true;
        stats.badTimestamps = 1;
        assertThat(new JobStateStats(measurement, 0.001).warnings)
                .satisfiesExactly(
                        warning -> assertThat(warning).contains("savepoint"),
                        warning -> assertThat(warning).contains("is stalled"),
                        warning -> assertThat(warning).contains("1 timestamps from the future"));
    }

    @Test
    void warnsOfFinishedOperator() {
        JobStateStats stats = new JobStateStats(measureJob(createAggregateJob("1d")), 0.001);
        assertThat(stats.usageRows).isEmpty();
        assertThat(stats.warnings)
                .containsExactly(
                        "GroupAggregate(id) at job.sql:2:1 has finished, and is not measured.");
    }
}
