// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.restore;

import io.scopedttl.support.SingleReaderSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.lib.NumberSequenceSource.NumberSequenceSplit;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.types.RowKind;

/**
 * Tables that emit {@code ROW_COUNT} rows at job start, with the same keys in each round. Each has
 * its own source, unlike the tables of an in-memory channel, because operator ids depend on the
 * graph's topology.
 */
record ReplayedTables(int round) implements Module, DynamicTableSourceFactory {
    /** Set by a source that is snapshotted before it has emitted all its rows. */
    static final AtomicBoolean SNAPSHOT_PRECEDED_ROWS = new AtomicBoolean();

    private static final int ROW_COUNT = 24;

    static List<String> getTableDefinitions(String valueType) {
        String table =
                "CREATE TABLE %s (id BIGINT NOT NULL, k BIGINT, v %s, w STRING, ts TIMESTAMP(3), pt AS PROCTIME(), WATERMARK FOR ts AS ts - INTERVAL '3' SECOND%s) WITH ('connector' = 'replayed')";
        return List.of(
                table.formatted("ev", valueType, ""),
                table.formatted("dim", "BIGINT", ""),
                table.formatted("cdc", valueType, ""),
                table.formatted("ups", valueType, ", PRIMARY KEY (id) NOT ENFORCED"));
    }

    @Override
    public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
        return Optional.of(this);
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        return new ReplayTableSource(
                context.getObjectIdentifier().getObjectName(),
                context.getPhysicalRowDataType()
                        .getChildren()
                        .get(2)
                        .getLogicalType()
                        .is(LogicalTypeRoot.INTEGER),
                round);
    }

    @Override
    public String factoryIdentifier() {
        return "replayed";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of();
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Set.of();
    }

    private record ReplayTableSource(String name, boolean hasIntValue, int round)
            implements ScanTableSource, SingleReaderSource<RowData> {
        @Override
        public ChangelogMode getChangelogMode() {
            return switch (name) {
                case "cdc" -> ChangelogMode.all();
                // Flink 2.3 fails to plan a watermark over the key-only deletes of upsert().
                case "ups" ->
                        ChangelogMode.newBuilder()
                                .addContainedKind(RowKind.INSERT)
                                .addContainedKind(RowKind.UPDATE_AFTER)
                                .addContainedKind(RowKind.DELETE)
                                .build();
                default -> ChangelogMode.insertOnly();
            };
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return SourceProvider.of(this);
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return name;
        }

        @Override
        public SourceReader<RowData, NumberSequenceSplit> createReader(
                SourceReaderContext context) {
            return new ReplayReader(this);
        }

        RowData createRow(int index) {
            int value = (index * 5 + round) % 11;
            return GenericRowData.ofKind(
                    name.equals("ups") ? RowKind.UPDATE_AFTER : RowKind.INSERT,
                    (long) (index % 6),
                    (long) (index % 4),
                    hasIntValue ? (Object) value : (Object) (long) value,
                    StringData.fromString("w" + value),
                    TimestampData.fromEpochMillis(
                            1_500_000_000_000L + 1000L * (round * ROW_COUNT + index)));
        }
    }

    private static final class ReplayReader implements SingleReaderSource.Reader<RowData> {
        private final ReplayTableSource table;
        private int emittedCount;

        ReplayReader(ReplayTableSource table) {
            this.table = table;
        }

        @Override
        public InputStatus pollNext(ReaderOutput<RowData> out) {
            while (emittedCount < ROW_COUNT) {
                out.collect(table.createRow(emittedCount++));
            }
            return InputStatus.NOTHING_AVAILABLE;
        }

        @Override
        public CompletableFuture<Void> isAvailable() {
            return new CompletableFuture<>();
        }

        @Override
        public List<NumberSequenceSplit> snapshotState(long checkpointId) {
            SNAPSHOT_PRECEDED_ROWS.compareAndSet(false, emittedCount < ROW_COUNT);
            return List.of();
        }
    }
}
