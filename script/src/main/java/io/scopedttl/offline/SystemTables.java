// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;

/**
 * Derives the tables that a catalog provides under the name {@code TABLE$SUFFIX}. A table of change
 * events has no primary key, so its source is insert-only.
 */
final class SystemTables {
    /** The options of a metadata table, whose scan terminates in each runtime mode. */
    private static final Map<String, String> METADATA_OPTIONS = Map.of("scan.bounded", "true");

    private final CatalogTable base;

    /** The SQL type of each physical column of {@link #base}, by name. */
    private final Map<String, String> columnTypes = new LinkedHashMap<>();

    private SystemTables(CatalogTable base) {
        this.base = base;
        for (Schema.UnresolvedColumn column : base.getUnresolvedSchema().getColumns()) {
            if (column instanceof Schema.UnresolvedPhysicalColumn) {
                columnTypes.put(
                        column.getName(),
                        ((Schema.UnresolvedPhysicalColumn) column).getDataType().toString());
            }
        }
    }

    /** Returns the system table {@code suffix} of {@code base}, if {@code connector} has one. */
    static Optional<CatalogTable> findTable(String connector, CatalogTable base, String suffix) {
        SystemTables tables = new SystemTables(base);
        switch (connector) {
            case "fluss":
                return tables.findFlussTable(suffix);
            case "paimon":
                return tables.findPaimonTable(suffix);
            case "iceberg":
                return MetadataSchemas.findIcebergColumns(
                                suffix, tables.columnTypes, base.getPartitionKeys())
                        .map(columns -> createMetadataTable(connector, columns));
            default:
                return Optional.empty();
        }
    }

    private Optional<CatalogTable> findFlussTable(String suffix) {
        Schema.Builder schema =
                Schema.newBuilder()
                        .column("_change_type", "STRING NOT NULL")
                        .column("_log_offset", "BIGINT NOT NULL")
                        .column("_commit_timestamp", "TIMESTAMP_LTZ(3) NOT NULL");
        switch (suffix) {
            case "changelog":
                return createDataTable(schema.fromColumns(base.getUnresolvedSchema().getColumns()));
            case "binlog":
                String rowType = MetadataSchemas.formatRowType(columnTypes);
                return base.getUnresolvedSchema().getPrimaryKey().isPresent()
                        ? createDataTable(schema.column("before", rowType).column("after", rowType))
                        : Optional.empty();
            case "lake":
                Map<String, String> options = new HashMap<>(base.getOptions());
                options.put("connector", options.getOrDefault("table.datalake.format", "paimon"));
                options.put("changelog-producer", "input");
                return Optional.of(base.copy(options));
            default:
                return Optional.empty();
        }
    }

    private Optional<CatalogTable> findPaimonTable(String suffix) {
        Schema.Builder schema = Schema.newBuilder();
        switch (suffix) {
            case "audit_log":
                schema.column("rowkind", "STRING NOT NULL");
                columnTypes.forEach(schema::column);
                for (Schema.UnresolvedWatermarkSpec watermark : getPhysicalWatermarks()) {
                    schema.watermark(watermark.getColumnName(), watermark.getWatermarkExpression());
                }
                return createDataTable(schema);
            case "binlog":
                schema.column("rowkind", "STRING NOT NULL");
                columnTypes.forEach((name, type) -> schema.column(name, "ARRAY<" + type + ">"));
                return createDataTable(schema);
            case "ro":
                columnTypes.forEach(schema::column);
                return createDataTable(schema);
            case "row_tracking":
                columnTypes.forEach(schema::column);
                return createDataTable(
                        schema.column("_ROW_ID", "BIGINT").column("_SEQUENCE_NUMBER", "BIGINT"));
            default:
                return suffix.startsWith("branch_")
                        ? Optional.of(base)
                        : MetadataSchemas.findPaimonColumns(suffix)
                                .map(columns -> createMetadataTable("paimon", columns));
        }
    }

    private List<Schema.UnresolvedWatermarkSpec> getPhysicalWatermarks() {
        return base.getUnresolvedSchema().getWatermarkSpecs().stream()
                .filter(watermark -> columnTypes.containsKey(watermark.getColumnName()))
                .collect(toList());
    }

    private Optional<CatalogTable> createDataTable(Schema.Builder schema) {
        return Optional.of(new DerivedTable(schema, List.of(), base.getOptions()));
    }

    private static CatalogTable createMetadataTable(String connector, Map<String, String> columns) {
        Schema.Builder schema = Schema.newBuilder();
        columns.forEach(schema::column);
        Map<String, String> options = new HashMap<>(METADATA_OPTIONS);
        options.put("connector", connector);
        return new DerivedTable(schema, List.of(), options);
    }
}
