// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOperator;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSpecialOperator;
import org.apache.calcite.sql.SqlSyntax;
import org.apache.calcite.sql.SqlWriter;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.calcite.sql.validate.SqlValidator;
import org.jspecify.annotations.Nullable;

/**
 * The ORDER BY of a hinted query, in a statement that Flink may validate twice.
 *
 * <p>Validation moves the clause into the child SELECT. The second validation finds an existing
 * ORDER BY there and adds an outer SELECT, which a materialized table then stores. That outer
 * SELECT needs the hint too.
 */
final class ScopedOrderBy extends SqlOrderBy {
    private final SqlOperator operator;

    ScopedOrderBy(SqlOrderBy original, SqlSelect body, SqlScopeHint scope) {
        super(
                original.getParserPosition(),
                original.query,
                original.orderList,
                original.offset,
                original.fetch);
        operator =
                new SqlSpecialOperator(OPERATOR.getName(), SqlKind.ORDER_BY, 0) {
                    @Override
                    public SqlNode rewriteCall(SqlValidator validator, SqlCall call) {
                        if (body.getOrderList() == null) {
                            return call;
                        }
                        SqlSelect outerSelect = (SqlSelect) validator.validate(original);
                        outerSelect.setHints(SqlNodeList.of(scope));
                        return outerSelect;
                    }

                    @Override
                    public SqlCall createCall(
                            @Nullable SqlLiteral qualifier, SqlParserPos pos, SqlNode... operands) {
                        return OPERATOR.createCall(qualifier, pos, operands);
                    }

                    @Override
                    public SqlSyntax getSyntax() {
                        return OPERATOR.getSyntax();
                    }

                    @Override
                    public void unparse(
                            SqlWriter writer, SqlCall call, int leftPrec, int rightPrec) {
                        OPERATOR.unparse(writer, call, leftPrec, rightPrec);
                    }
                };
    }

    @Override
    public SqlOperator getOperator() {
        return operator;
    }
}
