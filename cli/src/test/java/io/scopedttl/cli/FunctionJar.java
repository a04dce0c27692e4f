// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.cli;

import io.scopedttl.support.JdkTools;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * Builds a jar with the user-defined function {@code Shout}, whose overloads also return and accept
 * a RAW type defined in that jar.
 */
final class FunctionJar {
    private FunctionJar() {}

    static Path buildJar(Path directory) throws IOException {
        Path classesDirectory = Files.createDirectories(directory.resolve("classes"));
        Path source =
                Files.writeString(
                        classesDirectory.resolve("Shout.java"),
                        """
                        import org.apache.flink.table.annotation.DataTypeHint;

                        public class Shout extends org.apache.flink.table.functions.ScalarFunction {
                            public static class Box { Object content; }

                            public String eval(String word) { return word + "!"; }

                            public @DataTypeHint(value = "RAW", bridgedTo = Box.class) Box eval(String word, String other) { return new Box(); }

                            public String eval(@DataTypeHint(value = "RAW", bridgedTo = Box.class) Box box, Integer times) { return "!"; }
                        }
                        """);
        Path jar = directory.resolve("shout.jar");
        JdkTools.runTool(
                "javac",
                "-proc:none",
                // Flink before 2.3 reads parameter names with an ASM that rejects Java 25.
                "--release",
                "17",
                "-cp",
                System.getProperty("java.class.path"),
                source.toString());
        JdkTools.runTool("jar", "cf", jar.toString(), "-C", classesDirectory.toString(), ".");
        return jar;
    }
}
