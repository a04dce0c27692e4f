// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScriptRunner;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.it.programs.ExpiringJob;
import io.scopedttl.support.ExternalPrograms;
import io.scopedttl.support.TestTier;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Runs the plug-in jar on JDK versions other than the one that built it. */
@Tag(TestTier.FULL)
class JavaVersionsIT {
    @AutoClose private final Testbed testbed = new Testbed();

    @ParameterizedTest
    @CsvSource({"11, 1.20", "11, 2.3", "17, 2.3", "21, 2.3"})
    void runsHintedJob(int javaVersion, String flinkVersion) throws IOException {
        String variable = "TEST_JAVA_" + javaVersion + "_HOME";
        // Optional in CI, because the JDK packages do not exist for every CPU architecture.
        if (System.getenv(variable) == null) {
            ExternalPrograms.skipTest("Java " + javaVersion + ", as " + variable + " is not set.");
        }
        testbed.setJavaHome(Path.of(System.getenv(variable)));
        ExpiringJob job = new ExpiringJob("java");
        Path script =
                testbed.writeFile(
                        "job.sql",
                        "SET 'state.backend.type' = 'rocksdb';\nSET 'parallelism.default' = '1';\n"
                                + job.formatExplainAndRunScript());

        String commandOutput =
                new Distribution(testbed, flinkVersion)
                        .withPluginInLib()
                        .startJava(
                                List.of(), ScriptRunner.class.getName(), List.of(script.toString()))
                        .awaitSuccess();
        assertThat(commandOutput)
                .contains(ExpiringJob.EXPECTED_RETENTIONS)
                .contains(job.getRowAfterExpiry());
    }
}
