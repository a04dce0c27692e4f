// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.module.Module;

/** A lookup table (id, n) that has one row for each id. Its n is the number of lookups so far. */
public final class CountingLookupConnector implements Module, DynamicTableSourceFactory {
    private static final String NAME = "counting";
    private static final Map<String, Integer> LOOKUP_COUNTS = new ConcurrentHashMap<>();

    private final String counterName = UUID.randomUUID().toString();

    /** Creates the table {@code name}, whose column id has {@code constraint}. */
    public void createTable(TableEnvironment tables, String name, String constraint) {
        tables.loadModule(NAME, this);
        tables.executeSql(
                "CREATE TEMPORARY TABLE %s (id INT %s, n INT) WITH ('connector' = '%s')"
                        .formatted(name, constraint, NAME));
    }

    public int getLookupCount() {
        return LOOKUP_COUNTS.getOrDefault(counterName, 0);
    }

    @Override
    public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
        return Optional.of(this);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        return new CountingSource(counterName);
    }

    @Override
    public String factoryIdentifier() {
        return NAME;
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    private record CountingSource(String counterName) implements LookupTableSource {
        @Override
        public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
            return LookupFunctionProvider.of(new CountingFunction(counterName));
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return NAME;
        }
    }

    /** Public, because Flink's generated code calls it. */
    public static final class CountingFunction extends LookupFunction {
        private static final long serialVersionUID = 1L;
        private final String counterName;

        CountingFunction(String counterName) {
            this.counterName = counterName;
        }

        @Override
        public Collection<RowData> lookup(RowData key) {
            return List.of(
                    GenericRowData.of(
                            key.getInt(0), LOOKUP_COUNTS.merge(counterName, 1, Integer::sum)));
        }
    }
}
