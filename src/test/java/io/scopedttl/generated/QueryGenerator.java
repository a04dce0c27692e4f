// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.generated;

import io.scopedttl.generated.GeneratedBlock.SharedQuery;
import io.scopedttl.support.SeededRandom;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Generates a job of nested queries from a seed. Every relation has the columns k and v. */
final class QueryGenerator {
    static final int UPSERT_TABLE_COUNT = 12;
    static final int SINK_COUNT = 3;

    final Map<String, String> settings = new LinkedHashMap<>();
    final List<String> views = new ArrayList<>();
    final List<String> inserts = new ArrayList<>();
    final List<GeneratedBlock> blocks = new ArrayList<>();

    /** The block that references each upsert table, or that inserts into each keyed sink. */
    final Map<String, GeneratedBlock> blocksByTable = new HashMap<>();

    private final SeededRandom random;
    private final List<SharedQuery> sharedQueries = new ArrayList<>();
    private SharedQuery currentSharedQuery;
    private int upsertTableCount;

    /** A query or a table name. */
    private record Relation(String sql, boolean appendOnly) {}

    QueryGenerator(long seed) {
        random = new SeededRandom(new Random(seed * 0x9E3779B97F4A7C15L));
        boolean miniBatch = random.nextBoolean(40);
        settings.put("table.exec.mini-batch.enabled", "" + miniBatch);
        settings.put(
                "table.optimizer.distinct-agg.split.enabled",
                "" + (miniBatch && random.nextBoolean(60)));
        settings.put("table.optimizer.join-reorder-enabled", "" + random.nextBoolean(20));
        settings.put("table.optimizer.multi-join.enabled", "" + random.nextBoolean(20));
        settings.put(
                "table.optimizer.reuse-optimize-block-with-digest-enabled",
                "" + random.nextBoolean(20));
        for (int i = random.nextInt(3); i > 0; i--) {
            addSharedQuery("v" + Math.abs(seed) + "_" + i);
        }
        for (int i = random.nextBoolean(25) ? 1 + random.nextInt(SINK_COUNT - 1) : 0; i >= 0; i--) {
            addInsert(i);
        }
    }

    boolean isJoinReorderEnabled() {
        return settings.get("table.optimizer.join-reorder-enabled").equals("true");
    }

    private void addSharedQuery(String name) {
        currentSharedQuery = new SharedQuery();
        currentSharedQuery.isView = random.nextBoolean(65);
        int rootIndex = blocks.size();
        Relation body = generateQuery(null, 2, currentSharedQuery.isView);
        currentSharedQuery.rootBlock = blocks.get(rootIndex);
        currentSharedQuery.appendOnly = body.appendOnly;
        currentSharedQuery.reference = currentSharedQuery.isView ? name : "(" + body.sql + ")";
        if (currentSharedQuery.isView) {
            views.add("CREATE TEMPORARY VIEW " + name + " AS " + body.sql);
        }
        sharedQueries.add(currentSharedQuery);
        currentSharedQuery = null;
    }

    private void addInsert(int sinkIndex) {
        GeneratedBlock statement = addBlock(null, 25);
        boolean keyed = random.nextBoolean(40);
        String sink = keyed ? "keyed" + sinkIndex : "plain" + random.nextInt(2);
        blocksByTable.put(sink, statement);
        Relation query = generateQuery(statement, 1 + random.nextInt(3), true);
        inserts.add(
                "INSERT INTO "
                        + sink
                        + GeneratedBlock.formatHint(statement.hintHours)
                        + query.sql
                        + (keyed ? " ON CONFLICT DO DEDUPLICATE" : ""));
    }

    private Relation generateQuery(GeneratedBlock parent, int depth, boolean mayHaveHint) {
        GeneratedBlock b = addBlock(parent, mayHaveHint ? 55 : 0);
        return switch (random.nextInt(12)) {
            case 0, 1, 2 -> generateAggregate(b, depth);
            case 3, 4, 5 -> generateJoin(b, depth);
            case 6 -> generateRanking(b, depth);
            case 7 -> generateSetOperation(b, depth);
            case 8, 9 -> generateSubqueryFilter(b, depth);
            case 10 -> generatePrunableQuery(b, depth);
            default ->
                    sharedQueries.isEmpty()
                            ? generateRanking(b, depth)
                            : generateSharedQueryReader(b);
        };
    }

    /** Generates one item of a FROM clause, with {@code alias}. */
    private Relation generateInput(GeneratedBlock b, int depth, String alias) {
        if (depth <= 1 || random.nextBoolean(15)) {
            return !sharedQueries.isEmpty() && random.nextBoolean(40)
                    ? toDerivedTable(generateSharedQueryReader(addBlock(b, 55)), alias)
                    : generateTableReference(b, alias);
        }
        if (random.nextBoolean(75)) {
            return toDerivedTable(generateQuery(b, depth - 1, true), alias);
        }
        // The hint follows the subquery or its alias.
        int rootIndex = blocks.size();
        Relation query = generateQuery(b, depth - 1, false);
        blocks.get(rootIndex).hasTrailingHint = true;
        String hint =
                GeneratedBlock.formatHint(blocks.get(rootIndex).hintHours = nextRetentionHours());
        String sql =
                "("
                        + query.sql
                        + ")"
                        + (random.nextBoolean(50) ? hint + alias : " AS " + alias + hint);
        return new Relation(sql, query.appendOnly);
    }

    private static Relation toDerivedTable(Relation query, String alias) {
        return new Relation("(" + query.sql + ") " + alias, query.appendOnly);
    }

    private Relation generateTableReference(GeneratedBlock b, String alias) {
        if (random.nextBoolean(80) || upsertTableCount == UPSERT_TABLE_COUNT) {
            return new Relation("events" + random.nextInt(2) + " " + alias, true);
        }
        String name = "upserts" + upsertTableCount++;
        GeneratedBlock tableBlock = random.nextBoolean(30) ? addBlock(b, 100) : b;
        blocksByTable.put(name, tableBlock);
        return new Relation(
                name
                        + GeneratedBlock.formatHint(tableBlock == b ? null : tableBlock.hintHours)
                        + alias,
                false);
    }

    /** Generates an input whose key type encodes the block id. */
    private Relation generateKeyedInput(GeneratedBlock b, int depth, String alias) {
        GeneratedBlock unhintedBlock = addBlock(b, 0);
        Relation input = generateInput(unhintedBlock, depth, "i");
        String sql = "SELECT %s k, v FROM %s".formatted(b.formatKeyCast("k"), input.sql);
        return toDerivedTable(new Relation(sql, input.appendOnly), alias);
    }

    private Relation generateAggregate(GeneratedBlock b, int depth) {
        if (random.nextBoolean(15)) {
            return createUpdatingRelation(
                    b, "DISTINCT k, v FROM " + generateKeyedInput(b, depth, "t").sql);
        }
        String call =
                random.chooseOne(
                        "SUM(v)", "MAX(v)", "COUNT(*)", "COUNT(DISTINCT v)", "AVG(v)", "MIN(v)");
        String key = random.chooseOne("k", "k", "k", "UPPER(k)");
        return createUpdatingRelation(
                b,
                "%s k, %s v FROM %s GROUP BY %s%s"
                        .formatted(
                                key,
                                call,
                                generateInput(b, depth, "t").sql,
                                key + random.chooseOne("", "", ", v"),
                                b.formatHavingClause()));
    }

    private Relation generateJoin(GeneratedBlock b, int depth) {
        b.isJoin = true;
        String type = random.chooseOne("", "", "", "LEFT", "RIGHT", "FULL");
        Relation left = generateInput(b, depth, "a");
        Relation right = generateInput(b, depth, "b");
        String sql =
                "%s %s JOIN %s ON a.k = b.k AND a.v + b.v <> %d"
                        .formatted(left.sql, type, right.sql, b.getLiteral());
        boolean appendOnly = type.isEmpty() && left.appendOnly && right.appendOnly;
        if (random.nextBoolean(25)) {
            Relation third = generateInput(b, 1, "c");
            sql += " JOIN %s ON b.k = c.k AND b.v - c.v <> %d".formatted(third.sql, b.getLiteral());
            appendOnly &= third.appendOnly;
        }
        return new Relation(
                b.formatSelectKeyword() + random.chooseOne("a.k, b.v", "b.k, a.v") + " FROM " + sql,
                appendOnly);
    }

    private Relation generateRanking(GeneratedBlock b, int depth) {
        int variant = random.nextInt(4);
        Relation input =
                variant % 2 == 0 ? generateKeyedInput(b, depth, "t") : generateInput(b, depth, "t");
        if (variant == 1) {
            return createUpdatingRelation(
                    b, "k, v FROM %s ORDER BY v LIMIT %d".formatted(input.sql, b.getLiteral()));
        }
        if (variant == 2 && input.appendOnly) {
            // No literal: Flink treats two windows that differ only in their frame as equal.
            String over = "PARTITION BY k ORDER BY PROCTIME()";
            return new Relation(
                    b.formatSelectKeyword() + "k, SUM(v) OVER (" + over + ") v FROM " + input.sql,
                    true);
        }
        return variant == 0
                ? createTopN(b, input.sql, "PROCTIME() " + random.chooseOne("ASC", "DESC"), 1)
                : createTopN(b, input.sql, "v DESC", b.getLiteral());
    }

    private Relation createTopN(GeneratedBlock b, String input, String order, int count) {
        String numbered =
                "k, v, ROW_NUMBER() OVER (PARTITION BY k ORDER BY %s) rn FROM %s"
                        .formatted(order, input);
        b.isWrapped = true;
        return new Relation(
                "SELECT k, v FROM ("
                        + b.formatSelectKeyword()
                        + numbered
                        + ") WHERE rn <= "
                        + count,
                false);
    }

    private Relation generateSharedQueryReader(GeneratedBlock b) {
        b.inputQuery = random.chooseElement(sharedQueries);
        b.inputHintHours = random.nextBoolean(30) ? nextRetentionHours() : null;

        return createTopN(
                b,
                b.inputQuery.reference + GeneratedBlock.formatHint(b.inputHintHours) + "t",
                "v",
                b.getLiteral());
    }

    private Relation generateSetOperation(GeneratedBlock b, int depth) {
        String operator =
                random.chooseOne(
                        "UNION",
                        "UNION",
                        "UNION ALL",
                        "INTERSECT",
                        "EXCEPT",
                        "INTERSECT ALL",
                        "EXCEPT ALL");
        List<String> branches = new ArrayList<>();
        for (int i = random.nextBoolean(20) ? 3 : 2; i > 0; i--) {
            GeneratedBlock branch = addBlock(b, 30);
            branches.add(
                    branch.formatSelectKeyword()
                            + b.formatKeyCast("k")
                            + " k, v FROM "
                            + generateInput(branch, depth, "t").sql);
        }
        // Without the limit, Flink pushes an outer block's cast into the branches, which removes
        // their block id.
        String limit = operator.endsWith("T ALL") ? " ORDER BY v LIMIT " + b.getLiteral() : "";
        return createUpdatingRelation(
                b, "* FROM (" + String.join(" " + operator + " ", branches) + ")" + limit);
    }

    private Relation generateSubqueryFilter(GeneratedBlock b, int depth) {
        Relation outer = generateKeyedInput(b, depth, "o" + b.id);
        String condition = generateCondition(b, depth);
        if (random.nextBoolean(20)) {
            condition += random.chooseOne(" AND ", " AND ", " OR ") + generateCondition(b, 1);
        }
        return createUpdatingRelation(b, "k, v FROM " + outer.sql + " WHERE " + condition);
    }

    private String generateCondition(GeneratedBlock outer, int depth) {
        GeneratedBlock inner = addBlock(outer, 55);
        String key = "o" + outer.id + ".k";
        String from =
                " FROM (SELECT %s k, v FROM %s) s"
                        .formatted(
                                outer.formatKeyCast("k"),
                                generateInput(addBlock(inner, 0), depth, "i").sql);
        String correlated = from + " WHERE s.k " + random.chooseOne("=", "=", "=", ">") + " " + key;
        String negation = random.chooseOne("", "", "NOT ");
        return switch (random.nextInt(5)) {
            case 0 ->
                    key + " " + negation + "IN (" + inner.formatSelectKeyword() + "k" + from + ")";
            case 1 ->
                    key
                            + " "
                            + negation
                            + "IN ("
                            + inner.formatSelectKeyword()
                            + "k"
                            + from
                            + " GROUP BY k"
                            + inner.formatHavingClause()
                            + ")";
            case 2 -> negation + "EXISTS (" + inner.formatSelectKeyword() + "1" + correlated + ")";
            case 3 ->
                    key
                            + " <> ("
                            + inner.formatSelectKeyword()
                            + "MAX(k)"
                            + correlated
                            + inner.formatHavingClause()
                            + ")";
            default -> {
                String template = random.chooseOne("%s", "NULLIF(%s, 'y')");
                String subquery =
                        inner.formatSelectKeyword() + "MAX(k)" + from + inner.formatHavingClause();
                yield key + " <> " + template.formatted("(" + subquery + ")");
            }
        };
    }

    /** Generates a query from which the optimizer prunes an entire branch. */
    private Relation generatePrunableQuery(GeneratedBlock b, int depth) {
        if (random.nextBoolean(50)) {
            String branches =
                    "SELECT 'a' side, k, v FROM %s UNION ALL SELECT 'b', k, v FROM %s"
                            .formatted(
                                    generateInput(b, depth, "t").sql,
                                    generateInput(b, depth, "t").sql);
            return createUpdatingRelation(
                    b,
                    "k, v FROM (%s) WHERE side = '%s'"
                            .formatted(branches, random.chooseOne("a", "b")));
        }
        b.isJoin = true;
        GeneratedBlock unique = addBlock(b, 55);
        String keys =
                unique.formatSelectKeyword()
                        + "k FROM (SELECT %s k, v FROM %s) GROUP BY k%s"
                                .formatted(
                                        b.formatKeyCast("k"),
                                        generateInput(addBlock(unique, 0), depth, "i").sql,
                                        unique.formatHavingClause());
        return createUpdatingRelation(
                b,
                "a.k, a.v FROM %s LEFT JOIN (%s) u ON a.k = u.k"
                        .formatted(generateKeyedInput(b, depth, "a").sql, keys));
    }

    private static Relation createUpdatingRelation(GeneratedBlock b, String selectBody) {
        return new Relation(b.formatSelectKeyword() + selectBody, false);
    }

    private GeneratedBlock addBlock(GeneratedBlock parent, int hintPercent) {
        GeneratedBlock block = new GeneratedBlock(blocks.size(), parent, currentSharedQuery);
        block.hintHours = random.nextBoolean(hintPercent) ? nextRetentionHours() : null;
        blocks.add(block);
        return block;
    }

    private Long nextRetentionHours() {
        return random.nextBoolean(8) ? GeneratedBlock.NEVER : 1L + random.nextInt(99);
    }
}
