// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.restore;

import java.util.List;

/**
 * The SQL templates of a generated job's blocks. Each reads and produces the columns id, k and v,
 * so any can be the input of any other. {@link JobBlock} substitutes the placeholders.
 */
@SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
enum BlockTemplate {
    AGGREGATE(
            "SELECT <hint> <grouped>, <variant> <call> AS <v> <, MAX(w) AS w> FROM <in> GROUP BY <key>",
            "SUM(v)",
            "MAX(v)",
            "COUNT(*)",
            "COUNT(DISTINCT v)",
            "AVG(v)",
            "LAST_VALUE(v)"),
    DISTINCT("SELECT <hint> DISTINCT id, k, <variant> AS <v> <, w> FROM <in>", "v", "MOD(v, 3)"),
    TWINS(
            "SELECT <hint> <grouped>, <variant> AS <v> <, MAX(w) AS w> FROM <in> GROUP BY <key> UNION ALL"
                    + " SELECT <twin> <grouped>, <variant> AS <v> <, MAX(w) AS w> FROM <in> GROUP BY <key>",
            "SUM(v)",
            "MIN(v)"),
    TOP_N(
            "SELECT <row> FROM (SELECT <hint> *, ROW_NUMBER() OVER (PARTITION BY <key> ORDER BY <variant>",
            "v DESC) AS rn FROM <in>) WHERE rn <= 1",
            "v DESC) AS rn FROM <in>) WHERE rn <= 3",
            "v DESC) AS rn FROM <in>) WHERE rn <= 5",
            "v, id) AS rn FROM <in>) WHERE rn <= 3"),
    LIMIT(
            "SELECT <hint> <row> FROM <in> <variant>",
            "LIMIT 50",
            "ORDER BY v DESC LIMIT 5",
            "ORDER BY v DESC LIMIT 9"),
    JOIN(
            "SELECT <hint> <joined> FROM <in> l <variant> r ON <on>",
            "JOIN dim",
            "JOIN ups",
            "JOIN cdc",
            "LEFT JOIN dim",
            "LEFT JOIN ups",
            "FULL JOIN dim"),
    SEMI_JOIN(
            "SELECT <hint> <row> FROM <in> l WHERE <variant> r WHERE <on>)",
            "EXISTS (SELECT 1 FROM dim",
            "NOT EXISTS (SELECT 1 FROM ups"),
    /** Planned as one operator if multi-join is enabled and the Flink version supports it. */
    TWO_JOINS(
            "SELECT <hint> l.id, l.k, l.v + r.v + s.v AS <v> <, l.w> FROM <in> l JOIN dim r ON l.k = r.k <variant> s ON l.k = s.k",
            "JOIN cdc",
            "LEFT JOIN cdc",
            "JOIN ups"),
    DEDUPLICATION(
            "SELECT <row> FROM (SELECT <hint> *, ROW_NUMBER() OVER (PARTITION BY <key> ORDER BY <variant>) AS rn FROM <in>) WHERE rn = 1",
            "pt",
            "pt DESC",
            "ts",
            "ts DESC"),
    OVER(
            "SELECT <hint> id, k, SUM(v) OVER x <call OVER x> AS <v> <, w> FROM <in> WINDOW x AS (PARTITION BY <key> ORDER BY <variant>)",
            "pt",
            "ts",
            "pt ROWS 2 PRECEDING",
            "ts ROWS 2 PRECEDING",
            "ts RANGE INTERVAL '5' SECOND PRECEDING"),
    WINDOW(
            "SELECT <grouped>, SUM(v) <call> AS <v> <, MAX(w) AS w> FROM TABLE(<variant>) GROUP BY <key>, window_start, window_end",
            "TUMBLE(TABLE <in>, DESCRIPTOR(ts), INTERVAL '5' SECOND)",
            "TUMBLE(TABLE <in>, DESCRIPTOR(ts), INTERVAL '7' SECOND)",
            "HOP(TABLE <in>, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '10' SECOND)"),
    GROUP_WINDOW(
            "SELECT <grouped>, SUM(v) <call> AS <v> <, MAX(w) AS w> FROM <in> GROUP BY <key>, <variant>",
            "TUMBLE(ts, INTERVAL '5' SECOND)",
            "SESSION(ts, INTERVAL '2' SECOND)"),
    WINDOW_TOP_N(
            "SELECT <row> FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY <key>, window_start, window_end ORDER BY <variant>) AS rn"
                    + " FROM TABLE(TUMBLE(TABLE <in>, DESCRIPTOR(ts), INTERVAL '5' SECOND))) WHERE rn = 1",
            "v DESC",
            "ts DESC"),
    INTERVAL_JOIN(
            "SELECT <joined> FROM <in> l <variant> dim r ON <on> AND l.ts BETWEEN r.ts - INTERVAL '5' SECOND AND r.ts",
            "JOIN",
            "LEFT JOIN"),
    TEMPORAL_JOIN(
            "SELECT <hint> <joined> FROM <in> l <variant> ups FOR SYSTEM_TIME AS OF l.ts r ON l.id = r.id",
            "JOIN",
            "LEFT JOIN"),
    MATCH(
            "SELECT id, k, n AS <v> <, w> FROM (SELECT id AS i, k, v, <w AS x, >ts FROM <in>) MATCH_RECOGNIZE (PARTITION BY k ORDER BY ts"
                    + " MEASURES a.i AS id, b.v AS n <, a.x AS w> PATTERN (a b) DEFINE b AS <variant>)",
            "b.v > a.v",
            "b.v <> a.v");

    final String sqlTemplate;
    final List<String> variants;

    BlockTemplate(String sqlTemplate, String... variants) {
        this.sqlTemplate = sqlTemplate;
        this.variants = List.of(variants);
    }

    /** Returns true if the block requires time attributes, which only an append-only table has. */
    boolean requiresTimeAttributes() {
        return compareTo(DEDUPLICATION) >= 0;
    }
}
