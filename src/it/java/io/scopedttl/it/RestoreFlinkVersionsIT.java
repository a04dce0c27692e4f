// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.it.programs.RejectedRestoreProgram;
import io.scopedttl.recovery.RecoveryProgram;
import io.scopedttl.savepoint.FixtureProgram;
import io.scopedttl.savepoint.RetentionChangeProgram;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.TestTier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** Tests restores with a manual clock, on the Flink versions whose restore behaviour differs. */
@Tag(TestTier.FULL)
class RestoreFlinkVersionsIT {
    private static final Path FIXTURES = Path.of("../test/resources/format-1").toAbsolutePath();

    @AutoClose private final Testbed testbed = new Testbed();

    @Test
    void restoresFormatOneOnOldestFlinkVersion() throws IOException {
        assertThat(runProgram("1.20", FixtureProgram.class, "check", FIXTURES.toString()))
                .contains("done: kept-dimension, restored on ROCKSDB");
    }

    @Test
    @Tag("full")
    void readsFormatTwoOnOldestFlinkVersion() throws IOException {
        Path fixtures = FIXTURES.resolveSibling("format-2");
        assertThat(runProgram("1.20", FixtureProgram.class, "check", fixtures.toString()))
                .contains("done: tied-rows, its plan restored", "done: report, read completely");
    }

    @Test
    void readsFormatThreeOnOldestFlinkVersion() throws IOException {
        Path fixtures = FIXTURES.resolveSibling("format-3");
        assertThat(runProgram("1.20", FixtureProgram.class, "check", fixtures.toString()))
                .contains(
                        "done: temporal-join, its plan restored",
                        "done: unaligned checkpoint, restored");
    }

    @Test
    void readsFormatFourOnOldestFlinkVersion() throws IOException {
        Path fixtures = FIXTURES.resolveSibling("format-4");
        assertThat(runProgram("1.20", FixtureProgram.class, "check", fixtures.toString()))
                .contains("done: checkpoint during a migration, restored");
    }

    @Test
    void readsFormatFiveOnOldestFlinkVersion() throws IOException {
        Path fixtures = FIXTURES.resolveSibling("format-5");
        assertThat(runProgram("1.20", FixtureProgram.class, "check", fixtures.toString()))
                .contains("done: multiset, its plan restored");
    }

    @Test
    void readsFormatSixOnOldestFlinkVersion() throws IOException {
        Path fixtures = FIXTURES.resolveSibling("format-6");
        assertThat(runProgram("1.20", FixtureProgram.class, "check", fixtures.toString()))
                .contains("done: ranks, its plan restored");
    }

    @ParameterizedTest
    @FieldSource("io.scopedttl.release.SupportedFlinkVersions#SUPPORTED")
    void keepsTaskManagerAliveAfterRejectedRestore(String flinkVersion) throws IOException {
        runProgram(flinkVersion, RejectedRestoreProgram.class);
    }

    @ParameterizedTest
    @FieldSource("io.scopedttl.it.harness.Distribution#OLDER_VERSIONS")
    void recoversRocksDbJobFromKillsAndRescales(String flinkVersion) throws IOException {
        assertThat(
                        runProgram(
                                flinkVersion,
                                RecoveryProgram.class,
                                testbed.createDirectory().toString()))
                .contains("done: SMALL_CACHE");
    }

    @ParameterizedTest
    @FieldSource("io.scopedttl.release.SupportedFlinkVersions#SUPPORTED")
    void restoresChangesFromAndToNever(String flinkVersion) throws IOException {
        String directory = testbed.createDirectory().toString();
        assertThat(
                        runProgram(
                                flinkVersion,
                                RetentionChangeProgram.class,
                                directory,
                                "hashmap",
                                "rocksdb"))
                .contains("done: hashmap", "done: rocksdb");
    }

    @Test
    void restoresChangesFromAndToNeverOnForSt() throws IOException {
        String directory = testbed.createDirectory().toString();
        assertThat(runProgram("2.3", RetentionChangeProgram.class, directory, "forst"))
                .contains("done: forst");
    }

    private String runProgram(String flinkVersion, Class<?> mainClass, String... arguments)
            throws IOException {
        List<Path> classPath =
                Stream.of(mainClass, ClockedJob.class, Assertions.class, Test.class)
                        .map(Jars::getCodeSource)
                        .toList();
        return new Distribution(testbed, flinkVersion)
                .withPluginInLib()
                .startJava(classPath, mainClass.getName(), List.of(arguments))
                .awaitSuccess();
    }
}
