// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import io.scopedttl.support.SeededRandom;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Generates a {@link RetractionQuery}. Each relation has the columns id, k and v. In its text,
 * {@code [[...]]} is only for the batch job, and <code>{{...}}</code> only for the streaming job.
 */
public final class RetractionQueryGenerator {
    /** The period of the input's ticks. */
    public static final long TICK_MILLIS = 1000;

    private static final String SELECT = "SELECT [[w,]] ";

    private final SeededRandom random;
    private final Set<SourceTable> readTables = EnumSet.noneOf(SourceTable.class);
    private boolean hasInnerScope;

    /** Flink cannot plan a lookup join or UNNEST in a subquery of a condition. */
    private boolean isInSubquery;

    private RetractionQueryGenerator(long seed) {
        random = new SeededRandom(seed);
    }

    public static RetractionQuery generateQuery(long seed) {
        return new RetractionQueryGenerator(seed).generateStatement();
    }

    private RetractionQuery generateStatement() {
        boolean isEventTime = random.nextBoolean(65);
        boolean isUpsert = random.nextBoolean(25);
        String relation = isUpsert ? generateKeyedRelation() : generateRelation(random.nextInt(4));
        // Processing time retracts within a period, so it gets no retention that ends at a tick.
        long ttlMillis =
                random.nextInt(2, 6) * TICK_MILLIS + (isEventTime ? 0 : TICK_MILLIS * 3 / 4);
        Map<SourceTable, Long> ttls = new EnumMap<>(SourceTable.class);
        StringBuilder arguments =
                new StringBuilder(
                        "'"
                                + ttlMillis
                                + "ms', RETRACT_ON_EXPIRY"
                                + (isEventTime ? ", EVENT_TIME" : ""));
        for (SourceTable table : readTables) {
            ttls.put(
                    table,
                    random.nextBoolean(80) || hasInnerScope
                            ? ttlMillis
                            : random.chooseOne(
                                    0L, ttlMillis + 2 * TICK_MILLIS, ttlMillis - TICK_MILLIS));
            if (ttls.get(table) != ttlMillis) {
                arguments.append(", '%s' = '%dms'".formatted(table.getSqlName(), ttls.get(table)));
            }
        }
        String select =
                "SELECT {{/*+ STATE_TTL("
                        + arguments
                        + ") */}} [[w,]] id, k, v FROM ("
                        + relation
                        + ")";
        Query streaming =
                new Query(
                        List.of(),
                        isUpsert
                                ? "CREATE TABLE o (id BIGINT, k BIGINT, v BIGINT, PRIMARY KEY (id) NOT ENFORCED) WITH ('connector' = 'blackhole')"
                                : "CREATE TABLE o (id BIGINT, k BIGINT, v BIGINT) WITH ('connector' = 'print')",
                        "INSERT INTO o /*+ STATE_TTL('0') */ "
                                + select.replaceAll("\\[\\[.*?]]|\\{\\{|}}", ""),
                        List.of(),
                        generateSettings(),
                        ttlMillis,
                        0,
                        Set.of());
        return new RetractionQuery(
                streaming,
                select.replaceAll("\\{\\{.*?}}|\\[\\[|]]", ""),
                isEventTime,
                ttlMillis,
                ttls,
                isUpsert);
    }

    private Map<String, String> generateSettings() {
        // The job's retention would lose rows if it applied to an operator of the scope.
        Map<String, String> settings = new TreeMap<>(Map.of(Query.JOB_TTL, "1s"));
        if (random.nextBoolean(40)) {
            settings.put(Query.MINI_BATCH, "true");
            settings.put("table.exec.mini-batch.allow-latency", Query.BATCH_MILLIS + " ms");
            settings.put("table.exec.mini-batch.size", random.chooseOne("3", "1000"));
            settings.put(
                    "table.optimizer.agg-phase-strategy", random.chooseOne("ONE_PHASE", "AUTO"));
        }
        if (random.nextBoolean(20)) {
            settings.put("table.optimizer.distinct-agg.split.enabled", "true");
        }
        if (random.nextBoolean(20)) {
            settings.put("scoped-ttl.rocksdb.cache-size", "3kb");
        }
        return settings;
    }

    /** Generates a relation with the key id. */
    private String generateKeyedRelation() {
        String relation =
                random.nextBoolean(30)
                        ? generateFilter(readTable(SourceTable.UPS))
                        : SELECT
                                + "id, MAX(k) AS k, SUM(v) AS v FROM ("
                                + generateRelation(random.nextInt(3))
                                + ") WHERE id IS NOT NULL GROUP BY [[w,]] id";
        if (random.nextBoolean(40)) {
            relation =
                    generateRanking(
                            relation,
                            random.chooseOne("id, k, v", "id, rn AS k, v"),
                            "[[PARTITION BY w]]");
        }
        return random.nextBoolean(30)
                ? "SELECT [[l.w,]] l.id, l.k, r.v FROM (%s) l JOIN (%s) r ON [[l.w = r.w AND]] l.id = r.id"
                        .formatted(relation, readTable(SourceTable.UPS))
                : relation;
    }

    private String generateRelation(int depth) {
        if (depth == 0) {
            return generateLeaf();
        }
        String input = generateRelation(depth - 1);
        return switch (random.nextInt(10)) {
            case 0 -> generateFilter(input);
            case 1, 2 -> generateAggregate(input);
            case 3 -> generateTopN(input);
            case 4, 5 -> generateJoin(input, generateRelation(random.nextInt(depth)));
            case 6 -> generateSubquery(input, random.nextInt(depth));

            case 7 -> generateSetOperation(input, random.nextInt(depth));
            case 8 -> generateShare(input);
            default -> "SELECT DISTINCT [[w,]] k AS id, k, v FROM (" + input + ")";
        };
    }

    /**
     * Flink's batch planner pushes a projection into EXCEPT ALL and INTERSECT ALL, which changes
     * their results. So the batch job numbers the duplicates, and takes the operator without ALL.
     */
    private String generateSetOperation(String left, int depth) {
        String operator =
                random.chooseOne(
                        "UNION ALL",
                        "UNION",
                        "INTERSECT",
                        "INTERSECT {{ALL}}",
                        "EXCEPT",
                        "EXCEPT {{ALL}}");
        String operand = SELECT + "id / 4 AS id, k, v / 3 AS v FROM (%s)";
        if (operator.contains("{{")) {
            operand =
                    "[[SELECT *, ROW_NUMBER() OVER (PARTITION BY w, id, k, v ORDER BY w) AS n FROM (]]"
                            + operand
                            + "[[)]]";
        }
        return "[[SELECT w, id, k, v FROM (]](%s) %s (%s)[[)]]"
                .formatted(
                        operand.formatted(left),
                        operator,
                        operand.formatted(generateRelation(depth)));
    }

    private String generateLeaf() {
        SourceTable table = random.chooseOne(SourceTable.values());
        int choice = random.nextInt(12);
        return switch (isInSubquery && (choice == 2 || choice == 3) ? -1 : choice) {
            case 0 -> generateDeduplication();
            case 1 -> {
                hasInnerScope = true;
                yield "[[SELECT w, id, k, v FROM "
                        + RetractionQuery.INNER_COUNTS
                        + "]]{{SELECT /*+ STATE_TTL('0') */ k AS id, k, COUNT(*) AS v FROM ev GROUP BY k}}";
            }
            case 2 -> {
                readTables.add(SourceTable.EV);
                yield SELECT
                        + "ev.id, ev.k, n.v FROM ev {{JOIN "
                        + LookupCatalog.TABLE_PATH
                        + " FOR SYSTEM_TIME AS OF ev.pt n ON n.id = ev.id}}"
                        + "[[JOIN (VALUES (CAST(0 AS BIGINT)), (1)) n(v) ON n.v < MOD(ev.id, 3)]]";
            }
            case 3 ->
                    SELECT
                            + "id, k, [[id +]] x AS v FROM ("
                            + readTable(table)
                            + ") CROSS JOIN {{UNNEST(ARRAY[id, id + 1, id])}}[[(VALUES 0, 1, 0)]] AS u(x)";
            default -> readTable(table);
        };
    }

    private String readTable(SourceTable table) {
        readTables.add(table);
        return SELECT + "id, k, v FROM " + table.getSqlName();
    }

    private String generateDeduplication() {
        readTables.add(SourceTable.EV);
        String direction = random.chooseOne("ASC", "DESC");
        String order =
                random.chooseOne(
                                "{{pt %1$s}}[[arrival %1$s]]",
                                "{{ts %1$s}}[[t %1$s, arrival %1$s]]")
                        .formatted(direction);
        return SELECT
                + "id, k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY [[w,]] k ORDER BY "
                + order
                + ") AS rn FROM {{ev}}[["
                + (order.contains("ts ASC") ? RetractionQuery.FIRST_CANDIDATES : "ev")
                + "]]) WHERE rn = 1";
    }

    private String generateFilter(String input) {
        return SELECT
                + random.chooseOne("id, k, v", "id, v AS k, k AS v", "id, k, v + k AS v")
                + " FROM ("
                + input
                + ") WHERE "
                + random.chooseOne("v > 1", "k <> 1", "v IS NULL OR v < 4", "MOD(id, 2) = 0");
    }

    private String generateAggregate(String input) {
        String call =
                random.chooseOne(
                        "COUNT(*)",
                        "COUNT(v)",
                        "SUM(v)",
                        "MIN(v)",
                        "MAX(v)",
                        "COUNT(DISTINCT v)",
                        "SUM(DISTINCT v)",
                        "COUNT(DISTINCT id) + MAX(v)",
                        "COUNT(DISTINCT v) + COUNT(*)",
                        "COUNT(*) FILTER (WHERE v > 2)");
        // Over no rows, a streaming aggregate has no result, as the batch job has none for that w.
        return random.nextBoolean(75)
                ? SELECT + "k AS id, k, " + call + " AS v FROM (" + input + ") GROUP BY [[w,]] k"
                : SELECT
                        + "CAST(1 AS BIGINT) AS id, CAST(1 AS BIGINT) AS k, "
                        + call
                        + " AS v FROM ("
                        + input
                        + ") [[GROUP BY w]]";
    }

    /** The divisor is positive whenever there is a row. */
    private static String generateShare(String input) {
        return ("SELECT [[l.w,]] id, k, 10 * v / n AS v FROM (%1$s) l {{CROSS}} JOIN"
                        + " (SELECT [[w,]] COUNT(*) AS n FROM (%1$s) [[GROUP BY w]]) t [[ON t.w = l.w]]")
                .formatted(input);
    }

    private String generateTopN(String input) {
        if (random.nextBoolean(20)) {
            String order = generateOrder();
            int rowCount = random.nextInt(1, 4);
            return "{{SELECT id, k, v FROM (}}[[SELECT w, id, k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY w ORDER BY "
                    + order
                    + ") AS rn FROM (]]"
                    + input
                    + "[[)) WHERE rn <= "
                    + rowCount
                    + "]]{{) ORDER BY "
                    + order
                    + " LIMIT "
                    + rowCount
                    + "}}";
        }
        return generateRanking(
                input,
                random.chooseOne("id, k, v", "rn AS id, k, v", "id, k, rn AS v"),
                random.chooseOne("PARTITION BY [[w,]] k", "[[PARTITION BY w]]"));
    }

    private String generateRanking(String input, String columns, String partition) {
        int firstRank = random.chooseOne(1, 1, 1, 2);
        return SELECT
                + "%s FROM (SELECT *, ROW_NUMBER() OVER (%s ORDER BY %s) AS rn FROM (%s)) WHERE rn BETWEEN %d AND %d"
                        .formatted(
                                columns,
                                partition,
                                generateOrder(),
                                input,
                                firstRank,
                                firstRank + random.nextInt(3));
    }

    private String generateOrder() {
        return random.chooseOne("v DESC, id, k", "v, id DESC, k");
    }

    private String generateJoin(String left, String right) {
        return "SELECT [[COALESCE(l.w, r.w) AS w,]] %s FROM (%s) l %s JOIN (%s) r ON [[l.w = r.w AND]] %s"
                .formatted(
                        random.chooseOne("l.id, r.k, l.v + r.v AS v", "r.id, l.k, r.v"),
                        left,
                        random.chooseOne("INNER", "LEFT", "RIGHT", "FULL"),
                        right,
                        random.chooseOne(
                                "l.k = r.k",
                                "l.id = r.id",
                                "l.k = r.k AND l.v < r.v",
                                "l.v = r.id"));
    }

    private String generateSubquery(String outer, int depth) {
        boolean wasInSubquery = isInSubquery;
        isInSubquery = true;
        String inner = generateRelation(depth);
        isInSubquery = wasInSubquery;
        String condition =
                random.chooseOne(
                        "l.v IN (SELECT r.v FROM (%s) r [[WHERE r.w = l.w]])",
                        "l.id NOT IN (SELECT r.id FROM (%s) r [[WHERE r.w = l.w]])",
                        "EXISTS (SELECT 1 FROM (%s) r WHERE [[r.w = l.w AND]] r.k = l.k)",
                        "NOT EXISTS (SELECT 1 FROM (%s) r WHERE [[r.w = l.w AND]] r.id = l.id AND r.v > l.v)",
                        "l.v >= (SELECT MAX(r.v) FROM (%s) r [[WHERE r.w = l.w]])");
        return SELECT + "id, k, v FROM (" + outer + ") l WHERE " + condition.formatted(inner);
    }
}
