// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it;

import static io.scopedttl.it.programs.ExpiringJob.EXPECTED_RETENTIONS;
import static org.assertj.core.api.Assertions.assertThat;

import io.scopedttl.ScriptRunner;
import io.scopedttl.it.harness.ChildProcess;
import io.scopedttl.it.harness.Distribution;
import io.scopedttl.it.harness.Jars;
import io.scopedttl.it.harness.Testbed;
import io.scopedttl.it.programs.ExpiringJob;
import io.scopedttl.it.programs.StreamProgram;
import io.scopedttl.release.SupportedFlinkVersions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * Tests application mode: the program runs in the JobManager, and the TaskManager has the same
 * image, as on Kubernetes.
 */
class ApplicationModeIT {
    @AutoClose private final Testbed testbed = new Testbed();

    private final ExpiringJob job = new ExpiringJob("application");

    @Test
    void runsScriptRunnerFromLib() throws Exception {
        Distribution image =
                new Distribution(testbed, SupportedFlinkVersions.NEWEST).withPluginInLib();
        assertStateExpires(
                image,
                ScriptRunner.class,
                testbed.writeFile("job.sql", job.formatExplainAndRunScript()).toString());
    }

    @Test
    void runsShadedJobFromUsrlib() throws Exception {
        Distribution image =
                new Distribution(testbed, SupportedFlinkVersions.NEWEST)
                        .withJar("usrlib", Jars.createShadedJobJar(testbed));
        assertStateExpires(image, StreamProgram.class, job.name());
    }

    private void assertStateExpires(Distribution image, Class<?> mainClass, String argument)
            throws Exception {
        ChildProcess jobManager = image.startApplication(mainClass, argument);
        jobManager.awaitOutput(EXPECTED_RETENTIONS[0]);
        ChildProcess taskManager = image.startTaskManager();
        assertThat(jobManager.awaitSuccess()).contains(EXPECTED_RETENTIONS);
        assertThat(taskManager.readOutput()).contains(job.getRowAfterExpiry());
    }
}
