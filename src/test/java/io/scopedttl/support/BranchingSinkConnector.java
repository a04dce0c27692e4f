// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.module.Module;

/** A sink table (k, v) whose connector reads its input in two operators, and unions them. */
public final class BranchingSinkConnector implements Module, DynamicTableSinkFactory {
    private static final String NAME = "branching";
    private static final Map<String, List<String>> CHANGES_BY_SINK = new ConcurrentHashMap<>();

    private final String sinkIdPrefix = UUID.randomUUID().toString();

    public void createTables(TableEnvironment tables, String... names) {
        tables.loadModule(NAME, this);
        for (String name : names) {
            tables.executeSql(
                    "CREATE TEMPORARY TABLE %s (k STRING, v INT) WITH ('connector' = '%s')"
                            .formatted(name, NAME));
        }
    }

    /**
     * Returns the changes that the table {@code name} has received, formatted like {@code +I 9}.
     */
    public List<String> getChanges(String name) {
        return getOrCreateChanges(sinkIdPrefix + name);
    }

    private static List<String> getOrCreateChanges(String sinkId) {
        return CHANGES_BY_SINK.computeIfAbsent(sinkId, key -> new CopyOnWriteArrayList<>());
    }

    @Override
    public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
        return Optional.of(this);
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new BranchingSink(
                sinkIdPrefix + context.getObjectIdentifier().getObjectName(),
                context.getPrimaryKeyIndexes().length > 0);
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

    private record BranchingSink(String sinkId, boolean hasPrimaryKey)
            implements DynamicTableSink, DataStreamSinkProvider {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requestedMode) {
            return hasPrimaryKey ? ChangelogMode.upsert() : ChangelogMode.all();
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return this;
        }

        @Override
        public DataStreamSink<?> consumeDataStream(
                ProviderContext context, DataStream<RowData> rows) {
            String id = sinkId;
            return rows.filter(row -> row.isNullAt(1))
                    .union(rows.filter(row -> !row.isNullAt(1)))
                    .map(row ->
                            getOrCreateChanges(id)
                                    .add(row.getRowKind().shortString() + " " + row.getInt(1)))
                    .sinkTo(new DiscardingSink<>());
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return NAME;
        }
    }
}
