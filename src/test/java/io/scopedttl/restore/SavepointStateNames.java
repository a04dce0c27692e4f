// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.restore;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.flink.core.memory.DataInputViewStreamWrapper;
import org.apache.flink.runtime.checkpoint.Checkpoints;
import org.apache.flink.runtime.checkpoint.OperatorState;
import org.apache.flink.runtime.state.KeyGroupsStateHandle;
import org.apache.flink.runtime.state.KeyedBackendSerializationProxy;
import org.apache.flink.runtime.state.KeyedStateHandle;

/** Reads the names of the keyed states in a canonical savepoint. */
final class SavepointStateNames {
    /**
     * Matches timers, cleanup times, scoped-ttl's own states, and the legacy state that a restored
     * pattern operator migrates from.
     */
    private static final Pattern INTERNAL_STATE_PATTERN =
            Pattern.compile("^_timer_state|(?i:cleanup)|^scoped-ttl|^sharedBuffer-entries$");

    private SavepointStateNames() {}

    /**
     * Returns the state names in {@code later} that the same operator lacks in {@code earlier}. An
     * operator that looks up its state under a different name starts with empty state and no error.
     */
    static Set<String> findNewStateNames(Path earlier, Path later) throws IOException {
        Map<String, Set<String>> earlierNames = readStateNames(earlier);
        Set<String> newNames = new TreeSet<>();
        readStateNames(later)
                .forEach((id, names) ->
                        names.stream()
                                .filter(name ->
                                        !earlierNames.getOrDefault(id, names).contains(name))
                                .forEach(newNames::add));
        newNames.removeIf(INTERNAL_STATE_PATTERN.asPredicate());
        return newNames;
    }

    private static Map<String, Set<String>> readStateNames(Path savepoint) throws IOException {
        ClassLoader loader = SavepointStateNames.class.getClassLoader();
        Map<String, Set<String>> names = new HashMap<>();
        try (DataInputStream in =
                new DataInputStream(Files.newInputStream(savepoint.resolve("_metadata")))) {
            for (OperatorState operator :
                    Checkpoints.loadCheckpointMetadata(in, loader, savepoint.toUri().toString())
                            .getOperatorStates()) {
                for (KeyedStateHandle handle :
                        operator.getStates().stream()
                                .flatMap(subtask -> subtask.getManagedKeyedState().stream())
                                .toList()) {
                    KeyedBackendSerializationProxy<?> header =
                            new KeyedBackendSerializationProxy<>(loader);
                    try (InputStream state = ((KeyGroupsStateHandle) handle).openInputStream()) {
                        header.read(new DataInputViewStreamWrapper(state));
                    }
                    Set<String> operatorStateNames =
                            names.computeIfAbsent(
                                    operator.getOperatorID().toHexString(), id -> new TreeSet<>());
                    header.getStateMetaInfoSnapshots()
                            .forEach(state -> operatorStateNames.add(state.getName()));
                }
            }
        }
        return names;
    }
}
