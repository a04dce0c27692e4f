// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.offline;

import java.util.List;
import java.util.Map;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.DefaultCatalogTable;

/**
 * A table that a stub catalog derives from a declared one. It is a subclass, because the supported
 * Flink versions have no factory method for a {@code CatalogTable} in common.
 */
final class DerivedTable extends DefaultCatalogTable {
    DerivedTable(Schema.Builder schema, List<String> partitionKeys, Map<String, String> options) {
        super(schema.build(), null, partitionKeys, options);
    }
}
