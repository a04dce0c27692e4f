// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.retract;

import org.apache.flink.api.common.state.BroadcastState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.state.OperatorStateStore;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.util.StateMigrationException;

/** Rejects a snapshot of a {@link RetractingOperator} that Flink has matched to another query. */
final class RestoreValidator {
    private static final String PATH_COUNT_KEY = "path-count";

    private RestoreValidator() {}

    /**
     * Also stores {@code pathCount} for the next restore. That is the number of paths from a source
     * to a sink through the operator, which changes when inputs start or stop sharing it.
     */
    static void validateSnapshot(OperatorStateStore store, RetractionMode mode, long pathCount)
            throws Exception {
        for (RetractionMode storedMode : RetractionMode.values()) {
            if (storedMode != mode
                    && store.getRegisteredStateNames()
                            .contains(LiveRowCounts.getStateName(storedMode))) {
                throw createError(
                        "in the mode " + storedMode + ", but the changed query needs " + mode);
            }
        }
        BroadcastState<String, Long> plan =
                store.getBroadcastState(new MapStateDescriptor<>("plan", Types.STRING, Types.LONG));
        Long storedCount = plan.get(PATH_COUNT_KEY);
        if (storedCount != null && storedCount != pathCount) {
            throw createError(
                    "for "
                            + storedCount
                            + " paths from a source to a sink, but the changed query has "
                            + pathCount
                            + ". Inputs share an operator only while their durations are equal");
        }
        plan.put(PATH_COUNT_KEY, pathCount);
    }

    private static SuppressRestartsException createError(String difference) {
        return new SuppressRestartsException(
                new StateMigrationException(
                        "The snapshot has the rows of RETRACT_ON_EXPIRY "
                                + difference
                                + ". Start the job without it."));
    }
}
