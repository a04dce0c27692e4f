// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.report;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;

/** Snapshot assertions for a job's retentions. They do not depend on a test framework. */
public final class RetentionAssertions {
    /** The system property that, if true, overwrites the snapshot files with the actual reports. */
    public static final String UPDATE_PROPERTY = "scoped-ttl.update";

    private RetentionAssertions() {}

    /**
     * Like {@link #assertUnchanged(Path, Report, Target)}, for a restore on the Flink version and
     * backend of {@code actual}.
     */
    public static void assertUnchanged(Path snapshotFile, Report actual) {
        assertMatchesSnapshot(
                snapshotFile,
                actual,
                expected -> ReportDiff.compareReports(expected, actual, null, null));
    }

    /**
     * Fails with the {@link ReportDiff} if {@code actual} differs from the JSON report in {@code
     * snapshotFile}.
     */
    public static void assertUnchanged(Path snapshotFile, Report actual, Target target) {
        assertMatchesSnapshot(
                snapshotFile,
                actual,
                expected -> ReportDiff.compareReports(expected, actual, target));
    }

    private static void assertMatchesSnapshot(
            Path snapshotFile, Report actual, Function<Report, ReportDiff> diffFunction) {
        String updateInstructions =
                "To accept this, run the test with -D"
                        + UPDATE_PROPERTY
                        + "=true and commit "
                        + snapshotFile;
        try {
            if (Boolean.getBoolean(UPDATE_PROPERTY)) {
                Files.writeString(snapshotFile, actual.toJson());
            }
            if (!Files.exists(snapshotFile)) {
                throw new AssertionError(
                        "No report is pinned yet. It would be:\n" + actual + updateInstructions);
            }
            ReportDiff diff = diffFunction.apply(Report.fromJson(Files.readString(snapshotFile)));
            if (diff.hasChanges()) {
                throw new AssertionError(diff + updateInstructions);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
