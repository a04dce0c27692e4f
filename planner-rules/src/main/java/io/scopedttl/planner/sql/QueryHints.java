// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import io.scopedttl.parser.Hint;
import io.scopedttl.planner.scope.QueryBlock;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlHint;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlTableRef;
import org.apache.calcite.sql.SqlUtil;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.apache.calcite.util.Util;
import org.apache.flink.table.planner.hint.FlinkHints;
import org.apache.flink.table.planner.hint.StateTtlHint;
import org.apache.flink.util.TimeUtils;
import org.jspecify.annotations.Nullable;

/** The hints of one validated query. */
final class QueryHints {
    private final Map<SqlNode, SqlScopeHint> hintsByNode = new IdentityHashMap<>();
    private final Set<SqlNode> existsSubqueries =
            Collections.newSetFromMap(new IdentityHashMap<>());
    private final Set<SqlScopeHint> appliedHints =
            Collections.newSetFromMap(new IdentityHashMap<>());

    /**
     * The nodes inside CTEs. Their hints need not be applied, as a CTE that nothing reads is never
     * converted.
     */
    private final Set<SqlNode> cteNodes = Collections.newSetFromMap(new IdentityHashMap<>());

    private final Map<SqlNode, SqlNode> parents = new IdentityHashMap<>();
    private final @Nullable String viewName;
    private boolean hasFlinkQueryHints;

    QueryHints(SqlNode query, @Nullable String viewName) {
        this.viewName = viewName;
        SyntaxTree.visitEdges(SyntaxTree.wrapInList(query), this::indexNode);
    }

    private void indexNode(SqlNode parent, SqlNode node) {
        parents.put(node, parent);
        SqlScopeHint hint = SyntaxTree.findScopeHint(skipRepeatedLimit(node));
        if (hint != null) {
            hintsByNode.put(node, hint);
        }
        if (parent instanceof SqlWithItem || cteNodes.contains(parent)) {
            cteNodes.add(node);
        }
        if (parent.getKind() == SqlKind.EXISTS) {
            existsSubqueries.add(node);
        }
        if (node instanceof SqlHint) {
            String name = ((SqlHint) node).getName().toUpperCase(Locale.ROOT);
            hasFlinkQueryHints |= FlinkHints.isQueryHint(name);
        }
    }

    /**
     * Skips a duplicate outer SELECT. REPLACE TABLE validates its query twice, which wraps the
     * query in its ORDER BY and LIMIT a second time.
     */
    private static SqlNode skipRepeatedLimit(SqlNode node) {
        if (!(node instanceof SqlSelect)) {
            return node;
        }
        SqlNode fetch = ((SqlSelect) node).getFetch();
        SqlNode from = ((SqlSelect) node).getFrom();
        SqlNode inner = fetch == null || from == null ? null : SqlUtil.stripAs(from);
        return inner instanceof SqlSelect && ((SqlSelect) inner).getFetch() == fetch
                ? skipRepeatedLimit(inner)
                : node;
    }

    boolean containsHint(SqlScopeHint hint) {
        return hintsByNode.containsValue(hint);
    }

    boolean hasScopes() {
        return !hintsByNode.isEmpty();
    }

    boolean hasFlinkQueryHints() {
        return hasFlinkQueryHints;
    }

    boolean isExistsSubquery(SqlNode query) {
        return existsSubqueries.contains(query);
    }

    boolean isAppliedOrInCte(SqlScopeHint hint) {
        return appliedHints.contains(hint)
                || cteNodes.stream().anyMatch(node -> hintsByNode.get(node) == hint);
    }

    /**
     * Returns the scope of {@code node}, or null. Also records the hint as applied, since the
     * converter calls this for each node that it converts.
     */
    @Nullable Scope resolveScope(SqlNode node) {
        SqlScopeHint hint = hintsByNode.get(node);
        if (hint == null) {
            return null;
        }
        appliedHints.add(hint);
        return viewName == null ? hint.getScope() : hint.getScope().withView(viewName);
    }

    QueryBlock createBlock(SqlNode block) {
        Map<Retention, SourcePosition> keyedHints = new LinkedHashMap<>();
        Map<String, Retention> keyedRetentions = new LinkedHashMap<>();
        SqlNodeList hints = SyntaxTree.getHints(block);
        for (SqlNode node : hints == null ? SqlNodeList.EMPTY : hints) {
            SqlHint hint = (SqlHint) node;
            if (StateTtlHint.isStateTtlHint(hint.getName())) {
                SourcePosition position = SyntaxTree.getStartPosition(hint).withView(viewName);
                hint.getOptionKVPairs()
                        .forEach((name, duration) -> {
                            Retention retention = parseKeyedDuration(duration, position);
                            keyedHints.put(retention, position);
                            keyedRetentions.put(name, retention);
                        });
            }
        }
        SqlNode start = block instanceof SqlTableRef ? ((SqlCall) block).operand(0) : block;
        return new QueryBlock(
                SyntaxTree.getStartPosition(start).withView(viewName),
                resolveScope(block),
                findAlias(block),
                keyedHints,
                keyedRetentions);
    }

    private @Nullable String findAlias(SqlNode relation) {
        SqlNode parent = parents.get(relation);
        if (parent instanceof SqlWith) {
            return findAlias(parent);
        }
        if (parent != null && parent.getKind() == SqlKind.AS) {
            return ((SqlCall) parent).operand(1).toString();
        }
        SqlNode name = relation instanceof SqlTableRef ? ((SqlCall) relation).operand(0) : relation;
        return name instanceof SqlIdentifier ? Util.last(((SqlIdentifier) name).names) : null;
    }

    /**
     * Returns true if {@code select} only represents a function's TABLE t argument. Validation
     * rewrites the argument to a SELECT, and a view stores that form.
     */
    boolean isTableArgument(SqlSelect select) {
        SqlNode from = select.getFrom() == null ? null : SqlUtil.stripAs(select.getFrom());
        SqlNode call = parents.get(select);
        while (call != null
                && call.isA(Set.of(SqlKind.ARGUMENT_ASSIGNMENT, SqlKind.SET_SEMANTICS_TABLE))) {
            call = parents.get(call);
        }
        SqlNode enclosingNode = parents.get(call);
        return enclosingNode != null
                && enclosingNode.getKind() == SqlKind.COLLECTION_TABLE
                && !hintsByNode.containsKey(select)
                && (from instanceof SqlIdentifier || from instanceof SqlTableRef)
                && select.getWhere() == null
                && select.getGroup() == null
                && select.getFetch() == null
                && !select.isDistinct()
                && select.getSelectList().stream()
                        .allMatch(column -> SqlUtil.stripAs(column) instanceof SqlIdentifier);
    }

    private static Retention parseKeyedDuration(String duration, SourcePosition position) {
        try {
            return Retention.ofMillis(TimeUtils.parseDuration(duration).toMillis());
        } catch (IllegalArgumentException e) {
            throw Hint.createError(
                    position.withView(null),
                    "'" + duration + "' is not a valid duration for Flink's keyed form",
                    "Write, for example, '90 min' or '30d'");
        }
    }

    /**
     * Runs {@code action} with the scope hints temporarily removed from the tree, because Flink
     * rejects unknown hints.
     */
    <T> T runWithoutHints(Supplier<T> action) {
        List<Runnable> restoreActions = new ArrayList<>();
        hintsByNode.forEach((owner, hint) -> {
            SqlNodeList hints = SyntaxTree.getHints(owner);
            if (hints != null && hints.getList().remove(hint)) {
                restoreActions.add(() -> hints.add(hint));
            }
        });
        try {
            return action.get();
        } finally {
            restoreActions.forEach(Runnable::run);
        }
    }
}
