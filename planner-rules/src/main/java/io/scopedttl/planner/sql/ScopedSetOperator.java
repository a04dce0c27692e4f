// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.SqlWriter;
import org.apache.calcite.sql.validate.SqlValidator;
import org.apache.calcite.sql.validate.SqlValidatorScope;

/**
 * A UNION, INTERSECT or EXCEPT operator that stores a hint, because Calcite's set operation nodes
 * have no hint list.
 */
final class ScopedSetOperator extends SqlSetOperator {
    private final SqlScopeHint hint;

    ScopedSetOperator(SqlSetOperator original, SqlScopeHint hint) {
        super(original.getName(), original.getKind(), original.getLeftPrec(), original.isAll());
        this.hint = hint;
    }

    SqlScopeHint getHint() {
        return hint;
    }

    /**
     * Restores this operator afterwards, because Calcite replaces it with its own when it derives a
     * call's type.
     */
    @Override
    public RelDataType deriveType(SqlValidator validator, SqlValidatorScope scope, SqlCall call) {
        RelDataType type = super.deriveType(validator, scope, call);
        ((SqlBasicCall) call).setOperator(this);
        return type;
    }

    @Override
    public void unparse(SqlWriter writer, SqlCall call, int leftPrec, int rightPrec) {
        SqlWriter.Frame frame = writer.startList(SqlWriter.FrameTypeEnum.SUB_QUERY, "(", ")");
        super.unparse(writer, call, 0, 0);
        writer.endList(frame);
        writer.literal("/*+");
        hint.unparse(writer, 0, 0);
        writer.literal("*/");
    }
}
