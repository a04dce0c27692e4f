// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.support.Scenario;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.function.Executable;

/** Files that an earlier version of scoped-ttl wrote, and that every later version must read. */
interface StoredFixture {
    /** Returns the checks of these files against the current code, by name. */
    Map<String, Executable> createChecks(Path tempDirectory);

    /** Writes the files. Run it only with the jar of the format; see the README of the fixtures. */
    void writeIfMissing(Path tempDirectory) throws Exception;

    /**
     * Returns the fixtures for the Flink on the class path.
     *
     * @param formatDirectory the directory of one format, named like its scenario file
     */
    static List<StoredFixture> findFixtures(Path formatDirectory) {
        Path directory = formatDirectory.resolve(getFlinkVersion());
        if (formatDirectory.endsWith("format-4")) {
            return List.of(
                    new MigrationCheckpointFixture(
                            directory.resolve(MigrationCheckpointFixture.CHECKPOINT_FILE)));
        }
        List<StoredFixture> fixtures = new ArrayList<>();
        for (Scenario scenario : Scenario.loadScenarios(formatDirectory.getFileName().toString())) {
            fixtures.add(new SavepointFixture(scenario, directory.resolve(scenario.name())));
        }
        // Format 1 has only savepoints and plans.
        Path scriptDirectory = formatDirectory.resolve("script");
        if (Files.exists(scriptDirectory)) {
            fixtures.add(new ReportFixture(scriptDirectory, directory));
            fixtures.add(new UsageFixture(directory.resolve("usage.json")));
        }
        if (formatDirectory.endsWith("format-3")) {
            fixtures.add(
                    new UnalignedCheckpointFixture(
                            directory.resolve(UnalignedCheckpointFixture.CHECKPOINT_FILE)));
        }
        return fixtures;
    }

    /**
     * Returns the Flink version without {@code SupportedFlinkVersions}, whose API differs in the
     * jars of earlier formats.
     */
    private static String getFlinkVersion() {
        return SupportedFlinkVersions.getCurrentVersion();
    }
}
