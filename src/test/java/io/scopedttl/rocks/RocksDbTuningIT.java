// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.rocks;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Verifies the options that RocksDB writes to the OPTIONS file in its directory. */
class RocksDbTuningIT {
    private static final String OPTION_PREFIX = "state.backend.rocksdb.";

    @TempDir Path localDirectory;

    @ParameterizedTest
    @CsvSource({
        "true,  log.level,                        INFO_LEVEL,               true,  true",
        "false, log.level,                        INFO_LEVEL,               false, false",
        "true,  use-bloom-filter,                 false,                    false, true",
        "true,  memory.partitioned-index-filters, false,                    true,  false",
        "true,  memory.managed,                   false,                    false, false",
        "true,  predefined-options,               SPINNING_DISK_OPTIMIZED,  false, false"
    })
    void tunesHintedOperatorUnlessConfiguredExplicitly(
            boolean isHinted,
            String key,
            String value,
            boolean expectsBloomFilter,
            boolean expectsPartitionedIndex)
            throws Exception {
        try (ClockedJob job = new ClockedJob(BackendType.ROCKSDB)) {
            job.setOption("state.backend.type", "rocksdb")
                    .setOption(OPTION_PREFIX + "localdir", localDirectory.toString())
                    .setOption(OPTION_PREFIX + key, value)
                    .startQuery(
                            "SELECT %s k, COUNT(*) FROM ev GROUP BY k"
                                    .formatted(isHinted ? "/*+ STATE_TTL('1h') */" : ""));
            String options = readLatestOptionsFile();
            String tableOptions =
                    options.substring(
                            options.indexOf("[TableOptions/BlockBasedTable \"accState\"]"));
            assertThat(tableOptions)
                    .contains(
                            expectsBloomFilter
                                    ? "filter_policy=bloomfilter"
                                    : "filter_policy=nullptr")
                    .contains(
                            expectsPartitionedIndex
                                    ? "index_type=kTwoLevelIndexSearch"
                                    : "index_type=kBinarySearch");
        }
    }

    private String readLatestOptionsFile() throws Exception {
        try (Stream<Path> files = Files.walk(localDirectory)) {
            return Files.readString(
                    files.filter(file -> file.getFileName().toString().startsWith("OPTIONS-"))
                            .max(Path::compareTo)
                            .orElseThrow());
        }
    }
}
