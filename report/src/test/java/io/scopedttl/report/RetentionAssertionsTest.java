// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RetentionAssertionsTest {
    @TempDir Path directory;

    private final Report report = ReportDiffTest.createReport("a", "1h");

    @Test
    void failsWithoutSnapshotFile() {
        assertThatThrownBy(() ->
                        RetentionAssertions.assertUnchanged(directory.resolve("job.json"), report))
                .isInstanceOf(AssertionError.class)
                .hasMessageContaining("-Dscoped-ttl.update=true");
    }

    @Test
    void failsOnlyIfReportDiffersFromSnapshot() throws IOException {
        Path snapshot = Files.writeString(directory.resolve("job.json"), report.toJson());
        RetentionAssertions.assertUnchanged(snapshot, report);
        Report changed = ReportDiffTest.createReport("a", "2h");
        assertThatThrownBy(() ->
                        RetentionAssertions.assertUnchanged(snapshot, changed, Target.DEFAULT))
                .hasMessageContaining("1h -> 2h");
    }
}
