// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import io.scopedttl.planner.fragment.FragmentedPlan;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Job;
import io.scopedttl.report.Report;
import io.scopedttl.report.ReportText;
import io.scopedttl.spi.ScopedPlanner;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.graph.StreamGraph;

/**
 * The planners' entry point to reports: for the Java API and scripts, for EXPLAIN, and for the log.
 */
public final class PlanReports {
    private PlanReports() {}

    /**
     * Returns the report of {@code plan}. See {@link ScopedPlanner#createReport} for the two
     * functions.
     */
    public static Report createStreamingReport(
            FragmentedPlan plan,
            StreamGraph streamGraph,
            UnaryOperator<SourcePosition> positionMapper,
            UnaryOperator<String> redactor,
            ReadableConfig sessionConfig) {
        return ReportBuilder.buildReport(
                plan,
                positionMapper,
                redactor,
                OperatorSignatureBuilder.fromStreamGraph(streamGraph, sessionConfig),
                sessionConfig);
    }

    public static Report createBatchReport(SourcePosition statement) {
        return new Report(List.of(Job.createBatchJob(statement)), List.of(), List.of());
    }

    public static String formatExplainSection(FragmentedPlan plan, ReadableConfig sessionConfig) {
        return ReportText.formatExplainSection(
                createReportWithoutSignatures(plan, sessionConfig).jobs().get(0));
    }

    public static void logFindings(FragmentedPlan plan, ReadableConfig sessionConfig) {
        FindingLog.logFindings(() -> createReportWithoutSignatures(plan, sessionConfig).findings());
    }

    private static Report createReportWithoutSignatures(
            FragmentedPlan plan, ReadableConfig sessionConfig) {
        return ReportBuilder.buildReport(
                plan,
                ScopedPlanner.NO_FILE_POSITION_MAPPER,
                UnaryOperator.identity(),
                OperatorSignatureBuilder.UNKNOWN,
                sessionConfig);
    }
}
