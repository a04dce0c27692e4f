// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.release;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNoException;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SupportedFlinkVersionsTest {
    @Test
    void listsVersionsNewestFirst() {
        List<String> versions = SupportedFlinkVersions.SUPPORTED;
        for (int i = 1; i < versions.size(); i++) {
            assertThat(SupportedFlinkVersions.isBefore(versions.get(i), versions.get(i - 1)))
                    .as("%s precedes %s", versions.get(i), versions.get(i - 1))
                    .isTrue();
        }
        assertThat(versions)
                .startsWith(SupportedFlinkVersions.NEWEST)
                .endsWith(SupportedFlinkVersions.OLDEST);
    }

    @ParameterizedTest
    @CsvSource({"1.20, 1.20, 1.20.3", "1.20.1, 1.20, 1.20.1", "2.2, 2.2, 2.2.1"})
    void convertsBetweenMinorAndPatchVersions(
            String version, String expectedMinor, String expectedPatch) {
        assertThat(SupportedFlinkVersions.toMinorVersion(version)).isEqualTo(expectedMinor);
        assertThat(SupportedFlinkVersions.toPatchVersion(version)).isEqualTo(expectedPatch);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1.19", "1.19.3", "1.2", "2", "2.3-SNAPSHOT"})
    void rejectsUnsupportedVersion(String version) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> SupportedFlinkVersions.toMinorVersion(version))
                .withMessageStartingWith("Flink " + version + " is not");
    }

    @ParameterizedTest
    @CsvSource({
        "2.0, 1.20, true",
        "1.20, 2.0, false",
        "2.1, 2.1, false",
        "9.9, 2.3, true",
        "unknown, 2.3, true"
    })
    void detectsDowngrade(String sourceVersion, String targetVersion, boolean expected) {
        assertThat(SupportedFlinkVersions.isDowngrade(sourceVersion, targetVersion))
                .isEqualTo(expected);
    }

    @Test
    void acceptsFlinkOnClassPath() {
        assertThat(SupportedFlinkVersions.isCurrentVersionSupported()).isTrue();
        assertThatNoException()
                .isThrownBy(() -> SupportedFlinkVersions.requireSupportedVersion("A hint"));
    }

    @ParameterizedTest
    @CsvSource({
        "1.20.1-vendor2, 1.20",
        "2.3-SNAPSHOT, 2.3",
        "2.1.1.7.3, 2.1",
        "2.0.0+b5, 2.0",
        "2.10.0,",
        "<unknown>,"
    })
    void findsMinorVersionOfBuild(String version, String expectedMinor) {
        assertThat(SupportedFlinkVersions.findMinorVersion(version).orElse(null))
                .isEqualTo(expectedMinor);
    }
}
