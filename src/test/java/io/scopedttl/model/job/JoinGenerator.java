// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import io.scopedttl.model.job.Query.Trait;
import io.scopedttl.model.job.Query.View;
import io.scopedttl.model.job.Query.ViewKind;
import io.scopedttl.support.SeededRandom;

/** Generates the query blocks that join. */
final class JoinGenerator {
    private final GeneratorContext context;
    private final SeededRandom random;

    JoinGenerator(GeneratorContext context) {
        this.context = context;
        random = context.random;
    }

    Relation generateJoin(Relation left, Relation right) {
        String type =
                random.chooseOne(
                        "INNER",
                        "INNER",
                        "INNER",
                        "LEFT",
                        "LEFT",
                        "RIGHT",
                        "FULL",
                        "EXISTS",
                        "NOT EXISTS",
                        "NOT IN");
        String on = random.chooseOne("l.k = r.k", "l.k = r.k", "l.k = r.id", "l.id = r.id");
        boolean isEquiJoin = random.nextBoolean(70);
        String condition =
                isEquiJoin ? on : on + random.chooseOne(" AND l.v < r.v", " AND l.v <> r.v");
        boolean inner = type.equals("INNER");
        context.markExpiresActiveRowsIf(left.isAppendOnly() || right.isAppendOnly());

        if (type.equals("NOT IN")) {
            String query =
                    "SELECT %s id, k, v FROM %s WHERE k NOT IN (SELECT k FROM %s)"
                            .formatted(
                                    context.generateOptionalHint(),
                                    left.fromClause(),
                                    right.fromClause());
            return left.deriveRelation(query, false, left.key());
        }
        if (type.endsWith("EXISTS")) {
            String query = "SELECT %s id, k, v FROM %s l WHERE %s (SELECT 1 FROM %s r WHERE %s)";
            return left.deriveRelation(
                    query.formatted(
                            context.generateOptionalHint(),
                            left.fromClause(),
                            type,
                            right.fromClause(),
                            condition),
                    false,
                    left.key());
        }
        String query =
                "SELECT %s l.id, l.k, DIGEST(l.v, r.id, r.v) AS v FROM %s l %s JOIN %s r ON %s"
                        .formatted(
                                context.generateJoinHint(),
                                left.fromClause(),
                                type,
                                right.fromClause(),
                                condition);
        boolean hasUniqueMatch = right.key() != null && on.endsWith("r." + right.key());
        String key = hasUniqueMatch && (inner || type.equals("LEFT")) ? left.key() : null;
        return left.deriveRelation(
                query, inner && left.isAppendOnly() && right.isAppendOnly(), key);
    }

    /**
     * Generates a three-way join. Before Flink 2.1 the multi-join option does not exist, and the
     * plan has two joins.
     */
    Relation generateMultiJoin(Relation first, Relation second, Relation third) {
        context.settings.put("table.optimizer.multi-join.enabled", "true");

        context.markExpiresActiveRowsIf(
                first.isAppendOnly() || second.isAppendOnly() || third.isAppendOnly());
        String query =
                "SELECT %s a.id, a.k, DIGEST(a.v, b.v, c.v) AS v FROM %s a JOIN %s b ON a.k = b.k %s JOIN %s c ON a.k = c.k"
                        .formatted(
                                context.generateOptionalHint(),
                                first.fromClause(),
                                second.fromClause(),
                                random.chooseOne("INNER", "INNER", "LEFT"),
                                third.fromClause());
        return first.deriveRelation(query, false, null);
    }

    Relation generateSetOperation(Relation left, Relation right) {
        String operation =
                random.chooseOne("UNION", "INTERSECT", "EXCEPT", "INTERSECT ALL", "EXCEPT ALL");
        boolean isPlannedAsJoin = operation.equals("INTERSECT") || operation.equals("EXCEPT");
        context.markExpiresActiveRowsIf(
                isPlannedAsJoin && (left.isAppendOnly() || right.isAppendOnly()));
        String query =
                "SELECT %s v AS id, k, v FROM (SELECT k, v FROM %s %s SELECT k, v FROM %s)"
                        .formatted(
                                context.generateOptionalHint(),
                                left.fromClause(),
                                operation,
                                right.fromClause());
        return left.deriveRelation(query, false, operation.endsWith("ALL") ? null : "id, k");
    }

    /**
     * Generates a join of facts with an updating dimension in the join's scope. It joins on the
     * dimension's unique key, or does not select it.
     */
    Relation generateDimensionJoin() {
        context.traits.add(Trait.JOIN_IN_ONE_SCOPE);
        context.markExpiresActiveRowsIf(true);
        String dimension =
                random.chooseOne(
                        "ups",
                        "ups",
                        "(SELECT id, MAX(k) AS k, SUM(v) AS v FROM dim GROUP BY id)",
                        "(SELECT id, k, v FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY pt DESC) AS rn FROM dim) WHERE rn = 1)");
        Relation facts =
                random.nextBoolean(20) ? generateIntervalJoin() : Relation.of(SourceTable.EV);
        String query =
                "SELECT <%d> l.id, l.k, r.v FROM %s l %s JOIN %s r ON l.k = r.%s"
                        .formatted(
                                context.addHint(
                                        random.chooseOne(-1L, 0L, 8 * context.baseTtlMillis), true),
                                facts.fromClause(),
                                random.chooseOne("INNER", "INNER", "RIGHT"),
                                dimension,
                                random.chooseOne("id", "k"));
        return facts.deriveRelation(query, false, null);
    }

    Relation generateIntervalJoin() {
        long boundMillis = random.chooseOne(context.baseTtlMillis / 4, 2 * context.baseTtlMillis);
        // An outer join emits an unmatched row at its cleanup, after twice the bound.
        context.addWatermarkDelay(2 * boundMillis);
        context.markExpiresActiveRowsIf(true);
        String query =
                "SELECT l.id, l.k, DIGEST(l.v, r.v) AS v FROM ev l %s JOIN dim r ON l.k = r.k AND l.ts BETWEEN r.ts - %2$s AND r.ts + %2$s"
                        .formatted(
                                random.chooseOne("INNER", "LEFT"),
                                GeneratorContext.formatInterval(boundMillis));
        return Relation.of(SourceTable.EV).deriveRelation(query, true, null);
    }

    Relation generateTemporalJoin() {
        context.traits.add(Trait.READS_ROW_TIME);
        context.markExpiresActiveRowsIf(true);
        String versions = SourceTable.UPS.getTimedSqlName();
        if (random.nextBoolean(40)) {
            versions = "view" + context.views.size();
            String select =
                    "SELECT id, k, v, ts FROM (SELECT *, ROW_NUMBER() OVER (PARTITION BY id ORDER BY ts DESC) AS rn FROM dim) WHERE rn = 1";
            context.views.add(new View(versions, select, ViewKind.TABLE, -1));
        }
        String query =
                "SELECT %s l.id, l.k, DIGEST(l.v, r.v) AS v FROM ev l %s JOIN %s FOR SYSTEM_TIME AS OF l.ts r ON l.k = r.id"
                        .formatted(
                                context.generateOptionalHint(),
                                random.chooseOne("INNER", "LEFT", "LEFT"),
                                versions);
        return Relation.of(SourceTable.EV).deriveRelation(query, true, null);
    }

    /** Generates a lookup join. With {@code TRY_RESOLVE} it stores its results, to retract them. */
    Relation generateLookupJoin(Relation input) {
        if (!input.isAppendOnly() && random.nextBoolean(50)) {
            context.settings.put(
                    "table.optimizer.non-deterministic-update.strategy", "TRY_RESOLVE");
        }
        String query =
                "SELECT %s l.id, l.k, DIGEST(l.v, r.v) AS v FROM (SELECT id, k, v, PROCTIME() AS pt FROM %s) l %s JOIN %s FOR SYSTEM_TIME AS OF l.pt r ON l.k = r.id"
                        .formatted(
                                context.generateOptionalHint(),
                                input.fromClause(),
                                random.chooseOne("INNER", "LEFT"),
                                LookupCatalog.TABLE_PATH);
        return input.deriveRelation(query, input.isAppendOnly(), null);
    }
}
