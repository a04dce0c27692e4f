// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import io.scopedttl.parser.Hint;
import io.scopedttl.parser.HintedSql;
import io.scopedttl.planner.flink.FlinkStatements;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectOperator;
import org.apache.calcite.sql.SqlSetOperator;
import org.apache.calcite.sql.SqlTableRef;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.apache.flink.table.planner.hint.StateTtlHint;

/**
 * Inserts the hints that were removed before parsing into the syntax tree that Flink's parser
 * built.
 */
final class HintBinder {

    private final HintOwnerResolver owners;
    private final Map<SqlNode, Retention> retentionsByOwner = new IdentityHashMap<>();
    private final String sql;

    private HintBinder(SqlNode root, String sql) {
        this.owners = new HintOwnerResolver(root);
        this.sql = sql;
    }

    static void bindHints(HintedSql hintedSql, SqlNodeList statements) {
        if (!hintedSql.getHints().isEmpty()) {
            hintedSql
                    .getHints()
                    .forEach(new HintBinder(statements, hintedSql.getPlainSql())::bindHints);
            SyntaxTree.visitEdges(statements, HintBinder::preserveHintOnFinalOrderBy);
        }
    }

    private static void preserveHintOnFinalOrderBy(SqlNode parent, SqlNode query) {
        if (query instanceof SqlOrderBy
                && FlinkStatements.isFlinkStatement(parent)
                && !(parent instanceof SqlInsert)) {
            SqlNode body = getQueryBody(query);
            SqlScopeHint scope = SyntaxTree.findScopeHint(body);
            if (scope != null && ((SqlSelect) body).getOrderList() == null) {
                SyntaxTree.replaceChild(
                        parent,
                        query,
                        new ScopedOrderBy((SqlOrderBy) query, (SqlSelect) body, scope));
            }
        }
    }

    private void bindHints(Hint hint) {
        SqlNode owner = getQueryBody(owners.findOwner(hint));
        if (!hint.getInputRetentions().isEmpty()) {
            addHint(owner, createKeyedHint(hint.getInputRetentions(), hint.getPosition()));
        }
        Retention retention = hint.getRetention();
        if (retention == null) {
            return;
        }
        Retention previousRetention = retentionsByOwner.put(owner, retention);
        if (previousRetention != null) {
            throw Hint.createError(
                    hint.getPosition(),
                    "this scope has two durations, " + previousRetention + " and " + retention,
                    "Keep one of them");
        }
        SqlScopeHint scope =
                new SqlScopeHint(
                        Scope.createForStatement(retention, hint.getPosition(), sql),
                        hint.getPosition());
        SqlNode parent = owners.getParent(owner);
        if (parent instanceof SqlInsert && ((SqlInsert) parent).getTargetTable() == owner) {
            ScopedInsertKeywords.attachHint((SqlInsert) parent, scope);
        } else if (owner instanceof SqlSelect || owner instanceof SqlTableRef) {
            addHint(owner, scope);
        } else if (owner instanceof SqlIdentifier) {
            SqlNodeList hints = SqlNodeList.of(scope);
            SqlNode table =
                    new SqlTableRef(owner.getParserPosition(), (SqlIdentifier) owner, hints);
            if (parent.getKind() == SqlKind.EXPLICIT_TABLE && isWrittenToSink(parent)) {
                // Flink's rewrite for a sink's column list accepts only a plain identifier after
                // TABLE.
                replaceNode(parent, createSelectStar(table));
            } else {
                replaceNode(owner, table);
            }
        } else if (owner.isA(SqlKind.SET_QUERY)) {
            SqlBasicCall call = (SqlBasicCall) owner;
            call.setOperator(new ScopedSetOperator((SqlSetOperator) call.getOperator(), scope));
        } else if (owner.isA(SqlKind.QUERY)) {
            replaceNode(owner, wrapInHintedSelect(owner, scope));
        } else {
            throw hint.createInvalidPositionError();
        }
    }

    private boolean isWrittenToSink(SqlNode query) {
        SqlNode parent = owners.getParent(query);
        return (parent.isA(SqlKind.SET_QUERY) || parent instanceof SqlOrderBy)
                ? isWrittenToSink(parent)
                : FlinkStatements.isFlinkStatement(parent);
    }

    /**
     * Returns the node on which a hint covers all of {@code query}. For a WITH, that is its body,
     * which reads the CTEs.
     */
    static SqlNode getQueryBody(SqlNode query) {
        if (query instanceof SqlWith) {
            return getQueryBody(((SqlWith) query).body);
        }
        if (query instanceof SqlOrderBy) {
            // Validation moves ORDER BY and LIMIT into a SELECT that is their direct child.
            SqlNode ordered = ((SqlOrderBy) query).query;
            SqlNode body = ordered instanceof SqlWith ? ((SqlWith) ordered).body : ordered;
            return body instanceof SqlSelect ? body : query;
        }
        return query;
    }

    /**
     * Wraps {@code query} in a SELECT * with the hint {@code scope}, as validation wraps an ordered
     * set operation or TABLE t.
     */
    private static SqlNode wrapInHintedSelect(SqlNode query, SqlScopeHint scope) {
        if (query instanceof SqlOrderBy) {
            SqlOrderBy order = (SqlOrderBy) query;
            SqlSelect select = createSelectStar(order.query);
            select.setHints(SqlNodeList.of(scope));
            return new SqlOrderBy(
                    order.getParserPosition(), select, order.orderList, order.offset, order.fetch);
        }
        SqlSelect select =
                createSelectStar(
                        query.getKind() == SqlKind.EXPLICIT_TABLE
                                ? ((SqlCall) query).operand(0)
                                : query);
        select.setHints(SqlNodeList.of(scope));
        return select;
    }

    private static SqlSelect createSelectStar(SqlNode from) {
        SqlParserPos pos = from.getParserPosition();
        SqlNode[] operands = new SqlNode[SqlSelect.HAVING_OPERAND + 7];
        operands[1] = SqlNodeList.of(SqlIdentifier.star(pos));
        SqlSelect select = (SqlSelect) SqlSelectOperator.INSTANCE.createCall(pos, operands);
        select.setFrom(from);
        return select;
    }

    private static SqlHint createKeyedHint(Map<String, Retention> inputs, SourcePosition position) {
        List<SqlNode> options = new ArrayList<>();
        inputs.forEach((input, retention) -> {
            options.add(SqlLiteral.createCharString(input, SqlParserPos.ZERO));
            options.add(SqlLiteral.createCharString(retention.formatDuration(), SqlParserPos.ZERO));
        });
        return new SqlHint(
                new SqlParserPos(position.getLine(), position.getColumn()),
                new SqlIdentifier(StateTtlHint.STATE_TTL.getHintName(), SqlParserPos.ZERO),
                new SqlNodeList(options, SqlParserPos.ZERO),
                SqlHint.HintOptionFormat.KV_LIST);
    }

    private static void addHint(SqlNode owner, SqlHint hint) {
        Objects.requireNonNull(SyntaxTree.getHints(owner)).add(hint);
    }

    private void replaceNode(SqlNode original, SqlNode replacement) {
        SyntaxTree.replaceChild(owners.getParent(original), original, replacement);
    }
}
