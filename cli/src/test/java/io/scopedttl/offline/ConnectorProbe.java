// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.ConstructorUtils;
import org.apache.commons.lang3.reflect.MethodUtils;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.Column;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedSchema;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Describes what a table's real connector and its stub declare to the planner. It is loaded
 * together with the connector and its Flink version, so its interface has only JDK types.
 */
public final class ConnectorProbe
        implements BiFunction<Map<String, String>, List<String>, List<Map<String, String>>> {
    /**
     * Returns the descriptions of the real connector and of the stub.
     *
     * @param options the table's options
     * @param flags any of {@code key}, {@code batch}, {@code sink} and {@code scan}, the last of
     *     which compares boundedness
     */
    @Override
    public List<Map<String, String>> apply(Map<String, String> options, List<String> flags) {
        ResolvedSchema schema =
                new ResolvedSchema(
                        List.of(
                                Column.physical("_id", DataTypes.STRING().notNull()),
                                Column.physical("v", DataTypes.INT())),
                        List.of(),
                        flags.contains("key")
                                ? UniqueConstraint.primaryKey("pk", List.of("_id"))
                                : null);
        ResolvedCatalogTable table =
                new ResolvedCatalogTable(
                        new DerivedTable(
                                Schema.newBuilder().fromResolvedSchema(schema), List.of(), options),
                        schema);
        StubDescriptor stub =
                new StubDescriptor(options.get("connector"), table, flags.contains("batch"));
        try {
            return List.of(
                    describeRealConnector(table, flags),
                    describeConnector(
                            new StubSource(stub).createAbilityProxy(), new StubSink(stub), flags));
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Map<String, String> describeRealConnector(
            ResolvedCatalogTable table, List<String> flags) throws ReflectiveOperationException {
        Configuration configuration =
                new Configuration()
                        .set(
                                ExecutionOptions.RUNTIME_MODE,
                                flags.contains("batch")
                                        ? RuntimeExecutionMode.BATCH
                                        : RuntimeExecutionMode.STREAMING);
        String connector = table.getOptions().get("connector");
        if (connector.equals("iceberg")) {
            // Iceberg's factory opens a catalog, which only the table loader (null here) needs.
            return describeConnector(
                    (DynamicTableSource)
                            createInstance(
                                    "org.apache.iceberg.flink.source.IcebergTableSource",
                                    null,
                                    table.getResolvedSchema(),
                                    table.getOptions(),
                                    configuration),
                    (DynamicTableSink)
                            createInstance(
                                    "org.apache.iceberg.flink.IcebergTableSink",
                                    null,
                                    table.getResolvedSchema(),
                                    configuration,
                                    table.getOptions()),
                    flags);
        }
        DynamicTableFactory.Context context =
                new FactoryUtil.DefaultDynamicTableContext(
                        ObjectIdentifier.of("catalog", "db", "t"),
                        table,
                        Map.of(),
                        configuration,
                        Thread.currentThread().getContextClassLoader(),
                        false);
        String factoryClass = getFactoryClass(connector);
        if (flags.contains("sink")) {
            // StarRocks has a separate factory for sinks.
            factoryClass =
                    factoryClass.replace(
                            "source.StarRocksDynamicTableSource", "sink.StarRocksDynamicTableSink");
        }
        // Fluss's factory takes a lake catalog, which only $lake tables need.
        Object factory =
                connector.equals("fluss")
                        ? createInstance(factoryClass, (Object) null)
                        : createInstance(factoryClass);
        if (flags.contains("sink")) {
            return describeConnector(
                    null,
                    ((DynamicTableSinkFactory) factory).createDynamicTableSink(context),
                    flags);
        }
        return describeConnector(
                ((DynamicTableSourceFactory) factory).createDynamicTableSource(context),
                null,
                flags);
    }

    private static String getFactoryClass(String connector) {
        String cdcPackage = "org.apache.flink.cdc.connectors.";
        return switch (connector) {
            case "doris" -> "org.apache.doris.flink.table.DorisDynamicTableFactory";
            case "fluss" -> "org.apache.fluss.flink.catalog.FlinkTableFactory";
            case "jdbc" -> "org.apache.flink.connector.jdbc.core.table.JdbcDynamicTableFactory";
            case "mongodb-cdc" -> cdcPackage + "mongodb.table.MongoDBTableSourceFactory";
            case "mysql-cdc" -> cdcPackage + "mysql.table.MySqlTableSourceFactory";
            case "paimon" -> "org.apache.paimon.flink.FlinkTableFactory";
            case "postgres-cdc" -> cdcPackage + "postgres.table.PostgreSQLTableFactory";
            case "starrocks" ->
                    "com.starrocks.connector.flink.table.source.StarRocksDynamicTableSourceFactory";
            default -> throw new IllegalArgumentException("No factory class for " + connector);
        };
    }

    /**
     * Describes {@code sink} if {@code flags} contains {@code sink}, and otherwise {@code source}.
     */
    private static Map<String, String> describeConnector(
            DynamicTableSource source, DynamicTableSink sink, List<String> flags)
            throws ReflectiveOperationException {
        Map<String, String> description = new TreeMap<>();
        if (flags.contains("sink")) {
            Stream.of(ChangelogMode.insertOnly(), ChangelogMode.upsert(), ChangelogMode.all())
                    .forEach(requested ->
                            description.put(
                                    "sink for " + formatMode(requested),
                                    formatMode(sink.getChangelogMode(requested))));
            return description;
        }
        ScanTableSource scan = (ScanTableSource) source;
        description.put("source", formatMode(scan.getChangelogMode()));
        description.put("lookup", String.valueOf(source instanceof LookupTableSource));
        description.put("projection", String.valueOf(source instanceof SupportsProjectionPushDown));
        if (flags.contains("scan")) {
            ScanTableSource.ScanContext context =
                    (ScanTableSource.ScanContext)
                            createInstance(
                                    "org.apache.flink.table.runtime.connector.source.ScanRuntimeProviderContext");
            description.put(
                    "bounded", String.valueOf(scan.getScanRuntimeProvider(context).isBounded()));
        }
        return description;
    }

    private static String formatMode(ChangelogMode mode) {
        boolean hasKeyOnlyDeletes =
                MethodUtils.getAccessibleMethod(ChangelogMode.class, "keyOnlyDeletes") != null
                        && mode.keyOnlyDeletes();
        return mode.getContainedKinds().stream().sorted().toList()
                + (hasKeyOnlyDeletes ? " with key-only deletes" : "");
    }

    private static Object createInstance(String className, Object... arguments)
            throws ReflectiveOperationException {
        return ConstructorUtils.invokeConstructor(
                Thread.currentThread().getContextClassLoader().loadClass(className), arguments);
    }
}
