// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;

/** Locates the external programs that some tests need and that Maven cannot download. */
public final class ExternalPrograms {
    private ExternalPrograms() {}

    /**
     * Returns the executable {@code name} on the PATH. If it is missing, the test is skipped with a
     * message, or fails in CI.
     */
    public static Path requireExecutable(String name) {
        return requirePresent(
                Stream.of(System.getenv("PATH").split(File.pathSeparator))
                        .map(directory -> Path.of(directory, name))
                        .filter(Files::isExecutable)
                        .findFirst(),
                name + " is not on the PATH");
    }

    /**
     * Returns the path in the environment variable {@code variableName}. If it is unset, the test
     * is skipped with a message, or fails in CI.
     */
    public static Path requirePathFromEnvironment(String variableName) {
        return requirePresent(
                Optional.ofNullable(System.getenv(variableName)).map(Path::of),
                variableName + " is not set");
    }

    public static void skipTest(String reason) {
        System.err.println("SKIPPED: " + reason);
        Assumptions.abort(reason);
    }

    private static Path requirePresent(Optional<Path> path, String reason) {
        String message = reason + "; .ci/run installs what the tests need.";
        if (path.isEmpty() && System.getenv("CI") == null) {
            skipTest(message);
        }
        return path.orElseThrow(() -> new AssertionError(message));
    }
}
