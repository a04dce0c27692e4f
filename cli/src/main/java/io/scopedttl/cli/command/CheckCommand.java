// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.format.FindingsSarif;
import io.scopedttl.cli.format.FindingsText;
import io.scopedttl.fix.FileChangeWriter;
import io.scopedttl.offline.FixResult;
import io.scopedttl.offline.ScriptChecker;
import io.scopedttl.offline.ScriptFixer;
import io.scopedttl.parser.DurationParser;
import io.scopedttl.report.Check;
import io.scopedttl.report.CheckRegistry;
import io.scopedttl.report.Report;
import io.scopedttl.report.ReportText;
import io.scopedttl.report.StubbedTable;
import io.scopedttl.report.check.NotPlannedCheck;
import io.scopedttl.runtime.Retention;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;
import picocli.CommandLine.TypeConversionException;

/** {@code scoped-ttl check}: prints the findings of scripts. */
@Command(
        name = "check",
        description =
                "Find retentions that will give wrong results, grow for ever or have no effect. Starts no job.",
        exitCodeOnExecutionException = OfflineOptions.EXIT_PLANNING_FAILED,
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:No findings, or none after --fix.",
            "1:Findings.",
            "2:A statement could not be planned, or the report or the edits not written."
        })
@SuppressWarnings("NullAway.Init") // picocli injects the fields.
public final class CheckCommand implements Callable<Integer> {
    enum Format {
        TEXT,
        JSON,
        SARIF,
        GITHUB
    }

    @Spec CommandSpec spec;
    @Mixin OfflineOptions options;

    @Option(
            names = {"-f", "--format"},
            paramLabel = "FORMAT",
            description =
                    "text, json, sarif or github. Default: as the output file is named, or text.")
    @Nullable Format format;

    @Mixin OutputOptions output;
    @Mixin EditOptions editOptions;

    @Option(
            names = "--ignore",
            split = ",",
            paramLabel = "CODE",
            converter = FindingCodeConverter.class,
            completionCandidates = FindingCodeConverter.class,
            description = "Findings to leave out, of: ${COMPLETION-CANDIDATES}.")
    List<Check> ignoredCodes = new ArrayList<>();

    @Option(
            names = "--max-retention",
            paramLabel = "DURATION",
            converter = MaxRetentionConverter.class,
            description = "Report each longer retention, never included. For example 7d.")
    Duration maxRetention = Duration.ZERO;

    @Parameters(
            arity = "1..*",
            paramLabel = "SCRIPT",
            description = "SQL files in UTF-8, or directories of them. Each is planned by itself.")
    List<Path> paths;

    /** Parses a duration with the syntax and limits of a hint's duration. */
    static final class MaxRetentionConverter implements ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            try {
                return Retention.of(DurationParser.parse(text)).getTtl();
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(
                        "'" + text + "' is not a retention: " + e.getMessage());
            }
        }
    }

    /** Parses a finding code, and lists the codes that {@code --ignore} accepts. */
    static final class FindingCodeConverter implements ITypeConverter<Check>, Iterable<String> {
        @Override
        public Check convert(String text) {
            try {
                return CheckRegistry.parseCode(text);
            } catch (IllegalArgumentException e) {
                throw new TypeConversionException(e.getMessage());
            }
        }

        @Override
        public Iterator<String> iterator() {
            return CheckRegistry.getSuppressibleChecks().stream().map(String::valueOf).iterator();
        }
    }

    @Override
    public Integer call() throws IOException {
        PrintWriter err = spec.commandLine().getErr();
        editOptions.validateOptions(spec.commandLine());
        PlannerSettings settings = options.createSettings();
        List<Path> scripts = settings.findScripts(paths);
        output.rejectInputOverwrite(scripts, options.initialScripts, options.sessionOptions);
        UnaryOperator<Report> policy =
                planned -> planned.withMaximum(maxRetention).withoutFindings(ignoredCodes);
        BiConsumer<Path, Report> stubPrinter =
                (script, report) -> printUnknownStubs(script, report, err);
        if (!editOptions.isSpecified()) {
            ScriptChecker checker = new ScriptChecker(settings.createPlanner(), policy);
            return printFindings(checker.checkScripts(scripts, stubPrinter), err);
        }
        FixResult result =
                new ScriptFixer(settings.createPlanner(), policy)
                        .computeFixes(scripts, stubPrinter);
        result.getVariableErrors().forEach(error -> EditOptions.printMessage(error, err));
        return editOptions.printsPatch ? printPatch(result, err) : writeFixes(result, err);
    }

    /** Prints the patch, and returns the exit code for the unedited scripts. */
    private int printPatch(FixResult result, PrintWriter err) throws IOException {
        Report originalReport = result.getReports().getFirst();
        err.append(FindingsText.formatForTerminal(originalReport.findings())).flush();
        if (!originalReport.failures().isEmpty()) {
            return OfflineOptions.EXIT_PLANNING_FAILED;
        }
        EditOptions.printPatch(result.getChanges(), output, spec.commandLine());
        return originalReport.findings().isEmpty() ? 0 : OfflineOptions.EXIT_CHANGES_OR_FINDINGS;
    }

    private int writeFixes(FixResult result, PrintWriter err) {
        EditOptions.writeChanges(result.getChanges(), err);
        err.append(FindingsText.formatAsFixed(result.getFixedFindings())).flush();
        int exitCode = printFindings(result.getFinalReport(), err);
        if (exitCode == OfflineOptions.EXIT_PLANNING_FAILED) {
            err.println(FileChangeWriter.NO_CHANGE_MESSAGE);
        }
        return exitCode;
    }

    /** Prints the findings of {@code combinedReport}, and returns the exit code for them. */
    private int printFindings(Report combinedReport, PrintWriter err) {
        boolean hasFailures = OfflineOptions.printFailures(combinedReport, err);
        output.writeReport(formatReport(combinedReport), spec.commandLine().getOut());
        return hasFailures
                ? OfflineOptions.EXIT_PLANNING_FAILED
                : combinedReport.findings().isEmpty() ? 0 : OfflineOptions.EXIT_CHANGES_OR_FINDINGS;
    }

    private static void printUnknownStubs(Path script, Report report, PrintWriter err) {
        for (StubbedTable stub : report.getStubbedTables()) {
            if (!stub.isChangelogModeKnown()) {
                String note = script + ": note: planned with a stand-in for " + stub;
                err.println(ReportText.replaceControlCharacters(note));
            }
        }
    }

    private String formatReport(Report report) {
        return switch (output.resolveFormat(format, Format.TEXT)) {
            case JSON -> report.toJson();
            case SARIF -> FindingsSarif.formatFindings(report.findings());
            case GITHUB -> FindingsText.formatForGithub(report.findings());
            case TEXT ->
                    FindingsText.formatForTerminal(
                            report.withoutFindings(List.of(new NotPlannedCheck())).findings());
        };
    }
}
