// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.launch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FlinkDistributionTest {

    @TempDir Path home;

    @Test
    void listsDistJarLastAndExcludesLoggingBackends() throws IOException {
        Path lib = Files.createDirectory(home.resolve("lib"));
        for (String name :
                List.of(
                        "flink-dist.jar",
                        "slf4j-api.jar",
                        "slf4j-simple.jar",
                        "scoped-ttl.jar",
                        "README")) {
            Files.createFile(lib.resolve(name));
        }
        assertThatThrownBy(() -> FlinkDistribution.listJars(home))
                .hasMessageContaining("Not a Flink distribution");
        Files.createFile(lib.resolve("flink-table-planner.jar"));
        assertThat(FlinkDistribution.listJars(home))
                .extracting(jar -> jar.getFileName().toString())
                .containsExactly("flink-table-planner.jar", "slf4j-api.jar", "flink-dist.jar");
    }

    @Test
    void loadsOptionsIfConfigurationExists() throws IOException {
        assertThat(FlinkDistribution.loadOptions(null)).isEmpty();
        assertThat(FlinkDistribution.loadOptions(home)).isEmpty();
        Files.writeString(
                Files.createDirectory(home.resolve("conf")).resolve("config.yaml"), "a:\n  b: c\n");
        assertThat(FlinkDistribution.loadOptions(home)).isEqualTo(Map.of("a.b", "c"));
    }
}
