// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.it.programs.ExpiringJob;
import io.scopedttl.it.programs.StreamProgram;
import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.support.ExternalPrograms;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Builds an external Maven project whose repository has no scoped-ttl artifact except the plug-in
 * jar.
 */
class MavenProjectIT {
    @AutoClose private final Testbed testbed = new Testbed();

    private Path projectDirectory;
    private Path repository;

    @Test
    void runsHintedJob() throws IOException {
        repository = testbed.createDirectory();
        Path sharedRepository = Path.of(System.getProperty("localRepository"));
        linkEntriesExcept("io", sharedRepository, repository);
        linkEntriesExcept(
                "scopedttl",
                sharedRepository.resolve("io"),
                Files.createDirectory(repository.resolve("io")));
        projectDirectory = testbed.createDirectory();
        Files.copy(Path.of("outside/pom.xml"), projectDirectory.resolve("pom.xml"));
        Path sources = Files.createDirectories(projectDirectory.resolve("src/main/java"));
        for (Class<?> type : List.of(StreamProgram.class, ExpiringJob.class)) {
            Path source = Jars.getSourceFile(type);
            Files.copy(source, sources.resolve(source.getFileName()));
        }

        runMaven("install:install-file", "-Dfile=" + Jars.PLUGIN);
        runMaven("compile", "dependency:build-classpath", "-Dmdep.outputFile=jars");

        assertThat(
                        repository.resolve(
                                "io/scopedttl/scoped-ttl/%1$s/scoped-ttl-%1$s.pom"
                                        .formatted(Jars.VERSION)))
                .content()
                .contains("Apache-2.0")
                .doesNotContain("<parent>", "<dependency>", "${");
        assertThat(repository.resolve("io/scopedttl").toFile().list())
                .containsExactly("scoped-ttl");
        ExpiringJob job = new ExpiringJob("outside");
        String classPath =
                projectDirectory.resolve("target/classes")
                        + File.pathSeparator
                        + Files.readString(projectDirectory.resolve("jars"));
        String commandOutput =
                testbed.startJava(
                                Map.of(),
                                List.of(
                                        "-XX:ActiveProcessorCount=1",
                                        "-cp",
                                        classPath,
                                        StreamProgram.class.getName(),
                                        job.name()))
                        .awaitSuccess();
        assertThat(commandOutput)
                .contains(ExpiringJob.EXPECTED_RETENTIONS)
                .contains(job.getRowAfterExpiry());
    }

    /**
     * Symlinks each entry of {@code sourceDirectory} except {@code excludedName}, so that Maven
     * does not download it again.
     */
    private static void linkEntriesExcept(
            String excludedName, Path sourceDirectory, Path targetDirectory) throws IOException {
        for (String entry : sourceDirectory.toFile().list()) {
            if (!entry.equals(excludedName)) {
                Files.createSymbolicLink(
                        targetDirectory.resolve(entry), sourceDirectory.resolve(entry));
            }
        }
    }

    private void runMaven(String... goals) throws IOException {
        Stream<Object> command =
                Stream.of(
                        ExternalPrograms.requireExecutable("mvn"),
                        "--batch-mode",
                        "--quiet",
                        "-Dmaven.repo.local=" + repository,
                        "-Dscoped-ttl.version=" + Jars.VERSION,
                        "-Dflink.version="
                                + SupportedFlinkVersions.toPatchVersion(
                                        SupportedFlinkVersions.NEWEST));
        testbed.startProcess(
                        projectDirectory,
                        Map.of(),
                        Stream.concat(command, Stream.of(goals)).toArray())
                .awaitSuccess();
    }
}
