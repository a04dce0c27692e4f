// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.utils.EncodingUtils;

/**
 * The columns of the metadata tables of Paimon 2.1.0 and Iceberg 1.12.0. Columns are maps from name
 * to SQL type.
 */
final class MetadataSchemas {
    private static final Map<String, String> PAIMON_COLUMNS =
            Map.ofEntries(
                    entry(
                            "aggregation_fields",
                            "field_name STRING; field_type STRING; function STRING; "
                                    + "function_options STRING; comment STRING"),
                    entry("branches", "branch_name STRING; create_time TIMESTAMP(3)"),
                    entry(
                            "buckets",
                            "partition STRING; bucket INT; record_count BIGINT; "
                                    + "file_size_in_bytes BIGINT; file_count BIGINT; "
                                    + "last_update_time TIMESTAMP(3)"),
                    entry("consumers", "consumer_id STRING; next_snapshot_id BIGINT"),
                    entry(
                            "file_indexes",
                            "partition STRING; bucket INT; file_path STRING; "
                                    + "file_size_in_bytes BIGINT; record_count BIGINT; "
                                    + "schema_id BIGINT; column_name STRING; index_type STRING; "
                                    + "storage_type STRING; index_file_path STRING; "
                                    + "index_size_in_bytes BIGINT; "
                                    + "index_container_size_in_bytes BIGINT; is_empty BOOLEAN"),
                    entry(
                            "file_key_ranges",
                            "partition STRING; bucket INT; file_path STRING; "
                                    + "file_format STRING; schema_id BIGINT; level INT; "
                                    + "record_count BIGINT; file_size_in_bytes BIGINT; min_key STRING; "
                                    + "max_key STRING; first_row_id BIGINT"),
                    entry(
                            "files",
                            "partition STRING; bucket INT; file_path STRING; "
                                    + "file_format STRING; schema_id BIGINT; level INT; "
                                    + "record_count BIGINT; file_size_in_bytes BIGINT; min_key STRING; "
                                    + "max_key STRING; null_value_counts STRING; "
                                    + "min_value_stats STRING; max_value_stats STRING; "
                                    + "min_sequence_number BIGINT; max_sequence_number BIGINT; "
                                    + "creation_time TIMESTAMP(3); deleteRowCount BIGINT; "
                                    + "file_source STRING; first_row_id BIGINT; "
                                    + "write_cols ARRAY<STRING>"),
                    entry(
                            "manifests",
                            "file_name STRING; file_size BIGINT; num_added_files BIGINT; "
                                    + "num_deleted_files BIGINT; schema_id BIGINT; "
                                    + "min_partition_stats STRING; max_partition_stats STRING; "
                                    + "min_row_id BIGINT; max_row_id BIGINT"),
                    entry("options", "key STRING; value STRING"),
                    entry(
                            "partitions",
                            "partition STRING; record_count BIGINT; "
                                    + "file_size_in_bytes BIGINT; file_count BIGINT; "
                                    + "last_update_time TIMESTAMP(3); created_at TIMESTAMP(3); "
                                    + "created_by STRING; updated_by STRING; options STRING; "
                                    + "total_buckets INT; done BOOLEAN; deleted_record_count BIGINT"),
                    entry(
                            "schemas",
                            "schema_id BIGINT; fields STRING; partition_keys STRING; "
                                    + "primary_keys STRING; options STRING; comment STRING; "
                                    + "update_time TIMESTAMP(3)"),
                    entry(
                            "snapshots",
                            "snapshot_id BIGINT; schema_id BIGINT; commit_user STRING; "
                                    + "commit_identifier BIGINT; commit_kind STRING; "
                                    + "commit_time TIMESTAMP(3); base_manifest_list STRING; "
                                    + "delta_manifest_list STRING; changelog_manifest_list STRING; "
                                    + "total_record_count BIGINT; delta_record_count BIGINT; "
                                    + "changelog_record_count BIGINT; watermark BIGINT; "
                                    + "next_row_id BIGINT; operation STRING; writer_version STRING"),
                    entry(
                            "statistics",
                            "snapshot_id BIGINT; schema_id BIGINT; mergedRecordCount BIGINT; "
                                    + "mergedRecordSize BIGINT; colstat STRING"),
                    entry(
                            "table_indexes",
                            "partition STRING; bucket INT; index_type STRING; "
                                    + "file_name STRING; file_size BIGINT; row_count BIGINT; "
                                    + "dv_ranges ARRAY<ROW<f0 STRING,f1 INT,f2 INT,_CARDINALITY BIGINT>>; "
                                    + "row_range_start BIGINT; row_range_end BIGINT; "
                                    + "index_field_id INT; index_field_name STRING"),
                    entry(
                            "tags",
                            "tag_name STRING; snapshot_id BIGINT; schema_id BIGINT; "
                                    + "commit_time TIMESTAMP(3); record_count BIGINT; "
                                    + "create_time TIMESTAMP(3); time_retained STRING"));

    /** The type {@code ?} depends on the base table. */
    private static final Map<String, String> ICEBERG_COLUMNS =
            Map.ofEntries(
                    entry(
                            "history",
                            "made_current_at TIMESTAMP_LTZ(6); snapshot_id BIGINT; "
                                    + "parent_id BIGINT; is_current_ancestor BOOLEAN"),
                    entry(
                            "metadata_log_entries",
                            "timestamp TIMESTAMP_LTZ(6); file STRING; "
                                    + "latest_snapshot_id BIGINT; latest_schema_id INT; "
                                    + "latest_sequence_number BIGINT"),
                    entry(
                            "snapshots",
                            "committed_at TIMESTAMP_LTZ(6); snapshot_id BIGINT; "
                                    + "parent_id BIGINT; operation STRING; manifest_list STRING; "
                                    + "summary MAP<STRING,STRING>"),
                    entry(
                            "refs",
                            "name STRING; type STRING; snapshot_id BIGINT; "
                                    + "max_reference_age_in_ms BIGINT; min_snapshots_to_keep INT; "
                                    + "max_snapshot_age_in_ms BIGINT"),
                    entry(
                            "manifests",
                            "content INT; path STRING; length BIGINT; partition_spec_id INT; "
                                    + "added_snapshot_id BIGINT; added_data_files_count INT; "
                                    + "existing_data_files_count INT; deleted_data_files_count INT; "
                                    + "added_delete_files_count INT; existing_delete_files_count INT; "
                                    + "deleted_delete_files_count INT; "
                                    + "partition_summaries ARRAY<ROW<contains_null BOOLEAN,contains_nan BOOLEAN,lower_bound STRING,upper_bound STRING>>"),
                    entry(
                            "partitions",
                            "partition ?; spec_id INT; record_count BIGINT; file_count INT; "
                                    + "total_data_file_size_in_bytes BIGINT; "
                                    + "position_delete_record_count BIGINT; "
                                    + "position_delete_file_count INT; "
                                    + "equality_delete_record_count BIGINT; "
                                    + "equality_delete_file_count INT; "
                                    + "last_updated_at TIMESTAMP_LTZ(6); "
                                    + "last_updated_snapshot_id BIGINT"),
                    entry(
                            "files",
                            "content INT; file_path STRING; file_format STRING; spec_id INT; "
                                    + "partition ?; record_count BIGINT; file_size_in_bytes BIGINT; "
                                    + "column_sizes MAP<INT,BIGINT>; value_counts MAP<INT,BIGINT>; "
                                    + "null_value_counts MAP<INT,BIGINT>; "
                                    + "nan_value_counts MAP<INT,BIGINT>; lower_bounds MAP<INT,BYTES>; "
                                    + "upper_bounds MAP<INT,BYTES>; key_metadata BYTES; "
                                    + "split_offsets ARRAY<BIGINT>; equality_ids ARRAY<INT>; "
                                    + "sort_order_id INT; first_row_id BIGINT; "
                                    + "referenced_data_file STRING; content_offset BIGINT; "
                                    + "content_size_in_bytes BIGINT"),
                    entry(
                            "entries",
                            "status INT; snapshot_id BIGINT; sequence_number BIGINT; "
                                    + "file_sequence_number BIGINT"),
                    entry(
                            "position_deletes",
                            "file_path STRING; pos BIGINT; row ?; partition ?; spec_id INT; "
                                    + "delete_file_path STRING"));

    private MetadataSchemas() {}

    static Optional<Map<String, String>> findPaimonColumns(String suffix) {
        return Optional.ofNullable(PAIMON_COLUMNS.get(suffix)).map(MetadataSchemas::parseColumns);
    }

    static Optional<Map<String, String>> findIcebergColumns(
            String suffix, Map<String, String> baseColumns, List<String> partitionKeys) {
        String name = suffix.toLowerCase(Locale.ROOT);
        String family =
                name.replaceFirst("^(all_)?(data_|delete_)?files$", "files")
                        .replaceFirst("^all_(entries|manifests)$", "$1");
        String definition = ICEBERG_COLUMNS.get(family);
        if (definition == null) {
            return Optional.empty();
        }
        Map<String, String> columns = parseColumns(definition);
        columns.replace("row", formatRowType(baseColumns));
        if (partitionKeys.isEmpty()) {
            columns.remove("partition");
            if (family.equals("partitions")) {
                columns.remove("spec_id");
            }
        } else {
            Map<String, String> partitionColumns = new LinkedHashMap<>();
            partitionKeys.forEach(key -> partitionColumns.put(key, baseColumns.get(key)));
            columns.replace("partition", formatRowType(partitionColumns));
        }
        if (name.equals("all_manifests")) {
            columns.putAll(parseColumns("reference_snapshot_id BIGINT; key_metadata BYTES"));
        } else if (family.equals("entries")) {
            Map<String, String> fileColumns =
                    findIcebergColumns("files", baseColumns, partitionKeys).orElseThrow();
            fileColumns.remove("readable_metrics");
            columns.put("data_file", formatRowType(fileColumns));
        }
        if (family.equals("files") || family.equals("entries")) {
            columns.put("readable_metrics", formatMetricsType(baseColumns));
        }
        return Optional.of(columns);
    }

    private static String formatMetricsType(Map<String, String> baseColumns) {
        Map<String, String> metrics = new LinkedHashMap<>(baseColumns);
        metrics.replaceAll((name, type) ->
                "ROW<column_size BIGINT, value_count BIGINT, null_value_count BIGINT, "
                        + String.format(
                                "nan_value_count BIGINT, lower_bound %s, upper_bound %s>",
                                type, type));
        return formatRowType(metrics);
    }

    static String formatRowType(Map<String, String> columns) {
        return columns.entrySet().stream()
                .map(column ->
                        EncodingUtils.escapeIdentifier(column.getKey()) + " " + column.getValue())
                .collect(joining(", ", "ROW<", ">"));
    }

    private static Map<String, String> parseColumns(String definition) {
        Map<String, String> columns = new LinkedHashMap<>();
        for (String column : definition.split("; ", -1)) {
            String[] nameAndType = column.split(" ", 2);
            columns.put(nameAndType[0], nameAndType[1]);
        }
        return columns;
    }
}
