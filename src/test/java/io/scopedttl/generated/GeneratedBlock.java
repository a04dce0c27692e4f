// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.generated;

import java.util.Map;

/**
 * A generated query block, as the oracle sees it.
 *
 * <p>Each block encodes its id in its operators in a form that tracing ignores: as a literal in a
 * condition, or as the length of a VARCHAR type.
 */
final class GeneratedBlock {
    /** A key's VARCHAR length is this value plus the block id. */
    static final int KEY_LENGTH_BASE = 1000;

    /** An aggregate result's VARCHAR length is this value plus the block id. */
    static final int RESULT_LENGTH_BASE = 5000;

    /** A literal in a join condition, rank range or limit is this value plus the block id. */
    static final int LITERAL_BASE = 9000;

    static final long JOB_TTL_HOURS = 36;
    static final long NEVER = Long.MAX_VALUE;

    final int id;

    /** The enclosing block, or null for the root of a statement or shared query. */
    final GeneratedBlock parent;

    /** The shared query that contains this block, or null. */
    final SharedQuery sharedQuery;

    /** The retention in this block's own hint, or null if it has no hint. */
    Long hintHours;

    boolean isJoin;

    /** True if another block is nested between this one and a hint that follows the subquery. */
    boolean isWrapped;

    boolean hasTrailingHint;

    /**
     * The shared query that this block reads, and the retention of the hint after that reference.
     */
    SharedQuery inputQuery;

    Long inputHintHours;

    /** A view, or a subquery whose SQL is repeated at each reference. */
    static final class SharedQuery {
        String reference;
        boolean isView;
        boolean appendOnly;
        GeneratedBlock rootBlock;
    }

    GeneratedBlock(int id, GeneratedBlock parent, SharedQuery sharedQuery) {
        this.id = id;
        this.parent = parent;
        this.sharedQuery = sharedQuery;
    }

    /**
     * Applies the scope rules. {@code readers} maps each shared query to the block that references
     * it.
     */
    long getRetentionHours(Map<SharedQuery, GeneratedBlock> readers) {
        if (hintHours != null) {
            return hintHours;
        }
        if (parent != null) {
            return parent.getRetentionHours(readers);
        }
        if (sharedQuery == null) {
            return JOB_TTL_HOURS;
        }
        GeneratedBlock reader = readers.get(sharedQuery);
        return reader.inputHintHours != null
                ? reader.inputHintHours
                : reader.getRetentionHours(readers);
    }

    boolean hasOwnHint(Map<SharedQuery, GeneratedBlock> readers) {
        boolean isSubqueryRoot =
                sharedQuery != null
                        && !sharedQuery.isView
                        && sharedQuery.rootBlock == this
                        && !isWrapped;
        return (hintHours != null && !(isWrapped && hasTrailingHint))
                || (isSubqueryRoot && readers.get(sharedQuery).inputHintHours != null);
    }

    String formatKeyCast(String column) {
        return "CAST(%s AS VARCHAR(%d))".formatted(column, KEY_LENGTH_BASE + id);
    }

    /**
     * Returns a HAVING clause that prevents pruning of the result whose type encodes the block id.
     */
    String formatHavingClause() {
        return " HAVING MAX(CAST(v AS VARCHAR(%d))) <> 'x'".formatted(RESULT_LENGTH_BASE + id);
    }

    int getLiteral() {
        return LITERAL_BASE + id;
    }

    String formatSelectKeyword() {
        return "SELECT" + formatHint(hintHours);
    }

    static String formatHint(Long hours) {
        return hours == null
                ? " "
                : " /*+ STATE_TTL('%dh') */ ".formatted(hours == NEVER ? 0 : hours);
    }
}
