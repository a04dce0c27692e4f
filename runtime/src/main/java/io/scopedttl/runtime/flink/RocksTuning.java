// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.runtime.flink;

import java.lang.reflect.InvocationHandler;
import java.util.Collection;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.runtime.execution.Environment;
import org.apache.flink.streaming.api.operators.StreamTaskStateInitializer;
import org.apache.flink.util.function.ThrowingRunnable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.IndexType;

/**
 * Enables Bloom filters for an operator's RocksDB files, and partitions their filters and indexes
 * into small blocks. Once the state exceeds its memory, a read would otherwise load an entire index
 * for each file.
 *
 * <p>A job's own values for these options, its predefined options or its options factory take
 * precedence.
 */
public final class RocksTuning {
    private static final String BACKEND_CLASS =
            KeyedBackends.ROCKSDB_PACKAGE + ".EmbeddedRocksDBStateBackend";
    private static final String OPTIONS_FACTORY_FIELD = "rocksDbOptionsFactory";
    private static final String OPTION_PREFIX = "state.backend.rocksdb.";

    /** Flink's own constant has another package in 1.20. */
    private static final ConfigOption<Double> BITS_PER_KEY =
            ConfigOptions.key(OPTION_PREFIX + "bloom-filter.bits-per-key")
                    .doubleType()
                    .defaultValue(10.0);

    private RocksTuning() {}

    /**
     * Runs {@code backendCreation} with the tuned options. The task's other operators are not
     * affected.
     */
    public static void runWithTunedOptions(
            StreamTaskStateInitializer initializer,
            Environment environment,
            ThrowingRunnable<Exception> backendCreation)
            throws Exception {
        Object backend = ReflectionAccess.readField(initializer, "stateBackend");
        if (!ReflectionAccess.isInstance(backend, BACKEND_CLASS)
                || ReflectionAccess.readNullableField(backend, OPTIONS_FACTORY_FIELD) != null
                || !ReflectionAccess.invokeMethod(backend, "getPredefinedOptions")
                        .toString()
                        .equals("DEFAULT")
                // Without managed memory, nothing would bound the filters and indexes in memory.
                || !ReflectionAccess.<Boolean>invokeMethod(
                        ReflectionAccess.readField(backend, "memoryConfiguration"),
                        "isUsingManagedMemory")) {
            backendCreation.run();
            return;
        }
        Configuration settings =
                new Configuration(environment.getTaskManagerInfo().getConfiguration());
        settings.addAll(environment.getJobConfiguration());
        ReadableConfig backendOptions =
                ReflectionAccess.readNullableField(backend, "configurableOptions");
        if (backendOptions != null) {
            backendOptions.toMap().forEach(settings::setString);
        }
        double bitsPerKey =
                settings.containsKey(OPTION_PREFIX + "use-bloom-filter")
                        ? 0
                        : settings.get(BITS_PER_KEY);
        boolean usePartitionedIndex =
                !settings.containsKey(OPTION_PREFIX + "memory.partitioned-index-filters")
                        && !settings.containsKey(OPTION_PREFIX + "bloom-filter.block-based-mode");
        // The interface has another package in Flink 1.20.
        Class<?> factoryInterface =
                ReflectionAccess.getField(backend.getClass(), OPTIONS_FACTORY_FIELD).getType();
        InvocationHandler factory =
                (proxy, method, arguments) -> {
                    if (!method.getName().equals("createColumnOptions")) {
                        return arguments[0];
                    }
                    return TableFormatTuner.tuneColumnOptions(
                            arguments, bitsPerKey, usePartitionedIndex);
                };
        ReflectionAccess.writeField(
                backend,
                OPTIONS_FACTORY_FIELD,
                Proxies.implementInterface(factoryInterface, factory));
        try {
            backendCreation.run();
        } finally {
            ReflectionAccess.writeField(backend, OPTIONS_FACTORY_FIELD, null);
        }
    }

    /** A separate class, because a job on the heap backend may not have RocksDB's classes. */
    private static final class TableFormatTuner {
        /**
         * Returns the tuned column family options. {@code arguments} are those of {@code
         * createColumnOptions}: the options, and the handles to close with them.
         */
        @SuppressWarnings("unchecked")
        static Object tuneColumnOptions(
                Object[] arguments, double bitsPerKey, boolean usePartitionedIndex) {
            ColumnFamilyOptions options = (ColumnFamilyOptions) arguments[0];
            BlockBasedTableConfig tableConfig = (BlockBasedTableConfig) options.tableFormatConfig();
            if (bitsPerKey > 0) {
                BloomFilter filter = new BloomFilter(bitsPerKey, false);
                ((Collection<AutoCloseable>) arguments[1]).add(filter);
                tableConfig.setFilterPolicy(filter);
            }
            if (usePartitionedIndex) {
                tableConfig
                        .setIndexType(IndexType.kTwoLevelIndexSearch)
                        .setPartitionFilters(true)
                        .setPinTopLevelIndexAndFilter(true);
            }
            return options.setTableFormatConfig(tableConfig);
        }
    }
}
