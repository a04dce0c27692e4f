// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

/** A relation in a FROM clause, and the query block that contains the clause. */
public final class FromClauseItem {
    public final QueryBlock relation;
    public final QueryBlock enclosingBlock;

    public FromClauseItem(QueryBlock relation, QueryBlock enclosingBlock) {
        this.relation = relation;
        this.enclosingBlock = enclosingBlock;
    }
}
