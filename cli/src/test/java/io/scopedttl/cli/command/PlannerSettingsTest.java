// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.SerializationUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PlannerSettingsTest {
    @TempDir Path directory;

    @Test
    void findsSqlFilesExceptInitialScripts() throws IOException {
        PlannerSettings settings =
                new PlannerSettings(
                        List.of(Files.createFile(directory.resolve("init.sql")).toFile()),
                        List.of(),
                        null,
                        Map.of(),
                        Map.of());
        Files.createFile(directory.resolve("notes.txt"));
        assertThatThrownBy(() -> settings.findScripts(List.of(directory)))
                .hasMessageEndingWith("ends with .sql.");
        Path second = Files.createFile(directory.resolve("b.SQL"));
        Path first = Files.createFile(directory.resolve("a.sql"));
        assertThat(settings.findScripts(List.of(directory, first))).containsExactly(first, second);
    }

    @Test
    void overridesDistributionWithDefaultsAndThenWithOptions() throws IOException {
        Files.writeString(
                Files.createDirectory(directory.resolve("conf")).resolve("config.yaml"),
                "a: home\nb: home\nc: home\n");
        PlannerSettings settings =
                new PlannerSettings(
                        List.of(), List.of(), directory.toFile(), Map.of("c", "option"), Map.of());
        assertThat(
                        SerializationUtils.clone(settings)
                                .loadFlinkOptions(Map.of("b", "default", "c", "default")))
                .isEqualTo(Map.of("a", "home", "b", "default", "c", "option"));
    }
}
