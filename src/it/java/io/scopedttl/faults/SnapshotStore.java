// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.util.FileUtils;

/** The directory of a scenario's checkpoints and savepoints, and the one to restore next. */
final class SnapshotStore {
    private static final String CHECKPOINT_PREFIX = "chk-";

    private final Path directory;
    private Optional<Path> selectedSnapshot = Optional.empty();

    SnapshotStore(Path directory) throws IOException {
        this.directory = Files.createDirectories(directory);
    }

    Path getDirectory() {
        return directory;
    }

    SavepointRestoreSettings getRestoreSettings() {
        return selectedSnapshot
                .map(snapshot -> SavepointRestoreSettings.forPath(snapshot.toString()))
                .orElseGet(SavepointRestoreSettings::none);
    }

    /** Selects the savepoint at {@code location}. No job may be running. */
    void selectSavepoint(String location) throws IOException {
        selectSnapshot(directory.resolve(Path.of(location).getFileName()));
    }

    /** Selects the latest checkpoint of an ended job, if that job completed one. */
    void selectLatestCheckpoint(JobID jobId) throws IOException {
        Path jobDirectory = Files.createDirectories(directory.resolve(jobId.toString()));
        Optional<Path> latest;
        try (Stream<Path> children = Files.list(jobDirectory)) {
            latest =
                    children.filter(child -> Files.exists(child.resolve("_metadata")))
                            .max(Comparator.comparingLong(SnapshotStore::parseCheckpointId));
        }
        if (latest.isPresent()) {
            selectSnapshot(latest.get());
        }
    }

    /** Also deletes the files of other jobs. A job never claims a snapshot, so it shares none. */
    private void selectSnapshot(Path snapshot) throws IOException {
        selectedSnapshot = Optional.of(snapshot);
        try (Stream<Path> children = Files.list(directory)) {
            children.filter(child -> !snapshot.startsWith(child))
                    .forEach(child -> FileUtils.deleteDirectoryQuietly(child.toFile()));
        }
    }

    private static long parseCheckpointId(Path checkpoint) {
        String name = checkpoint.getFileName().toString();
        return Long.parseLong(name.substring(CHECKPOINT_PREFIX.length()));
    }
}
