// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.model.job;

/**
 * A table or subquery with the columns id, k and v.
 *
 * @param fromClause its SQL after {@code FROM}
 * @param key the columns of its unique key, or null if it has none
 * @param hasTimeAttributes whether it also has the time attributes, and is append-only
 */
record Relation(String fromClause, boolean isAppendOnly, String key, boolean hasTimeAttributes) {
    static Relation of(SourceTable table) {
        String key = table == SourceTable.UPS ? "id" : null;
        return new Relation(table.getSqlName(), table.isAppendOnly(), key, table.isAppendOnly());
    }

    /** Returns the relation for {@code query}, which reads this relation. */
    Relation deriveRelation(String query, boolean appendOnly, String uniqueKey) {
        return new Relation("(" + query + ")", appendOnly, uniqueKey, false);
    }

    Relation withTimeAttributes() {
        return new Relation(fromClause, isAppendOnly, key, true);
    }
}
