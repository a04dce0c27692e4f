// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.table.catalog.TableDistribution;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;
import org.apache.flink.table.connector.sink.abilities.SupportsBucketing;
import org.apache.flink.table.connector.sink.abilities.SupportsOverwrite;
import org.apache.flink.table.connector.sink.abilities.SupportsPartitioning;
import org.apache.flink.table.connector.sink.abilities.SupportsWritingMetadata;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.types.DataType;

/** A stub sink that supports planning and discards all rows. */
final class StubSink
        implements DynamicTableSink,
                SupportsWritingMetadata,
                SupportsPartitioning,
                SupportsOverwrite,
                SupportsBucketing {
    private final StubDescriptor connector;

    StubSink(StubDescriptor connector) {
        this.connector = connector;
    }

    @Override
    public ChangelogMode getChangelogMode(ChangelogMode requested) {
        return connector.getSinkChangelogMode(requested);
    }

    @Override
    public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
        return SinkV2Provider.of(
                new DiscardingSink<>(), connector.getParallelism(FactoryUtil.SINK_PARALLELISM));
    }

    @Override
    public DynamicTableSink copy() {
        return this;
    }

    @Override
    public String asSummaryString() {
        return connector.getName();
    }

    @Override
    public Map<String, DataType> listWritableMetadata() {
        return connector.getMetadataColumns();
    }

    @Override
    public void applyWritableMetadata(List<String> keys, DataType consumed) {}

    @Override
    public void applyStaticPartition(Map<String, String> partition) {}

    @Override
    public void applyOverwrite(boolean overwrite) {}

    @Override
    public Set<TableDistribution.Kind> listAlgorithms() {
        return EnumSet.allOf(TableDistribution.Kind.class);
    }

    @Override
    public boolean requiresBucketCount() {
        return false;
    }
}
