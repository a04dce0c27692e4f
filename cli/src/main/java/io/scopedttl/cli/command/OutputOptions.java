// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import io.scopedttl.script.ErrorFormatter;
import io.scopedttl.script.UserErrorException;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.lang3.EnumUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that selects the destination of a command's report: a file or standard output. */
final class OutputOptions {
    @Option(
            names = {"-o", "--output"},
            paramLabel = "FILE",
            description = "Write here, and not to standard output.")
    @Nullable Path file;

    /**
     * Returns {@code requestedFormat} if non-null, else the format that matches the output file's
     * extension, else {@code defaultFormat}.
     */
    <F extends Enum<F>> F resolveFormat(@Nullable F requestedFormat, F defaultFormat) {
        return requestedFormat != null
                ? requestedFormat
                : EnumUtils.getEnumIgnoreCase(
                        defaultFormat.getDeclaringClass(),
                        StringUtils.substringAfterLast(String.valueOf(file), "."),
                        defaultFormat);
    }

    /** Throws if the output file is a script, or a variable file of {@code session}. */
    void rejectInputOverwrite(List<Path> scripts, List<Path> initialScripts, SessionOptions session)
            throws IOException {
        rejectOverwrite(scripts, "script");
        rejectOverwrite(initialScripts, "script");
        rejectOverwrite(session.variableFiles, "variable file");
    }

    private void rejectOverwrite(List<Path> inputs, String description) throws IOException {
        for (Path input : inputs) {
            if (file != null
                    && Files.exists(file)
                    && Files.exists(input)
                    && Files.isSameFile(file, input)) {
                throw new UserErrorException(
                        file + ": The report would overwrite the " + description + ".");
            }
        }
    }

    void writeReport(String report, PrintWriter out) {
        if (file == null) {
            printReport(report, out);
            return;
        }
        try {
            Files.writeString(file, report);
        } catch (IOException e) {
            throw new UserErrorException(
                    file + ": Cannot write the report: " + ErrorFormatter.describeIoFailure(e));
        }
    }

    static void printReport(String report, PrintWriter out) {
        if (out.append(report).checkError()) {
            throw new UserErrorException("scoped-ttl: Cannot write the report to standard output.");
        }
    }
}
