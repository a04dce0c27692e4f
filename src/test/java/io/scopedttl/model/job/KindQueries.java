// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.model.job.Query.Hint;
import io.scopedttl.model.job.Query.Trait;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import org.apache.commons.lang3.StringUtils;

/**
 * Selects a generated query for an operator kind by its text, which takes no planning. A restore
 * changes each of its retentions between a duration and never.
 */
public final class KindQueries {
    private static final long MAX_SEED = 1_000_000;
    private static final int MAX_SELECT_COUNT = 3;
    private static final long FUNCTION_TTL_MILLIS = 3_600_000;

    private KindQueries() {}

    /** Returns the query of the lowest seed that matches {@code kind} and the time domain. */
    public static Query selectQuery(OperatorKind kind, boolean usesEventTime) {
        if (kind == OperatorKind.PROCESS_TABLE_FUNCTION) {
            return createFunctionQuery();
        }
        Pattern pattern = Pattern.compile(getTextPattern(kind), Pattern.DOTALL);
        return LongStream.range(0, MAX_SEED)
                .mapToObj(QueryGenerator::generateQuery)
                .filter(query ->
                        query.hints().stream()
                                .allMatch(hint -> changesToNever(hint, usesEventTime)))
                .filter(query -> query.hasTrait(Trait.EVENT_TIME) == usesEventTime)
                .filter(query ->
                        StringUtils.countMatches(query.toString(), "SELECT") <= MAX_SELECT_COUNT)
                .filter(query -> pattern.matcher(query.toString()).find())
                .findFirst()
                .orElseThrow(() ->
                        new IllegalStateException(
                                "No query below seed " + MAX_SEED + " matches " + pattern));
    }

    private static boolean changesToNever(Hint hint, boolean usesEventTime) {
        return hint.millis() > 0
                && hint.rightInputMillis() < 0
                && hint.changeFactor() == 0
                && (!usesEventTime || hint.options().contains("EVENT_TIME"));
    }

    private static String getTextPattern(OperatorKind kind) {
        String distinctCount = "COUNT\\(DISTINCT v\\) AS v FROM \\w+ GROUP BY";
        return switch (kind) {
            case GROUP_AGGREGATE -> "^(?!.*(mini-batch|split)).*" + distinctCount;
            case GLOBAL_AGGREGATE -> "^(?!.*split).*'AUTO'.*" + distinctCount;
            case INCREMENTAL_AGGREGATE -> "'AUTO'.*split.*" + distinctCount;
            case TABLE_AGGREGATE -> "TABLE_AGGREGATE [^;]*AS SELECT +id, k, v FROM cdc;";
            case TOP_N -> "FROM cdc\\) WHERE rn <= [23]";
            case DEDUPLICATION -> "ORDER BY pt DESC\\) AS rn FROM ev";
            case NORMALIZER -> "FROM ups GROUP BY";
            case JOIN -> "FROM cdc l LEFT JOIN cdc r";
            case MULTI_JOIN -> "FROM cdc a JOIN ev b";
            case OVER -> "DISTINCT v\\) OVER \\(PARTITION BY k ORDER BY pt\\)";
            case LOOKUP_JOIN -> "TRY_RESOLVE.*'print'.*FROM cdc\\) l LEFT JOIN";
            case SINK -> "'FORCE'";
            case TEMPORAL_JOIN -> "FOR SYSTEM_TIME AS OF l.ts";
            case LOCAL_AGGREGATE,
                    RETRACTION,
                    PYTHON_AGGREGATE,
                    PYTHON_OVER,
                    PROCESS_TABLE_FUNCTION ->
                    throw new IllegalArgumentException("No generated query has state of " + kind);
        };
    }

    /** The generator emits no process table function, because older Flink versions have none. */
    private static Query createFunctionQuery() {
        return new Query(
                List.of(),
                "CREATE TABLE o (id BIGINT, k BIGINT, v BIGINT) WITH ('connector' = 'print')",
                "INSERT INTO o <0> SELECT row_count AS id, k, id_count AS v FROM %s(TABLE ev PARTITION BY k)"
                        .formatted(RowCountFunction.NAME),
                List.of(new Hint(FUNCTION_TTL_MILLIS, List.of(), -1, 0)),
                Map.of(),
                FUNCTION_TTL_MILLIS,
                0,
                Set.of(Trait.EXPIRES_ACTIVE_ROWS));
    }
}
