// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.programs;

import io.scopedttl.runtime.operator.ExpiringOperatorFactory;
import io.scopedttl.support.RowCounts;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;

/** Runs each operator kind that the runtime accesses by reflection, and prints the final tables. */
public final class EveryOperatorProgram {
    public static final List<String> BACKENDS = List.of("hashmap", "rocksdb");
    public static final List<String> MODES = List.of("PLAIN", "ONE_PHASE", "TWO_PHASE");
    public static final String WITH_OPTIONS = "with options";
    public static final String UNHINTED = "unhinted";

    private static final int MAX_CHANGE_COUNT = 1_000_000;

    private static final String EVENTS_DDL =
            """
            CREATE TABLE ev (n INT, k AS MOD(n, 5), v AS MOD(n * 7, 61), pt AS PROCTIME(),
              rt AS TO_TIMESTAMP_LTZ(n, 0), WATERMARK FOR rt AS rt) WITH (
              'connector' = 'datagen',
              'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '60')\
            """;

    private static final String COUNTS_SUBQUERY =
            "(SELECT k, MOD(v, 3) g, COUNT(*) * 5 + k v FROM ev GROUP BY k, MOD(v, 3))";

    /** The queries by name. Each returns the columns {@code k} and {@code v}. */
    public static final Map<String, String> QUERIES =
            Map.ofEntries(
                    Map.entry("aggregate", "SELECT k, MAX(v) v FROM ev GROUP BY k"),
                    Map.entry(
                            "distinct", "SELECT k, COUNT(DISTINCT MOD(v, 9)) v FROM ev GROUP BY k"),
                    Map.entry("append-top", formatRankQuery("ev", "k", "v DESC", "<= 2")),
                    Map.entry("top-one", formatRankQuery("ev", "k", "v DESC", "= 1")),
                    Map.entry("first-n", formatRankQuery("ev", "k", "pt", "<= 2")),
                    Map.entry(
                            "update-top",
                            formatRankQuery(
                                    "(SELECT k, MOD(v, 3) g, COUNT(*) v FROM ev GROUP BY k, MOD(v, 3))",
                                    "k",
                                    "v DESC",
                                    "<= 2")),
                    Map.entry("retract-top", formatRankQuery(COUNTS_SUBQUERY, "g", "v", "<= 2")),
                    Map.entry("first", formatRankQuery("ev", "k", "pt", "= 1")),
                    Map.entry("last", formatRankQuery("ev", "k", "pt DESC", "= 1")),
                    Map.entry("earliest", formatRankQuery("ev", "k", "rt", "= 1")),
                    Map.entry("latest", formatRankQuery("ev", "k", "rt DESC", "= 1")),
                    Map.entry(
                            "nested", "SELECT k, MAX(v) v FROM " + COUNTS_SUBQUERY + " GROUP BY k"),
                    Map.entry("normalize", "SELECT k, v FROM upserts"),
                    Map.entry(
                            "join",
                            "SELECT a.k, b.v FROM ev a JOIN "
                                    + COUNTS_SUBQUERY
                                    + " b ON a.k = b.k"));

    private EveryOperatorProgram() {}

    private static String formatRankQuery(String input, String key, String order, String rank) {
        return "SELECT k, v FROM (SELECT k, v, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY %s) rn FROM %s) WHERE rn %s"
                .formatted(key, order, input, rank);
    }

    public static void main(String[] args) throws Exception {
        runQueries(UNHINTED, "", createConfiguration("hashmap", "PLAIN"));
        for (String backend : BACKENDS) {
            for (String mode : MODES) {
                runQueries(
                        backend + " " + mode,
                        "/*+ STATE_TTL('1h') */",
                        createConfiguration(backend, mode));
            }
            runQueries(
                    backend + " " + WITH_OPTIONS,
                    "/*+ STATE_TTL('1h', EVENT_TIME, REFRESH_ON_READ) */",
                    createConfiguration(
                            backend, backend.equals("hashmap") ? "TWO_PHASE" : "PLAIN"));
        }
    }

    private static Configuration createConfiguration(String backend, String mode) {
        Map<String, String> options = new HashMap<>();
        options.put("parallelism.default", "1");
        options.put("state.backend.type", backend);
        if (!mode.equals("PLAIN")) {
            options.put("table.exec.mini-batch.enabled", "true");
            options.put("table.exec.mini-batch.allow-latency", "1 s");
            options.put("table.exec.mini-batch.size", "7");
            options.put("table.optimizer.agg-phase-strategy", mode);
        }
        return Configuration.fromMap(options);
    }

    private static void runQueries(String name, String hint, Configuration options)
            throws Exception {
        StreamExecutionEnvironment env =
                StreamExecutionEnvironment.getExecutionEnvironment(options);
        StreamTableEnvironment tables = StreamTableEnvironment.create(env);
        tables.executeSql(EVENTS_DDL);
        tables.createTemporaryView(
                "upserts",
                tables.fromChangelogStream(
                        tables.toDataStream(
                                tables.sqlQuery("SELECT COALESCE(k, 0) k, v, rt FROM ev")),
                        Schema.newBuilder()
                                .primaryKey("k")
                                .watermark("rt", "SOURCE_WATERMARK()")
                                .build(),
                        ChangelogMode.upsert()));
        // The SUM is a consumer with a TTL, so each operator must send keep-alives to it.
        String sql =
                QUERIES.entrySet().stream()
                        .map(query ->
                                "SELECT %s '%s' q, k, SUM(CAST(v AS BIGINT)) s FROM (%s) GROUP BY k"
                                        .formatted(hint, query.getKey(), query.getValue()))
                        .collect(Collectors.joining(" UNION ALL "));
        DataStream<Row> changes =
                tables.toChangelogStream(
                        tables.sqlQuery(sql), Schema.newBuilder().build(), ChangelogMode.all());
        for (StreamNode node : env.getStreamGraph(false).getStreamNodes()) {
            if (node.getOperatorFactory() instanceof ExpiringOperatorFactory) {
                System.out.println("expiring: " + node.getOperatorDescription());
            }
        }
        RowCounts<String> table = new RowCounts<>(new TreeMap<>());
        for (Row change : changes.executeAndCollect(MAX_CHANGE_COUNT)) {
            RowKind kind = change.getKind();
            change.setKind(RowKind.INSERT);
            table.applyChange(kind, change.toString());
        }
        System.out.println(name + ": " + table.counts());
    }
}
