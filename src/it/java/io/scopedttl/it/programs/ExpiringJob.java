// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.it.programs;

import java.util.List;

/**
 * Counts the deduplicated rows of one key, which arrives once per second. The count reaches 2 only
 * if the key expires in the deduplication but not in the aggregate.
 *
 * @param name the prefix that identifies this job's rows in a TaskManager's output
 */
public record ExpiringJob(String name) {
    public static final String SHORT_HINT = "/*+ STATE_TTL('1ms') */";
    public static final String LONG_HINT = "/*+ STATE_TTL('3d') */";

    /** The lines that the job's EXPLAIN output must contain. */
    public static final String[] EXPECTED_RETENTIONS = {
        "== State Retention ==",
        "Deduplicate(key=[k]) ttl=[1ms] own",
        "GroupAggregate(key=[k]) ttl=[3d] own"
    };

    public List<String> getTableDdls() {
        return List.of(
                """
                CREATE TABLE ticks (tick INT, k AS tick / 100, pt AS PROCTIME()) WITH (
                  'connector' = 'datagen', 'rows-per-second' = '1',
                  'fields.tick.kind' = 'sequence', 'fields.tick.start' = '1', 'fields.tick.end' = '3')\
                """,
                """
                CREATE TABLE counts (k INT, n BIGINT) WITH (
                  'connector' = 'print', 'print-identifier' = '%s')\
                """
                        .formatted(name));
    }

    public static String formatFirstRowsQuery(String hint) {
        return """
        SELECT k FROM (
          SELECT %s *, ROW_NUMBER() OVER (PARTITION BY k ORDER BY pt) AS rn FROM ticks)
        WHERE rn = 1\
        """
                .formatted(hint);
    }

    public static String formatInsert(String countHint, String deduplicationHint) {
        return "INSERT INTO counts SELECT %s k, COUNT(*) FROM (%s) GROUP BY k"
                .formatted(countHint, formatFirstRowsQuery(deduplicationHint));
    }

    public static String formatInsert() {
        return formatInsert(LONG_HINT, SHORT_HINT);
    }

    /**
     * Returns a script that declares the tables, runs {@code statements} and waits for their jobs.
     */
    public String formatScript(String... statements) {
        return "SET 'table.dml-sync' = 'true';\n%s;\n%s;\n"
                .formatted(String.join(";\n", getTableDdls()), String.join(";\n", statements));
    }

    /** Returns a script that explains the job and runs it. */
    public String formatExplainAndRunScript() {
        return formatScript("EXPLAIN " + formatInsert(), formatInsert());
    }

    /** Returns the sink's first row, which is the same with and without hints. */
    public String getFirstRow() {
        return name + "> +I[0, 1]";
    }

    /** Returns the row that the sink prints only if the deduplication state has expired. */
    public String getRowAfterExpiry() {
        return name + "> +U[0, 2]";
    }
}
