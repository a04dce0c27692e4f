// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import io.scopedttl.kind.OperatorKind.TtlLocation;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.ReflectionAccess;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.hint.StateTtlHint;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeConfig;
import org.apache.flink.table.planner.plan.nodes.exec.StateMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Reads and writes the retentions of exec nodes, which are stored in their state metadata or else
 * in their configuration.
 */
public final class StateMetadataAccessor {
    private static final String STATE_METADATA_FIELD = "stateMetadataList";

    private StateMetadataAccessor() {}

    /**
     * Returns the retention of each stateful input of {@code node}, without options, which Flink
     * does not store.
     */
    public static List<Retention> getDurations(ExecNode<?> node, Retention jobRetention) {
        ExecNodeConfig config =
                ExecNodeConfig.ofNodeConfig(((ExecNodeBase<?>) node).getPersistedConfig(), false);
        TtlLocation ttlLocation = Nodes.getTtlLocation(node);
        if (ttlLocation == TtlLocation.CONFIGURATION) {
            return List.of(
                    config.getOptional(ExecutionConfigOptions.IDLE_STATE_RETENTION)
                            .map(ttl -> Retention.ofMillis(ttl.toMillis()))
                            .orElse(jobRetention));
        }
        List<StateMetadata> entries =
                ttlLocation == TtlLocation.STATE_ENTRY ? getStateMetadata(node) : null;
        List<Retention> retentions = new ArrayList<>();
        if (entries != null) {
            StateMetadata.getStateTtlForMultiInputOperator(config, entries.size(), entries)
                    .forEach(millis -> retentions.add(Retention.ofMillis(millis)));
        }
        return retentions;
    }

    /**
     * Sets {@code ttl} on the inputs of {@code multiJoin} that its keyed hint does not name. Flink
     * disables expiry for them, but in a scope they inherit the scope's retention.
     */
    public static void fillUnnamedInputs(RelNode multiJoin, ExecNode<?> node, Duration ttl) {
        for (RelHint hint : RelNodeAccessor.getKeyedHints(multiJoin)) {
            for (int i = 0; i < hint.listOptions.size(); i++) {
                if (isUnnamed(hint.listOptions.get(i))) {
                    setTtl(node, i, ttl);
                }
            }
        }
    }

    public static void setTtl(ExecNode<?> node, int input, Duration ttl) {
        if (Nodes.getTtlLocation(node) == TtlLocation.CONFIGURATION) {
            // A compiled plan persists this configuration, and stock Flink also applies it.
            Nodes.getPersistedConfig(node).set(ExecutionConfigOptions.IDLE_STATE_RETENTION, ttl);
            return;
        }
        List<StateMetadata> entries =
                new ArrayList<>(Objects.requireNonNull(getStateMetadata(node)));
        entries.set(
                input,
                new StateMetadata(
                        input, ttl, ReflectionAccess.readField(entries.get(input), "stateName")));
        ReflectionAccess.writeField(node, STATE_METADATA_FIELD, entries);
    }

    /**
     * Returns true if a multi-join's hint does not name the input with this duration. It compares
     * by identity, because Flink inserts this constant, whereas a user's '0s' is a different
     * object.
     */
    public static boolean isUnnamed(Object durationInMultiJoinHint) {
        return durationInMultiJoinHint == StateTtlHint.NO_STATE_TTL;
    }

    private static @Nullable List<StateMetadata> getStateMetadata(ExecNode<?> node) {
        return ReflectionAccess.readNullableField(node, STATE_METADATA_FIELD);
    }

    /**
     * Runs {@code translation} with the job's idle-state retention temporarily set to {@code
     * retention}.
     */
    public static <T> T runWithRetention(
            Retention retention, TableConfig config, Supplier<T> translation) {
        Configuration sessionConfig = config.getConfiguration();
        String key = ExecutionConfigOptions.IDLE_STATE_RETENTION.key();
        // Save the raw value, so that the user's original string is restored.
        Configuration original =
                sessionConfig.containsKey(key) ? new Configuration(sessionConfig) : null;
        sessionConfig.set(ExecutionConfigOptions.IDLE_STATE_RETENTION, retention.getTtl());
        try {
            return translation.get();
        } finally {
            sessionConfig.removeConfig(ExecutionConfigOptions.IDLE_STATE_RETENTION);
            if (original != null) {
                sessionConfig.addAll(original);
            }
        }
    }
}
