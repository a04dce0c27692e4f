// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.model.ModelRunner;
import io.scopedttl.model.RetractionCheck;
import io.scopedttl.support.TestTier;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/**
 * Runs {@link ModelRunner}, with its system properties, and {@link RetractionCheck} on the older
 * Flink versions.
 */
@Tag(TestTier.FULL)
class ModelFlinkVersionsIT {
    /** Small enough that a process exits within {@code ChildProcess.TIMEOUT}. */
    private static final int MAX_JOBS_PER_PROCESS = 250;

    @AutoClose private final Testbed testbed = new Testbed();

    @ParameterizedTest
    @FieldSource("io.scopedttl.it.harness.Distribution#OLDER_VERSIONS")
    void matchesReferenceModelForGeneratedJobs(String flinkVersion) throws IOException {
        Distribution flink = new Distribution(testbed, flinkVersion).withPluginInLib();
        long seed = Long.getLong("model.seed", 0);
        int count = Integer.getInteger("model.count", 40);
        for (int completedCount = 0;
                completedCount < count;
                completedCount += MAX_JOBS_PER_PROCESS) {
            int jobCount = Math.min(MAX_JOBS_PER_PROCESS, count - completedCount);
            List<String> properties =
                    new ArrayList<>(
                            List.of(
                                    "model.seed=" + (seed + completedCount),
                                    "model.count=" + jobCount));
            if (System.getProperty("model.examples") != null) {
                properties.add("model.examples=" + System.getProperty("model.examples"));
            }
            String output =
                    flink.startJava(
                                    List.of(Jars.getCodeSource(ModelRunner.class)),
                                    ModelRunner.class.getName(),
                                    properties)
                            .awaitSuccess();

            System.out.println(
                    "Flink "
                            + flinkVersion
                            + ": "
                            + output.substring(output.lastIndexOf(jobCount + " jobs on")));
            assertThat(output).contains("expiry changes the table");
        }
    }

    @ParameterizedTest
    @FieldSource("io.scopedttl.it.harness.Distribution#OLDER_VERSIONS")
    void matchesBatchResultUnderRetractOnExpiry(String flinkVersion) throws IOException {
        String output =
                new Distribution(testbed, flinkVersion)
                        .withPluginInLib()
                        .startJava(
                                List.of(Jars.getCodeSource(RetractionCheck.class)),
                                RetractionCheck.class.getName(),
                                List.of("0", "8"))
                        .awaitSuccess();

        assertThat(output).contains("80 jobs, 0 faults");
    }
}
