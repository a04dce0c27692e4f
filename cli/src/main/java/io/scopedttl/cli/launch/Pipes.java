// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli.launch;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Copies a pipe, as in {@code <(git show HEAD:job.sql)}, to a temporary file. A pipe can be read
 * only once, and only by this process.
 */
public final class Pipes {
    private Pipes() {}

    /** Returns a temporary copy if {@code path} is a pipe, otherwise {@code path} itself. */
    public static Path copyIfPipe(Path path) throws IOException {
        if (!Files.exists(path) || Files.isRegularFile(path) || Files.isDirectory(path)) {
            return path;
        }
        Path copy = Files.createTempFile("piped", ".sql");
        copy.toFile().deleteOnExit();
        return Files.write(copy, Files.readAllBytes(path));
    }
}
