// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.advice.JobMeasurement;
import io.scopedttl.cli.advice.RetentionRecommendations;
import io.scopedttl.cli.format.RecommendationsText;
import io.scopedttl.cli.html.ReportHtml;
import io.scopedttl.fix.FixPlanner;
import io.scopedttl.fix.ScriptBuffers;
import io.scopedttl.offline.OfflinePlanner;
import io.scopedttl.report.Report;
import io.scopedttl.report.ReportJson;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;

/** Computes the recommendations and edits for measured jobs, and renders them in {@code format}. */
record AdviceRenderer(ReportFormat format, double maxMissRatio) implements Serializable {
    /** {@code planner} must read its scripts from {@code buffers}, which receive the edits. */
    AdviceResult renderAdvice(
            Report report,
            List<JobMeasurement> measurements,
            OfflinePlanner planner,
            ScriptBuffers buffers,
            Path script) {
        List<Path> scripts = List.of(script);
        RetentionRecommendations recommendations =
                new RetentionRecommendations(report, measurements, maxMissRatio);
        recommendations.addEdits(changes ->
                FixPlanner.planRetentionChanges(
                        changes, planner.readScripts(scripts), planner::planScripts));
        String text =
                switch (format) {
                    case HTML ->
                            ReportHtml.renderPage(
                                    recommendations, planner.prependInitialScripts(scripts));
                    case JSON -> ReportJson.toVersionedJson(recommendations);
                    case TEXT -> RecommendationsText.formatRecommendations(recommendations);
                };
        return AdviceResult.of(text, recommendations.edits, buffers);
    }
}
