// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static io.scopedttl.report.JobBuilder.atLine;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.position.SourcePosition;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReportTextTest {
    private final JobBuilder job = new JobBuilder();

    @Test
    void alignsStatesOfEachFragment() {
        var join =
                job.addJoin(job.addSource("a"), job.addSource("long"))
                        .withHint("1h")
                        .withOrigin(1, State.Origin.KEYED_HINT, "30min");
        job.addOperator("WindowAggregate", OperatorCategory.CLEANS_UP_BY_TIME, join).withoutState();
        assertThat(job.buildReport().toString().lines())
                .containsExactly(
                        "job.sql:1:1: query, on Flink 2.3 with hashmap",
                        "  Fragment 1h: hint at job.sql:3:8; updating output",
                        "    Join, input 1 of a     line 3  key k  1h     hint at job.sql:3:8",
                        "    Join, input 2 of long  line 3  key k  30min  Flink's keyed hint",
                        "  WindowAggregate at job.sql:4:1 cleans up by time");
    }

    @Test
    void describesReportsWithoutState() {
        job.addSource("t");
        assertThat(job.buildReport().toString()).endsWith("  No operator keeps idle state.\n");
        assertThat(Report.of(List.of())).hasToString("No statement starts a job.\n");
        assertThat(
                        new Report(
                                List.of(Job.createBatchJob(SourcePosition.UNKNOWN)),
                                List.of(),
                                List.of()))
                .hasToString("batch job\n  Batch mode ignores hints.\n");
    }

    @Test
    void listsStubsAndFindingsOnceWithoutControlCharacters() {
        Report report =
                new Report(
                        List.of(),
                        List.of(new Finding(new OverMaximumCheck(), atLine(1), "a\u001Bb")),
                        List.of(new StubbedTable("t", "custom", false)));
        assertThat(Report.of(List.of(report, report)).toString().lines())
                .containsExactly(
                        "No statement starts a job.",
                        "Planned with stand-ins for:",
                        "  t (custom, unknown: its changelog mode is a guess)",
                        "",
                        "job.sql:1:1: error: a\uFFFDb [over-maximum]");
    }

    @Test
    void formatsExplainSection() {
        var source = job.addSource("t");
        assertThat(ReportText.formatExplainSection(job.buildJob()).lines())
                .containsExactly("== State Retention ==", "No operator keeps idle state.");
        job.addAggregate(source).withHint("1h");
        assertThat(ReportText.formatExplainSection(job.buildJob()).lines())
                .containsExactly(
                        "== State Retention ==",
                        "Fragment 1h: hint at job.sql:2:8",
                        "  GroupAggregate(key=[k]) ttl=[1h] own");
    }
}
