// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.stream.Collectors.toList;

import io.scopedttl.release.FlinkCapability;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;

/** Declares the indexes of a Fluss table, with which Flink can plan a join as a delta join. */
final class FlussIndexes {
    private FlussIndexes() {}

    /**
     * Returns {@code table} with an index on its primary key. If the bucket key is a proper prefix
     * of the primary key without the partition keys, a second index has the bucket key and the
     * partition keys.
     */
    static CatalogTable addIndexes(CatalogTable table) {
        Schema declared = table.getUnresolvedSchema();
        if (!FlinkCapability.SCHEMA_INDEXES.isAvailable()
                || declared.getPrimaryKey().isEmpty()
                || !declared.getIndexes().isEmpty()) {
            return table;
        }
        List<String> primaryKey = declared.getPrimaryKey().orElseThrow().getColumnNames();
        Schema.Builder schema = Schema.newBuilder().fromSchema(declared).index(primaryKey);
        List<String> physicalKey = new ArrayList<>(primaryKey);
        physicalKey.removeAll(table.getPartitionKeys());
        List<String> bucketKey =
                Stream.of(table.getOptions().getOrDefault("bucket.key", "").split(",", -1))
                        .map(String::trim)
                        .collect(toList());
        if (bucketKey.size() < physicalKey.size()
                && physicalKey.subList(0, bucketKey.size()).equals(bucketKey)) {
            schema.index(
                    Stream.concat(bucketKey.stream(), table.getPartitionKeys().stream())
                            .collect(toList()));
        }
        return new DerivedTable(schema, table.getPartitionKeys(), table.getOptions());
    }
}
