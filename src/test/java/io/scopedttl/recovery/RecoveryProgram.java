// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.recovery;

import io.scopedttl.recovery.RecoveringJob.StateStore;
import java.nio.file.Path;
import java.util.List;

/**
 * Runs the RocksDB cases of {@link RecoveryIT} on the Flink version of its class path. The argument
 * is the snapshot directory.
 */
public final class RecoveryProgram {
    private RecoveryProgram() {}

    public static void main(String[] arguments) throws Exception {
        RecoveryIT test = new RecoveryIT();
        test.snapshotDirectory = Path.of(arguments[0]);
        RecoveryIT.computeExpectedTable(test.snapshotDirectory);
        for (StateStore store : List.of(StateStore.ROCKSDB, StateStore.SMALL_CACHE)) {
            test.recoversFromTaskManagerFailure(store, true, true);
            test.rescalesFromSavepointAndRetainedCheckpoint(store);
            test.restoresWithoutRuntimeAndWithoutPlugin(store);
            System.out.println("done: " + store);
        }
    }
}
