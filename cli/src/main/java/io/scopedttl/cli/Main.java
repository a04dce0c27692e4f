// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.scopedttl.cli.command.AdviseCommand;
import io.scopedttl.cli.command.CheckCommand;
import io.scopedttl.cli.command.DiffCommand;
import io.scopedttl.cli.command.ExplainCommand;
import io.scopedttl.cli.command.FlinkVersionOptions;
import io.scopedttl.cli.command.RunCommand;
import io.scopedttl.cli.launch.ForkedJvmLauncher;
import io.scopedttl.cli.launch.IsolatedFlinkLauncher;
import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.script.ErrorFormatter;
import io.scopedttl.script.UserErrorException;
import java.io.IOException;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.RunLast;
import picocli.CommandLine.ScopeType;

/** The {@code scoped-ttl} command. */
@Command(
        name = "scoped-ttl",
        description = "Idle-state retention per subquery for Apache Flink SQL.",
        versionProvider = Main.VersionProvider.class,
        subcommands = {
            RunCommand.class,
            ExplainCommand.class,
            CheckCommand.class,
            DiffCommand.class,
            AdviseCommand.class
        })
public final class Main {
    @Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version.")
    boolean version;

    static final class VersionProvider implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            return new String[] {
                "scoped-ttl " + Main.class.getPackage().getImplementationVersion(),
                "for Flink " + String.join(", ", SupportedFlinkVersions.SUPPORTED)
            };
        }
    }

    public static void main(String[] args) {
        System.exit(executeCommand(createWriter(System.out), createWriter(System.err), args));
    }

    static PrintWriter createWriter(PrintStream stream) {
        return new PrintWriter(stream, true, UTF_8);
    }

    static int executeCommand(PrintWriter out, PrintWriter err, String... args) {
        return createCommandLine(out, err)
                .setExecutionStrategy(parseResult -> executeOnSelectedFlink(parseResult, out, err))
                .execute(args);
    }

    /**
     * Executes the command on the Flink that is on the current class path, which must be the
     * selected one.
     */
    public static int executeOnThisFlink(PrintWriter out, PrintWriter err, String... args) {
        return createCommandLine(out, err).execute(args);
    }

    private static CommandLine createCommandLine(PrintWriter out, PrintWriter err) {
        // picocli's warnings quote argument values, which may be passwords.
        CommandLine.tracer().setLevel(CommandLine.TraceLevel.OFF);
        return new CommandLine(new Main())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .setOut(out)
                .setErr(err)
                .setExecutionExceptionHandler((failure, command, _) -> {
                    err.println(ErrorFormatter.formatFailure(failure));
                    return command.getCommandSpec().exitCodeOnExecutionException();
                });
    }

    private static int executeOnSelectedFlink(
            ParseResult parseResult, PrintWriter out, PrintWriter err) {
        ParseResult command = parseResult.subcommand();
        if (command == null || command.isUsageHelpRequested()) {
            return new RunLast().execute(parseResult);
        }
        Object subcommand = command.commandSpec().userObject();
        FlinkVersionOptions flink =
                FlinkVersionOptions.of(
                        command.matchedOptionValue("--flink", null),
                        command.matchedOptionValue("--flink-home", null));
        try {
            // diff selects the Flink version separately for the old and the new script.
            Optional<List<Path>> jars =
                    subcommand instanceof DiffCommand ? Optional.empty() : flink.resolveJars(err);
            if (jars.isPresent()) {
                List<String> arguments = parseResult.originalArgs();
                return subcommand instanceof RunCommand
                        ? ForkedJvmLauncher.executeCommand(
                                ForkedMain.class, jars.get(), out, err, arguments)
                        : IsolatedFlinkLauncher.executeCommand(
                                Main.class, jars.get(), out, err, arguments);
            }
        } catch (IOException
                | InterruptedException
                | ReflectiveOperationException
                | UserErrorException e) {
            err.println(ErrorFormatter.formatFailure(e));
            return ExitCode.USAGE;
        }
        return new RunLast().execute(parseResult);
    }
}
