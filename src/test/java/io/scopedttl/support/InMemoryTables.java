// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.support;

import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.TableDescriptor;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;

/**
 * The tables that one job reads from an in-memory channel. They share one source, so their rows are
 * totally ordered.
 */
final class InMemoryTables {
    static final List<String> NAMES = List.of("ev", "dim", "cdc", "ups");

    final String channelName;

    private final DataStream<Row> allRows;
    private final boolean hasRowTime;

    InMemoryTables(StreamExecutionEnvironment env, String channelName, boolean hasRowTime) {
        String[] columns = {"t", "id", "k", "v"};
        this.channelName = channelName;
        this.hasRowTime = hasRowTime;
        allRows =
                env.fromSource(
                                new InMemorySource(channelName),
                                WatermarkStrategy.noWatermarks(),
                                "feed",
                                Types.ROW_NAMED(
                                        columns, Types.STRING, Types.INT, Types.STRING, Types.INT))
                        .setParallelism(1);
    }

    void registerAsViews(StreamTableEnvironment tables) {
        for (String table : NAMES) {
            tables.createTemporaryView(
                    table,
                    tables.fromChangelogStream(
                            createTableStream(table),
                            createSchema(table),
                            getChangelogMode(table)));
        }
    }

    /**
     * Registers the tables with a connector, because a compiled plan cannot contain a DataStream.
     */
    void registerWithConnector(StreamTableEnvironment tables) {
        tables.loadModule(InMemoryConnector.NAME, new InMemoryConnector(this));
        for (String table : NAMES) {
            tables.createTemporaryTable(
                    table,
                    TableDescriptor.forConnector(InMemoryConnector.NAME)
                            .schema(createSchema(table))
                            .build());
        }
    }

    DataStream<Row> createTableStream(String table) {
        return allRows.transform(
                        table, allRows.getType(), new InMemoryChannel.TableFilterOperator(table))
                .setParallelism(1);
    }

    static ChangelogMode getChangelogMode(String table) {
        return switch (table) {
            case "cdc" -> ChangelogMode.all();
            case "ups" -> ChangelogMode.upsert();
            default -> ChangelogMode.insertOnly();
        };
    }

    private Schema createSchema(String table) {
        Schema.Builder schema =
                Schema.newBuilder()
                        .column("t", "STRING")
                        .column("id", "INT NOT NULL")
                        .column("k", "STRING")
                        .column("v", "INT")
                        .columnByExpression("pt", "PROCTIME()");
        if (table.equals("ups")) {
            schema.primaryKey("id");
        }
        if (hasRowTime) {
            schema.columnByMetadata("ts", DataTypes.TIMESTAMP_LTZ(3), "rowtime")
                    .watermark("ts", "SOURCE_WATERMARK()");
        }
        return schema.build();
    }
}
