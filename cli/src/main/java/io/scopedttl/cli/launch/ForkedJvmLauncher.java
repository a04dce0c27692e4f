// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.launch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;

/**
 * Runs a script on another Flink version in a child JVM. A cluster loads classes from the system
 * class loader, so it cannot run in the class loader that {@link IsolatedFlinkLauncher} creates.
 */
public final class ForkedJvmLauncher {
    private ForkedJvmLauncher() {}

    /**
     * Runs {@code mainClass} with {@code arguments} on {@code flinkJars}, and returns its exit
     * code.
     */
    @SuppressWarnings("FutureReturnValueIgnored") // Sending a signal does not fail.
    public static int executeCommand(
            Class<?> mainClass,
            List<Path> flinkJars,
            PrintWriter out,
            PrintWriter err,
            List<String> arguments)
            throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        // The launcher's AOT cache is valid only for the class path of this JVM.
        ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> !option.startsWith("-XX:AOT"))
                .forEach(command::add);
        command.addAll(getAddOpensOptions());
        command.add("-cp");
        command.add(
                StringUtils.join(
                        IsolatedFlinkLauncher.buildClassPath(flinkJars), File.pathSeparator));
        command.add(mainClass.getName());
        for (String argument : arguments) {
            command.add(
                    argument.startsWith("/dev/fd/")
                            ? Pipes.copyIfPipe(Path.of(argument)).toString()
                            : argument);
        }
        try (StopSignalHandler signals = new StopSignalHandler()) {
            Process child = new ProcessBuilder(command).redirectInput(Redirect.INHERIT).start();
            // Process.destroy() would also close the streams, and lose the child's last output.
            signals.getExitCodeFuture().thenRun(child.toHandle()::destroy);
            Thread stderrCopier = new Thread(() -> copyOutput(child.getErrorStream(), err));
            stderrCopier.start();
            copyOutput(child.getInputStream(), out);
            stderrCopier.join();
            return signals.getExitCodeFuture().getNow(child.waitFor());
        }
    }

    /**
     * Returns the {@code --add-opens} options that open to the child JVM the packages that the
     * launcher's manifest opens to this JVM.
     */
    private static List<String> getAddOpensOptions() {
        List<String> options = new ArrayList<>();
        for (Module module : ModuleLayer.boot().modules()) {
            for (String name : module.getPackages()) {
                if (module.isOpen(name, ForkedJvmLauncher.class.getModule())) {
                    options.add("--add-opens=" + module.getName() + "/" + name + "=ALL-UNNAMED");
                }
            }
        }
        return options;
    }

    /**
     * Copies {@code source} to {@code destination}. If a write fails, closes {@code source}, so
     * that the child process also gets a broken pipe.
     */
    private static void copyOutput(InputStream source, PrintWriter destination) {
        try (Reader reader = new InputStreamReader(source, UTF_8)) {
            char[] buffer = new char[8192];
            for (int charCount = reader.read(buffer);
                    charCount >= 0;
                    charCount = reader.read(buffer)) {
                destination.write(buffer, 0, charCount);
                if (destination.checkError()) {
                    return;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
