// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.it.harness.ChildProcess;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.support.ExternalPrograms;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Tests the release archive, extracted outside the checkout. */
class ArchiveIT {
    @AutoClose private static final Testbed TESTBED = new Testbed();

    private static Path installDirectory;
    private static Path minimalPathDirectory;

    @BeforeAll
    static void extractArchive() throws IOException {
        Path directory = Files.createDirectory(TESTBED.createDirectory().resolve("with space"));
        TESTBED.startProcess(directory, Map.of(), "tar", "xzf", Jars.ARCHIVE).awaitSuccess();
        installDirectory = directory.resolve("scoped-ttl-" + Jars.VERSION);
        assertThat(directory.toFile().listFiles()).containsExactly(installDirectory.toFile());

        minimalPathDirectory = TESTBED.createDirectory();
        for (String program : List.of("dirname", "readlink")) {
            Files.createSymbolicLink(
                    minimalPathDirectory.resolve(program),
                    ExternalPrograms.requireExecutable(program));
        }
        Files.createSymbolicLink(
                minimalPathDirectory.resolve("scoped-ttl"),
                installDirectory.resolve("bin/scoped-ttl"));
    }

    @Test
    void containsPluginAndDocumentation() {
        assertThat(installDirectory.resolve("scoped-ttl.jar")).hasSameBinaryContentAs(Jars.PLUGIN);
        assertThat(
                        List.of(
                                "README.md",
                                "LICENSE",
                                "docs/recipes.md",
                                "docs/explain.png",
                                "monitoring/alerts.yml"))
                .allSatisfy(file -> assertThat(installDirectory.resolve(file)).isNotEmptyFile());
    }

    @Test
    void printsVersion() throws IOException {
        assertThat(startCommand("--version").awaitSuccess())
                .startsWith("scoped-ttl " + Jars.VERSION + "\n")
                .doesNotContain("SNAPSHOT");
    }

    @Test
    void runsExampleScript() throws IOException {
        assertThat(startCommand("run", getExamplePath("orders.sql")).awaitSuccess())
                .containsPattern("bakery \\| +3 \\| +70 ")
                .doesNotContain("WARNING");
    }

    @Test
    void explainsAndChecksExampleScripts() throws IOException {
        assertThat(startCommand("explain", getExamplePath("orders.sql")).awaitSuccess())
                .contains("Deduplicate", "4s", "3d");
        startCommand("check", "--fix", getExamplePath("warehouse")).awaitSuccess();
        startCommand("check", installDirectory.resolve("examples").toString()).awaitSuccess();
        assertThat(
                        startCommand("check", "--max-retention", "1d", getExamplePath("orders.sql"))
                                .awaitFailure())
                .contains("orders.sql:");
    }

    @Test
    void reportsThatOtherFlinkVersionRequiresMaven() throws IOException {
        assertThat(
                        startCommand("explain", "--flink", "1.20", getExamplePath("orders.sql"))
                                .awaitFailure())
                .contains("needs mvn on the PATH", "--flink-home");
    }

    private static String getExamplePath(String name) {
        return installDirectory.resolve("examples").resolve(name).toString();
    }

    private static ChildProcess startCommand(String... arguments) throws IOException {
        return TESTBED.startProcess(
                TESTBED.createDirectory(),
                Map.of(
                        "PATH",
                        minimalPathDirectory.toString(),
                        "XDG_CACHE_HOME",
                        TESTBED.createDirectory().toString()),
                Stream.concat(
                                Stream.of(minimalPathDirectory.resolve("scoped-ttl")),
                                Stream.of(arguments))
                        .toArray());
    }
}
