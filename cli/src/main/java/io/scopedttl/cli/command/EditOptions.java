// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.cli.patch.PatchFormatter;
import io.scopedttl.fix.FileChange;
import io.scopedttl.fix.FileChangeWriter;
import io.scopedttl.report.ReportText;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

/** The command-line options that apply a command's edits, or print them as a patch. */
final class EditOptions {
    @Option(names = "--fix", description = "Write the edits to the scripts.")
    boolean writesFiles;

    @Option(names = "--diff", description = "Print the edits as a patch, and change no script.")
    boolean printsPatch;

    boolean isSpecified() {
        return writesFiles || printsPatch;
    }

    /** Throws if {@code --diff} is combined with an option that contradicts it. */
    void validateOptions(CommandLine command) {
        if (printsPatch && (writesFiles || command.getParseResult().hasMatchedOption("--format"))) {
            throw new ParameterException(
                    command, "--diff cannot be combined with --fix or --format.");
        }
    }

    /** Writes {@code changes}, and names each written file on {@code err}. */
    static void writeChanges(List<FileChange> changes, PrintWriter err) {
        FileChangeWriter.writeChanges(changes);
        changes.forEach(change -> printMessage("Wrote " + change.getName(), err));
    }

    /** Writes the patch of {@code changes} to {@code output}. */
    static void printPatch(List<FileChange> changes, OutputOptions output, CommandLine command)
            throws IOException {
        String patch =
                PatchFormatter.formatPatch(
                        changes,
                        Path.of("").toRealPath(),
                        note -> printMessage(note, command.getErr()));
        output.writeReport(patch, command.getOut());
    }

    static void printMessage(String message, PrintWriter err) {
        err.println(ReportText.replaceControlCharacters(message));
    }
}
