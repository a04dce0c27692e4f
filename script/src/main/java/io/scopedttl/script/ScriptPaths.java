// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.script;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Compares the paths of scripts by the file that they lead to, so that no script runs twice. */
public final class ScriptPaths {
    private ScriptPaths() {}

    /**
     * Returns {@code initialScripts} followed by {@code script}, each file under its first path.
     */
    public static List<Path> listSessionScripts(List<Path> initialScripts, Path script) {
        List<Path> paths = new ArrayList<>();
        initialScripts.forEach(path -> addIfAbsent(paths, path));
        addIfAbsent(paths, script);
        return paths;
    }

    /** Adds {@code file} to {@code paths}, unless one of them leads to the same file. */
    public static void addIfAbsent(List<Path> paths, Path file) {
        if (findSameFile(paths, file).isEmpty()) {
            paths.add(file);
        }
    }

    /** Returns the first of {@code paths} that leads to the same file as {@code file}, if any. */
    public static Optional<Path> findSameFile(List<Path> paths, Path file) {
        return paths.stream().filter(path -> isSameFile(path, file)).findFirst();
    }

    private static boolean isSameFile(Path first, Path second) {
        try {
            return Files.isSameFile(first, second);
        } catch (IOException e) {
            // The error is reported when the file is read.
            return false;
        }
    }
}
