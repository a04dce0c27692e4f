// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.html;

import static io.scopedttl.cli.advice.TestJobs.createAggregateJob;
import static io.scopedttl.cli.advice.TestJobs.createRecommendations;
import static io.scopedttl.cli.advice.TestJobs.createReport;
import static io.scopedttl.cli.advice.TestJobs.createStats;
import static io.scopedttl.cli.advice.TestJobs.measureJob;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.cli.advice.JobMeasurement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportHtmlTest {
    @TempDir Path directory;

    @Test
    void escapesSqlAndOmitsConnectorOptions() throws IOException {
        Path script =
                Files.writeString(
                        directory.resolve("job.sql"),
                        "CREATE TABLE `<b>` (a INT) WITH ('k' = 'private-value');");
        assertThat(
                        ReportHtml.renderPage(
                                createReport(), List.of(script, directory.resolve("missing.sql"))))
                .contains("`&lt;b&gt;`", "No statement starts a job.")
                .doesNotContain("private-value", "missing.sql");
    }

    @Test
    void rendersRecommendationsBeforeJobGraph() {
        JobMeasurement measurement = measureJob(createAggregateJob("1d"), createStats("1d"));
        assertThat(ReportHtml.renderPage(createRecommendations(measurement), List.of()))
                .containsSubsequence(
                        "<section class=\"advice\">", "Write '10min'", "<svg", "data-id=\"1\"");
        assertThat(ReportHtml.renderPage(createReport(measurement.job), List.of()))
                .contains("data-id=\"1\"")
                .doesNotContain("<section class=\"advice\">");
    }
}
