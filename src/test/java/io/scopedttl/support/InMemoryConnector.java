// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.DataStreamSink;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.ProcessFunction;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.runtime.typeutils.ExternalTypeInfo;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.util.Collector;

/**
 * Connects every table to an in-memory channel. It is a module, so a compiled plan does not contain
 * the channel name.
 */
record InMemoryConnector(InMemoryTables tables)
        implements Module, DynamicTableSourceFactory, DynamicTableSinkFactory {
    static final String NAME = "feed";

    @Override
    public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
        return Optional.of(this);
    }

    @Override
    public Optional<DynamicTableSinkFactory> getTableSinkFactory() {
        return Optional.of(this);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        return new ChannelTableSource(
                tables,
                context.getObjectIdentifier().getObjectName(),
                context.getPhysicalRowDataType());
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new ChannelTableSink(tables.channelName, context.getPhysicalRowDataType());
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

    private static final class ChannelTableSource
            implements ScanTableSource, SupportsReadingMetadata, SupportsSourceWatermark {
        private final InMemoryTables tables;
        private final String table;
        private DataType type;

        ChannelTableSource(InMemoryTables tables, String table, DataType type) {
            this.tables = tables;
            this.table = table;
            this.type = type;
        }

        @Override
        public Map<String, DataType> listReadableMetadata() {
            return Map.of("rowtime", DataTypes.TIMESTAMP_LTZ(3));
        }

        @Override
        public void applyReadableMetadata(List<String> keys, DataType produced) {
            type = produced;
        }

        @Override
        public boolean supportsMetadataProjection() {
            return false;
        }

        @Override
        public void applySourceWatermark() {}

        @Override
        public ChangelogMode getChangelogMode() {
            return InMemoryTables.getChangelogMode(table);
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            TypeInformation<RowData> internal = context.createTypeInformation(type);
            RowDataConverter conversion =
                    new RowDataConverter(
                            context.createDataStructureConverter(type),
                            DataType.getFieldNames(type).contains("ts"));
            return new DataStreamScanProvider() {
                @Override
                public DataStream<RowData> produceDataStream(
                        ProviderContext ids, StreamExecutionEnvironment env) {
                    return tables.createTableStream(table)
                            .process(conversion, internal)
                            .setParallelism(1);
                }

                @Override
                public boolean isBounded() {
                    return false;
                }
            };
        }

        @Override
        public DynamicTableSource copy() {
            return new ChannelTableSource(tables, table, type);
        }

        @Override
        public String asSummaryString() {
            return NAME;
        }
    }

    private static final class RowDataConverter extends ProcessFunction<Row, RowData> {
        private static final long serialVersionUID = 1L;
        private final DynamicTableSource.DataStructureConverter converter;
        private final boolean hasRowTime;

        RowDataConverter(DynamicTableSource.DataStructureConverter converter, boolean hasRowTime) {
            this.converter = converter;
            this.hasRowTime = hasRowTime;
        }

        @Override
        public void processElement(Row row, Context context, Collector<RowData> out) {
            Row time = Row.of(Instant.ofEpochMilli(context.timestamp()));
            out.collect((RowData) converter.toInternal(hasRowTime ? Row.join(row, time) : row));
        }
    }

    private record ChannelTableSink(String channelName, DataType type) implements DynamicTableSink {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return ChangelogMode.all();
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            return new ChannelSinkProvider(
                    channelName, type, context.createDataStructureConverter(type));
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

    private record ChannelSinkProvider(
            String channelName, DataType type, DynamicTableSink.DataStructureConverter converter)
            implements DataStreamSinkProvider {
        @Override
        public DataStreamSink<?> consumeDataStream(ProviderContext ids, DataStream<RowData> rows) {
            DynamicTableSink.DataStructureConverter serializable = converter;
            return InMemoryChannel.attachSink(
                    rows.map(row -> (Row) serializable.toExternal(row), ExternalTypeInfo.of(type)),
                    channelName);
        }
    }
}
