// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.warehouse;

import static org.apache.flink.api.common.typeinfo.Types.LOCAL_DATE_TIME;
import static org.apache.flink.api.common.typeinfo.Types.LONG;
import static org.apache.flink.api.common.typeinfo.Types.STRING;

import io.scopedttl.support.TableEnvironments;
import io.scopedttl.support.TopicCluster;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.CloseableIterator;
import org.apache.flink.util.CollectionUtil;

/**
 * Computes the expected results of the warehouse from its raw topics, in stock Flink's batch mode.
 */
final class BatchResults {
    private final StreamExecutionEnvironment env =
            StreamExecutionEnvironment.createLocalEnvironment(
                    1,
                    Configuration.fromMap(
                            Map.of(
                                    "execution.runtime-mode",
                                    "BATCH",
                                    "rest.bind-address",
                                    "127.0.0.1")));
    private final StreamTableEnvironment tables =
            StreamTableEnvironment.create(
                    env,
                    EnvironmentSettings.newInstance()
                            .inBatchMode()
                            .withClassLoader(TableEnvironments.BASELINE_CLASS_LOADER)
                            .build());

    BatchResults(TopicCluster cluster) {
        registerView(
                "page_views",
                cluster.getTopic("raw-page-views").getRows(),
                "view_id visitor_id viewed_at",
                LONG,
                LONG,
                LOCAL_DATE_TIME);
        registerView(
                "order_events",
                cluster.getTopic("raw-order-events").getRows(),
                "order_id product_id amount status ordered_at changed_at",
                LONG,
                LONG,
                LONG,
                STRING,
                LOCAL_DATE_TIME,
                LOCAL_DATE_TIME);
        registerView(
                "products",
                cluster.getTopic("products").getCompactedRows(1),
                "product_id category price",
                LONG,
                STRING,
                LONG);
    }

    private void registerView(
            String name, List<Row> rows, String columnNames, TypeInformation<?>... types) {
        tables.createTemporaryView(
                name, env.fromData(rows, Types.ROW_NAMED(columnNames.split(" "), types)));
    }

    List<Row> computeDailyVisitors() throws Exception {
        return collectRows(
                """
                SELECT CAST(viewed_at AS DATE), COUNT(DISTINCT visitor_id), COUNT(DISTINCT view_id)
                FROM page_views GROUP BY CAST(viewed_at AS DATE)
                """);
    }

    List<Row> computeHourlyTopCategories() throws Exception {
        return collectRows(
                """
                WITH versions AS (
                  SELECT *, ROW_NUMBER() OVER (PARTITION BY order_id ORDER BY changed_at DESC) AS rn FROM order_events),
                revenues AS (
                  SELECT FLOOR(ordered_at TO HOUR) AS order_hour, category, SUM(amount) AS revenue
                  FROM versions JOIN products USING (product_id)
                  WHERE rn = 1 AND status <> 'cancelled'
                  GROUP BY FLOOR(ordered_at TO HOUR), category)
                SELECT order_hour, ranking, category, revenue
                FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY order_hour ORDER BY revenue DESC, category) AS ranking FROM revenues)
                WHERE ranking <= 3
                """);
    }

    private List<Row> collectRows(String query) throws Exception {
        try (CloseableIterator<Row> rows = tables.executeSql(query).collect()) {
            return CollectionUtil.iteratorToList(rows);
        }
    }
}
