// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import static io.scopedttl.planner.flink.Nodes.getPersistedConfig;
import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.ExecNodeAccessor;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.StateMetadataAccessor;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.ScopedTtlOptions;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNodeBase;

/**
 * The settings stored on the stateful nodes of a hinted statement, which are also persisted in a
 * compiled plan.
 */
public final class HintedNodes {
    /** The changelog mode that a node's consumers expect. */
    public enum Output {
        APPENDING,
        UPDATING
    }

    /**
     * Marks a node as hinted, so that the runtime is installed when its compiled plan is loaded.
     * Stock Flink ignores the option.
     */
    public static final ConfigOption<Output> HINTED =
            ConfigOptions.key("scoped-ttl.output").enumType(Output.class).noDefaultValue();

    /** The source position of the node's hint, for log messages. */
    public static final ConfigOption<String> SOURCE =
            ConfigOptions.key("scoped-ttl.source").stringType().defaultValue("the job or a hint");

    /**
     * True in a scope with RETRACT_ON_EXPIRY, whose duration is part of the query and is not tuned.
     */
    private static final ConfigOption<Boolean> IN_RETRACTING_SCOPE =
            ConfigOptions.key("scoped-ttl.retracting-scope").booleanType().defaultValue(false);

    /** True for a Top-N whose consumers may apply its changes by a key without the rank. */
    private static final ConfigOption<Boolean> HAS_ROW_KEY_CONSUMERS =
            ConfigOptions.key("scoped-ttl.row-key-consumers").booleanType().defaultValue(false);

    /** The indexes of a join's or a union's inputs that can send retractions. */
    public static final ConfigOption<List<Integer>> RETRACTING_INPUTS =
            ConfigOptions.key("scoped-ttl.retracting-inputs").intType().asList().defaultValues();

    /**
     * The prefix, before the index of a join's input, of the key of the columns in which a
     * retraction can differ from its row.
     */
    public static final String INEXACT_COLUMNS_PREFIX = "scoped-ttl.inexact-columns-";

    /** The options of the node's retention, such as EVENT_TIME. */
    private static final ConfigOption<List<Retention.Option>> OPTIONS =
            ConfigOptions.key("scoped-ttl.options")
                    .enumType(Retention.Option.class)
                    .asList()
                    .defaultValues();

    /**
     * The key of a boolean option that Flink reads for each node. It is set to an unparsable
     * message, so that stock Flink rejects a plan that requires an option.
     */
    private static final String PLUGIN_REQUIRED_GUARD_KEY =
            ExecutionConfigOptions.TABLE_EXEC_SIMPLIFY_OPERATOR_NAME_ENABLED.key();

    // Declared here by its key, because Flink 1.20 has no such option.
    static final ConfigOption<Boolean> ASYNC_STATE =
            ConfigOptions.key("table.exec.async-state.enabled").booleanType().defaultValue(false);

    private HintedNodes() {}

    /**
     * Marks a stateful node as hinted, and ensures that Flink does not ignore its retention.
     *
     * @param expiresByHint true if a hint sets a finite retention on {@code node}
     */
    public static void markNode(
            ExecNode<?> node, Output output, boolean expiresByHint, ReadableConfig sessionConfig) {
        getPersistedConfig(node).set(HINTED, output);
        enforceSynchronousState(node, sessionConfig);
        if (expiresByHint && Nodes.hasKind(node, OperatorKind.SINK)) {
            String strategy = ExecNodeAccessor.findMaterializerWithoutTtl(node).orElse(null);
            if (strategy != null) {
                throw new ValidationException(
                        "Flink ignores the STATE_TTL hint of an INSERT under"
                                + " 'table.exec.sink.upsert-materialize-strategy.type' = '"
                                + strategy
                                + "'. Set it to 'LEGACY', or put the hint on the SELECT.");
            }
        }
    }

    public static void setRetractingInputs(ExecNode<?> node, List<Integer> inputIndexes) {
        setIndexes(node, RETRACTING_INPUTS, inputIndexes);
    }

    public static void setInexactColumns(ExecNode<?> join, int inputIndex, List<Integer> columns) {
        setIndexes(join, createInexactColumnsOption(inputIndex), columns);
    }

    private static void setIndexes(
            ExecNode<?> node, ConfigOption<List<Integer>> option, List<Integer> indexes) {
        if (!indexes.isEmpty()) {
            getPersistedConfig(node).setString(option.key(), StringUtils.join(indexes, ";"));
        }
    }

    private static ConfigOption<List<Integer>> createInexactColumnsOption(int inputIndex) {
        return ConfigOptions.key(INEXACT_COLUMNS_PREFIX + inputIndex)
                .intType()
                .asList()
                .defaultValues();
    }

    static List<Integer> getInexactColumns(ExecNode<?> join, int inputIndex) {
        return ((ExecNodeBase<?>) join)
                .getPersistedConfig()
                .get(createInexactColumnsOption(inputIndex));
    }

    static List<Integer> getRetractingInputs(ExecNode<?> node) {
        return ((ExecNodeBase<?>) node).getPersistedConfig().get(RETRACTING_INPUTS);
    }

    public static void markRetractingScope(ExecNode<?> node) {
        getPersistedConfig(node).set(IN_RETRACTING_SCOPE, true);
    }

    static boolean isInRetractingScope(ExecNode<?> node) {
        return ((ExecNodeBase<?>) node).getPersistedConfig().get(IN_RETRACTING_SCOPE);
    }

    public static void markRowKeyConsumers(ExecNode<?> topN) {
        getPersistedConfig(topN).set(HAS_ROW_KEY_CONSUMERS, true);
    }

    static boolean hasRowKeyConsumers(ExecNode<?> node) {
        return getPersistedConfig(node).get(HAS_ROW_KEY_CONSUMERS);
    }

    public static void setSource(ExecNode<?> node, String source) {
        getPersistedConfig(node).set(SOURCE, source);
    }

    static String getSource(ExecNode<?> node) {
        return ((ExecNodeBase<?>) node).getPersistedConfig().get(SOURCE);
    }

    /** Returns the effective retention of each stateful input of {@code node}. */
    public static List<Retention> getRetentions(ExecNode<?> node, Retention jobRetention) {
        return StateMetadataAccessor.getDurations(node, jobRetention).stream()
                .map(duration -> duration.withOptionsIfExpiring(getOptions(node)))
                .collect(toList());
    }

    /**
     * Sets the retention {@code options} of {@code node}, and a guard that makes stock Flink reject
     * the compiled plan.
     */
    public static void setOptions(ExecNode<?> node, Set<Retention.Option> options) {
        getPersistedConfig(node).setString(OPTIONS.key(), StringUtils.join(options, ";"));
        setPluginRequiredGuard(node);
    }

    public static List<Retention.Option> getOptions(ExecNode<?> node) {
        return ((ExecNodeBase<?>) node).getPersistedConfig().get(OPTIONS);
    }

    private static void setPluginRequiredGuard(ExecNode<?> node) {
        getPersistedConfig(node)
                .setString(
                        PLUGIN_REQUIRED_GUARD_KEY,
                        "this plan needs scoped-ttl for "
                                + StringUtils.join(getOptions(node), " and "));
    }

    /**
     * Runs {@code translation} with the plugin-required guards removed, then restores them, because
     * the plan can be serialized afterwards.
     */
    static <T> T runWithoutGuards(List<ExecNode<?>> nodes, Supplier<T> translation) {
        List<ExecNode<?>> guardedNodes =
                nodes.stream().filter(node -> !getOptions(node).isEmpty()).collect(toList());
        guardedNodes.forEach(node -> getPersistedConfig(node).removeKey(PLUGIN_REQUIRED_GUARD_KEY));
        try {
            return translation.get();
        } finally {
            guardedNodes.forEach(HintedNodes::setPluginRequiredGuard);
        }
    }

    /**
     * Returns true if asynchronous state is enabled and would ignore the TTL. On the heap and
     * RocksDB backends it is an adapter without TTL support.
     */
    public static boolean isTtlIgnoredByAsyncState(ReadableConfig sessionConfig) {
        return sessionConfig.get(ASYNC_STATE) && !getBackendName(sessionConfig).equals("forst");
    }

    /**
     * Returns the short name of the configured state backend, even if {@code sessionConfig}
     * specifies a factory class.
     */
    public static String getBackendName(ReadableConfig sessionConfig) {
        String name = sessionConfig.get(StateBackendOptions.STATE_BACKEND);
        if (StringUtils.equalsAnyIgnoreCase(name, "jobmanager", "filesystem")) {
            return "hashmap";
        }
        return Stream.of("hashmap", "rocksdb", "forst")
                .filter(backend -> StringUtils.containsIgnoreCase(name, backend))
                .findFirst()
                .orElse(name);
    }

    static void enforceSynchronousState(ExecNode<?> node, ReadableConfig sessionConfig) {
        if (isTtlIgnoredByAsyncState(sessionConfig)) {
            getPersistedConfig(node).set(ASYNC_STATE, false);
        } else if (sessionConfig.get(ASYNC_STATE)
                && sessionConfig.get(ScopedTtlOptions.RUNTIME_ENABLED)) {
            throw new ValidationException(
                    ScopedTtlOptions.formatConflictMessage("'" + ASYNC_STATE.key() + "' on ForSt"));
        }
    }

    public static boolean isMarked(ExecNode<?> node) {
        // Some stateless nodes reference the session configuration instead of their own.
        return ((ExecNodeBase<?>) node).getPersistedConfig().getOptional(HINTED).isPresent();
    }

    static boolean isUpdating(ExecNode<?> node) {
        return getPersistedConfig(node).get(HINTED) == Output.UPDATING;
    }
}
