// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.advice;

import static io.scopedttl.cli.advice.TestJobs.createAggregateJob;
import static io.scopedttl.cli.advice.TestJobs.createReport;
import static io.scopedttl.cli.advice.TestJobs.createStats;
import static io.scopedttl.cli.advice.TestJobs.measureJob;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.report.Job;
import io.scopedttl.usage.OperatorStateStats;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class JobMeasurementTest {

    private final Job job = createAggregateJob("1d");
    private final OperatorStateStats stats = createStats("1d");

    @Test
    void matchesByUniqueLogicIfOperatorIdDiffers() {
        stats.operatorId = "other";
        assertThat(measureJob(job, stats).getMatchCount()).isEqualTo(1);
        assertThat(measureJob(job, stats).getDifferences()).isEmpty();
        assertThat(measureJob(job, stats, stats).getMatchCount()).isZero();
    }

    @Test
    void reportsMissingOperatorUnlessFinished() {
        assertThat(measureJob(job).getDifferences())
                .singleElement()
                .asString()
                .startsWith("GroupAggregate(id) at job.sql:2:1 is not in the running job");
        assertThat(new JobMeasurement(job, "j1", List.of(), Set.of("id1")).getDifferences())
                .isEmpty();
    }

    @Test
    void reportsAdditionalOperatorsAndTables() {
        stats.tables = List.of("orders", "users");
        assertThat(measureJob(job, stats, new OperatorStateStats()).getDifferences())
                .containsExactly(
                        "the running job has more stateful operators than the script",
                        "the running job has the table users, and the statement has not");
    }

    @Test
    void reportsDifferentRetentionAndOptions() {
        OperatorStateStats running = createStats("1h");
        running.refreshOnRead = true;
        assertThat(measureJob(job, running).getDifferences())
                .containsExactly(
                        "GroupAggregate(id) runs with REFRESH_ON_READ, unlike the script",
                        "GroupAggregate(id) runs with 1h, and has 1d in the script");
    }

    @Test
    void selectsStatementWithoutDifferencesUnlessAmbiguous() {
        JobMeasurement unique =
                JobMeasurement.findBestMatch(
                        createReport(createAggregateJob("1h"), job), "j1", List.of(stats));
        assertThat(unique.job).isSameAs(job);
        assertThat(unique.getDifferences()).isEmpty();
        JobMeasurement ambiguous =
                JobMeasurement.findBestMatch(createReport(job, job), "j1", List.of(stats));
        assertThat(ambiguous.getDifferences())
                .singleElement()
                .asString()
                .endsWith("cannot be told apart");
    }

    @Test
    void rejectsReportWithoutMeasuredOperators() {
        Path script = Path.of("job.sql");
        JobMeasurement.requireMeasuredOperators(createReport(job), script);
        assertThatThrownBy(() -> JobMeasurement.requireMeasuredOperators(createReport(), script))
                .hasMessageEndingWith("write INSERT INTO t /*+ STATE_TTL('0') */.");
    }
}
