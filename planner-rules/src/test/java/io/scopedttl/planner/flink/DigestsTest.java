// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class DigestsTest {
    @Test
    void truncatesNameBasedUuid() {
        assertThat(Digests.computeDigest("")).isEqualTo("d41d8cd98f00");
        assertThat(Digests.computeDigest("a")).isEqualTo("0cc175b9c0f1");
    }
}
