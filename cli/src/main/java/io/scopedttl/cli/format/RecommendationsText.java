// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.format;

import static java.util.stream.Collectors.joining;

import io.scopedttl.cli.advice.JobStateStats;
import io.scopedttl.cli.advice.MissRatioCurve;
import io.scopedttl.cli.advice.NumberFormats;
import io.scopedttl.cli.advice.RetentionRecommendations;
import io.scopedttl.cli.advice.ScopeRecommendation;
import io.scopedttl.cli.advice.StateUsageRow;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.ReportText;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import org.apache.commons.lang3.StringUtils;

/** Formats retention recommendations as plain text. */
public final class RecommendationsText {
    private static final int CONTEXT_ROWS = 4;

    private RecommendationsText() {}

    public static String formatRecommendations(RetentionRecommendations recommendations) {
        List<String> lines = new ArrayList<>();
        for (JobStateStats job : recommendations.jobs) {
            lines.add(job.position + ": " + job.name + ", " + formatObservation(job));
            ReportText.addTable(createTable(job), lines);
            job.warnings.forEach(warning -> lines.add("  " + warning));
            lines.add("");
        }
        for (ScopeRecommendation scope : recommendations.scopes) {
            lines.add(StringUtils.capitalize(scope.scopeDescription) + ", now " + scope.retention);
            ReportText.addTable(createTable(scope), lines);
            lines.add("  " + scope.getExplanation());
            lines.add("");
        }
        if (!recommendations.edits.isEmpty()) {
            lines.add("Edits, which belong together:");
        }
        recommendations.edits.forEach(
                edit -> lines.add("  " + StringUtils.normalizeSpace(edit.toString())));
        return lines.stream()
                        .map(ReportText::replaceControlCharacters)
                        .collect(joining("\n"))
                        .strip()
                + "\n";
    }

    public static String formatObservation(JobStateStats job) {
        return "job "
                + job.jobId
                + ", watched for "
                + NumberFormats.formatDuration(job.observedMillis)
                + (job.eventTime ? " of event time" : "")
                + (job.observedProcessingMillis == null
                        ? ""
                        : " and "
                                + NumberFormats.formatDuration(job.observedProcessingMillis)
                                + " of processing time");
    }

    /**
     * Returns the statistics table of {@code job}, header row first. Estimates are prefixed with a
     * tilde.
     */
    public static List<List<String>> createTable(JobStateStats job) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(
                List.of(
                        "line",
                        "state",
                        "retention",
                        "entries",
                        "size",
                        "returned after expiry",
                        "lost retractions",
                        "longest idle",
                        "needs"));
        for (StateUsageRow usageRow : job.usageRows) {
            LongFunction<String> countFormatter =
                    number ->
                            (usageRow.exact || number == 0 ? "" : "~")
                                    + NumberFormats.formatCount(number);
            SourcePosition position = usageRow.position;
            boolean isInJobFile = Objects.equals(position.getFile(), job.position.getFile());
            rows.add(
                    List.of(
                            (isInJobFile ? "" : position.getFile() + ":") + position.getLine(),
                            usageRow.stateName + ": " + usageRow.unit,
                            usageRow.retention.toString(),
                            countFormatter.apply(usageRow.entryCount),
                            NumberFormats.formatBytes(usageRow.sizeBytes),
                            countFormatter.apply(usageRow.expiredReaccessCount),
                            countFormatter.apply(usageRow.lostRetractionCount),
                            usageRow.reaccessCount == 0
                                    ? "-"
                                    : NumberFormats.formatDuration(usageRow.maxIdleMillis),
                            Objects.toString(usageRow.requiredRetention, "?")));
        }
        return rows;
    }

    /** Returns the table of the candidate retentions around the focus of {@code scope}. */
    public static List<List<String>> createTable(ScopeRecommendation scope) {
        List<MissRatioCurve.Point> points = scope.curve.points;

        int testedCount = (int) points.stream().filter(point -> point.tested).count();
        int centerIndex = Math.min(testedCount, scope.getFocusIndex());
        int end = Math.min(points.size(), Math.min(testedCount, centerIndex + CONTEXT_ROWS) + 1);
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("retention", "returns missed", "entries", "size", ""));
        for (MissRatioCurve.Point point :
                points.subList(Math.max(0, end - 2 * CONTEXT_ROWS - 1), end)) {
            rows.add(
                    List.of(
                            point.retention.toString(),
                            NumberFormats.formatPercent(point.missRatio),
                            NumberFormats.formatCount(point.entryCount),
                            NumberFormats.formatBytes(point.sizeBytes),
                            point.tested ? "" : "not tested yet"));
        }
        return rows;
    }
}
