// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.sql;

import io.scopedttl.parser.Hint;
import io.scopedttl.planner.flink.FlinkStatements;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlInsert;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlTableRef;
import org.jspecify.annotations.Nullable;

/** The hints of statements as they were parsed, before validation rewrites the tree. */
final class DeclaredHints {
    private final List<SqlInsert> inserts = new ArrayList<>();

    /** The hints of the outermost SELECTs of CREATE and REPLACE TABLE AS. */
    private final Set<SqlScopeHint> createTableAsHints =
            Collections.newSetFromMap(new IdentityHashMap<>());

    /**
     * Maps each SELECT and table reference to all hints of its outermost query. Validation may
     * replace the query, but retains some of these nodes.
     */
    private final Map<SqlNode, List<SqlScopeHint>> hintsByNode = new IdentityHashMap<>();

    void recordStatement(SqlNode node) {
        if (node.isA(SqlKind.QUERY)) {
            recordQuery(node);
            return;
        }
        if (node instanceof SqlInsert) {
            inserts.add((SqlInsert) node);
        }
        if (FlinkStatements.isCreateOrReplaceTableAs(node)) {
            SyntaxTree.getChildren(node).stream()
                    .map(query -> SyntaxTree.findScopeHint(HintBinder.getQueryBody(query)))
                    .filter(Objects::nonNull)
                    .forEach(createTableAsHints::add);
        }
        if (FlinkStatements.isFlinkStatement(node)) {
            SyntaxTree.getChildren(node).stream()
                    .filter(Objects::nonNull)
                    .forEach(this::recordStatement);
        }
    }

    private void recordQuery(SqlNode query) {
        List<SqlScopeHint> hints = new ArrayList<>();
        List<SqlNode> nodes = new ArrayList<>();
        SyntaxTree.visitEdges(
                SyntaxTree.wrapInList(query),
                (parent, node) -> {
                    SqlScopeHint hint = SyntaxTree.findScopeHint(node);
                    if (hint != null) {
                        hints.add(hint);
                    }
                    if (node instanceof SqlSelect || node instanceof SqlTableRef) {
                        nodes.add(node);
                    }
                });
        if (!hints.isEmpty()) {
            nodes.forEach(queryNode -> hintsByNode.putIfAbsent(queryNode, hints));
        }
    }

    /**
     * Returns the INSERT whose source query is {@code source}. The lookup is needed because Flink
     * converts the query without its target.
     */
    Optional<SqlInsert> findInsert(SqlNode source) {
        return inserts.stream().filter(insert -> insert.getSource() == source).findFirst();
    }

    /**
     * Returns the hint that applies to the materializer of the table that {@code source} is written
     * to, or null.
     */
    @Nullable SqlScopeHint findSinkHint(SqlNode source, QueryHints hints) {
        return findInsert(source)
                .map(ScopedInsertKeywords::findHint)
                .or(() -> createTableAsHints.stream().filter(hints::containsHint).findFirst())
                .orElse(null);
    }

    /**
     * Throws a validation error if conversion did not apply one of the hints declared in {@code
     * query}.
     */
    void requireHintsApplied(SqlNode query, QueryHints queryHints) {
        if (hintsByNode.isEmpty()) {
            return;
        }
        Set<List<SqlScopeHint>> declaredHints = Collections.newSetFromMap(new IdentityHashMap<>());
        SyntaxTree.visitEdges(
                SyntaxTree.wrapInList(query),
                (parent, node) -> declaredHints.add(hintsByNode.getOrDefault(node, List.of())));
        for (List<SqlScopeHint> hints : declaredHints) {
            for (SqlScopeHint hint : hints) {
                if (!queryHints.isAppliedOrInCte(hint)) {
                    throw Hint.createError(
                            hint.getPosition(),
                            "Flink rewrites the query in a way that would drop it",
                            "Put that part into a view, with the hint after its SELECT");
                }
            }
        }
    }
}
