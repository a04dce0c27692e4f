// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.patch;

import io.scopedttl.fix.FileChange;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Formats file changes as a unified diff for {@code git apply} and {@code patch -p1}. */
public final class PatchFormatter {
    private static final Pattern CHARACTER_TO_ESCAPE = Pattern.compile("[\\p{Cntrl}\"\\\\]");

    private PatchFormatter() {}

    /**
     * Returns the patch of {@code changes}. It names each file by its real path, because both tools
     * reject a symbolic link.
     *
     * @param workingDirectory the real path to which file names are relative, if it contains all
     *     files
     * @param noteListener receives the instructions that the user needs to apply the patch
     */
    public static String formatPatch(
            List<FileChange> changes, Path workingDirectory, Consumer<String> noteListener) {
        Path baseDirectory = findBaseDirectory(changes, workingDirectory);
        StringBuilder patch = new StringBuilder();
        boolean hasHunkWithoutContext = false;
        for (FileChange change : changes) {
            String path =
                    baseDirectory
                            .relativize(change.getRealPath())
                            .toString()
                            .replace(File.separatorChar, '/');
            FilePatch filePatch = new FilePatch(change);
            patch.append(
                            "--- %s\n+++ %s\n"
                                    .formatted(quotePath("a/" + path), quotePath("b/" + path)))
                    .append(filePatch.getHunks());
            hasHunkWithoutContext |= filePatch.hasHunkWithoutContext();
        }
        if (!baseDirectory.equals(workingDirectory)) {
            noteListener.accept("note: apply the patch in " + baseDirectory);
        }
        if (hasHunkWithoutContext) {
            noteListener.accept(
                    "note: a connector option follows an edited line, so a hunk has no context."
                            + " Use patch -p1, or git apply --unidiff-zero.");
        }
        return patch.toString();
    }

    /** Both tools reject a path with "..", so the base directory must contain all files. */
    private static Path findBaseDirectory(List<FileChange> changes, Path workingDirectory) {
        if (containsAllFiles(workingDirectory, changes)) {
            return workingDirectory;
        }
        Path directory = changes.getFirst().getRealPath();
        do {
            directory = Objects.requireNonNull(directory.getParent());
        } while (!containsAllFiles(directory, changes));
        return directory;
    }

    private static boolean containsAllFiles(Path directory, List<FileChange> changes) {
        return changes.stream().allMatch(change -> change.getRealPath().startsWith(directory));
    }

    /** Quotes {@code path} as Git does. */
    private static String quotePath(String path) {
        Matcher matcher = CHARACTER_TO_ESCAPE.matcher(path);
        if (matcher.find()) {
            String escapedPath =
                    matcher.replaceAll(
                            match -> "\\\\%03o".formatted((int) match.group().charAt(0)));
            return "\"" + escapedPath + "\"";
        }
        return path.contains(" ") ? path + "\t" : path;
    }
}
