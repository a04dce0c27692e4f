// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import io.scopedttl.hint.HintFormatter;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.position.SourcePosition;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.SqlWriter;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/**
 * A scope in Calcite's syntax tree. It unparses as a hint, so the stored text of a view preserves
 * it.
 */
final class SqlScopeHint extends SqlHint {
    private final Scope scope;
    private final SourcePosition position;

    /**
     * Returns this same instance when Calcite copies the tree, so that the hint keeps its identity.
     */
    private final SqlOperator operator =
            new SqlSpecialOperator("SCOPE", SqlKind.HINT) {
                @Override
                public SqlCall createCall(
                        @Nullable SqlLiteral qualifier, SqlParserPos pos, SqlNode... operands) {
                    return SqlScopeHint.this;
                }
            };

    SqlScopeHint(Scope scope, SourcePosition position) {
        super(
                SqlParserPos.ZERO,
                new SqlIdentifier("SCOPE", SqlParserPos.ZERO),
                SqlNodeList.EMPTY,
                HintOptionFormat.EMPTY);
        this.scope = scope;
        this.position = position;
    }

    SourcePosition getPosition() {
        return position;
    }

    Scope getScope() {
        return scope;
    }

    @Override
    public SqlOperator getOperator() {
        return operator;
    }

    @Override
    public List<SqlNode> getOperandList() {
        return List.of();
    }

    @Override
    public void unparse(SqlWriter writer, int leftPrec, int rightPrec) {
        writer.literal(HintFormatter.formatCall(scope.getRetention()));
    }
}
