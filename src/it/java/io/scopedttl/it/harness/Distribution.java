// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.harness;

import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.support.RowCounts;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * One Flink version in the directory layout of its distribution, with equivalents of the scripts in
 * bin/. All distributions of one testbed are configured for the same cluster.
 */
public final class Distribution {

    /**
     * The supported versions except {@link #SupportedFlinkVersions.NEWEST}, which all other tests
     * use.
     */
    public static final List<String> OLDER_VERSIONS =
            SupportedFlinkVersions.SUPPORTED.subList(1, SupportedFlinkVersions.SUPPORTED.size());

    /** The memory options have the values that bin/taskmanager.sh would compute. */
    private static final String CONFIG =
            """
            jobmanager.rpc.address: %1$s
            jobmanager.bind-host: %1$s
            jobmanager.rpc.port: %2$d
            rest.address: %1$s
            rest.bind-address: %1$s
            rest.port: %3$d
            sql-gateway.endpoint.rest.address: %1$s
            sql-gateway.endpoint.rest.bind-address: %1$s
            taskmanager.host: %1$s
            taskmanager.bind-host: %1$s
            taskmanager.numberOfTaskSlots: 4
            taskmanager.cpu.cores: 2
            taskmanager.memory.task.heap.size: 384m
            taskmanager.memory.task.off-heap.size: 0m
            taskmanager.memory.framework.heap.size: 128m
            taskmanager.memory.framework.off-heap.size: 128m
            taskmanager.memory.network.min: 32m
            taskmanager.memory.network.max: 32m
            taskmanager.memory.managed.size: 64m
            taskmanager.memory.jvm-metaspace.size: 256m
            taskmanager.memory.jvm-overhead.min: 192m
            taskmanager.memory.jvm-overhead.max: 192m
            """;

    private final Testbed testbed;
    private final Path flinkHome;

    public Distribution(Testbed testbed, String flinkVersion) throws IOException {
        this.testbed = testbed;
        flinkHome = testbed.createDirectory();
        String jars = Files.readString(Path.of("flink", flinkVersion, "target", "jars"));
        for (String jar : jars.split(File.pathSeparator)) {
            Path name = Path.of(jar).getFileName();
            Path directory =
                    getOrCreateDirectory(
                            name.toString().matches("flink-(sql|python)-.*") ? "opt" : "lib");
            Files.createSymbolicLink(directory.resolve(name), Path.of(jar));
        }
        Files.writeString(
                getOrCreateDirectory("conf").resolve("config.yaml"),
                CONFIG.formatted(Testbed.HOST, testbed.getRpcPort(), testbed.getRestPort()));
    }

    public Distribution withPluginInLib() throws IOException {
        return withJar("lib", Jars.PLUGIN);
    }

    public Distribution withJar(String directoryName, Path jar) throws IOException {
        Files.copy(jar, getOrCreateDirectory(directoryName).resolve(jar.getFileName()));
        return this;
    }

    /** Starts a JobManager, like {@code jobmanager.sh start-foreground}. */
    public ChildProcess startJobManager() throws Exception {
        ChildProcess jobManager =
                startDaemon("runtime.entrypoint.StandaloneSessionClusterEntrypoint");
        RestProbe.awaitResponse(jobManager, testbed.getRestPort(), "/overview");
        return jobManager;
    }

    /**
     * Starts {@code mainClass} in application mode, like {@code standalone-job.sh
     * start-foreground}.
     */
    public ChildProcess startApplication(Class<?> mainClass, String argument) throws IOException {
        return startDaemon(
                "container.entrypoint.StandaloneApplicationClusterEntryPoint",
                "--job-classname",
                mainClass.getName(),
                argument);
    }

    /** Starts a TaskManager, like {@code taskmanager.sh start-foreground}. */
    public ChildProcess startTaskManager() throws IOException {
        return startDaemon("runtime.taskexecutor.TaskManagerRunner");
    }

    /** Starts {@code flink run} with {@code arguments}. */
    public ChildProcess startFlinkRun(String... arguments) throws IOException {
        return startFlinkCli("run", arguments);
    }

    /** Starts the {@code flink} command with {@code action} and {@code arguments}. */
    public ChildProcess startFlinkCli(String action, String... arguments) throws IOException {
        return startFlinkClass(List.of(), "client.cli.CliFrontend", List.of(action), arguments);
    }

    /** Adds an option to config.yaml. */
    public Distribution setOption(String key, String value) throws IOException {
        Files.writeString(
                getOrCreateDirectory("conf").resolve("config.yaml"),
                key + ": " + value + "\n",
                StandardOpenOption.APPEND);
        return this;
    }

    /** Starts the SQL client, like {@code sql-client.sh}. */
    public ChildProcess startSqlClient(String... arguments) throws IOException {
        return startFlinkClass(listJars("opt"), "table.client.SqlClient", List.of(), arguments);
    }

    /** Starts a SQL gateway on {@code port}, like {@code sql-gateway.sh start-foreground}. */
    public ChildProcess startSqlGateway(int port) throws Exception {
        List<String> options = List.of("-Dsql-gateway.endpoint.rest.port=" + port);
        ChildProcess gateway =
                startFlinkClass(listJars("opt"), "table.gateway.SqlGateway", options);
        RestProbe.awaitResponse(gateway, port, "/info");
        return gateway;
    }

    /**
     * Runs {@code mainClass} with the plug-in jar in lib/, asserts exit code 0, and returns the
     * output.
     */
    public String runWithPlugin(Class<?> mainClass, String... arguments) throws IOException {
        return withPluginInLib()
                .startJava(
                        List.of(Jars.createJobJar(testbed), Jars.getCodeSource(RowCounts.class)),
                        mainClass.getName(),
                        List.of(arguments))
                .awaitSuccess();
    }

    /** Starts {@code mainClass} with lib/ and {@code extraClassPath} on its class path. */
    public ChildProcess startJava(
            List<Path> extraClassPath, String mainClass, List<String> arguments)
            throws IOException {
        String classPath =
                Stream.concat(listJars("lib").stream(), extraClassPath.stream())
                        .map(Path::toString)
                        .collect(Collectors.joining(File.pathSeparator));
        List<String> command = new ArrayList<>(List.of("-cp", classPath, mainClass));
        command.addAll(arguments);
        return testbed.startJava(
                Map.of(
                        "FLINK_CONF_DIR", getOrCreateDirectory("conf").toString(),
                        "FLINK_LIB_DIR", getOrCreateDirectory("lib").toString()),
                command);
    }

    private ChildProcess startDaemon(String mainClass, String... arguments) throws IOException {
        return startFlinkClass(
                List.of(),
                mainClass,
                List.of("--configDir", getOrCreateDirectory("conf").toString()),
                arguments);
    }

    private ChildProcess startFlinkClass(
            List<Path> extraClassPath,
            String mainClass,
            List<String> leadingArguments,
            String... trailingArguments)
            throws IOException {
        return startJava(
                extraClassPath,
                "org.apache.flink." + mainClass,
                Stream.concat(leadingArguments.stream(), Stream.of(trailingArguments)).toList());
    }

    private List<Path> listJars(String name) throws IOException {
        try (Stream<Path> jars = Files.list(getOrCreateDirectory(name))) {
            return jars.sorted().toList();
        }
    }

    private Path getOrCreateDirectory(String name) throws IOException {
        return Files.createDirectories(flinkHome.resolve(name));
    }
}
