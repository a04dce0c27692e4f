// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import io.scopedttl.planner.flink.FlinkStatements;
import io.scopedttl.planner.flink.ReflectiveReplacer;
import io.scopedttl.position.SourcePosition;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BiConsumer;
import org.apache.calcite.sql.SqlBasicCall;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlTableRef;
import org.jspecify.annotations.Nullable;

/** Utilities for traversing and modifying Calcite's syntax tree. */
final class SyntaxTree {
    private SyntaxTree() {}

    /**
     * Calls {@code visitor} with each parent and child below {@code root}, breadth first and
     * without recursion.
     */
    static void visitEdges(SqlNode root, BiConsumer<SqlNode, SqlNode> visitor) {
        Deque<SqlNode> pending = new ArrayDeque<>();
        pending.add(root);
        while (!pending.isEmpty()) {
            SqlNode parent = pending.poll();
            for (SqlNode child : getChildren(parent)) {
                if (child != null) {
                    visitor.accept(parent, child);
                    pending.add(child);
                }
            }
        }
    }

    /** Wraps {@code root} in a singleton list, so that {@link #visitEdges} visits it too. */
    static SqlNodeList wrapInList(SqlNode root) {
        return SqlNodeList.of(root);
    }

    static SourcePosition getStartPosition(SqlNode node) {
        return SourcePosition.of(
                node.getParserPosition().getLineNum(), node.getParserPosition().getColumnNum());
    }

    static List<SqlNode> getChildren(SqlNode node) {
        if (node instanceof SqlCall) {
            SqlCall call = (SqlCall) node;
            return FlinkStatements.isFlinkStatement(call)
                    ? FlinkStatements.getQueryOperands(call)
                    : call.getOperandList();
        }
        return node instanceof SqlNodeList ? ((SqlNodeList) node).getList() : List.of();
    }

    static void replaceChild(SqlNode parent, SqlNode original, SqlNode replacement) {
        if (parent instanceof SqlNodeList) {
            ((SqlNodeList) parent).set(getChildIndex(parent, original), replacement);
        } else if (parent instanceof SqlBasicCall || parent instanceof SqlSelect) {
            ((SqlCall) parent).setOperand(getChildIndex(parent, original), replacement);
        } else {
            // ORDER BY, UNPIVOT and Flink's DDL, among others.
            ReflectiveReplacer.replaceReference(parent, original, replacement);
        }
    }

    private static int getChildIndex(SqlNode parent, SqlNode child) {
        List<SqlNode> children = getChildren(parent);
        int index = 0;
        while (children.get(index) != child) {
            index++;
        }
        return index;
    }

    /** Returns the hint list of a SELECT or a table reference, or null for any other node. */
    static @Nullable SqlNodeList getHints(SqlNode node) {
        if (node instanceof SqlSelect) {
            return ((SqlSelect) node).getHints();
        }
        return node instanceof SqlTableRef ? ((SqlTableRef) node).operand(1) : null;
    }

    static @Nullable SqlScopeHint findScopeHint(SqlNode node) {
        if (node instanceof SqlCall
                && ((SqlCall) node).getOperator() instanceof ScopedSetOperator) {
            return ((ScopedSetOperator) ((SqlCall) node).getOperator()).getHint();
        }
        SqlNodeList hints = getHints(node);
        if (hints != null) {
            for (SqlNode hint : hints) {
                if (hint instanceof SqlScopeHint) {
                    return (SqlScopeHint) hint;
                }
            }
        }
        return null;
    }
}
