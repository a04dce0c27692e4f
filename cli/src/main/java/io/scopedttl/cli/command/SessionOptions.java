// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.script.VariableFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The command-line options that set up a Flink session. */
@SuppressWarnings("NullAway.Init") // picocli injects the fields.
final class SessionOptions {
    @Mixin FlinkVersionOptions flinkVersionOptions;

    @Option(
            names = {"-j", "--jar"},
            paramLabel = "JAR",
            description = "A jar with connectors, formats or functions. May be repeated.")
    List<Path> jars = new ArrayList<>();

    @Option(
            names = "-D",
            paramLabel = "KEY=VALUE",
            description = "A Flink option. May be repeated.")
    Map<String, String> flinkOptions = new LinkedHashMap<>();

    @Option(
            names = "--var",
            paramLabel = "NAME=VALUE",
            description = "The value of $${NAME} in a script. May be repeated.")
    Map<String, String> commandLineVariables = new LinkedHashMap<>();

    @Option(
            names = "--var-file",
            paramLabel = "FILE",
            description = "A .env file of NAME=VALUE lines. May be repeated; --var overrides it.")
    List<Path> variableFiles = new ArrayList<>();

    /** Returns the distribution's options, overridden by the {@code -D} options. */
    Map<String, String> getAllFlinkOptions() {
        return PlannerSettings.mergeOptions(flinkVersionOptions.home, Map.of(), flinkOptions);
    }

    PlannerSettings createSettings(FlinkVersionOptions flink, List<Path> initialScripts) {
        return new PlannerSettings(
                initialScripts.stream().map(Path::toFile).toList(),
                jars.stream().map(Path::toFile).toList(),
                flink.home == null ? null : flink.home.toFile(),
                flinkOptions,
                loadVariables());
    }

    Map<String, String> loadVariables() {
        return VariableFile.loadVariables(variableFiles, commandLineVariables);
    }
}
