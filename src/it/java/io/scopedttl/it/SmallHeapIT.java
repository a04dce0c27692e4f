// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScriptRunner;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.release.SupportedFlinkVersions;
import java.io.IOException;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Verifies that a hinted job runs within a heap size that suffices for the same job without a hint.
 */
class SmallHeapIT {

    private static final String HINT = "/*+ STATE_TTL('1h') */";

    private static final String SCRIPT =
            """
            SET 'table.dml-sync' = 'true';
            SET 'taskmanager.memory.segment-size' = '4kb';
            SET 'taskmanager.memory.managed.size' = '1536mb';
            SET 'heartbeat.timeout' = '200s';
            SET 'state.backend.type' = '%s';
            SET 'table.exec.state.ttl' = '1h';
            SET 'parallelism.default' = '%d';
            CREATE TABLE numbers (i BIGINT) WITH (
              'connector' = 'datagen', 'rows-per-second' = '1000000', 'scan.parallelism' = '1',
              'fields.i.kind' = 'sequence', 'fields.i.start' = '1', 'fields.i.end' = '%d');
            CREATE TABLE result_rows (n BIGINT) WITH ('connector' = 'print');
            INSERT INTO result_rows %s;
            """;

    @AutoClose private final Testbed testbed = new Testbed();

    @ParameterizedTest
    @CsvSource({"rocksdb, false", "rocksdb, true", "forst, true"})
    void countsDistinctValuesOfOneMegabyte(String backend, boolean isHinted) throws IOException {
        String query =
                "SELECT %s COUNT(DISTINCT CAST(i AS STRING) || REPEAT('x', 1000000)) FROM numbers";

        assertThat(runScript(backend, "160m", 1, 200, query.formatted(isHinted ? HINT : "")))
                .contains("+U[200]");
    }

    @Tag("full")
    @ParameterizedTest
    @ValueSource(strings = {"", HINT})
    void runsSixteenJoinsInEachOfEightSlots(String hint) throws IOException {
        String joins =
                IntStream.rangeClosed(1, 16)
                        .mapToObj(
                                n -> " JOIN numbers t%1$d ON t%1$d.i = t%2$d.i".formatted(n, n - 1))
                        .collect(joining());
        String query = "SELECT %s COUNT(*) FROM numbers t0%s HAVING COUNT(*) = 64000";

        assertThat(runScript("rocksdb", "176m", 8, 64_000, query.formatted(hint, joins)))
                .contains("[64000]");
    }

    private String runScript(
            String backend, String maxHeap, int slotCount, int rowCount, String query)
            throws IOException {
        testbed.setMaxHeap(maxHeap);
        return new Distribution(testbed, SupportedFlinkVersions.NEWEST)
                .runWithPlugin(
                        ScriptRunner.class,
                        testbed.writeFile(
                                        "job.sql",
                                        SCRIPT.formatted(backend, slotCount, rowCount, query))
                                .toString());
    }
}
