// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.fix;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.COPY_ATTRIBUTES;
import static java.nio.file.StandardOpenOption.SYNC;
import static java.nio.file.StandardOpenOption.TRUNCATE_EXISTING;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import io.scopedttl.script.ErrorFormatter;
import io.scopedttl.script.UserErrorException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * Writes file changes, all or none. Each new content goes to a temporary file in the directory of
 * its target. Only when all are complete are they renamed, so a reader sees either the old or the
 * new content of a file.
 */
public final class FileChangeWriter {
    /** The last line of an error after which all files have their original content. */
    public static final String NO_CHANGE_MESSAGE = "No file was changed.";

    /** Replaces {@code target} with {@code source}. */
    interface Renamer {
        void renameFile(Path source, Path target) throws IOException;
    }

    private final Renamer renamer;
    private final List<Path> temporaryFiles = new ArrayList<>();

    FileChangeWriter(Renamer renamer) {
        this.renamer = renamer;
    }

    /**
     * Writes {@code changes}.
     *
     * @throws UserErrorException if a file is read-only, has changed since it was read, or cannot
     *     be written
     */
    public static void writeChanges(List<FileChange> changes) {
        new FileChangeWriter((source, target) -> Files.move(source, target, ATOMIC_MOVE))
                .replaceFiles(changes);
    }

    /** Returns the exception for {@code errors} that occurred before any file was written. */
    public static UserErrorException createError(List<String> errors) {
        return new UserErrorException(String.join("\n", errors) + "\n" + NO_CHANGE_MESSAGE);
    }

    void replaceFiles(List<FileChange> changes) {
        try {
            renameFiles(stageChanges(changes));
        } finally {
            temporaryFiles.forEach(file -> file.toFile().delete());
        }
    }

    /** Returns the temporary file of each of {@code changes}. */
    private Map<FileChange, Path> stageChanges(List<FileChange> changes) {
        Map<FileChange, Path> stagedFiles = new LinkedHashMap<>();
        List<String> errors = new ArrayList<>();
        for (FileChange change : changes) {
            try {
                requireWritable(change.getRealPath());
                requireUnchanged(change);
                stagedFiles.put(change, stageContent(change, change.getEditedContent()));
            } catch (IOException e) {
                errors.add(formatError(change, "Cannot write the edits", e));
            }
        }
        if (!errors.isEmpty()) {
            throw createError(errors);
        }
        return stagedFiles;
    }

    private void renameFiles(Map<FileChange, Path> stagedFiles) {
        List<FileChange> writtenChanges = new ArrayList<>();
        stagedFiles.forEach((change, stagedFile) -> {
            try {
                // Staging waits for the disk, so the file may have changed in the meantime.
                requireUnchanged(change);
                renamer.renameFile(stagedFile, change.getRealPath());
                writtenChanges.add(change);
            } catch (IOException e) {
                throw rollBackChanges(
                        writtenChanges, formatError(change, "Cannot write the edits", e));
            }
        });
    }

    /** Restores the original content of {@code changes}, and returns the exception to throw. */
    private UserErrorException rollBackChanges(List<FileChange> changes, String cause) {
        List<String> errors = new ArrayList<>(List.of(cause));
        for (FileChange change : changes) {
            try {
                renamer.renameFile(
                        stageContent(change, change.getOriginalContent()), change.getRealPath());
            } catch (IOException e) {
                errors.add(formatError(change, "Has its edits, and cannot be restored", e));
            }
        }
        return errors.size() == 1
                ? createError(errors)
                : new UserErrorException(String.join("\n", errors));
    }

    private static void requireWritable(Path file) throws IOException {
        if (Files.exists(file) && !Files.isRegularFile(file)) {
            throw new IOException("Not a regular file");
        }
        // A rename ignores the file's mode, and Files.isWritable is always true for root.
        PosixFileAttributeView view =
                Files.getFileAttributeView(file, PosixFileAttributeView.class);
        if ((view != null && !view.readAttributes().permissions().contains(OWNER_WRITE))
                || !Files.isWritable(file)) {
            throw new IOException("The file is read-only");
        }
    }

    private static void requireUnchanged(FileChange change) throws IOException {
        byte[] expectedBytes = change.getOriginalContent().getBytes(UTF_8);
        if (!Arrays.equals(Files.readAllBytes(change.getRealPath()), expectedBytes)) {
            throw new IOException("The file has changed since it was read");
        }
    }

    /** Returns a new temporary file with {@code content} and the attributes of the target. */
    private Path stageContent(FileChange change, String content) throws IOException {
        Path target = change.getRealPath();
        Path stagedFile = target.resolveSibling(".scoped-ttl-" + UUID.randomUUID() + ".tmp");
        temporaryFiles.add(stagedFile);
        Files.copy(target, stagedFile, COPY_ATTRIBUTES);
        Files.writeString(stagedFile, content, WRITE, TRUNCATE_EXISTING, SYNC);
        PosixFileAttributeView view =
                Files.getFileAttributeView(stagedFile, PosixFileAttributeView.class);
        if (view != null) {
            // Files.copy skips the group and the mode if it may not set the owner.
            PosixFileAttributes attributes =
                    Files.readAttributes(target, PosixFileAttributes.class);
            if (!view.readAttributes().group().equals(attributes.group())) {
                view.setGroup(attributes.group());
            }
            if (!view.readAttributes().permissions().equals(attributes.permissions())) {
                view.setPermissions(attributes.permissions());
            }
        }
        return stagedFile;
    }

    private static String formatError(FileChange change, String problem, IOException cause) {
        return change.getName() + ": " + problem + ": " + ErrorFormatter.describeIoFailure(cause);
    }
}
