// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.MapFunction;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DataStreamSinkProvider;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * Connects tables that are declared with {@code kafka} or {@code upsert-kafka} to the topics of a
 * {@link TopicCluster}, with the changelog modes of those connectors. A source stores its offset in
 * checkpoints. It requires a parallelism of 1.
 */
record TopicConnector(String clusterName)
        implements Module, DynamicTableSourceFactory, DynamicTableSinkFactory {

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
        return new TopicTableSource(createReference(context), context.getPhysicalRowDataType());
    }

    @Override
    public DynamicTableSink createDynamicTableSink(Context context) {
        return new TopicTableSink(
                createReference(context),
                context.getPhysicalRowDataType(),
                Arrays.stream(context.getPrimaryKeyIndexes()).boxed().toList());
    }

    private TopicReference createReference(Context context) {
        Map<String, String> options = context.getCatalogTable().getOptions();
        return new TopicReference(
                clusterName, options.get("topic"), options.get("connector").equals("upsert-kafka"));
    }

    @Override
    public String factoryIdentifier() {
        return "topics";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    private record TopicReference(String clusterName, String topicName, boolean isUpsert)
            implements Serializable {
        InMemoryTopic getTopic() {
            return TopicCluster.getCluster(clusterName).getTopic(topicName);
        }
    }

    private record TopicTableSource(TopicReference reference, DataType type)
            implements ScanTableSource {
        @Override
        public ChangelogMode getChangelogMode() {
            return reference.isUpsert()
                    ? ChangelogMode.newBuilder()
                            .addContainedKind(RowKind.UPDATE_AFTER)
                            .addContainedKind(RowKind.DELETE)
                            .build()
                    : ChangelogMode.insertOnly();
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return SourceProvider.of(
                    new TopicSource(reference, context.createDataStructureConverter(type)));
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return reference.topicName();
        }
    }

    private record TopicSource(
            TopicReference reference, DynamicTableSource.DataStructureConverter converter)
            implements SingleReaderSource<RowData> {
        @Override
        public SourceReader<RowData, NumberSequenceSplit> createReader(
                SourceReaderContext context) {
            TopicReader reader = new TopicReader(reference.getTopic(), converter);
            TopicCluster.getCluster(reference.clusterName())
                    .registerReader(reference.topicName(), reader);
            return reader;
        }
    }

    /** Reads a topic from the start, or from the offset in its restored split. */
    static final class TopicReader implements SingleReaderSource.Reader<RowData> {
        private final InMemoryTopic topic;
        private final DynamicTableSource.DataStructureConverter converter;
        private final AtomicInteger offset = new AtomicInteger();

        TopicReader(InMemoryTopic topic, DynamicTableSource.DataStructureConverter converter) {
            this.topic = topic;
            this.converter = converter;
        }

        boolean isAtEnd() {
            return topic.findRow(offset.get()) == null;
        }

        @Override
        public InputStatus pollNext(ReaderOutput<RowData> out) {
            Row row = topic.findRow(offset.get());
            if (row == null) {
                return InputStatus.NOTHING_AVAILABLE;
            }
            out.collect((RowData) converter.toInternal(row));
            offset.incrementAndGet();
            return InputStatus.MORE_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return topic.getAvailabilityFuture(offset.get());
        }

        @Override
        public List<NumberSequenceSplit> snapshotState(long checkpointId) {
            return List.of(new NumberSequenceSplit("offset", offset.get(), Integer.MAX_VALUE));
        }

        @Override
        public void addSplits(List<NumberSequenceSplit> splits) {
            splits.forEach(split -> offset.set((int) split.from()));
        }
    }

    private record TopicTableSink(TopicReference reference, DataType type, List<Integer> keyIndexes)
            implements DynamicTableSink {
        @Override
        public ChangelogMode getChangelogMode(ChangelogMode requested) {
            return reference.isUpsert()
                    ? ChangelogMode.newBuilder()
                            .addContainedKind(RowKind.INSERT)
                            .addContainedKind(RowKind.UPDATE_AFTER)
                            .addContainedKind(RowKind.DELETE)
                            .build()
                    : ChangelogMode.insertOnly();
        }

        @Override
        public SinkRuntimeProvider getSinkRuntimeProvider(DynamicTableSink.Context context) {
            TopicWriter writer =
                    new TopicWriter(
                            reference, keyIndexes, context.createDataStructureConverter(type));
            return (DataStreamSinkProvider)
                    (ids, rows) -> rows.map(writer).sinkTo(new DiscardingSink<>());
        }

        @Override
        public DynamicTableSink copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return reference.topicName();
        }
    }

    /** Appends each row to a topic. As in Kafka, a deletion retains only the key. */
    private record TopicWriter(
            TopicReference reference,
            List<Integer> keyIndexes,
            DynamicTableSink.DataStructureConverter converter)
            implements MapFunction<RowData, Boolean> {
        @Override
        public Boolean map(RowData change) {
            Row row = (Row) converter.toExternal(change);
            if (row.getKind() == RowKind.DELETE || row.getKind() == RowKind.UPDATE_BEFORE) {
                row.setKind(RowKind.DELETE);
                IntStream.range(0, row.getArity())
                        .filter(index -> !keyIndexes.contains(index))
                        .forEach(index -> row.setField(index, null));
            } else if (reference.isUpsert()) {
                row.setKind(RowKind.UPDATE_AFTER);
            }
            reference.getTopic().appendRow(row);
            return true;
        }
    }
}
