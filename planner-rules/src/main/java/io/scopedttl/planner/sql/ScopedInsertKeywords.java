// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlNodeList;
import org.jspecify.annotations.Nullable;

/**
 * A keyword list that stores the hint of an INSERT, because Flink interprets hints on the target
 * table as sink options.
 */
final class ScopedInsertKeywords extends SqlNodeList {
    private static final int KEYWORDS_OPERAND_INDEX = 0;

    private final SqlScopeHint hint;

    private ScopedInsertKeywords(SqlNodeList keywords, SqlScopeHint hint) {
        super(keywords.getList(), keywords.getParserPosition());
        this.hint = hint;
    }

    static void attachHint(SqlInsert insert, SqlScopeHint hint) {
        insert.setOperand(
                KEYWORDS_OPERAND_INDEX,
                new ScopedInsertKeywords(insert.operand(KEYWORDS_OPERAND_INDEX), hint));
    }

    static @Nullable SqlScopeHint findHint(SqlInsert insert) {
        SqlNodeList keywords = insert.operand(KEYWORDS_OPERAND_INDEX);
        return keywords instanceof ScopedInsertKeywords
                ? ((ScopedInsertKeywords) keywords).hint
                : null;
    }
}
