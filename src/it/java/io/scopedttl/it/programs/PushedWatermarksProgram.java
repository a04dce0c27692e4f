// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.programs;

import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.Table;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.abilities.SupportsWatermarkPushDown;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.module.Module;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CollectionUtil;

/**
 * Counts one key by event time, from a connector that supports watermark pushdown as Kafka's does.
 */
public final class PushedWatermarksProgram {
    /**
     * Pairs of key and minute. The watermark lags by two hours, and twice stops one minute before
     * key 0 expires.
     */
    private static final long[][] ROWS = {
        {0, 0}, {1, 179}, {0, 200}, {1, 379}, {0, 380}, {1, 570}, {0, 571}
    };

    private PushedWatermarksProgram() {}

    private static final class PushdownSource
            implements ScanTableSource, SupportsWatermarkPushDown {
        private WatermarkStrategy<RowData> watermarks = WatermarkStrategy.noWatermarks();

        @Override
        public void applyWatermark(WatermarkStrategy<RowData> strategy) {
            watermarks = strategy;
        }

        @Override
        public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
            return new DataStreamScanProvider() {
                @Override
                public DataStream<RowData> produceDataStream(
                        ProviderContext providerContext, StreamExecutionEnvironment env) {
                    return createRowStream(env).assignTimestampsAndWatermarks(watermarks);
                }

                @Override
                public boolean isBounded() {
                    return false;
                }
            };
        }

        @Override
        public ChangelogMode getChangelogMode() {
            return ChangelogMode.insertOnly();
        }

        @Override
        public DynamicTableSource copy() {
            PushdownSource copy = new PushdownSource();
            copy.watermarks = watermarks;
            return copy;
        }

        @Override
        public String asSummaryString() {
            return "minutes";
        }
    }

    private static final class PushdownSourceFactory implements Module, DynamicTableSourceFactory {
        @Override
        public Optional<DynamicTableSourceFactory> getTableSourceFactory() {
            return Optional.of(this);
        }

        @Override
        public DynamicTableSource createDynamicTableSource(Context context) {
            return new PushdownSource();
        }

        @Override
        public String factoryIdentifier() {
            return "minutes";
        }

        @Override
        public Set<ConfigOption<?>> requiredOptions() {
            return Set.of();
        }

        @Override
        public Set<ConfigOption<?>> optionalOptions() {
            return Set.of();
        }
    }

    private static DataStream<RowData> createRowStream(StreamExecutionEnvironment env) {
        return env.fromSequence(0, ROWS.length - 1)
                .map(
                        row -> GenericRowData.of(ROWS[row.intValue()][0], ROWS[row.intValue()][1]),
                        InternalTypeInfo.ofFields(new BigIntType(), new BigIntType()));
    }

    public static void main(String[] args) throws Exception {
        TableEnvironment tables =
                TableEnvironment.create(
                        Configuration.fromMap(
                                Map.of("state.backend.type", args[0], "parallelism.default", "1")));
        tables.loadModule("minutes", new PushdownSourceFactory());
        tables.executeSql(
                """
                CREATE TABLE ev (k BIGINT, m BIGINT, ts AS TO_TIMESTAMP_LTZ(1700000000 + m * 60, 0),
                  WATERMARK FOR ts AS ts - INTERVAL '2' HOUR
                ) WITH ('connector' = 'minutes', 'scan.watermark.emit.strategy' = 'on-event')\
                """);
        Table counts =
                tables.sqlQuery(
                        "SELECT /*+ STATE_TTL('1h', EVENT_TIME) */ COUNT(*), k FROM ev GROUP BY k");
        System.out.println(counts.explain());
        System.out.println(
                "counts: "
                        + CollectionUtil.iteratorToList(counts.execute().collect()).stream()
                                .filter(row ->
                                        row.getKind() != RowKind.UPDATE_BEFORE
                                                && row.getField(1).equals(0L))
                                .map(row -> row.getField(0))
                                .toList());
    }
}
