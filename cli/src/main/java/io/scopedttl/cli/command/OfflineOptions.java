// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.format.FindingsText;
import io.scopedttl.report.Report;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command-line options of the commands that only plan. */
@SuppressWarnings("NullAway.Init") // picocli injects the fields.
final class OfflineOptions {
    static final int EXIT_CHANGES_OR_FINDINGS = 1;
    static final int EXIT_PLANNING_FAILED = 2;

    @Mixin SessionOptions sessionOptions;

    @Option(
            names = {"-i", "--init"},
            paramLabel = "SCRIPT",
            description = "A script of shared definitions, read first. May be repeated.")
    List<Path> initialScripts = new ArrayList<>();

    PlannerSettings createSettings() {
        return createSettings(sessionOptions.flinkVersionOptions);
    }

    /**
     * Returns the settings for planning on {@code flink} instead of the Flink that these options
     * select.
     */
    PlannerSettings createSettings(FlinkVersionOptions flink) {
        return sessionOptions.createSettings(flink, initialScripts);
    }

    /** Prints the report's failures, and returns whether there were any. */
    static boolean printFailures(Report report, PrintWriter err) {
        err.append(FindingsText.formatForTerminal(report.failures())).flush();
        return !report.failures().isEmpty();
    }
}
