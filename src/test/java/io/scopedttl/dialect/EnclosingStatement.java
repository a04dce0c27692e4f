// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.dialect;

import static io.scopedttl.dialect.DialectEnvironments.executeForText;

import java.util.List;
import java.util.function.BiFunction;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.materializedtable.CreateMaterializedTableOperation;

/**
 * The statement types that contain a query. Each returns the EXPLAIN output of the resulting job.
 */
enum EnclosingStatement {
    QUERY(createExplainFunction("%s")),
    INSERT(createExplainFunction("INSERT INTO out1 %s")),
    INSERT_WITH_COLUMNS(createExplainFunction("INSERT INTO wide (v, k) %s")),
    INSERT_INTO_PARTITION(createExplainFunction("INSERT INTO wide PARTITION (part = 'a') %s")),
    STATEMENT_SET(
            createExplainFunction(
                    "STATEMENT SET BEGIN INSERT INTO out2 VALUES (1, 2); INSERT INTO out1 %s; END")),
    CREATE_TABLE_AS(
            createExplainFunction("CREATE TABLE t1 WITH ('connector' = 'blackhole') AS %s")),
    CREATE_TABLE_WITH_COLUMNS_AS(
            createExplainFunction(
                    "CREATE TABLE t1 (extra INT) WITH ('connector' = 'blackhole') AS %s")),
    REPLACE_TABLE_AS(
            createExplainFunction("REPLACE TABLE out1 WITH ('connector' = 'blackhole') AS %s")),
    REPLACE_TABLE_WITH_COLUMNS_AS(
            createExplainFunction(
                    "CREATE OR REPLACE TABLE t1 (v, k) WITH ('connector' = 'blackhole') AS %s")),
    TEMPORARY_VIEW(EnclosingStatement::explainTemporaryView),
    ALTERED_VIEW(EnclosingStatement::explainAlteredView),
    SHOWN_VIEW(EnclosingStatement::explainRecreatedView),
    MATERIALIZED_TABLE(EnclosingStatement::explainMaterializedTable);

    private final BiFunction<TableEnvironment, String, String> explainFunction;

    EnclosingStatement(BiFunction<TableEnvironment, String, String> explainFunction) {
        this.explainFunction = explainFunction;
    }

    String explainQuery(TableEnvironment env, String query) {
        return explainFunction.apply(env, query);
    }

    private static BiFunction<TableEnvironment, String, String> createExplainFunction(
            String statement) {
        return (env, query) ->
                executeForText(env, "EXPLAIN PLAN FOR " + statement.formatted(query));
    }

    private static String explainTemporaryView(TableEnvironment env, String query) {
        env.executeSql("DROP TEMPORARY VIEW IF EXISTS passing");
        env.executeSql("CREATE TEMPORARY VIEW passing (a, b) AS " + query);
        return env.explainSql("SELECT a, b FROM passing");
    }

    private static String explainAlteredView(TableEnvironment env, String query) {
        env.executeSql("DROP VIEW IF EXISTS altered");
        env.executeSql("CREATE VIEW altered AS SELECT 1 k, 2 v");
        env.executeSql("ALTER VIEW altered AS " + query);
        return env.explainSql("SELECT k, v FROM altered");
    }

    private static String explainRecreatedView(TableEnvironment env, String query) {
        env.executeSql("DROP VIEW IF EXISTS shown");
        env.executeSql("CREATE VIEW shown AS " + query);
        String text = executeForText(env, "SHOW CREATE VIEW shown");
        env.executeSql("DROP VIEW shown");
        env.executeSql(text);
        return env.explainSql("SELECT k, v FROM shown");
    }

    /** Explains the gateway's refresh job, which is an INSERT of the stored query. */
    private static String explainMaterializedTable(TableEnvironment env, String query) {
        List<Operation> parsed =
                ((TableEnvironmentInternal) env)
                        .getParser()
                        .parse(
                                "CREATE MATERIALIZED TABLE fresh FRESHNESS = INTERVAL '10' SECOND AS "
                                        + query);
        String expandedQuery =
                ((CreateMaterializedTableOperation) parsed.get(0))
                        .getCatalogMaterializedTable()
                        .getExpandedQuery();
        return env.explainSql("INSERT INTO out1\n" + expandedQuery);
    }
}
