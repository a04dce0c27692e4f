// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.launch.Pipes;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Job;
import io.scopedttl.report.Report;
import io.scopedttl.report.ReportDiff;
import io.scopedttl.report.Target;
import io.scopedttl.script.ScriptText;
import io.scopedttl.script.UserErrorException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code scoped-ttl diff}: compares two versions of a job. */
@Command(
        name = "diff",
        description =
                "Say whose retention changed, and whether a savepoint will still restore. Starts no job.",
        exitCodeOnExecutionException = OfflineOptions.EXIT_PLANNING_FAILED,
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {"0:No change.", "1:A change.", "2:A side could not be planned or read."})
@SuppressWarnings("NullAway.Init") // picocli injects the fields.
public final class DiffCommand implements Callable<Integer> {
    @Spec CommandSpec spec;
    @Mixin OfflineOptions options;

    @Option(
            names = "--old-flink",
            paramLabel = "RELEASE",
            converter = FlinkVersionOptions.VersionConverter.class,
            description = "The Flink of the old job, if that is another.")
    @Nullable String oldVersion;

    @Option(
            names = "--old-flink-home",
            paramLabel = "DIR",
            description = "The same, as an installed Flink.")
    @Nullable Path oldHome;

    @Option(
            names = "--backend",
            paramLabel = "BACKEND",
            description = "The state backend: hashmap, rocksdb or forst. Default: the new job's.")
    Target.@Nullable Backend backend;

    @Parameters(
            index = "0",
            paramLabel = "OLD",
            description =
                    "A SQL file, a directory of them, or a report from 'explain --format json'.")
    Path oldPath;

    @Parameters(index = "1", paramLabel = "NEW", description = "The same, of the new version.")
    Path newPath;

    @Override
    public Integer call() throws Exception {
        oldPath = Pipes.copyIfPipe(oldPath);
        newPath = Pipes.copyIfPipe(newPath);
        Optional<Report> savedOldReport = readSavedReport(oldPath);
        Optional<Report> savedNewReport = readSavedReport(newPath);
        FlinkVersionOptions selectedFlink = options.sessionOptions.flinkVersionOptions;
        FlinkVersionOptions oldFlink = FlinkVersionOptions.of(oldVersion, oldHome);
        // A script that is compared with a saved report is planned on that report's Flink version.
        FlinkVersionOptions flink =
                selectedFlink.isSpecified() || oldFlink.isSpecified()
                        ? selectedFlink
                        : savedOldReport
                                .or(() -> savedNewReport)
                                .map(DiffCommand::getFlinkVersionOptions)
                                .orElse(selectedFlink);
        Report oldReport =
                savedOldReport.isPresent()
                        ? savedOldReport.get()
                        : planScripts(oldPath, oldFlink.isSpecified() ? oldFlink : flink);
        Report newReport =
                savedNewReport.isPresent() ? savedNewReport.get() : planScripts(newPath, flink);
        Report combinedReport = Report.of(List.of(oldReport, newReport));
        boolean hasFailures =
                OfflineOptions.printFailures(combinedReport, spec.commandLine().getErr());
        if (hasFailures && !Files.isDirectory(oldPath) && !Files.isDirectory(newPath)) {
            return OfflineOptions.EXIT_PLANNING_FAILED;
        }
        ReportDiff diff = compareReports(oldReport, newReport);
        OutputOptions.printReport(
                hasFailures && !diff.hasChanges() ? "" : diff.toString(),
                spec.commandLine().getOut());
        return hasFailures
                ? OfflineOptions.EXIT_PLANNING_FAILED
                : diff.hasChanges() ? OfflineOptions.EXIT_CHANGES_OR_FINDINGS : 0;
    }

    private ReportDiff compareReports(Report oldReport, Report newReport) {
        boolean areDirectories = Files.isDirectory(oldPath) && Files.isDirectory(newPath);
        Function<Job, String> oldNames =
                job -> getScriptName(job.getPosition(), oldPath, areDirectories);
        Function<Job, String> newNames =
                job -> getScriptName(job.getPosition(), newPath, areDirectories);
        Set<String> failedScripts = new HashSet<>();
        for (Finding failure : oldReport.failures()) {
            failedScripts.add(getScriptName(failure.getPosition(), oldPath, areDirectories));
        }
        for (Finding failure : newReport.failures()) {
            failedScripts.add(getScriptName(failure.getPosition(), newPath, areDirectories));
        }
        Report oldJobs = excludeScripts(failedScripts, oldReport, oldNames);
        Report newJobs = excludeScripts(failedScripts, newReport, newNames);
        String flinkVersion = options.sessionOptions.flinkVersionOptions.version;
        return areDirectories
                ? ReportDiff.compareByScript(
                        oldJobs, oldNames, newJobs, newNames, flinkVersion, backend)
                : ReportDiff.compareReports(oldJobs, newJobs, flinkVersion, backend);
    }

    private static FlinkVersionOptions getFlinkVersionOptions(Report savedReport) {
        return FlinkVersionOptions.of(
                savedReport.jobs().stream()
                        .map(Job::getFlinkVersion)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .map(SupportedFlinkVersions::toPatchVersion)
                        .orElse(null),
                null);
    }

    /**
     * Returns the name by which old and new scripts are paired: the path relative to {@code
     * directory} if {@code byPath} is set, otherwise the file name, because a saved report does not
     * record its directory.
     */
    private static String getScriptName(SourcePosition position, Path directory, boolean byPath) {
        Path file = Path.of(String.valueOf(position.getFile()));
        return (byPath && file.startsWith(directory)
                        ? directory.relativize(file)
                        : file.getFileName())
                .toString();
    }

    /**
     * Returns {@code report} without the jobs of {@code scripts}. Otherwise a job that failed to
     * plan would be reported as removed.
     */
    private static Report excludeScripts(
            Set<String> scripts, Report report, Function<Job, String> names) {
        return new Report(
                report.jobs().stream().filter(job -> !scripts.contains(names.apply(job))).toList(),
                List.of(),
                report.getStubbedTables());
    }

    private static Optional<Report> readSavedReport(Path file) {
        String text = Files.isDirectory(file) ? "" : ScriptText.readFile(file).toString();
        try {
            return text.stripLeading().startsWith("{")
                    ? Optional.of(Report.fromJson(text))
                    : Optional.empty();
        } catch (IllegalArgumentException e) {
            throw new UserErrorException(file + ": " + e.getMessage());
        }
    }

    private Report planScripts(Path scripts, FlinkVersionOptions flink) throws Exception {
        ReportTask task = new ReportTask(options.createSettings(flink), scripts.toFile());
        return Report.fromJson(flink.executeTask(task, spec.commandLine().getErr()));
    }
}
