// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.savepoint;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.function.Executable;

/** Writes or checks the fixtures with the Flink version and plug-in on the class path. */
public final class FixtureProgram {
    private FixtureProgram() {}

    /** The arguments are "write" or "check", and the directory of one format. */
    public static void main(String[] args) throws Exception {
        Path tempDirectory = Files.createTempDirectory("savepoints");
        boolean passed = true;
        for (StoredFixture fixture : StoredFixture.findFixtures(Path.of(args[1]))) {
            Map<String, Executable> tasks =
                    args[0].equals("write")
                            ? Map.of(
                                    fixture.toString(), () -> fixture.writeIfMissing(tempDirectory))
                            : fixture.createChecks(tempDirectory);
            for (Map.Entry<String, Executable> task : tasks.entrySet()) {
                passed &= runTask(task.getKey(), task.getValue());
            }
        }
        // The cluster's non-daemon threads would prevent the JVM from exiting.
        System.exit(passed ? 0 : 1);
    }

    private static boolean runTask(String name, Executable task) {
        try {
            task.execute();
            System.out.println("done: " + name);
            return true;
        } catch (Throwable failure) {
            System.out.println("failed: " + name);
            failure.printStackTrace(System.out);
            return false;
        }
    }
}
