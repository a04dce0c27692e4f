// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.faults;

import static java.util.Comparator.comparingLong;
import static java.util.stream.Collectors.groupingBy;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.flink.types.Row;

/**
 * The queries under test, each with a plain Java implementation that gives its final table. In the
 * SQL, {@code %1$s} is the hint and {@code %2$s} the input view.
 */
enum Query {
    AGGREGATE(
            """
            SELECT %1$s k, COUNT(*), COUNT(DISTINCT category), MAX(payload) FROM %2$s GROUP BY k
            """),
    DISTINCT_PAYLOADS(
            """
            SELECT %1$s k, COUNT(DISTINCT payload) FROM %2$s GROUP BY k
            """),
    TOP_N(
            """
            SELECT %1$s k, score, payload FROM (
              SELECT k, score, payload, ROW_NUMBER() OVER (PARTITION BY k ORDER BY score DESC) AS rn
              FROM %2$s)
            WHERE rn <= 3
            """),
    KEEP_LAST(
            """
            SELECT %1$s k, payload FROM (
              SELECT k, payload, ROW_NUMBER() OVER (PARTITION BY k ORDER BY pt DESC) AS rn FROM %2$s)
            WHERE rn = 1
            """),
    KEEP_FIRST(
            """
            SELECT %1$s pair_key, payload FROM (
              SELECT pair_key, payload, ROW_NUMBER() OVER (PARTITION BY pair_key ORDER BY pt) AS rn
              FROM %2$s)
            WHERE rn = 1
            """),
    LEFT_JOIN(
            """
            SELECT %1$s a.pair_key, a.payload, b.payload
            FROM (SELECT pair_key, payload FROM %2$s WHERE side = 0) a
            LEFT JOIN (SELECT pair_key, payload FROM %2$s WHERE side = 1) b
            ON a.pair_key = b.pair_key
            """),
    /** The outer aggregate receives retractions. */
    NESTED_AGGREGATE(
            """
            SELECT %1$s MOD(k, 2), COUNT(*), SUM(row_count) FROM (
              SELECT k, COUNT(*) AS row_count FROM %2$s WHERE k >= 0 GROUP BY k)
            GROUP BY MOD(k, 2)
            """),

    /**
     * A live key's ranks and maximum seldom change, so only refresh records keep it in the join and
     * the outer aggregate.
     */
    REFRESHED_JOIN(
            """
            SELECT %1$s k, COUNT(DISTINCT score), SUM(score), MAX(best) FROM (
              SELECT k, score, ROW_NUMBER() OVER (PARTITION BY k ORDER BY score DESC) AS rn FROM %2$s WHERE k >= 0)
            JOIN (SELECT k AS best_key, MAX(score) AS best FROM %2$s GROUP BY k) ON k = best_key
            WHERE rn <= 3 GROUP BY k
            """),

    /** Has one operator of RETRACT_ON_EXPIRY in each of the modes APPEND, DISTINCT and UPSERT. */
    RETRACTED(
            """
            SELECT %1$s k, SUM(n), label FROM (
              SELECT k, COUNT(*) AS n, MAX(payload) AS label FROM %2$s GROUP BY k
              UNION ALL SELECT side, COUNT(DISTINCT k), 'distinct' FROM %2$s GROUP BY side
              UNION ALL SELECT 0, SUM(score), 'keep-last' FROM (
                SELECT /*+ STATE_TTL('0') */ score, ROW_NUMBER() OVER (PARTITION BY k ORDER BY pt DESC) AS rn FROM %2$s)
              WHERE rn = 1)
            GROUP BY k, label
            """);

    private final String sqlTemplate;

    Query(String sqlTemplate) {
        this.sqlTemplate = sqlTemplate;
    }

    String formatSql(String hint, String view) {
        return sqlTemplate.formatted(hint, view);
    }

    /** Returns the final table. An expired key leaves its last result in it. */
    Stream<Row> computeRows(List<Event> events, Function<Event, String> getPayload) {
        return groupEvents(events).stream().flatMap(group -> computeGroupRows(group, getPayload));
    }

    private Collection<List<Event>> groupEvents(List<Event> events) {
        Function<Event, Object> getGroup =
                switch (this) {
                    case AGGREGATE, DISTINCT_PAYLOADS, TOP_N, KEEP_LAST, REFRESHED_JOIN ->
                            event -> List.of(event.key(), event.generation());
                    case KEEP_FIRST, LEFT_JOIN -> Event::pairKey;
                    case NESTED_AGGREGATE -> event -> event.key() < 0 ? -1 : event.key() % 2;
                    case RETRACTED -> event -> 0;
                };
        return events.stream().collect(groupingBy(getGroup)).values();
    }

    private Stream<Row> computeGroupRows(List<Event> group, Function<Event, String> getPayload) {
        Event first = group.getFirst();
        long key = first.key();
        List<Event> ranked =
                group.stream().sorted(comparingLong(Event::getScore).reversed()).toList();
        return switch (this) {
            case AGGREGATE -> {
                long categoryCount = group.stream().map(Event::category).distinct().count();
                String maxPayload = getPayload.apply(ranked.getFirst());
                yield Stream.of(Row.of(key, group.size(), categoryCount, maxPayload));
            }
            case DISTINCT_PAYLOADS -> Stream.of(Row.of(key, group.size()));
            case TOP_N ->
                    ranked.stream()
                            .limit(3)
                            .map(event -> Row.of(key, event.getScore(), getPayload.apply(event)));
            case REFRESHED_JOIN -> {
                LongSummaryStatistics scores =
                        ranked.stream().limit(3).mapToLong(Event::getScore).summaryStatistics();
                yield key < 0
                        ? Stream.empty()
                        : Stream.of(
                                Row.of(key, scores.getCount(), scores.getSum(), scores.getMax()));
            }
            case RETRACTED -> computeRetractedRows(group, getPayload);
            case KEEP_LAST -> Stream.of(Row.of(key, getPayload.apply(group.getLast())));
            case KEEP_FIRST -> Stream.of(Row.of(first.pairKey(), getPayload.apply(first)));
            case LEFT_JOIN -> {
                String match = group.size() == 2 ? getPayload.apply(group.getLast()) : null;
                yield first.side() == 0
                        ? Stream.of(Row.of(first.pairKey(), getPayload.apply(first), match))
                        : Stream.empty();
            }
            case NESTED_AGGREGATE -> {
                long keyCount = group.stream().map(Event::key).distinct().count();
                yield key < 0 ? Stream.empty() : Stream.of(Row.of(key % 2, keyCount, group.size()));
            }
        };
    }

    private static Stream<Row> computeRetractedRows(
            List<Event> liveEvents, Function<Event, String> getPayload) {
        List<Row> rows = new ArrayList<>();
        long latestScoreSum = 0;
        for (List<Event> group : liveEvents.stream().collect(groupingBy(Event::key)).values()) {
            rows.add(
                    Row.of(
                            group.getFirst().key(),
                            group.size(),
                            getPayload.apply(
                                    Collections.max(group, comparingLong(Event::getScore)))));
            latestScoreSum += group.getLast().getScore();
        }
        rows.add(Row.of(0, latestScoreSum, "keep-last"));
        liveEvents.stream()
                .collect(groupingBy(Event::side))
                .forEach((side, group) ->
                        rows.add(
                                Row.of(
                                        side,
                                        group.stream().map(Event::key).distinct().count(),
                                        "distinct")));
        return rows.stream();
    }
}
