// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.dialect;

import io.scopedttl.support.SqlScripts;
import io.scopedttl.support.TableEnvironments;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;

/**
 * Creates table environments with the relations that the dialect tests need in addition to those of
 * schema.sql.
 */
final class DialectEnvironments {
    static final String AGGREGATE_QUERY =
            "SELECT visitor k, COUNT(*) v FROM clicks GROUP BY visitor";

    private static final String SCHEMA =
            """
            CREATE VIEW totals AS %s;
            CREATE VIEW firsts AS SELECT id, page, pt FROM (
              SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt) n FROM clicks) WHERE n = 1;
            CREATE VIEW latest AS SELECT click id, ts FROM (
              SELECT *, ROW_NUMBER() OVER (PARTITION BY click ORDER BY ts DESC) n FROM sales) WHERE n = 1;
            CREATE TABLE upserts (id BIGINT PRIMARY KEY NOT ENFORCED, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
              WITH ('connector' = 'values', 'changelog-mode' = 'I,UA,D', 'disable-lookup' = 'true');
            CREATE TABLE wide (k BIGINT, v BIGINT, part STRING) PARTITIONED BY (part)
              WITH ('connector' = 'values', 'sink-insert-only' = 'false');
            """
                    .formatted(AGGREGATE_QUERY);

    private DialectEnvironments() {}

    /**
     * Registers the relations in a catalog that returns the current table for any timestamp, to
     * support time travel queries.
     */
    private static TableEnvironment registerRelations(TableEnvironment env) {
        env.registerCatalog(
                "timeless",
                new GenericInMemoryCatalog("timeless") {
                    @Override
                    public CatalogBaseTable getTable(ObjectPath path, long timestamp)
                            throws TableNotExistException {
                        return getTable(path);
                    }
                });
        env.useCatalog("timeless");
        TableEnvironments.registerSchema(env);
        SqlScripts.splitStatements(SCHEMA).forEach(env::executeSql);
        return env;
    }

    static TableEnvironment createHintedEnvironment() {
        return registerRelations(TableEnvironments.createWithPlugin());
    }

    static TableEnvironment createBaselineEnvironment() {
        return registerRelations(TableEnvironments.createBaseline());
    }

    /** Executes a SHOW or EXPLAIN {@code statement}, and returns its result text. */
    static String executeForText(TableEnvironment env, String statement) {
        return env.executeSql(statement).collect().next().getFieldAs(0);
    }
}
