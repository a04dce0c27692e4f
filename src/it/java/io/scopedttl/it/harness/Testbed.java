// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.harness;

import io.scopedttl.support.JvmOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.apache.flink.util.FileUtils;

/**
 * A temporary directory, free ports on loopback, and the JVMs that use them. {@link #close} kills
 * the JVMs.
 */
public final class Testbed implements AutoCloseable {
    public static final String HOST = "127.0.0.1";

    /**
     * The subset of the {@code --add-opens} packages in a distribution's config.yaml that these
     * tests need.
     */
    private static final List<String> OPENED_PACKAGES =
            List.of(
                    "lang",
                    "net",
                    "io",
                    "nio",
                    "time",
                    "util",
                    "util.concurrent",
                    "util.concurrent.atomic");

    private final Path rootDirectory;
    private final int restPort = findFreePort();
    private final int rpcPort = findFreePort();
    private final List<Process> processes = new CopyOnWriteArrayList<>();
    private final Thread shutdownHook = new Thread(this::killProcesses);
    private Path javaHome = Path.of(System.getProperty("java.home"));

    private String maxHeap = "1g";

    public Testbed() {
        try {
            rootDirectory = Files.createTempDirectory("scoped-ttl-it");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Runtime.getRuntime().addShutdownHook(shutdownHook);
    }

    public static int findFreePort() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int getRestPort() {
        return restPort;
    }

    int getRpcPort() {
        return rpcPort;
    }

    public Path createDirectory() throws IOException {
        return Files.createTempDirectory(rootDirectory, "folder");
    }

    public Path writeFile(String name, String text) throws IOException {
        return Files.writeString(createDirectory().resolve(name), text);
    }

    public ChildProcess startJava(Map<String, String> environment, List<String> arguments)
            throws IOException {
        Path workingDirectory = createDirectory();
        List<String> command = new ArrayList<>();
        command.add(javaHome.resolve("bin/java").toString());
        command.addAll(List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx" + maxHeap));
        command.add("-Djava.io.tmpdir=" + workingDirectory);
        command.add("-Duser.home=" + workingDirectory);
        command.add("-Dorg.slf4j.simpleLogger.defaultLogLevel=warn");
        OPENED_PACKAGES.forEach(
                name -> command.add("--add-opens=java.base/java." + name + "=ALL-UNNAMED"));
        command.addAll(arguments);
        return startProcess(workingDirectory, environment, command.toArray());
    }

    /** Starts the {@code scoped-ttl} command from its jar. */
    public ChildProcess startCommand(String... arguments) throws IOException {
        List<String> command =
                new ArrayList<>(
                        List.of(
                                JvmOptions.ALLOW_UNSAFE,
                                JvmOptions.ALLOW_NATIVE_ACCESS,
                                "-jar",
                                Jars.COMMAND.toString()));
        command.addAll(List.of(arguments));
        return startJava(Map.of(), command);
    }

    /** Sets the JDK for the JVMs that are started after this call. */
    public void setJavaHome(Path home) {
        javaHome = home;
    }

    /** Sets {@code -Xmx} for the JVMs that are started from now on. */
    public void setMaxHeap(String size) {
        maxHeap = size;
    }

    /**
     * Starts {@code command} in {@code directory}, with {@code environment} added to its
     * environment variables.
     */
    public ChildProcess startProcess(
            Path directory, Map<String, String> environment, Object... command) throws IOException {
        Path logFile = createDirectory().resolve("output.log");
        ProcessBuilder builder =
                new ProcessBuilder(Stream.of(command).map(String::valueOf).toList())
                        .directory(directory.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(logFile.toFile());
        builder.environment().keySet().removeIf(name -> name.startsWith("FLINK_"));
        builder.environment().put("JAVA_HOME", javaHome.toString());
        builder.environment().putAll(environment);
        Process process = builder.start();
        processes.add(process);
        return new ChildProcess(process, logFile);
    }

    private void killProcesses() {
        for (Process process : processes) {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().onExit().join();
        }
    }

    @Override
    public void close() throws IOException {
        killProcesses();
        Runtime.getRuntime().removeShutdownHook(shutdownHook);
        FileUtils.deleteDirectory(rootDirectory.toFile());
    }
}
