// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.position.SourcePosition;
import io.scopedttl.report.Edit;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileChangeWriterTest {
    @TempDir Path directory;

    private Path first;
    private Path second;

    @BeforeEach
    void createFiles() throws IOException {
        first = Files.writeString(directory.resolve("a.sql"), "a");
        second = Files.writeString(directory.resolve("b.sql"), "b");
    }

    @AfterEach
    void assertNoTemporaryFiles() {
        assertThat(directory).isDirectoryNotContaining("glob:**.tmp");
    }

    private static Edit createInsertion(Path file, String text) {
        SourcePosition start = new SourcePosition(file.toString(), 1, 1, null);
        return new Edit(start, start, text);
    }

    private static List<FileChange> createChanges(Path... files) {
        ScriptBuffers buffers = new ScriptBuffers();
        buffers.applyEdits(Stream.of(files).map(file -> createInsertion(file, "+")).toList());
        return buffers.getChanges();
    }

    @Test
    void preservesSymbolicLinkAndPermissions() throws IOException {
        Path link = Files.createSymbolicLink(directory.resolve("link.sql"), first.getFileName());
        Files.setPosixFilePermissions(first, PosixFilePermissions.fromString("rwxrw----"));

        FileChangeWriter.writeChanges(createChanges(link));

        assertThat(link).isSymbolicLink();
        assertThat(first).hasContent("+a");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(first)))
                .isEqualTo("rwxrw----");
    }

    @Test
    void leavesOriginalContentToOpenReaders() throws IOException {
        try (InputStream reader = Files.newInputStream(first)) {
            FileChangeWriter.writeChanges(createChanges(first));

            assertThat(reader).hasContent("a");
        }
    }

    @Test
    void rejectsFileThatChangedAfterItWasRead() throws IOException {
        List<FileChange> changes = createChanges(first, second);
        Files.writeString(second, "c");

        assertThatThrownBy(() -> FileChangeWriter.writeChanges(changes))
                .hasMessageContainingAll("b.sql: ", "has changed since", "No file was changed.");
        assertThat(first).hasContent("a");
        assertThat(second).hasContent("c");
    }

    @Test
    void rejectsFileThatWasDeleted() throws IOException {
        List<FileChange> changes = createChanges(first);
        Files.delete(first);

        assertThatThrownBy(() -> FileChangeWriter.writeChanges(changes))
                .hasMessageContaining("No such file");
        assertThat(first).doesNotExist();
    }

    @Test
    void rollsBackEarlierFilesIfRenameFails() {
        FileChangeWriter writer =
                new FileChangeWriter((source, target) -> {
                    if (target.endsWith("b.sql")) {
                        throw new IOException("Device or resource busy");
                    }
                    Files.move(source, target, ATOMIC_MOVE);
                });

        assertThatThrownBy(() -> writer.replaceFiles(createChanges(first, second)))
                .hasMessageContainingAll("b.sql: ", "busy", "No file was changed.");
        assertThat(first).hasContent("a");
        assertThat(second).hasContent("b");
    }

    @Test
    void rejectsDifferentEditsForTwoPathsOfOneFile() {
        List<Edit> edits =
                List.of(
                        createInsertion(first, "+"),
                        createInsertion(directory.resolve("./a.sql"), "-"));

        assertThatThrownBy(() -> new ScriptBuffers().applyEdits(edits))
                .hasMessageContaining("different edits under another path");
    }
}
