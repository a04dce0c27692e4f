// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner;

import io.scopedttl.spi.OptionlessFactory;
import java.util.Collection;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.io.GenericInputFormat;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.InputFormatProvider;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.connector.source.lookup.LookupFunctionProvider;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.functions.LookupFunction;

/** A source without rows. A table with a primary key is an upsert source. */
public final class FakeConnector implements DynamicTableSourceFactory, OptionlessFactory {
    @Override
    public String factoryIdentifier() {
        return "fake";
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        if (context.getCatalogTable().getOptions().containsKey("watermark-push-down")) {
            return new WatermarkedSource();
        }
        return new EmptySource(
                context.getPrimaryKeyIndexes().length > 0
                        ? ChangelogMode.upsert()
                        : ChangelogMode.insertOnly());
    }

    private static class EmptySource implements ScanTableSource, LookupTableSource {
        private final ChangelogMode changelogMode;

        EmptySource(ChangelogMode changelogMode) {
            this.changelogMode = changelogMode;
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return changelogMode;
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return InputFormatProvider.of(new EmptyInputFormat());
        }

        @Override
        public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
            return LookupFunctionProvider.of(new EmptyLookupFunction());
        }

        @Override
        public DynamicTableSource copy() {
            return this;
        }

        @Override
        public String asSummaryString() {
            return "fake";
        }
    }

    private static final class WatermarkedSource extends EmptySource
            implements SupportsWatermarkPushDown {
        WatermarkedSource() {
            super(ChangelogMode.insertOnly());
        }

        @Override
        public void applyWatermark(WatermarkStrategy<RowData> strategy) {}
    }

    private static final class EmptyInputFormat extends GenericInputFormat<RowData> {
        @Override
        public boolean reachedEnd() {
            return true;
        }

        @Override
        public RowData nextRecord(RowData reuse) {
            return null;
        }
    }

    /** Public, because Flink's generated code instantiates it. */
    public static final class EmptyLookupFunction extends LookupFunction {
        @Override
        public Collection<RowData> lookup(RowData key) {
            return List.of();
        }
    }
}
