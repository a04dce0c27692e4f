// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.model.job.Query.View;
import io.scopedttl.model.job.Query.ViewKind;
import io.scopedttl.support.SeededRandom;
import java.util.List;
import java.util.stream.Stream;

/**
 * Generates statements from blocks that all have the same columns, so that any block can be the
 * input of any other.
 */
public final class QueryGenerator {
    private final GeneratorContext context;
    private final SeededRandom random;
    private final AggregateGenerator aggregates;
    private final JoinGenerator joins;

    private QueryGenerator(long seed) {
        context = new GeneratorContext(seed);
        random = context.random;
        aggregates = new AggregateGenerator(context);
        joins = new JoinGenerator(context);
        if (seed % 2 == 1) {
            context.settings.put("scoped-ttl.rocksdb.cache-size", "3 kb");
        }
    }

    public static Query generateQuery(long seed) {
        return new QueryGenerator(seed).buildQuery();
    }

    private Query buildQuery() {
        chooseSettings();

        long choice = random.nextLongBetween(0, 99);
        boolean inPlace = choice < 2;
        Relation result = inPlace ? aggregates.generateInPlaceAggregate() : generateResult(choice);
        boolean hasWholeJobModel =
                Stream.of(Trait.JOIN_IN_ONE_SCOPE, Trait.SPLIT_AGGREGATE, Trait.PERIOD_KEY)
                        .anyMatch(context.traits::contains);
        String key = inPlace || hasWholeJobModel ? result.key() : chooseSinkKey(result);
        if (key != null) {
            context.markOrderDependent();
        }

        if (context.settings.containsKey(Query.MINI_BATCH)) {
            boolean isSmallBatch = random.nextBoolean(40);
            context.settings.put("table.exec.mini-batch.size", isSmallBatch ? "3" : "10000");
        }
        // An OVER window's state format differs between event time and processing time.
        if (context.traits.contains(Trait.EVENT_TIME)
                && !context.hasOverWindow
                && random.nextBoolean(25)) {
            context.traits.add(Trait.CHANGES_CLOCK);
        }
        // The blackhole sink requests upserts, and the print sink requests retractions.
        String sink =
                "CREATE TABLE o (id BIGINT, k BIGINT, v BIGINT%s) WITH ('connector' = '%s')"
                        .formatted(
                                key == null ? "" : ", PRIMARY KEY (" + key + ") NOT ENFORCED",
                                key == null ? "print" : "blackhole");
        String insert =
                "INSERT INTO o %s SELECT id, k, v FROM %s"
                        .formatted(context.generateHint(), result.fromClause());
        return new Query(
                context.views,
                sink,
                insert,
                context.hints,
                context.settings,
                context.baseTtlMillis,
                context.watermarkDelayMillis,
                context.traits);
    }

    private Relation generateResult(long choice) {
        if (choice < 3) {
            return generateDuplicateAggregates();
        } else if (choice < 10) {
            return joins.generateDimensionJoin();
        } else if (choice < 13) {
            return aggregates.generateSplitAggregate();
        } else if (choice < 18) {
            return generatePeriodQuery();
        } else if (choice < 21) {
            return aggregates.generateRetractingExtremum();
        }
        return generateRelation(random.chooseOne(1, 1, 2, 2, 2, 3));
    }

    /** Returns the sink's primary key, or null for none. */
    private String chooseSinkKey(Relation result) {
        if (!result.isAppendOnly() && random.nextBoolean(15)) {
            context.settings.put("table.exec.sink.upsert-materialize", "FORCE");
            return "k";
        }
        if (result.key() != null && random.nextBoolean(45)) {
            return result.key();
        }
        if (result.isAppendOnly()
                && !context.traits.contains(Trait.EVENT_TIME)
                && random.nextBoolean(20)) {
            context.traits.add(Trait.KEEPS_FIRST_ON_CONFLICT);
            context.markExpiresActiveRowsIf(true);
            return "id";
        }
        return null;
    }

    private void chooseSettings() {
        if (random.nextBoolean(35)) {
            context.settings.put(Query.MINI_BATCH, "true");
            context.settings.put("table.exec.mini-batch.allow-latency", Query.BATCH_MILLIS + " ms");

            context.settings.put(
                    "table.optimizer.agg-phase-strategy",
                    random.chooseOne("ONE_PHASE", "AUTO", "AUTO"));
        }
        if (random.nextBoolean(15)) {
            context.enableDistinctSplit();
        }
        if (random.nextBoolean(20)) {
            context.settings.put(Query.JOB_TTL, 2 * context.baseTtlMillis + " ms");
        }
    }

    /** Generates a relation with {@code depth} stateful blocks on its longest path. */
    private Relation generateRelation(int depth) {
        if (depth == 0) {
            return Relation.of(
                    random.chooseOne(
                            SourceTable.EV,
                            SourceTable.EV,
                            SourceTable.DIM,
                            SourceTable.CDC,
                            SourceTable.CDC,
                            SourceTable.UPS));
        }
        if (depth == 1 && random.nextBoolean(15)) {
            return generateRowTimeBlock();
        }
        long choice = random.nextLongBetween(0, 99);
        if (choice < 12) {
            return generateDeduplication(generateTimedRelation(depth - 1));
        } else if (choice < 18) {
            return aggregates.generateOverWindow(generateTimedRelation(depth - 1));
        } else if (choice < 23) {
            return generateTopN(aggregates.generateCount(generateTimedRelation(0)), true);
        } else if (choice < 26) {
            return joins.generateMultiJoin(
                    generateRelation(depth - 1), generateRelation(0), generateRelation(0));
        }
        Relation input = maybeAddStatelessOperator(generateRelation(depth - 1));
        if (choice < 53) {
            return aggregates.generateGroupAggregate(input);
        } else if (choice < 56) {
            return joins.generateLookupJoin(input);
        } else if (choice < 58) {
            return aggregates.generateDistinct(input);
        } else if (choice < 61) {
            return generateTableAggregate(input);
        } else if (choice < 73) {
            return generateTopN(input, false);
        } else if (choice < 77) {
            return generateLimit(input);
        }
        Relation other = generateRelation((int) random.nextLongBetween(0, Math.min(1, depth - 1)));
        Relation left = random.chooseOne(input, other);
        Relation right = left == input ? other : input;
        return choice < 95
                ? joins.generateJoin(left, right)
                : joins.generateSetOperation(left, right);
    }

    private Relation generateRowTimeBlock() {
        return switch (random.nextInt(4)) {
            case 0 -> joins.generateIntervalJoin();
            case 1 -> aggregates.generateWindowAggregate();
            default -> joins.generateTemporalJoin();
        };
    }

    /** Generates an aggregate or a Top-N whose key has a period of the row's time. */
    private Relation generatePeriodQuery() {
        context.traits.addAll(List.of(Trait.PERIOD_KEY, Trait.EVENT_TIME));
        context.markExpiresActiveRowsIf(true);
        String periodRows =
                random.chooseOne(
                        "(SELECT id, k, v, CAST(ts AS DATE) AS p FROM ev)",
                        "(SELECT id, k, v, FLOOR(ts TO HOUR) AS p FROM ev)",
                        "(SELECT id, k, v, DATE_FORMAT(ts, 'yyyyMMddHHmm') AS p FROM ev)",
                        "(SELECT id, k, v, window_start AS p FROM TABLE(TUMBLE(TABLE ev, DESCRIPTOR(ts), INTERVAL '1' HOUR)))");
        Relation input = new Relation(periodRows, true, null, false);
        String query =
                random.nextBoolean(60)
                        ? "SELECT DIGEST(p) AS id, k, %s AS v FROM %s GROUP BY p, k"
                                .formatted(
                                        random.chooseOne("COUNT(*)", "SUM(v)", "MAX(v)"),
                                        periodRows)
                        : formatRowNumberQuery(
                                input,
                                "DIGEST(p) AS id, k, v",
                                "p, k",
                                "v DESC",
                                random.chooseOne("= 1", "<= 2"));
        return input.deriveRelation(query, false, null);
    }

    private Relation generateDuplicateAggregates() {
        context.traits.add(Trait.DUPLICATE_AGGREGATES);
        for (String name : List.of("twin0", "twin1")) {
            String select = "SELECT %s id, k, SUM(v) AS v FROM ev GROUP BY id, k";
            context.views.add(
                    new View(name, select.formatted(context.generateHint()), ViewKind.TABLE, -1));
        }
        return new Relation(
                "(SELECT * FROM twin0 UNION ALL SELECT * FROM twin1)", false, null, false);
    }

    private Relation generateTimedRelation(int depth) {
        Relation table = Relation.of(random.chooseOne(SourceTable.EV, SourceTable.DIM));
        if (depth == 0) {
            return table;
        }
        return random.nextBoolean(50)
                ? aggregates.generateOverWindow(table)
                : generateKeepFirst(table);
    }

    /** Returns {@code input}, or with some probability a stateless operator on it. */
    private Relation maybeAddStatelessOperator(Relation input) {
        long choice = random.nextLongBetween(0, 99);
        if (choice < 7) {
            String query =
                    "SELECT id, n AS k, v FROM %s CROSS JOIN UNNEST(ARRAY[k, k + 1]) AS u (n)";
            return input.deriveRelation(
                    query.formatted(input.fromClause()), input.isAppendOnly(), null);
        } else if (choice < 12) {
            String query = "SELECT id, k, v FROM %s WHERE v <> 2";
            return input.deriveRelation(
                    query.formatted(input.fromClause()), input.isAppendOnly(), input.key());
        } else if (choice < 16) {
            String query = "SELECT id, k, v FROM %s UNION ALL SELECT id, k, v FROM cdc";
            return input.deriveRelation(query.formatted(input.fromClause()), false, null);
        } else if (choice < 26
                && !input.isAppendOnly()
                && !context.traits.contains(Trait.EVENT_TIME)) {
            return addView(input, context.generateHint(), ViewKind.DATA_STREAM, -1);
        } else if (choice >= 95) {
            String query = "SELECT id, k, v + RAND_INTEGER(1) AS v FROM %s";
            return input.deriveRelation(
                    query.formatted(input.fromClause()), input.isAppendOnly(), null);
        }
        return input;
    }

    private Relation generateTableAggregate(Relation input) {
        return addView(input, "", ViewKind.TABLE_AGGREGATE, context.addHint(-1, false));
    }

    private Relation addView(Relation input, String innerHint, ViewKind viewKind, int hint) {
        String name = "view" + context.views.size();
        String select = "SELECT %s id, k, v FROM %s".formatted(innerHint, input.fromClause());
        context.views.add(new View(name, select, viewKind, hint));
        return new Relation(name, false, null, false);
    }

    private Relation generateKeepFirst(Relation input) {
        context.markExpiresActiveRowsIf(true);
        String key = random.chooseOne("id", "k");
        return input.deriveRelation(
                        formatRowNumberQuery(input, "id, k, v, pt, ts", key, "pt", "= 1"),
                        true,
                        key)
                .withTimeAttributes();
    }

    private Relation generateDeduplication(Relation input) {
        String order = random.chooseOne("pt", "pt DESC", "pt DESC", "ts", "ts DESC");
        if (order.equals("pt")) {
            return generateKeepFirst(input);
        }
        if (order.startsWith("ts")) {
            context.traits.add(Trait.READS_ROW_TIME);
        }
        context.markExpiresActiveRowsIf(order.equals("ts"));
        String key = random.chooseOne("id", "k");
        return input.deriveRelation(
                formatRowNumberQuery(input, "id, k, v", key, order, "= 1"), false, key);
    }

    private Relation generateTopN(Relation input, boolean byCount) {
        if (input.hasTimeAttributes() && !byCount && random.nextBoolean(15)) {
            context.markExpiresActiveRowsIf(true);
            return input.deriveRelation(
                    formatRowNumberQuery(input, "id, k, v", "k", "pt", "<= 2"), true, null);
        }
        int size = random.chooseOne(1, 1, 2, 3);
        boolean isAscending = !byCount && random.nextBoolean(35);
        if (isAscending && size == 1) {
            context.traits.add(Trait.ASCENDING_TOP_1);
        }
        String order = (isAscending ? "v" : "v DESC") + generateTieBreaker();
        boolean withRank = random.nextBoolean(40);
        String query =
                formatRowNumberQuery(
                        input,
                        withRank ? "rn AS id, k, v * 10 + id AS v" : "id, k, v",
                        "k",
                        order,
                        (size > 1 && random.nextBoolean(30) ? "= " : "<= ") + size);
        String key = withRank ? "id, k" : size == 1 ? "k" : input.key();
        return input.deriveRelation(query, false, key);
    }

    private String generateTieBreaker() {
        if (random.nextBoolean(50)) {
            return ", id, k";
        }
        context.markOrderDependent();
        return "";
    }

    private String formatRowNumberQuery(
            Relation input, String columns, String key, String order, String rankCondition) {
        return "SELECT %s FROM (SELECT %s *, ROW_NUMBER() OVER (PARTITION BY %s ORDER BY %s) AS rn FROM %s) WHERE rn %s"
                .formatted(
                        columns,
                        context.generateOptionalHint(),
                        key,
                        order,
                        input.fromClause(),
                        rankCondition);
    }

    private Relation generateLimit(Relation input) {
        boolean sorted = random.nextBoolean(70);
        if (!sorted) {
            context.markOrderDependent();
            context.markExpiresActiveRowsIf(input.isAppendOnly());
        }
        // Flink moves a sort by plain columns below the projection that removes the source's time
        // column, in which a retraction differs from its row.
        String sortKey = input.isAppendOnly() || input.key() != null ? "v" : "2 * v";
        String order = sorted ? "ORDER BY " + sortKey + " DESC" + generateTieBreaker() : "";
        String query =
                "SELECT %s id, k, v FROM %s %s LIMIT 3"
                        .formatted(context.generateOptionalHint(), input.fromClause(), order);
        return input.deriveRelation(query, !sorted && input.isAppendOnly(), input.key());
    }
}
