// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HintedNodesTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            textBlock =
                    """
                    filesystem                                | hashmap | true
                    org.example.EmbeddedRocksDBBackendFactory | rocksdb | true
                    forst                                     | forst   | false
                    custom                                    | custom  | true
                    """)
    void normalizesBackendName(String configuredName, String expectedName, boolean isTtlIgnored) {
        Configuration config = Configuration.fromMap(Map.of("state.backend.type", configuredName));
        assertThat(HintedNodes.getBackendName(config)).isEqualTo(expectedName);
        assertThat(HintedNodes.isTtlIgnoredByAsyncState(config)).isFalse();
        assertThat(HintedNodes.isTtlIgnoredByAsyncState(config.set(HintedNodes.ASYNC_STATE, true)))
                .isEqualTo(isTtlIgnored);
    }
}
