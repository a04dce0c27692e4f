// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.support.OfflineReports;
import io.scopedttl.support.SqlScripts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Tests the exact script text that results from applying the edits of {@code check}. */
class EditsTest {
    @TempDir Path directory;

    @TestFactory
    Stream<DynamicTest> producesExpectedScriptForEachCase() {
        return Arrays.stream(SqlScripts.readResource("/edits.sql").split("(?m)^-- case: "))
                .skip(1)
                .map(block -> block.split("\n-- becomes\n|(?<=\\A.{1,200})\n"))
                .map(parts -> createTest(parts[0], parts[1], parts[2].strip()));
    }

    private DynamicTest createTest(String name, String script, String expected) {
        return DynamicTest.dynamicTest(
                name,
                () -> {
                    Duration maximum = Duration.ofDays(name.contains("maximum") ? 7 : 0);
                    for (String lineBreak : List.of("\n", "\r\n")) {
                        String actual = fixScript(script.replace("\n", lineBreak), maximum);
                        assertThat(actual).as(name).isEqualTo(expected.replace("\n", lineBreak));
                    }
                });
    }

    private String fixScript(String script, Duration maximum) throws IOException {
        Path file = Files.writeString(directory.resolve("job.sql"), script);
        Report checked =
                OfflineReports.createPlanner(directory)
                        .variable("ttl", "1 hour")
                        .variable("cdc", "default_database.cdc")
                        .check(file, report -> report.withMaximum(maximum));
        return OfflineReports.applyEdits(script, checked);
    }
}
