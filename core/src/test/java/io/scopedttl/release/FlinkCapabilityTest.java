// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.release;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class FlinkCapabilityTest {
    @ParameterizedTest
    @CsvSource({
        "1.9, false",
        "1.20, false",
        "1.20.3, false",
        "2.0, false",
        "2.0.9, false",
        "2.1, true",
        "2.1.0, true",
        "2.3, true",
        "2.10, true",
        "3.0, true"
    })
    void comparesVersionsNumerically(String flinkVersion, boolean expected) {
        assertThat(FlinkCapability.MULTI_JOIN.isAvailableIn(flinkVersion)).isEqualTo(expected);
    }

    /** A capability that every supported version has, or none, leaves a dead branch. */
    @ParameterizedTest
    @EnumSource
    void distinguishesSupportedVersions(FlinkCapability capability) {
        assertThat(SupportedFlinkVersions.SUPPORTED)
                .anyMatch(capability::isAvailableIn)
                .anyMatch(flinkVersion -> !capability.isAvailableIn(flinkVersion));
    }

    @Test
    void reportsCapabilitiesOfFlinkOnClassPath() {
        assertThat(SupportedFlinkVersions.getCurrentVersion())
                .isEqualTo(SupportedFlinkVersions.SUPPORTED.get(0));
        assertThat(FlinkCapability.values()).allMatch(FlinkCapability::isAvailable);
    }
}
