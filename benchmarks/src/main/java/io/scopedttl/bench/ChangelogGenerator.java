// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.bench;

import java.util.function.Consumer;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/**
 * Generates the updating table {@code changes}, whose primary key is {@code id}. An event is one
 * insert, update or delete.
 *
 * <p>2,000 ids are active at a time. Each is inserted and updated six times; then half of them are
 * deleted, and the others are updated once more. Ten ids share a value of {@code k}.
 *
 * @param isUpsert whether an update lacks its {@code UPDATE_BEFORE} row
 */
record ChangelogGenerator(boolean isUpsert) implements InputGenerator {
    private static final int ACTIVE_IDS = 2000;
    private static final int VERSIONS_PER_ID = 8;
    private static final int IDS_PER_GROUP = 10;

    /** Coprime to {@code ACTIVE_IDS}, so that it permutes the active ids. */
    private static final int ID_STRIDE = 761;

    @Override
    public String getColumns() {
        return "id BIGINT NOT NULL, k BIGINT, price BIGINT, ts TIMESTAMP(3)";
    }

    // The signature requires Row, but Flink converts by the stream's type information.
    @SuppressWarnings("unchecked")
    @Override
    public void registerViews(StreamTableEnvironment tableEnv, DataStream<RowData> rows) {
        tableEnv.createTemporaryView(
                "changes",
                tableEnv.fromChangelogStream(
                        (DataStream<Row>) (DataStream<?>) rows,
                        Schema.newBuilder()
                                .primaryKey("id")
                                .watermark("ts", "SOURCE_WATERMARK()")
                                .build(),
                        isUpsert ? ChangelogMode.upsert() : ChangelogMode.all()));
    }

    @Override
    public void emitEvent(long eventIndex, Consumer<RowData> output) {
        long pass = eventIndex / ACTIVE_IDS;
        long id = pass / VERSIONS_PER_ID * ACTIVE_IDS + eventIndex * ID_STRIDE % ACTIVE_IDS;
        long version = pass % VERSIONS_PER_ID;
        if (version == 0) {
            output.accept(createRow(isUpsert ? RowKind.UPDATE_AFTER : RowKind.INSERT, id, 0));
        } else if (version == VERSIONS_PER_ID - 1 && EventGenerator.computeHash(id) < 0) {
            output.accept(createRow(RowKind.DELETE, id, version - 1));
        } else {
            if (!isUpsert) {
                output.accept(createRow(RowKind.UPDATE_BEFORE, id, version - 1));
            }
            output.accept(createRow(RowKind.UPDATE_AFTER, id, version));
        }
    }

    private static RowData createRow(RowKind kind, long id, long version) {
        long price = EventGenerator.computeHash(id * VERSIONS_PER_ID + version) >>> 40;
        long pass = id / ACTIVE_IDS * VERSIONS_PER_ID + version;
        var passEnd = TimestampData.fromEpochMillis(START_MILLIS + (pass + 1) * ACTIVE_IDS);
        return GenericRowData.ofKind(kind, id, id / IDS_PER_GROUP, price, passEnd);
    }
}
