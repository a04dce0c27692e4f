// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.html.ReportHtml;
import io.scopedttl.offline.OfflinePlanner;
import io.scopedttl.report.Report;
import io.scopedttl.script.UserErrorException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code scoped-ttl explain}: prints the report of a script. */
@Command(
        name = "explain",
        description =
                "Show each piece of state of a script, its retention, and where that comes from. Starts no job.",
        exitCodeOnExecutionException = OfflineOptions.EXIT_PLANNING_FAILED,
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:All was planned.",
            "2:A statement could not be planned, or the report not written."
        })
@SuppressWarnings("NullAway.Init") // picocli injects the fields.
public final class ExplainCommand implements Callable<Integer> {
    @Spec CommandSpec spec;
    @Mixin OfflineOptions options;

    @Option(
            names = {"-f", "--format"},
            paramLabel = "FORMAT",
            description = "text, json or html. Default: as the output file is named, or text.")
    @Nullable ReportFormat format;

    @Mixin OutputOptions output;

    @Parameters(
            arity = "1..*",
            paramLabel = "SCRIPT",
            description = "SQL files in UTF-8, or directories of them. Each is planned by itself.")
    List<Path> paths;

    @Override
    public Integer call() throws IOException {
        PlannerSettings settings = options.createSettings();
        List<Path> scripts = settings.findScripts(paths);
        output.rejectInputOverwrite(scripts, options.initialScripts, options.sessionOptions);
        OfflinePlanner planner = settings.createPlanner();
        Report report = planner.createReportWithFailures(scripts);
        boolean hasFailures = OfflineOptions.printFailures(report, spec.commandLine().getErr());
        ReportFormat outputFormat = output.resolveFormat(format, ReportFormat.TEXT);
        if (hasFailures && outputFormat == ReportFormat.JSON && output.file != null) {
            throw new UserErrorException(
                    output.file + ": Not written, as a saved report has to be whole.");
        }
        output.writeReport(
                switch (outputFormat) {
                    case HTML ->
                            ReportHtml.renderPage(report, planner.prependInitialScripts(scripts));
                    case JSON -> report.toJson();
                    case TEXT -> report.toString();
                },
                spec.commandLine().getOut());
        return hasFailures ? OfflineOptions.EXIT_PLANNING_FAILED : 0;
    }
}
