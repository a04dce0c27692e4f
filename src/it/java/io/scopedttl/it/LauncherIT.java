// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.it.harness.ChildProcess;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Tests the launcher script in the checkout and archive layouts, with a {@code java} stub that
 * prints its arguments.
 */
@ParameterizedClass
@CsvSource({"scoped-ttl, cli/target", "bin/scoped-ttl, command"})
class LauncherIT {
    private static final String CACHE_OPTION = "-XX:AOTCache=";
    private static final String JAVA_STUB =
            """
            #!/bin/sh
            case $* in
                -fullversion) echo "openjdk full version \\"${STUB_VERSION:-25.0.1+8}\\"" >&2 ;;
                *AOTMode=record*)
                    echo "$* ${JAVA_TOOL_OPTIONS:-}" >>"$JAVA_HOME/trainings"
                    echo "JVM message" | tee /dev/stderr
                    while [ -e "$JAVA_HOME/pause" ]; do sleep 0.1; done ;;
                *AOTMode=create*)
                    for option; do
                        case $option in -XX:AOTCache=*) echo cache >"${option#*=}" ;; esac
                    done
                    exit "${STUB_CREATE_EXIT_CODE:-0}" ;;
                *) echo "$*" ;;
            esac
            """;

    @AutoClose private final Testbed testbed = new Testbed();

    @Parameter(0)
    String launcherPath;

    @Parameter(1)
    String jarDirectory;

    private final Map<String, String> environment = new HashMap<>();
    private Path root;
    private Path cacheDirectory;

    @BeforeEach
    void installLauncher() throws IOException {
        root = testbed.createDirectory().resolve("with space");
        cacheDirectory = root.resolve("cache/scoped-ttl/aot");
        writeFile("jdk/bin/java", JAVA_STUB).toFile().setExecutable(true);
        writeFile("jdk/trainings", "");
        writeFile("examples/shop.sql", "");
        if (!launcherPath.startsWith("bin/")) {
            writeFile("pom.xml", "");
            writeFile("cli/pom.xml", "");
            writeFile("cli/src/main/Main.java", "");
        }
        writeFile(jarDirectory + "/lib/scoped-ttl.jar", "old");
        writeFile(jarDirectory + "/lib/flink.jar", "old");
        writeFile(jarDirectory + "/scoped-ttl-cli-launcher.jar", "");
        writeFile(launcherPath, Files.readString(Jars.resolveProjectPath("scoped-ttl")))
                .toFile()
                .setExecutable(true);
        environment.put("JAVA_HOME", root.resolve("jdk").toString());
        environment.put("XDG_CACHE_HOME", root.resolve("cache").toString());
        Stream.of("JAVA_OPTS", "JAVA_TOOL_OPTIONS", "SCOPED_TTL_AOT_CACHE")
                .forEach(name -> environment.put(name, ""));
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.8.0_402-b06", "21.0.2+13-LTS", "24-ea+3"})
    void rejectsUnsupportedJavaVersion(String version) throws IOException {
        environment.put("STUB_VERSION", version);

        assertThat(startCommand("check").awaitFailure())
                .contains("is Java " + version + ". Install Java 25 or later")
                .hasLineCount(1);
    }

    @Test
    void trainsOnceWithoutUserArguments() throws IOException {
        environment.put("JAVA_OPTS", "-Xmx1g -Dpassword=hunter2");
        environment.put("JAVA_TOOL_OPTIONS", "-Dtoken=hunter2");

        String output = runCheck();

        assertThat(output)
                .contains(CACHE_OPTION, "-Dpassword=hunter2")
                .endsWith(" check job.sql\n")
                .hasLineCount(1);
        assertThat(runCheck()).isEqualTo(output);
        assertThat(readTrainings())
                .singleElement()
                .asString()
                .contains("-Xmx1g")
                .doesNotContain("hunter2", "job.sql");
    }

    @Test
    void usesButDoesNotCreateCacheForRunCommand() throws IOException {
        assertThat(startCommand("run").awaitSuccess()).doesNotContain(CACHE_OPTION);
        runCheck();
        assertThat(startCommand("run").awaitSuccess()).contains(CACHE_OPTION);
    }

    @Test
    void retrainsAfterEachChangeAndKeepsThreeCaches() throws IOException {
        runCheck();
        Path plugin = root.resolve(jarDirectory + "/lib/scoped-ttl.jar");
        FileTime reproducibleTime = Files.getLastModifiedTime(plugin);
        Files.setLastModifiedTime(Files.writeString(plugin, "new"), reproducibleTime);
        runCheck();
        writeFile(jarDirectory + "/lib/flink.jar", "newer");
        runCheck();
        environment.put("STUB_VERSION", "26+35");
        runCheck();
        environment.put("JAVA_OPTS", "-XX:+UseParallelGC");

        assertThat(runCheck()).contains(CACHE_OPTION);
        assertThat(readTrainings()).hasSize(5);
        assertThat(listCacheDirectory()).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource({
        "SCOPED_TTL_AOT_CACHE, off",
        "JAVA_OPTS, -Xshare:off",
        "JAVA_TOOL_OPTIONS, -javaagent:agent.jar",
        "XDG_CACHE_HOME, relative",
        "XDG_CACHE_HOME, /dev/null/not-writable",
        "XDG_CACHE_HOME, ''"
    })
    void runsWithoutCache(String variable, String value) throws IOException {
        environment.put("HOME", "");
        environment.put(variable, value);

        assertThat(runCheck()).doesNotContain(CACHE_OPTION).hasLineCount(1);
        assertThat(readTrainings()).isEmpty();
    }

    @Test
    void discardsPartialCacheAndRetriesAfterOneHour() throws IOException {
        environment.put("STUB_CREATE_EXIT_CODE", "1");
        assertThat(runCheck() + runCheck()).doesNotContain(CACHE_OPTION).hasLineCount(2);
        assertThat(readTrainings()).hasSize(1);
        Path lock = listCacheDirectory().getFirst();
        assertThat(lock).isEmptyDirectory();

        environment.remove("STUB_CREATE_EXIT_CODE");
        Files.setLastModifiedTime(lock, FileTime.from(Instant.now().minus(Duration.ofHours(2))));
        assertThat(runCheck()).contains(CACHE_OPTION);
    }

    @Test
    void skipsTrainingWithoutBlockingInConcurrentInvocation() throws Exception {
        ChildProcess first = startPausedTraining();
        assertThat(runCheck()).doesNotContain(CACHE_OPTION);

        Files.delete(root.resolve("jdk/pause"));
        assertThat(first.awaitSuccess()).contains(CACHE_OPTION);
        assertThat(readTrainings()).hasSize(1);
    }

    @Test
    void skipsCommandAndReleasesLockOnSignalDuringTraining() throws Exception {
        ChildProcess launcher = startPausedTraining();
        launcher.process().destroy();
        Files.delete(root.resolve("jdk/pause"));

        assertThat(launcher.awaitFailure()).isEmpty();
        assertThat(listCacheDirectory()).noneMatch(Files::isDirectory);
    }

    private ChildProcess startPausedTraining() throws Exception {
        writeFile("jdk/pause", "");
        ChildProcess launcher = startCommand("check");
        launcher.awaitCondition("the training has started", () -> !readTrainings().isEmpty());
        return launcher;
    }

    private String runCheck() throws IOException {
        return startCommand("check").awaitSuccess();
    }

    private ChildProcess startCommand(String command) throws IOException {
        return testbed.startProcess(
                root, environment, root.resolve(launcherPath), command, "job.sql");
    }

    private List<String> readTrainings() throws IOException {
        return Files.readAllLines(root.resolve("jdk/trainings"));
    }

    private List<Path> listCacheDirectory() throws IOException {
        try (Stream<Path> entries = Files.list(cacheDirectory)) {
            return entries.toList();
        }
    }

    private Path writeFile(String path, String text) throws IOException {
        Path file = root.resolve(path);
        Files.createDirectories(file.getParent());
        return Files.writeString(file, text);
    }
}
