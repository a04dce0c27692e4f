// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import io.scopedttl.connector.ConnectorCatalog;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;

/**
 * An in-memory stub for a catalog that is not opened. It stores the tables that the script creates
 * in that catalog, and derives their system tables and indexes as the real catalog does.
 */
final class StubCatalog extends GenericInMemoryCatalog implements ConnectorCatalog {
    private static final String TABLE_DEFAULT_PREFIX = "table-default.";

    private final Map<String, String> options;

    StubCatalog(String name, Map<String, String> options) {
        super(
                name,
                options.getOrDefault(
                        "default-database",
                        "fluss".equals(options.get("type")) ? "fluss" : "default"));
        this.options = options;
    }

    @Override
    public String getConnectorName() {
        return options.getOrDefault("type", "");
    }

    /** Adds the catalog's {@code table-default.*} options to those of {@code table}. */
    @Override
    public void createTable(ObjectPath path, CatalogBaseTable table, boolean ignoreIfExists)
            throws TableAlreadyExistException, DatabaseNotExistException {
        Map<String, String> tableOptions = new HashMap<>(table.getOptions());
        options.forEach((key, value) -> {
            if (key.startsWith(TABLE_DEFAULT_PREFIX)) {
                tableOptions.putIfAbsent(key.substring(TABLE_DEFAULT_PREFIX.length()), value);
            }
        });
        super.createTable(
                path,
                table instanceof CatalogTable ? ((CatalogTable) table).copy(tableOptions) : table,
                ignoreIfExists);
    }

    /** Resolves a name such as {@code orders$changelog}, unless the script has declared it. */
    @Override
    public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
        int separator = path.getObjectName().lastIndexOf('$');
        if (tableExists(path) || separator <= 0) {
            CatalogBaseTable table = super.getTable(path);
            return table instanceof CatalogTable && getConnectorName(table).equals("fluss")
                    ? FlussIndexes.addIndexes((CatalogTable) table)
                    : table;
        }
        String baseName = path.getObjectName().substring(0, separator);
        String suffix = path.getObjectName().substring(separator + 1);
        return Optional.of(getTable(new ObjectPath(path.getDatabaseName(), baseName)))
                .filter(CatalogTable.class::isInstance)
                .flatMap(base ->
                        SystemTables.findTable(getConnectorName(base), (CatalogTable) base, suffix))
                .orElseThrow(() -> new TableNotExistException(getName(), path));
    }

    /** Supports time travel. The table has the declared schema at each {@code timestamp}. */
    @Override
    public CatalogBaseTable getTable(ObjectPath path, long timestamp)
            throws TableNotExistException {
        return getTable(path);
    }

    private String getConnectorName(CatalogBaseTable table) {
        return table.getOptions().getOrDefault("connector", getConnectorName());
    }

    @Override
    public CatalogTableStatistics getTableStatistics(ObjectPath path) {
        return CatalogTableStatistics.UNKNOWN;
    }

    @Override
    public CatalogColumnStatistics getTableColumnStatistics(ObjectPath path) {
        return CatalogColumnStatistics.UNKNOWN;
    }

    /** Accepts an unknown partition, because the real table has those that jobs have written. */
    @Override
    public void dropPartition(
            ObjectPath path, CatalogPartitionSpec partition, boolean ignoreIfNotExists)
            throws PartitionNotExistException {
        super.dropPartition(path, partition, true);
    }

    /**
     * Flink 1.20 calls this, and would otherwise treat a table without a connector as a managed
     * table.
     */
    public boolean supportsManagedTable() {
        return false;
    }
}
