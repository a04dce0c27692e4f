// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.advice.JobMeasurement;
import io.scopedttl.cli.cluster.Cluster;
import io.scopedttl.cli.cluster.ClusterSession;
import io.scopedttl.cli.cluster.Console;
import io.scopedttl.cli.cluster.EmbeddedCluster;
import io.scopedttl.cli.cluster.ExistingCluster;
import io.scopedttl.cli.cluster.JobTracker;
import io.scopedttl.cli.launch.FlinkDistribution;
import io.scopedttl.cli.launch.StopSignalHandler;
import io.scopedttl.cli.metrics.ExpiryReporter;
import io.scopedttl.cli.rest.ClusterAddress;
import io.scopedttl.fix.ScriptBuffers;
import io.scopedttl.offline.OfflinePlanner;
import io.scopedttl.report.Job;
import io.scopedttl.report.Report;
import io.scopedttl.script.ErrorFormatter;
import io.scopedttl.script.Script;
import io.scopedttl.script.ScriptExecutor;
import io.scopedttl.script.ScriptPaths;
import io.scopedttl.script.SecretRedactor;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.fs.FileSystem;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** {@code scoped-ttl run}: runs a script until its jobs end, one fails, or the user stops it. */
@Command(
        name = "run",
        description = "Run a Flink SQL script on an embedded Flink or an existing cluster.",
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {
            "0:All ran to its end.",
            "1:A statement or a job failed.",
            "2:The command line is wrong.",
            "130:Ctrl-C cancelled the jobs."
        })
@SuppressWarnings("NullAway.Init") // picocli injects the fields.
public final class RunCommand implements Callable<Integer> {
    @Spec CommandSpec spec;
    @Mixin SessionOptions options;

    @Option(
            names = {"-i", "--init"},
            paramLabel = "SCRIPT",
            description = "A script that runs first, in the same session. May be repeated.")
    List<Path> initialScripts = new ArrayList<>();

    @Option(
            names = "--cluster",
            paramLabel = "ADDRESS",
            converter = ClusterAddress.Converter.class,
            description = "The REST address of a session cluster to submit to: HOST:PORT or a URL.")
    @Nullable ClusterAddress restAddress;

    @Option(
            names = "--advise",
            description =
                    "At the end, show what each line holds and has lost, and propose retentions.")
    boolean advises;

    @Mixin AdviceOptions adviceOptions;

    @Parameters(paramLabel = "SCRIPT", description = "The SQL file, in UTF-8.")
    Path file;

    @Override
    public Integer call() {
        Map<String, String> variables = options.loadVariables();
        ScriptBuffers buffers = new ScriptBuffers();
        List<Script> scripts =
                ScriptPaths.listSessionScripts(initialScripts, file).stream()
                        .map(path -> buffers.readScript(path).withVariables(variables))
                        .map(Script::parseForExecution)
                        .toList();
        SecretRedactor secrets =
                SecretRedactor.collectSecrets(scripts, options.getAllFlinkOptions(), variables);
        CommandLine command = spec.commandLine();
        Console console = new Console(command.getOut(), command.getErr(), secrets);
        ExpiryReporter metrics = new ExpiryReporter();
        if (!advises
                && Stream.of("--max-miss", "--format", "--output", "--fix", "--diff")
                        .anyMatch(command.getParseResult()::hasMatchedOption)) {
            throw new ParameterException(
                    command, "--max-miss, --format, --output, --fix and --diff go with --advise.");
        } else if (advises && restAddress != null) {
            throw new ParameterException(
                    command,
                    "--advise is for a local run. For a job on a cluster, use scoped-ttl advise.");
        }
        adviceOptions.editOptions.validateOptions(command);
        try {
            return advises
                    ? runAndAdvise(scripts, buffers, console, metrics)
                    : runScripts(scripts, console, metrics);
        } catch (Exception e) {
            console.printError(ErrorFormatter.formatFailure(e, secrets));
            return ExitCode.SOFTWARE;
        }
    }

    private int runAndAdvise(
            List<Script> scripts, ScriptBuffers buffers, Console console, ExpiryReporter metrics)
            throws Exception {
        // Validate and plan before running, so that a long run does not end in an avoidable error.
        adviceOptions.output.rejectInputOverwrite(List.of(file), initialScripts, options);
        OfflinePlanner planner =
                options.createSettings(options.flinkVersionOptions, initialScripts)
                        .createPlanner()
                        .withScriptReader(buffers::readScript);
        Report report = planner.createReport(file);
        JobMeasurement.requireMeasuredOperators(report, file);
        int exitCode = runScripts(scripts, console, metrics);
        List<JobMeasurement> measurements = matchJobs(report, metrics, console);
        if (exitCode == ExitCode.OK) {
            measurements.forEach(JobMeasurement::markAsReplay);
        }
        AdviceResult advice =
                adviceOptions
                        .createRenderer()
                        .renderAdvice(report, measurements, planner, buffers, file);
        adviceOptions.writeAdvice(advice, spec.commandLine());
        return exitCode;
    }

    /** Returns the measurements of the executed jobs, in the order of their statements. */
    private static List<JobMeasurement> matchJobs(
            Report report, ExpiryReporter metrics, Console console) {
        Map<Job, JobMeasurement> measurements = new IdentityHashMap<>();
        for (var stats : metrics.getStatsByJob().entrySet()) {
            String jobId = stats.getKey();
            JobMeasurement match = JobMeasurement.findBestMatch(report, jobId, stats.getValue());
            if (!match.getDifferences().isEmpty()
                    || measurements.putIfAbsent(match.job, match) != null) {
                console.printProgress(
                        "No advice for job "
                                + jobId
                                + ": it cannot be told which statement is its own.");
            }
        }
        return report.jobs().stream().map(measurements::get).filter(Objects::nonNull).toList();
    }

    private Cluster createCluster(ExpiryReporter metrics) throws Exception {
        return restAddress == null
                ? new EmbeddedCluster(options.flinkOptions, metrics)
                : new ExistingCluster(restAddress, options.flinkOptions);
    }

    private ClusterSession createSession(Cluster cluster, JobTracker jobs, Console console)
            throws Exception {
        Configuration configuration =
                cluster.createClientConfiguration(
                        FlinkDistribution.loadOptions(options.flinkVersionOptions.home));
        return ClusterSession.of(configuration, options.jars, jobs, console.resultPrinter);
    }

    private int runScripts(List<Script> scripts, Console console, ExpiryReporter metrics)
            throws Exception {
        FileSystem.initialize(Configuration.fromMap(options.getAllFlinkOptions()), null);
        try (StopSignalHandler signals = new StopSignalHandler();
                Cluster cluster = createCluster(metrics);
                JobTracker jobs = new JobTracker(console);
                ScriptExecutor executor =
                        new ScriptExecutor(
                                createSession(cluster, jobs, console), console::printProgress)) {
            // Run on a separate thread, so that this thread can return while an unbounded statement
            // is still executing.
            CompletableFuture<Void> completion =
                    CompletableFuture.runAsync(
                            () -> {
                                executor.executeScripts(scripts);
                                jobs.awaitTermination();
                            },
                            task -> new ExecutorThreadFactory("script").newThread(task).start());
            CompletableFuture.anyOf(completion, jobs.getFirstFailure(), signals.getExitCodeFuture())
                    .join();
            return signals.getExitCodeFuture().getNow(ExitCode.OK);
        } finally {
            console.printMetrics(metrics.getOperators());
        }
    }
}
