// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import io.scopedttl.support.JvmOptions;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The exit code, standard output and standard error of a command. */
record CommandResult(int exitCode, String out, String err) {
    static CommandResult runCommand(Object... arguments) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        int exitCode =
                Main.executeCommand(
                        new PrintWriter(out),
                        new PrintWriter(err),
                        Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
        return new CommandResult(exitCode, out.toString(), err.toString());
    }

    /** Writes {@code text} to {@code file}, creating its parent directories. */
    static Path writeFile(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }

    /** Starts the command in a JVM of its own, with standard error merged into the output. */
    static Process startProcess(List<String> jvmOptions, String... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(
                        List.of(
                                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                                JvmOptions.ALLOW_UNSAFE,
                                JvmOptions.ALLOW_NATIVE_ACCESS,
                                "-cp",
                                System.getProperty("java.class.path")));
        command.addAll(jvmOptions);
        command.add(Main.class.getName());
        command.addAll(List.of(arguments));
        return new ProcessBuilder(command).redirectErrorStream(true).start();
    }
}
