// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import io.scopedttl.catalog.QualifiedNames;
import io.scopedttl.connector.ConnectorProfile;
import io.scopedttl.connector.ConnectorTrait;
import io.scopedttl.report.StubbedTable;
import io.scopedttl.spi.OptionlessFactory;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.module.Module;
import org.jspecify.annotations.Nullable;

/**
 * Creates each table's source and sink: the real ones if their jars are on the class path,
 * otherwise stubs. It is a module, because Flink queries modules before it discovers connectors.
 */
final class StubConnectorFactory
        implements Module, DynamicTableSourceFactory, DynamicTableSinkFactory, OptionlessFactory {
    private final Map<String, String> catalogTypes;
    private final Map<String, StubbedTable> stubs = new TreeMap<>();

    StubConnectorFactory(Map<String, String> catalogTypes) {
        this.catalogTypes = catalogTypes;
    }

    List<StubbedTable> getStubs() {
        return List.copyOf(stubs.values());
    }

    @Override
    public String factoryIdentifier() {
        return "stand-in";
    }

    @Override
    public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
        return Optional.of(this);
    }

    @Override
    public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
        return Optional.of(this);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context table) {
        StubDescriptor descriptor = resolveStubDescriptor(table);
        return descriptor == null
                ? FactoryUtil.createDynamicTableSource(
                        null,
                        table.getObjectIdentifier(),
                        table.getCatalogTable(),
                        table.getEnrichmentOptions(),
                        table.getConfiguration(),
                        table.getClassLoader(),
                        table.isTemporary())
                : new StubSource(descriptor).createAbilityProxy();
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context table) {
        StubDescriptor descriptor = resolveStubDescriptor(table);
        return descriptor == null
                ? FactoryUtil.createDynamicTableSink(
                        null,
                        table.getObjectIdentifier(),
                        table.getCatalogTable(),
                        table.getEnrichmentOptions(),
                        table.getConfiguration(),
                        table.getClassLoader(),
                        table.isTemporary())
                : new StubSink(descriptor);
    }

    private @Nullable StubDescriptor resolveStubDescriptor(Context table) {
        Map<String, String> options = table.getCatalogTable().getOptions();
        String name =
                options.getOrDefault(
                        FactoryUtil.CONNECTOR.key(),
                        catalogTypes.get(table.getObjectIdentifier().getCatalogName()));
        if (name == null || canUseRealConnector(name, options, table.getClassLoader())) {
            return null;
        }
        boolean isBatch =
                table.getConfiguration().get(ExecutionOptions.RUNTIME_MODE)
                        == RuntimeExecutionMode.BATCH;
        StubDescriptor connector = new StubDescriptor(name, table.getCatalogTable(), isBatch);
        String displayName = QualifiedNames.formatShortName(table.getObjectIdentifier().toList());
        stubs.put(
                displayName, new StubbedTable(displayName, name, connector.isChangelogModeKnown()));
        return connector;
    }

    private static boolean canUseRealConnector(
            String connector, Map<String, String> options, ClassLoader classLoader) {
        return options.containsKey(FactoryUtil.CONNECTOR.key())
                && !ConnectorProfile.forName(connector).hasTrait(ConnectorTrait.PLANNING_IO)
                && isFactoryAvailable(DynamicTableFactory.class, connector, classLoader)
                && Stream.of("format", "key.format", "value.format")
                        .map(options::get)
                        .filter(Objects::nonNull)
                        .allMatch(format -> isFactoryAvailable(Factory.class, format, classLoader));
    }

    static boolean isFactoryAvailable(
            Class<? extends Factory> factoryClass, String name, ClassLoader classLoader) {
        try {
            FactoryUtil.discoverFactory(classLoader, factoryClass, name);
            return true;
        } catch (ValidationException e) {
            // Flink throws the same exception for no factory and for several. Several count as
            // available, so that the real lookup reports the ambiguity.
            return !String.valueOf(e.getMessage()).startsWith("Could not find");
        }
    }
}
