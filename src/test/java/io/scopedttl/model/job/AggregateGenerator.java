// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.support.SeededRandom;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Generates the query blocks that aggregate. */
final class AggregateGenerator {
    private static final List<String> NUMERIC_CALLS =
            List.of(
                    "COUNT(*)",
                    "COUNT(v)",
                    "SUM(v)",
                    "AVG(v)",
                    "MAX(v)",
                    "MAX(v)",
                    "MIN(v)",
                    "COUNT(DISTINCT v)",
                    "COUNT(DISTINCT id)",
                    "SUM(DISTINCT v)",
                    "COUNT(DISTINCT v) FILTER (WHERE id > 1)");
    private static final List<String> MULTISET_CALLS = List.of("COLLECT(v)", "IN_MAP_VIEW(v)");
    private static final List<String> ORDER_SENSITIVE_CALLS =
            List.of(
                    "FIRST_VALUE(v)",
                    "LAST_VALUE(v)",
                    "LISTAGG(CAST(v AS STRING))",
                    "LISTAGG(DISTINCT CAST(v AS STRING))",
                    "ARRAY_AGG(v)",
                    "ARRAY_AGG(DISTINCT v)",
                    "SUM(CAST(v AS DOUBLE) / 10)",
                    "SUM(CAST(id AS DOUBLE) / CAST(MOD(v, 3) AS DOUBLE))");

    private final GeneratorContext context;
    private final SeededRandom random;

    AggregateGenerator(GeneratorContext context) {
        this.context = context;
        random = context.random;
    }

    Relation generateGroupAggregate(Relation input) {
        String[] clauses =
                random.chooseOne(
                        new String[] {"k AS id, MOD(k, 2) AS k", "GROUP BY k", "id"},
                        new String[] {"k AS id, k", "GROUP BY k", "id"},
                        new String[] {"id, MOD(id, 2) AS k", "GROUP BY id", "id"},
                        new String[] {"id, k", "GROUP BY id, k", "id, k"},
                        new String[] {"v AS id, MOD(v, 2) AS k", "GROUP BY v", "id"},
                        random.chooseOne(
                                new String[] {"COUNT(*) AS id, MIN(k) AS k", "", null},
                                new String[] {"id, k", "GROUP BY ROLLUP (k, id)", null}));
        String query =
                "SELECT %s %s, %s AS v FROM %s %s"
                        .formatted(
                                context.generateOptionalHint(),
                                clauses[0],
                                generateResultExpression(input),
                                input.fromClause(),
                                clauses[1]);
        if (clauses[1].equals("GROUP BY v")) {
            // Flink's planner can loop forever when it splits a filtered DISTINCT of a grouping
            // column.
            query = query.replace("DISTINCT v) FILTER", "DISTINCT id) FILTER");
        }
        if (context.settings.containsKey(Query.MINI_BATCH)) {
            // Rounding errors depend on the boundaries of batches, which are unspecified.
            query = query.replace("AS DOUBLE) / 10", "AS DOUBLE) / 4");
            if (!input.isAppendOnly()) {
                // So does a retracted infinity, which leaves NaN unless its key is emptied first.
                query = query.replace("MOD(v, 3)", "MOD(v, 2) + 1");
            }
        }
        return input.deriveRelation(query, false, clauses[2]);
    }

    /**
     * Generates a count. Only a monotonically increasing count lets a Top-N consume updates without
     * retractions.
     */
    Relation generateCount(Relation input) {
        String query = "SELECT %s id, k, COUNT(*) AS v FROM %s GROUP BY id, k";
        return input.deriveRelation(
                query.formatted(context.generateOptionalHint(), input.fromClause()),
                false,
                "id, k");
    }

    Relation generateDistinct(Relation input) {
        String query = "SELECT %s DISTINCT id, k, v FROM %s";
        return input.deriveRelation(
                query.formatted(context.generateOptionalHint(), input.fromClause()),
                false,
                "id, k, v");
    }

    /**
     * Generates an aggregate that mutates its result. Flink retracts such a result incorrectly, so
     * it requires an upsert sink.
     */
    Relation generateInPlaceAggregate() {
        String query = "SELECT k AS id, k, DIGEST(IN_PLACE(v)) AS v FROM ev GROUP BY k";
        return Relation.of(SourceTable.EV).deriveRelation(query, false, "id");
    }

    Relation generateOverWindow(Relation input) {
        boolean byRowTime = random.nextBoolean(25);
        boolean bounded = random.nextBoolean(25);
        if (byRowTime) {
            context.traits.add(Trait.READS_ROW_TIME);
        }
        context.markExpiresActiveRowsIf(true);
        context.hasOverWindow = true;
        String call =
                random.chooseOne(
                        "COUNT(DISTINCT v)",
                        "SUM(v)",
                        "MAX(v)",
                        "IN_MAP_VIEW(v)",
                        "COLLECT(v)",
                        bounded ? "MIN(v)" : "LAG(v)");
        String query =
                "SELECT %s id, k, DIGEST(%s OVER (PARTITION BY k ORDER BY %s%s)) AS v, pt, ts FROM %s"
                        .formatted(
                                bounded
                                        ? context.generateHintWithoutOptions()
                                        : context.generateOptionalHint(),
                                call,
                                byRowTime ? "ts" : "pt",
                                bounded ? " ROWS 2 PRECEDING" : "",
                                input.fromClause());
        return input.deriveRelation(query, true, null).withTimeAttributes();
    }

    /**
     * Generates an aggregate of which each key has several buckets, but only one distinct value to
     * count.
     */
    Relation generateSplitAggregate() {
        context.enableDistinctSplit();
        context.traits.add(Trait.SPLIT_AGGREGATE);
        String query =
                random.chooseOne(
                        "SELECT COUNT(DISTINCT k + 1) AS id, k, MAX(v) AS v FROM cdc GROUP BY k",
                        "SELECT k AS id, k, CHAR_LENGTH(LISTAGG(DISTINCT CAST(v AS STRING))) AS v FROM ev GROUP BY k");
        return Relation.of(SourceTable.EV).deriveRelation(query, false, null);
    }

    /** Generates an aggregate that selects another stored value when its result is retracted. */
    Relation generateRetractingExtremum() {
        String query =
                "SELECT k AS id, k, %s(v) AS v FROM cdc GROUP BY k"
                        .formatted(random.chooseOne("MAX", "MIN", "FIRST_VALUE"));
        context.markOrderDependent();
        return Relation.of(SourceTable.CDC).deriveRelation(query, false, "id");
    }

    Relation generateWindowAggregate() {
        long sizeMillis = context.baseTtlMillis / 4;
        context.addWatermarkDelay(sizeMillis);
        context.markExpiresActiveRowsIf(true);
        String query =
                random.chooseOne(
                        "SELECT COUNT(*) AS id, k, SUM(v) AS v FROM TABLE(TUMBLE(TABLE ev, DESCRIPTOR(ts), %s)) GROUP BY k, window_start, window_end",
                        "SELECT COUNT(*) AS id, k, SUM(v) AS v FROM ev GROUP BY k, TUMBLE(ts, %s)");
        return Relation.of(SourceTable.EV)
                .deriveRelation(
                        query.formatted(GeneratorContext.formatInterval(sizeMillis)), true, null);
    }

    private String generateResultExpression(Relation input) {
        if (random.nextBoolean(45)) {
            return random.chooseElement(NUMERIC_CALLS);
        }
        Set<String> calls = new LinkedHashSet<>();
        for (int i = random.chooseOne(1, 2, 3); i > 0; i--) {
            calls.add(generateCall(input));
        }
        return "DIGEST(" + String.join(", ", calls) + ")";
    }

    private String generateCall(Relation input) {
        if (random.nextBoolean(35)) {
            context.markOrderDependent();
            return input.isAppendOnly() && random.nextBoolean(25)
                    ? "IN_LIST_VIEW(v)"
                    : random.chooseElement(ORDER_SENSITIVE_CALLS);
        }
        // JSON_OBJECTAGG fails on a second row with the same id, and a mini-batch turns an update
        // into such a row.
        if (input.fromClause().equals(SourceTable.CDC.getSqlName())
                && random.nextBoolean(20)
                && !context.settings.containsKey(Query.MINI_BATCH)) {
            return "JSON_OBJECTAGG(KEY CAST(id AS STRING) VALUE v + 1)";
        }
        return random.chooseElement(random.nextBoolean(30) ? MULTISET_CALLS : NUMERIC_CALLS);
    }
}
