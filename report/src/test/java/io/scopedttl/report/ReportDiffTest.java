// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ReportDiffTest {

    @Test
    void ignoresOrderOfJobs() {
        Report previous = Report.of(List.of(createReport("a", "1h"), createReport("b", "2h")));
        Report current = Report.of(List.of(createReport("b", "2h"), createReport("a", "1h")));
        ReportDiff diff = ReportDiff.compareReports(previous, current, Target.DEFAULT);
        assertThat(diff.hasChanges()).isFalse();
        assertThat(diff).hasToString("No retention has changed, and savepoints fit as before.\n");
    }

    @Test
    void listsChangedRetention() {
        ReportDiff diff =
                ReportDiff.compareReports(
                        createReport("a", "1h"), createReport("a", "2h"), null, null);
        assertThat(diff.hasChanges()).isTrue();
        assertThat(diff.toString().lines())
                .containsExactly(
                        "Insert into a:",
                        "  GroupAggregate(k): 1h -> 2h (job.sql:2:1)",
                        "  On Flink 2.3 with hashmap, its savepoint restores.");
    }

    @Test
    void listsAddedAndRemovedOperators() {
        JobBuilder job = new JobBuilder();
        job.addSink("a", job.addJoin(job.addSource("t"), job.addSource("u")).withHint("2h"))
                .withoutState();
        assertThat(
                        ReportDiff.compareReports(
                                        createReport("a", "1h"), job.buildReport(), null, null)
                                .toString())
                .contains(
                        "GroupAggregate(k): removed, had 1h",
                        "Join(k): added, with 2h and 2h (job.sql:3:1)",
                        "will not restore:");
    }

    @Test
    void neverMatchesJobsOfDifferentScripts() {
        Report report = createReport("a", "1h");
        assertThat(
                        ReportDiff.compareByScript(
                                        report, _ -> "old.sql", report, _ -> "new.sql", null, null)
                                .toString()
                                .lines())
                .containsExactly(
                        "new.sql: Added: insert into a", "old.sql: Removed: insert into a");
    }

    @Test
    void rejectsTargetVersionThatDidNotPlanNewJob() {
        Report report = createReport("a", "1h");
        ReportDiff diff =
                ReportDiff.compareReports(
                        report, report, Target.of("1.20.3", Target.Backend.ROCKSDB));
        assertThat(diff.hasChanges()).isFalse();
        assertThat(diff.toString())
                .contains(
                        "On Flink 1.20 with rocksdb, its savepoint may not restore as meant:",
                        "plan it with Flink 1.20");
    }

    @Test
    void treatsDowngradeButNotUpgradeAsChange() {
        Report older = new JobBuilder().withEnvironment("1.20", "hashmap").buildReport();
        Report newer = new JobBuilder().buildReport();
        ReportDiff upgrade = ReportDiff.compareReports(older, newer, null, null);
        assertThat(upgrade.hasChanges()).isFalse();
        assertThat(upgrade.toString())
                .contains(
                        "From Flink 1.20 with hashmap to Flink 2.3 with hashmap, its savepoint restores.");
        assertThat(ReportDiff.compareReports(newer, older, null, null).hasChanges()).isTrue();
    }

    static Report createReport(String sinkTable, String retention) {
        JobBuilder job = new JobBuilder();
        job.addSink(sinkTable, job.addAggregate(job.addSource("t")).withHint(retention))
                .withoutState();
        return job.buildReport();
    }
}
