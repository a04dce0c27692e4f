// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.programs;

import static java.time.Duration.ZERO;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import java.nio.file.Files;

/**
 * Restores a hinted mini-batch join with a different join key, which must fail, and then with the
 * original key on the same TaskManager. Flink's operator cannot be closed before it was opened.
 */
public final class RejectedRestoreProgram {
    private static final String HINTED_QUERY =
            "SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ u.id, c.v FROM ups u JOIN cdc c ON u.k = c.k";

    private RejectedRestoreProgram() {}

    public static void main(String[] args) {
        int exitCode = 0;
        try (ClockedJob job = new ClockedJob(BackendType.HEAP).withEventTime().withMiniBatch(100)) {
            job.setOption("table.exec.state.ttl", "1h").setOption("slot.request.timeout", "20 s");
            job.startQuery(HINTED_QUERY)
                    .setEventTime(ZERO)
                    .insertRow("ups", 1, "a", 0)
                    .sendWatermark();
            job.stopWithSavepoint(Files.createTempDirectory("savepoints"));

            assertThatThrownBy(() -> job.startQuery(HINTED_QUERY.replace("u.k = c.k", "u.v = c.v")))
                    .hasStackTraceContaining("StateMigrationException");

            new StepInterpreter(job.startQuery(HINTED_QUERY))
                    .executeLine("cdc +I 2,a,7; table 1,7");
        } catch (Exception | AssertionError failure) {
            failure.printStackTrace();
            exitCode = 1;
        }
        // The cluster's threads would prevent the JVM from exiting.
        System.exit(exitCode);
    }
}
