// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.launch;

import io.scopedttl.release.FlinkCapability;
import io.scopedttl.script.UserErrorException;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.io.FileUtils;
import org.apache.commons.lang3.StringUtils;

/** Resolves the jars of a Flink version with Maven, and caches the resulting class path. */
public final class MavenFlinkResolver {
    private MavenFlinkResolver() {}

    public static List<Path> resolveJars(String version, PrintWriter progress)
            throws IOException, InterruptedException {
        Path cacheDirectory =
                Path.of(
                        StringUtils.defaultIfEmpty(
                                System.getenv("XDG_CACHE_HOME"),
                                System.getProperty("user.home") + "/.cache"),
                        "scoped-ttl");
        Path classPathFile = cacheDirectory.resolve("flink-" + version + ".classpath");
        if (!Files.exists(classPathFile)
                || !readClassPath(classPathFile).stream().allMatch(Files::exists)) {
            progress.println("Fetching Flink " + version + " with Maven, once...");
            Path workingDirectory =
                    Files.createTempDirectory(Files.createDirectories(cacheDirectory), "fetch");
            try {
                Files.move(
                        fetchWithMaven(
                                version,
                                workingDirectory,
                                FlinkCapability.FORST_BACKEND.isAvailableIn(version)),
                        classPathFile,
                        StandardCopyOption.ATOMIC_MOVE);
            } finally {
                FileUtils.deleteDirectory(workingDirectory.toFile());
            }
        }
        return readClassPath(classPathFile);
    }

    private static List<Path> readClassPath(Path classPathFile) throws IOException {
        return Stream.of(Files.readString(classPathFile).strip().split(File.pathSeparator))
                .map(Path::of)
                .toList();
    }

    private static Path fetchWithMaven(String version, Path workingDirectory, boolean withForSt)
            throws IOException, InterruptedException {
        FileUtils.copyURLToFile(
                MavenFlinkResolver.class.getResource("flink.pom.xml"),
                workingDirectory.resolve("pom.xml").toFile());
        Path logFile = workingDirectory.resolve("log");
        ProcessBuilder maven =
                new ProcessBuilder(
                                "mvn",
                                "--batch-mode",
                                "--quiet",
                                "dependency:build-classpath",
                                "-Dflink.version=" + version,
                                "-Dforst=" + withForSt,
                                "-DincludeScope=runtime",
                                "-Dmdep.outputFile=jars")
                        .directory(workingDirectory.toFile())
                        .redirectErrorStream(true)
                        .redirectOutput(logFile.toFile());
        int exitCode;
        try {
            exitCode = maven.start().waitFor();
        } catch (IOException _) {
            throw new UserErrorException(
                    "scoped-ttl: --flink needs mvn on the PATH. Install Maven, or name a distribution with --flink-home.");
        }
        if (exitCode != 0
                && withForSt
                && Files.readString(logFile).contains("flink-statebackend-forst")) {
            // Some repositories lack the ForSt backend and few jobs need it, so retry without it.
            return fetchWithMaven(version, workingDirectory, false);
        }
        if (exitCode != 0) {
            throw new UserErrorException(
                    "scoped-ttl: Maven could not fetch Flink "
                            + version
                            + ". Name a distribution with --flink-home, or fix this error: "
                            + Files.readAllLines(logFile).stream()
                                    .filter(line -> line.contains("ERROR"))
                                    .map(line -> StringUtils.substringAfter(line, "ERROR] "))
                                    .findFirst()
                                    .orElse("Maven logged no error message"));
        }
        return workingDirectory.resolve("jars");
    }
}
