// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import io.scopedttl.planner.scope.QueryBlock;
import io.scopedttl.planner.scope.RelChildren;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeMarker;
import io.scopedttl.planner.scope.ScopeMarkerRemover;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.flink.table.planner.hint.FlinkHints;

/**
 * The relations that a keyed form names in a scope with RETRACT_ON_EXPIRY. A table's name matches
 * anywhere in the scope. An alias matches at the outermost level that has it, and further in only
 * for the same relation, as a subquery's aliases are its own. It wins over the table's name.
 * Neither reaches into an inner scope.
 */
final class KeyedForm {
    private final Set<String> names;
    private final Map<RelNode, Retention> retentions = new IdentityHashMap<>();

    /** {@code root} is the relational tree of {@code block}, which is in {@code scope}. */
    KeyedForm(QueryBlock block, RelNode root, Scope scope) {
        names = block.getKeyedRetentions().keySet();
        List<List<RelNode>> levels = new ArrayList<>();
        collectNodes(root, 0, levels);
        block.getKeyedRetentions()
                .forEach((name, retention) -> {
                    List<RelNode> matches = findMatches(levels, name);
                    if (matches.isEmpty()) {
                        throw scope.createError(
                                "'" + name + "' is not an input of the scope",
                                "Name a table, view or subquery by its alias");
                    }
                    for (RelNode match : matches) {
                        if (!retentions.containsKey(match) || !readsTable(match, name)) {
                            retentions.put(match, retention);
                        }
                    }
                });
    }

    Optional<Retention> findRetention(RelNode rel) {
        return Optional.ofNullable(retentions.get(rel));
    }

    /** Returns true if {@code hint} has the names of this keyed form. */
    boolean hasNamesOf(RelHint hint) {
        return names.equals(hint.kvOptions.keySet());
    }

    /** A level ends at an alias, and at a subquery of an expression. */
    private static void collectNodes(RelNode rel, int level, List<List<RelNode>> levels) {
        if (level == levels.size()) {
            levels.add(new ArrayList<>());
        }
        levels.get(level).add(rel);
        if (isInnerScope(rel) || TableScans.findScan(rel).isPresent()) {
            return;
        }
        boolean hasAlias = getAliases(rel).findAny().isPresent();
        for (RelNode child : RelChildren.getChildren(rel)) {
            collectNodes(
                    child,
                    hasAlias || !rel.getInputs().contains(child) ? level + 1 : level,
                    levels);
        }
    }

    private static List<RelNode> findMatches(List<List<RelNode>> levels, String name) {
        Set<String> namedRelations = new HashSet<>();
        List<RelNode> matches = new ArrayList<>();
        for (List<RelNode> level : levels) {
            boolean isOutermost = namedRelations.isEmpty();
            for (RelNode rel : level) {
                boolean hasAlias = getAliases(rel).anyMatch(name::equals);
                if (hasAlias && isOutermost) {
                    namedRelations.add(describeRelation(rel));
                }
                if (readsTable(rel, name)
                        || (hasAlias && namedRelations.contains(describeRelation(rel)))) {
                    matches.add(rel);
                }
            }
        }
        return matches;
    }

    /** Returns the same text for each expansion of one view. */
    private static String describeRelation(RelNode rel) {
        return RelOptUtil.toString(new ScopeMarkerRemover().removeMarkers(rel))
                .replaceAll("\\$cor\\d+", "");
    }

    private static Stream<String> getAliases(RelNode rel) {
        return Stream.of(rel, getRelation(rel))
                .filter(Hintable.class::isInstance)
                .flatMap(node -> ((Hintable) node).getHints().stream())
                .filter(hint -> hint.hintName.equalsIgnoreCase(FlinkHints.HINT_ALIAS))
                .flatMap(hint -> hint.listOptions.stream());
    }

    private static boolean readsTable(RelNode rel, String name) {
        return TableScans.findScan(getRelation(rel))
                .flatMap(scan -> FlinkHints.getTableName(scan.getTable()))
                .filter(tableName -> ("." + tableName).endsWith("." + name))
                .isPresent();
    }

    /** Returns the node that an inner scope's hint covers, and otherwise {@code rel}. */
    private static RelNode getRelation(RelNode rel) {
        RelNode relation = rel;
        while (isInnerScope(rel) && relation instanceof ScopeMarker) {
            relation = relation.getInput(0);
        }
        return relation;
    }

    private static boolean isInnerScope(RelNode rel) {
        return rel instanceof ScopeMarker && ((ScopeMarker) rel).getScope() != null;
    }
}
