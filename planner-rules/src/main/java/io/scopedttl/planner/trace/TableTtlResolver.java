// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeAssignment;
import io.scopedttl.planner.scope.TableTtlSettings;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.rel.RelNode;
import org.jspecify.annotations.Nullable;

/** Finds the {@code scoped-ttl.table-ttl.NAME} settings that apply to physical operators. */
public final class TableTtlResolver {
    private final TableTtlSettings settings;

    public TableTtlResolver(TableTtlSettings settings) {
        this.settings = settings;
    }

    /**
     * Returns the scope assignments of {@code rel}, whose next tree node upstream is {@code node}.
     * A normalizer gets the setting of its table, or else of the innermost view that only filters
     * and projects that table, unless one of these names has a hint.
     */
    public Set<ScopeAssignment> getAssignments(RelNode rel, OperatorTree node) {
        if (!Nodes.hasCategory(rel, OperatorCategory.NORMALIZER)) {
            return node.getAssignments();
        }
        Scope tableSetting = settings.findTableScope(node.rel);
        Set<ScopeAssignment> assignments = new LinkedHashSet<>();
        for (OperatorTree origin : node.origins) {
            Scope setting =
                    tableSetting != null || origin.viewSettings.isEmpty()
                            ? tableSetting
                            : origin.viewSettings.get(0);
            assignments.add(
                    setting == null || origin.hasHintOnName
                            ? origin.getAssignment()
                            : ScopeAssignment.createOwn(setting));
        }
        return assignments;
    }

    /**
     * Returns the setting for {@code input} of the physical {@code join}, or null: that of the
     * outermost table or view from which the input reads all its rows.
     *
     * <p>If the optimizer has merged a view's own joins with an outer one, an input is only a part
     * of that view. The view's setting then applies only if it is the longer retention.
     *
     * @param defaultRetention the retention of an input without a setting
     */
    public @Nullable Scope findJoinInputSetting(
            OperatorTree join, int input, Retention defaultRetention) {
        OperatorTree inputTree = join.inputs.get(input);
        List<Scope> settingsOutside =
                findCommonSettings(
                        inputTree, view -> join.origins.stream().noneMatch(view::containsNode));
        Scope result = settingsOutside.isEmpty() ? null : settingsOutside.get(0);
        for (Scope setting :
                findCommonSettings(
                        inputTree, view -> !join.origins.stream().allMatch(view::containsNode))) {
            Retention current = result == null ? defaultRetention : result.getRetention();
            if (!settingsOutside.contains(setting)
                    && setting.getRetention().isLongerThan(current)) {
                result = setting;
            }
        }
        return result;
    }

    /**
     * Returns the settings, outermost first, that all scans and lookups in {@code inputTree} have.
     *
     * @param viewFilter selects the views to consider, by their root nodes in the original query
     */
    private List<Scope> findCommonSettings(
            OperatorTree inputTree, Predicate<OperatorTree> viewFilter) {
        List<Scope> common = null;
        for (OperatorTree node : inputTree.getNodes()) {
            boolean isLookup = node.kind == RelKind.JOIN && node.inputs.size() == 1;
            if (!node.isLeaf() && !isLookup) {
                continue;
            }
            for (OperatorTree origin : node.origins) {
                List<Scope> candidates = collectSettings(node, origin, viewFilter);
                // VALUES outside a view with a setting reads no relation.
                if (node.kind == RelKind.CONSTANT && candidates.isEmpty()) {
                    continue;
                }
                if (common == null) {
                    common = candidates;
                } else {
                    common.retainAll(candidates);
                }
            }
        }
        return common == null ? List.of() : common;
    }

    /**
     * Returns the settings of the views around {@code origin}, outermost first, followed by that of
     * the table that {@code node} reads.
     */
    private List<Scope> collectSettings(
            OperatorTree node, OperatorTree origin, Predicate<OperatorTree> viewFilter) {
        List<Scope> collected = new ArrayList<>();
        Optional.ofNullable(settings.findTableScope(node.rel)).ifPresent(collected::add);
        for (OperatorTree ancestor = origin; ancestor != null; ancestor = ancestor.parent) {
            if (!ancestor.viewSettings.isEmpty() && viewFilter.test(ancestor)) {
                collected.addAll(ancestor.viewSettings);
            }
        }
        Collections.reverse(collected);
        return collected;
    }
}
