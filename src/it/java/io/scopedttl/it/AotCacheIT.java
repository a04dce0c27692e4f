// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.it.harness.ChildProcess;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Tests the archive's command with a real AOT cache. {@link LauncherIT} tests when one is created.
 */
class AotCacheIT {
    private static final String PASSWORD = "hunter2-not-for-the-cache";

    /** With AOTMode=on, the JVM fails where it would otherwise start without the cache. */
    private static final String JAVA_WRAPPER =
            """
            #!/bin/sh
            case $* in
                *AOTMode=*) ;;
                *AOTCache=*) set -- "-XX:AOTMode=$AOT_MODE" "$@" ;;
            esac
            exec '%s/bin/java' "$@"
            """
                    .formatted(System.getProperty("java.home"));

    @AutoClose private static final Testbed TESTBED = new Testbed();

    private static Path directory;
    private static Path script;
    private static Path cache;
    private static String firstOutput;

    @BeforeAll
    static void createCache() throws IOException {
        directory = Files.createDirectory(TESTBED.createDirectory().resolve("with space"));
        TESTBED.startProcess(
                        directory, Map.of(), "tar", "xzf", Jars.ARCHIVE, "--strip-components=1")
                .awaitSuccess();
        Files.writeString(directory.resolve("bin/java"), JAVA_WRAPPER).toFile().setExecutable(true);
        script =
                TESTBED.writeFile(
                        "job.sql",
                        """
                        CREATE TABLE t (k INT) WITH ('connector' = 'kafka', 'password' = '%s');
                        SELECT DISTINCT k FROM t;
                        """
                                .formatted(PASSWORD));
        firstOutput = startCommand("on", "check", script).awaitFailure();
        try (Stream<Path> caches = Files.list(directory.resolve("scoped-ttl/aot"))) {
            cache = caches.findFirst().orElseThrow();
        }
    }

    @Test
    void printsOnlyFindingOnFirstAndSecondCheck() throws IOException {
        ChildProcess second = startCommand("on", "check", script);

        assertThat(second.awaitFailure())
                .isEqualTo(firstOutput)
                .startsWith(script + ":2:1: ")
                .endsWith("STATE_TTL('1d') */\n");
        assertThat(second.process().exitValue()).isOne();
    }

    @Test
    void excludesPasswordFromCache() throws IOException {
        String content = Files.readString(cache, ISO_8859_1);

        assertThat(
                        Stream.of("io/scopedttl/cli/command/CheckCommand", PASSWORD)
                                .filter(content::contains))
                .containsExactly("io/scopedttl/cli/command/CheckCommand");
    }

    @Test
    void ignoresCorruptCacheSilently() throws IOException {
        byte[] original = Files.readAllBytes(cache);
        try (RandomAccessFile file = new RandomAccessFile(cache.toFile(), "rw")) {
            file.seek(original.length / 4);
            file.write(new byte[original.length / 4]);
            assertThat(startCommand("auto", "check", script).awaitFailure()).isEqualTo(firstOutput);

            file.setLength(original.length / 8);
            assertThat(startCommand("auto", "check", script).awaitFailure()).isEqualTo(firstOutput);
        } finally {
            Files.write(cache, original);
        }
    }

    @Test
    void runsOnRocksDbWithoutJvmWarnings() throws IOException {
        String output =
                startCommand("on", "run", "-Dstate.backend.type=rocksdb", "examples/replay.sql")
                        .awaitSuccess();
        assertThat(output).contains("finished").doesNotContainIgnoringCase("warning");
    }

    @Test
    void forksForOtherFlinkVersionWithoutJvmWarnings() throws IOException {
        String output =
                startCommand(
                                "on",
                                "run",
                                "--flink=1.20",
                                "-Dstate.backend.type=rocksdb",
                                "examples/replay.sql")
                        .awaitSuccess();
        assertThat(output).contains("finished").doesNotContainIgnoringCase("warning");
    }

    private static ChildProcess startCommand(String aotMode, Object... arguments)
            throws IOException {
        return TESTBED.startProcess(
                directory,
                Map.of(
                        "JAVA_HOME",
                        directory.toString(),
                        "XDG_CACHE_HOME",
                        directory.toString(),
                        "JAVA_OPTS",
                        "-Dpassword=" + PASSWORD,
                        "SCOPED_TTL_AOT_CACHE",
                        "",
                        "AOT_MODE",
                        aotMode),
                Stream.concat(Stream.of(directory.resolve("bin/scoped-ttl")), Stream.of(arguments))
                        .toArray());
    }
}
