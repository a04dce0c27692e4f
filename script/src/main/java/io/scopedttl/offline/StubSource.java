// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import java.lang.reflect.Proxy;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SourceSplit;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.abilities.SupportsSourceWatermark;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.connector.source.lookup.AsyncLookupFunctionProvider;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.functions.AsyncLookupFunction;
import org.apache.flink.table.functions.LookupFunction;
import org.apache.flink.table.types.DataType;

/** A stub source that supports planning and throws if it is run. */
final class StubSource
        implements ScanTableSource,
                LookupTableSource,
                SupportsReadingMetadata,
                SupportsProjectionPushDown,
                SupportsWatermarkPushDown,
                SupportsSourceWatermark {
    private final StubDescriptor connector;

    StubSource(StubDescriptor connector) {
        this.connector = connector;
    }

    /**
     * Returns a proxy that implements only the interfaces of the real connector's source, because
     * Flink plans by those interfaces.
     */
    DynamicTableSource createAbilityProxy() {
        return (DynamicTableSource)
                Proxy.newProxyInstance(
                        getClass().getClassLoader(),
                        connector.getSourceAbilities(),
                        (proxy, method, arguments) -> method.invoke(this, arguments));
    }

    @Override
    public DynamicTableSource copy() {
        return createAbilityProxy();
    }

    @Override
    public String asSummaryString() {
        return connector.getName();
    }

    @Override
    public ChangelogMode getChangelogMode() {
        return connector.getSourceChangelogMode();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        return SourceProvider.of(
                new StubRuntimeSource(connector.isBounded()),
                connector.getParallelism(FactoryUtil.SOURCE_PARALLELISM));
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        return connector.hasAsyncLookup()
                ? AsyncLookupFunctionProvider.of(new StubAsyncLookupFunction())
                : LookupFunctionProvider.of(new StubLookupFunction());
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        return connector.getMetadataColumns();
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType produced) {}

    @Override
    public boolean supportsNestedProjection() {
        return false;
    }

    @Override
    public void applyProjection(int[][] fields, DataType produced) {}

    @Override
    public void applyWatermark(WatermarkStrategy<RowData> strategy) {}

    @Override
    public void applySourceWatermark() {}

    private static UnsupportedOperationException createUnsupportedException() {
        return new UnsupportedOperationException(
                "A stub source supports only planning, and cannot be executed");
    }

    /**
     * A lookup function that always throws. It is public because Flink's generated code calls it.
     */
    public static final class StubLookupFunction extends LookupFunction {
        private static final long serialVersionUID = 1L;

        @Override
        public Collection<RowData> lookup(RowData key) {
            throw createUnsupportedException();
        }
    }

    /** The asynchronous equivalent of {@link StubLookupFunction}. */
    public static final class StubAsyncLookupFunction extends AsyncLookupFunction {
        private static final long serialVersionUID = 1L;

        @Override
        public CompletableFuture<Collection<RowData>> asyncLookup(RowData key) {
            throw createUnsupportedException();
        }
    }

    private static final class StubRuntimeSource implements Source<RowData, SourceSplit, Void> {
        private static final long serialVersionUID = 1L;

        private final boolean isBounded;

        StubRuntimeSource(boolean isBounded) {
            this.isBounded = isBounded;
        }

        @Override
        public Boundedness getBoundedness() {
            return isBounded ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
        }

        @Override
        public SourceReader<RowData, SourceSplit> createReader(SourceReaderContext context) {
            throw createUnsupportedException();
        }

        @Override
        public SplitEnumerator<SourceSplit, Void> createEnumerator(
                SplitEnumeratorContext<SourceSplit> context) {
            throw createUnsupportedException();
        }

        @Override
        public SplitEnumerator<SourceSplit, Void> restoreEnumerator(
                SplitEnumeratorContext<SourceSplit> context, Void checkpoint) {
            throw createUnsupportedException();
        }

        @Override
        public SimpleVersionedSerializer<SourceSplit> getSplitSerializer() {
            throw createUnsupportedException();
        }

        @Override
        public SimpleVersionedSerializer<Void> getEnumeratorCheckpointSerializer() {
            throw createUnsupportedException();
        }
    }
}
