// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class SmallHeapIT {
    @Test
    void rejectsOversizedStatementWithoutRetainingItsTokens(@TempDir Path directory)
            throws Exception {
        Path script =
                Files.writeString(
                        directory.resolve("large.sql"),
                        "SELECT 1;\nSELECT " + "a, ".repeat(5_500_000) + "b FROM t;");

        Process process =
                CommandResult.startProcess(List.of("-Xmx128m"), "check", script.toString());

        assertThat(process.inputReader().lines())
                .anyMatch(line -> line.contains(":2:1: A statement may have 4000000 characters"));
        assertThat(process.waitFor()).isEqualTo(2);
    }

    /** The rows of the window take 450 MB, and each is its own key. */
    @Test
    void retractsWideRowsOnRocksDb(@TempDir Path directory) throws Exception {
        Path script =
                Files.writeString(
                        directory.resolve("wide.sql"),
                        """
                        SET 'parallelism.default' = '1';
                        SET 'state.backend.type' = 'rocksdb';
                        CREATE TABLE t (
                          i INT, s AS REPEAT(CAST(i + 1000000 AS STRING), 7000),
                          ts AS TO_TIMESTAMP_LTZ(1700000000 + IF(i < 9000, 0, 100000), 0), WATERMARK FOR ts AS ts
                        ) WITH ('connector' = 'datagen', 'fields.i.kind' = 'sequence', 'fields.i.start' = '0', 'fields.i.end' = '10000');
                        CREATE TABLE o (s STRING) WITH ('connector' = 'blackhole');
                        INSERT INTO o SELECT /*+ STATE_TTL('1h', EVENT_TIME, RETRACT_ON_EXPIRY) */ s FROM t;
                        """);

        Process process = CommandResult.startProcess(List.of("-Xmx200m"), "run", script.toString());

        assertThat(process.inputReader().lines()).noneMatch(line -> line.contains("OutOfMemory"));
        assertThat(process.waitFor()).isZero();
    }
}
