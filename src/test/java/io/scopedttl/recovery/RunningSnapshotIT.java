// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.recovery;

import io.scopedttl.support.ClockedBackend.BackendType;
import io.scopedttl.support.ClockedJob;
import io.scopedttl.support.StepInterpreter;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Verifies that a snapshot excludes a row that arrives after the barrier, while the snapshot is
 * being written.
 */
@Timeout(60)
class RunningSnapshotIT {
    private static final String TOP_N =
            "SELECT id, rn FROM (SELECT /*+ STATE_TTL('1h') */ *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY v DESC) rn FROM %s) WHERE rn <= 3";

    @TempDir Path savepoints;

    @ParameterizedTest
    @CsvSource({"HEAP, ev", "HEAP, cdc", "ROCKSDB, ev"})
    void keepsEachTopNRowExactlyOnceAfterReplay(BackendType backend, String table)
            throws Exception {
        String query = TOP_N.formatted(table);
        try (ClockedJob job = new ClockedJob(backend)) {
            job.setOption("execution.checkpointing.storage", SlowStorage.Factory.class.getName())
                    .startQuery(query);
            StepInterpreter steps = new StepInterpreter(job);
            steps.executeLine("%1$s +I 1,a,5; wait 10m; %1$s +I 2,a,1".formatted(table));
            List<String> tableAtSnapshot = job.collectTable();

            Future<Path> savepoint;
            try (SlowStorage.Delay delay = SlowStorage.startDelay()) {
                savepoint = job.triggerSavepoint(savepoints);
                delay.reached.get();
                job.insertRow(table, 3, "a", 5).awaitChange("+I[2, 3]");
            }
            job.resetToSavepoint(savepoint.get()).resetTable(tableAtSnapshot).startQuery(query);

            steps.executeLine(table + " +I 3,a,5 4,a,5; table 1,1 | 3,2 | 4,3");
            steps.executeLine(table + " +I 5,a,9; table 5,1 | 1,2 | 3,3");
        }
    }
}
