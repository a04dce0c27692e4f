// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import java.util.Collection;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.functions.LookupFunction;

/** A catalog with one lookup table, which has {@code id % 3} rows for each id. */
public final class LookupCatalog extends GenericInMemoryCatalog {
    static final String TABLE_PATH = "lookups.db.numbers";

    private LookupCatalog() {
        super("lookups", "db");
    }

    public static void registerTable(TableEnvironment tables) {
        tables.registerCatalog("lookups", new LookupCatalog());
        tables.executeSql(
                "CREATE TABLE "
                        + TABLE_PATH
                        + " (id BIGINT, v BIGINT) WITH ('connector' = 'numbers')");
    }

    @Override
    public Optional<Factory> getFactory() {
        return Optional.of(new NumbersTable());
    }

    private static final class NumbersTable
            implements DynamicTableSourceFactory, LookupTableSource {
        @Override
        public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
            return this;
        }

        @Override
        public String factoryIdentifier() {
            return "numbers";
        }

        @Override
        public Set<ConfigOption<?>> requiredOptions() {
            return Set.of();
        }

        @Override
        public Set<ConfigOption<?>> optionalOptions() {
            return Set.of();
        }

        @Override
        public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
            return LookupFunctionProvider.of(new NumbersFunction());
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return factoryIdentifier();
        }
    }

    /** Returns the rows for an id. */
    public static final class NumbersFunction extends LookupFunction {
        private static final long serialVersionUID = 1L;

        @Override
        public Collection<RowData> lookup(RowData key) {
            long id = key.isNullAt(0) ? 0 : key.getLong(0);
            return LongStream.range(0, id % 3)
                    .<RowData>mapToObj(v -> GenericRowData.of(id, v))
                    .toList();
        }
    }
}
