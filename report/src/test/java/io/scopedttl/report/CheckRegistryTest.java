// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CheckRegistryTest {
    @TempDir Path directory;

    @Test
    void keepsListingOrderOfPublishedCodes() {
        assertThat(CheckRegistry.getChecks())
                .extracting(Check::getCode)
                .doesNotHaveDuplicates()
                .containsSubsequence(
                        "unbounded-state",
                        "counted-twice",
                        "lost-retraction",
                        "stateless-scope",
                        "ignored-keyed-hint",
                        "missing-plus",
                        "lengthened-by-sharing",
                        "unnamed-input",
                        "expiring-dimension",
                        "wall-clock-replay",
                        "over-maximum",
                        "keep-alive-conflict",
                        "unknown-code",
                        "ttl-without-unit",
                        "foreign-setting",
                        "ignored-retention",
                        "stalled-clock",
                        "undeclared-updates",
                        "not-planned");
    }

    @Test
    void parsesOnlySuppressibleCodes() {
        assertThat(CheckRegistry.parseCode(" Over-Maximum ")).isEqualTo(new OverMaximumCheck());
        assertThatThrownBy(() -> CheckRegistry.parseCode("not-planned"))
                .hasMessageStartingWith(
                        "There is no finding 'not-planned'. The codes are [unbounded-state, ");
    }

    @Test
    void ignoresServiceFileOfSecondCopyOfJar() throws IOException {
        Path services = Files.createDirectories(directory.resolve("META-INF/services"));
        Files.writeString(
                services.resolve(Check.class.getName()), "io.scopedttl.CheckOfOtherVersion");
        try (var loader =
                new URLClassLoader(
                        new URL[] {directory.toUri().toURL()}, Check.class.getClassLoader())) {
            assertThat(CheckRegistry.loadChecks(loader)).isEqualTo(CheckRegistry.getChecks());
        }
    }
}
