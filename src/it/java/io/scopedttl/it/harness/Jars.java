// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.harness;

import io.scopedttl.it.programs.TableProgram;
import io.scopedttl.support.JdkTools;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Locates and builds the jars that a user would deploy. */
public final class Jars {
    public static final Path PLUGIN = resolveProjectPath("plugin/target/scoped-ttl.jar");
    public static final Path COMMAND = resolveProjectPath("cli/target/scoped-ttl-cli-launcher.jar");

    public static final String VERSION = System.getProperty("version");
    public static final Path ARCHIVE =
            resolveProjectPath("dist/target/scoped-ttl-" + VERSION + ".tar.gz");

    private Jars() {}

    /** Resolves {@code path} against the root directory of the checkout. */
    public static Path resolveProjectPath(String path) {
        return Path.of("../..", path).toAbsolutePath().normalize();
    }

    /** Creates a job jar that contains only the test programs. */
    public static Path createJobJar(Testbed testbed) throws IOException {
        return addPrograms(testbed.createDirectory().resolve("job.jar"));
    }

    /** Creates a job jar that contains the test programs and the plug-in's classes. */
    public static Path createShadedJobJar(Testbed testbed) throws IOException {
        return addPrograms(Files.copy(PLUGIN, testbed.createDirectory().resolve("job.jar")));
    }

    /**
     * Creates a job jar with {@code programs} compiled for {@code javaRelease}, which is older than
     * that of the tests.
     */
    public static Path compileJobJar(Testbed testbed, int javaRelease, Class<?>... programs)
            throws IOException {
        String classes = testbed.createDirectory().toString();
        List<String> arguments =
                new ArrayList<>(
                        List.of(
                                "-proc:none",
                                "--release=" + javaRelease,
                                "-d",
                                classes,
                                "-cp",
                                System.getProperty("java.class.path")));
        Stream.of(programs).forEach(program -> arguments.add(getSourceFile(program).toString()));
        JdkTools.runTool("javac", arguments.toArray(String[]::new));
        Path jar = testbed.createDirectory().resolve("job.jar");
        JdkTools.runTool("jar", "cf", jar.toString(), "-C", classes, ".");
        return jar;
    }

    public static Path getSourceFile(Class<?> type) {
        return Path.of("java", type.getName().replace('.', '/') + ".java");
    }

    /** Returns the jar or directory that {@code type} was loaded from. */
    public static Path getCodeSource(Class<?> type) {
        try {
            return Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Path addPrograms(Path jar) throws IOException {
        String packagePath = TableProgram.class.getPackageName().replace('.', '/');
        try (FileSystem zip = FileSystems.newFileSystem(jar, Map.of("create", "true"));
                Stream<Path> classes =
                        Files.list(getCodeSource(TableProgram.class).resolve(packagePath))) {
            Path target = Files.createDirectories(zip.getPath(packagePath));
            for (Path file : classes.toList()) {
                Files.copy(file, target.resolve(file.getFileName().toString()));
            }
        }
        return jar;
    }
}
