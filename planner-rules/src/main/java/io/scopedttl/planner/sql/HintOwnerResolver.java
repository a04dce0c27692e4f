// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import io.scopedttl.parser.Hint;
import io.scopedttl.parser.HintAnchor;
import io.scopedttl.position.SourcePosition;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlTableRef;
import org.apache.calcite.sql.parser.SqlParserPos;
import org.jspecify.annotations.Nullable;

/** Finds the node of Flink's syntax tree that a hint applies to, by the hint's source position. */
final class HintOwnerResolver {
    private final Map<SqlNode, SqlNode> parents = new IdentityHashMap<>();
    private final NavigableMap<SourcePosition, SqlNode> queriesByStart = new TreeMap<>();
    private final Map<SourcePosition, SqlNode> selectsByStart = new HashMap<>();
    private final Map<SourcePosition, SqlNode> relationsByEnd = new HashMap<>();

    HintOwnerResolver(SqlNode root) {
        SyntaxTree.visitEdges(root, this::indexNode);
    }

    private void indexNode(SqlNode parent, SqlNode node) {
        parents.put(node, parent);
        if (node instanceof SqlSelect) {
            selectsByStart.put(SyntaxTree.getStartPosition(node), node);
        }
        if (node.isA(SqlKind.QUERY)) {
            queriesByStart.put(SyntaxTree.getStartPosition(node), node);
        } else if (isRelation(node, parent)) {
            if (node.getKind() == SqlKind.AS || node.getKind() == SqlKind.IDENTIFIER) {
                relationsByEnd.put(getEndPosition(node), node);
            } else if (node instanceof SqlTableRef) {
                relationsByEnd.put(getEndPosition(((SqlCall) node).operand(0)), node);
            }
        }
    }

    /**
     * Returns true if {@code node} is an operand of {@code parent} where the grammar expects a
     * table.
     */
    private boolean isRelation(SqlNode node, SqlNode parent) {
        switch (parent.getKind()) {
            case SELECT:
                return ((SqlSelect) parent).getFrom() == node;
            case JOIN:
                return ((SqlJoin) parent).getLeft() == node
                        || ((SqlJoin) parent).getRight() == node;
            case INSERT:
                return ((SqlInsert) parent).getTargetTable() == node;
            case AS:
                return ((SqlCall) parent).operand(0) == node
                        && isRelation(parent, getParent(parent));
            case EXPLICIT_TABLE:
            case MATCH_RECOGNIZE:
            case PIVOT:
            case SNAPSHOT:
            case TABLESAMPLE:
            case UNPIVOT:
                return ((SqlCall) parent).operand(0) == node;
            default:
                return false;
        }
    }

    /**
     * Returns the node that {@code hint} applies to: a query, a table identifier, or a table
     * reference with hints.
     */
    SqlNode findOwner(Hint hint) {
        HintAnchor anchor = hint.getAnchor();
        SqlNode owner =
                anchor.isSelect()
                        ? selectsByStart.get(anchor.getStartPosition())
                        : relationsByEnd.get(anchor.getEndPosition());
        SourcePosition openingParenthesis = anchor.getOpeningParenthesisPosition();
        if (owner == null && openingParenthesis != null) {
            owner =
                    findParenthesizedQuery(
                            openingParenthesis,
                            anchor.getEndPosition(),
                            anchor.getLastNonClosingTokenEnd());
        }
        if (owner == null) {
            throw hint.createInvalidPositionError();
        }
        while (owner.getKind() == SqlKind.AS
                || owner.getKind() == SqlKind.LATERAL
                || owner.getKind() == SqlKind.SNAPSHOT) {
            owner = ((SqlCall) owner).operand(0);
        }
        return owner;
    }

    SqlNode getParent(SqlNode node) {
        return parents.getOrDefault(node, node);
    }

    /**
     * Returns the query that spans all text between the two parentheses, or null if there is none.
     */
    private @Nullable SqlNode findParenthesizedQuery(
            SourcePosition openingParenthesis,
            SourcePosition closingParenthesis,
            SourcePosition lastToken) {
        Map.Entry<SourcePosition, SqlNode> first = queriesByStart.ceilingEntry(openingParenthesis);
        if (first == null || !isBetween(first.getValue(), openingParenthesis, closingParenthesis)) {
            return null;
        }
        SqlNode outermost = first.getValue();
        for (SqlNode node = outermost; parents.containsKey(node); node = getParent(node)) {
            // Lists and LATERAL have the same source position as their contents.
            if (node instanceof SqlCall && node.getKind() != SqlKind.LATERAL) {
                if (!isBetween(node, openingParenthesis, closingParenthesis)) {
                    break;
                }
                outermost = node;
            }
        }
        return outermost.isA(SqlKind.QUERY) && extendsTo(outermost, lastToken) ? outermost : null;
    }

    private static boolean extendsTo(SqlNode node, SourcePosition position) {
        return getEndPosition(node).compareTo(position) >= 0
                || SyntaxTree.getChildren(node).stream()
                        .anyMatch(child -> child != null && extendsTo(child, position));
    }

    /**
     * Returns true if {@code node} is inside the parentheses. Its start may equal {@code
     * openingParenthesis}, because the parser starts TABLE t at the preceding token.
     */
    private static boolean isBetween(
            SqlNode node, SourcePosition openingParenthesis, SourcePosition closingParenthesis) {
        return SyntaxTree.getStartPosition(node).compareTo(openingParenthesis) >= 0
                && getEndPosition(node).compareTo(closingParenthesis) < 0;
    }

    private static SourcePosition getEndPosition(SqlNode node) {
        SqlParserPos pos = node.getParserPosition();
        return SourcePosition.of(pos.getEndLineNum(), pos.getEndColumnNum());
    }
}
