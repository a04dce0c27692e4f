// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.restore.RestoreCheckProgram;
import io.scopedttl.restore.RestoreCheckProgram.Phase;
import io.scopedttl.support.TestTier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Verifies the restore compatibility that a report diff predicts against real restores. The
 * properties {@code restores.seed}, {@code restores.count} and {@code restores.upgrades} select the
 * job pairs.
 */
@Tag(TestTier.FULL)
class GeneratedRestoresIT {
    /** Small enough that a process exits within {@code ChildProcess.TIMEOUT}. */
    private static final int MAX_PAIRS_PER_PROCESS = 25;

    /** With fewer pairs, the ratio of uncertain predictions is not statistically meaningful. */
    private static final int MIN_PAIRS_FOR_RATIO_CHECK = 100;

    @AutoClose private final Testbed testbed = new Testbed();

    @ParameterizedTest(name = "{0} to {1}")
    @CsvSource({
        "2.3, 2.3, 0",
        "2.2, 2.2, 1000",
        "1.20, 1.20, 2000",
        "1.20, 2.3, 3000",
        "2.2, 2.3, 4000",
        "2.1, 2.1, 6000",
        "2.0, 2.0, 7000",
        "2.0, 2.1, 8000"
    })
    void predictsOutcomeOfRealRestores(String sourceVersion, String targetVersion, long seedOffset)
            throws IOException {
        boolean isUpgrade = !sourceVersion.equals(targetVersion);
        long seed = Long.getLong("restores.seed", 0) + seedOffset;
        int count =
                isUpgrade
                        ? Integer.getInteger("restores.upgrades", 1)
                        : Integer.getInteger("restores.count", 3);
        StringBuilder output = new StringBuilder();
        for (int completedCount = 0;
                completedCount < count;
                completedCount += MAX_PAIRS_PER_PROCESS) {
            Path directory = testbed.createDirectory();
            int pairCount = Math.min(MAX_PAIRS_PER_PROCESS, count - completedCount);
            if (isUpgrade) {
                output.append(
                        runRestores(
                                sourceVersion,
                                Phase.SAVE,
                                directory,
                                seed + completedCount,
                                pairCount));
            }
            output.append(
                    runRestores(
                            targetVersion,
                            isUpgrade ? Phase.RESTORE : Phase.BOTH,
                            directory,
                            seed + completedCount,
                            pairCount));
        }

        List<String> predictions =
                output.toString().lines().filter(line -> line.startsWith("said ")).toList();
        long uncertainCount =
                predictions.stream().filter(line -> line.startsWith("said UNCERTAIN")).count();
        System.out.printf(
                "Flink %s to %s: %d of %d pairs ran and agree, %d of them uncertain%n",
                sourceVersion, targetVersion, predictions.size(), count, uncertainCount);
        assertThat(output).doesNotContain("CONTRADICTED");
        assertThat(predictions).as("%s", output).hasSizeGreaterThanOrEqualTo(count * 9 / 10);
        if (count >= MIN_PAIRS_FOR_RATIO_CHECK) {
            assertThat(uncertainCount).isLessThanOrEqualTo(predictions.size() / 10);
        }
    }

    private String runRestores(
            String flinkVersion, Phase phase, Path directory, long seed, int count)
            throws IOException {
        return new Distribution(testbed, flinkVersion)
                .withPluginInLib()
                .startJava(
                        List.of(Jars.getCodeSource(RestoreCheckProgram.class)),
                        RestoreCheckProgram.class.getName(),
                        List.of(
                                phase.name(),
                                directory.toString(),
                                String.valueOf(seed),
                                String.valueOf(count)))
                .awaitSuccess();
    }
}
