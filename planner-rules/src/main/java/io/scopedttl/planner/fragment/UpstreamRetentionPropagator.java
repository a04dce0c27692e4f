// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import static java.util.stream.Collectors.toSet;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.JoinInputs;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.scope.RetentionOrigin;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeAssignment;
import io.scopedttl.runtime.Retention;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Extends upstream retentions so that a key does not expire in a scope's operators while a join in
 * that scope retains its row. That row can outlive the scope's retention, and only its producer can
 * retract it.
 */
public final class UpstreamRetentionPropagator {
    private final FragmentNode join;
    private final RetentionOrigin cause;
    private final Retention requiredRetention;
    private final @Nullable String settingKey;
    private final Set<Scope> scopes;
    private final Set<FragmentNode> visited = new HashSet<>();

    private UpstreamRetentionPropagator(
            FragmentNode join, int input, RetentionOrigin cause, Retention requiredRetention) {
        this.settingKey = cause == RetentionOrigin.KEYED_JOIN ? join.findSettingKey(input) : null;
        this.join = join;
        this.cause = cause;
        this.requiredRetention = requiredRetention;
        this.scopes =
                join.getAssignments().stream()
                        .map(ScopeAssignment::getScope)
                        .filter(Objects::nonNull)
                        .collect(toSet());
    }

    /**
     * Extends the retentions in {@code plan}, which must be translated, because only exec nodes
     * have per-input retentions.
     */
    public static void extendRetentions(FragmentedPlan plan) {
        for (FragmentNode join : plan.getNodes()) {
            if (isRegularJoin(join)) {
                for (int input = 0; input < join.getInputs().size(); input++) {
                    extendForRegularJoin(join, input);
                }
            } else if (join.hasKind(OperatorKind.TEMPORAL_JOIN)
                    && !JoinUpsertAnalyzer.isUpsertOnly(join, 1)) {
                // Each probe row refreshes the versions of its key.
                extendProducers(join, 1, RetentionOrigin.MATCHING_JOIN, Retention.CENTURY);
            }
        }
    }

    /** Applies each cause. Of two causes with equal retentions, the earlier one is recorded. */
    private static void extendForRegularJoin(FragmentNode join, int input) {
        Retention retention = join.getInputRetentions().get(input);
        if (retention.hasOption(Retention.Option.REFRESH_ON_READ)) {
            extendProducers(join, input, RetentionOrigin.REFRESHING_JOIN, Retention.CENTURY);
        }
        if (join.getRetentionOrigin(input) == RetentionOrigin.KEYED_HINT) {
            extendProducers(
                    join,
                    input,
                    RetentionOrigin.KEYED_JOIN,
                    retention.isNever() ? Retention.CENTURY : retention);
        }
        // No hint requests the remaining extensions, so they apply only if a retraction can be
        // lost.
        if (JoinUpsertAnalyzer.isUpsertOnly(join, input)) {
            return;
        }
        // Flink rewrites such a row with its new match count, which a multi-join does not store.
        if (join.hasKind(OperatorKind.JOIN)
                && JoinInputs.isOuterInput(join.translateToExecNode(), input)) {
            extendProducers(join, input, RetentionOrigin.MATCHING_JOIN, Retention.CENTURY);
        }
        // The join's clock is the minimum of its inputs' watermarks. Even inputs from one source
        // diverge, by the event time that the records in flight span.
        if (retention.hasOption(Retention.Option.EVENT_TIME)) {
            extendProducers(join, input, RetentionOrigin.LAGGING_JOIN, Retention.CENTURY);
        }
    }

    private static void extendProducers(
            FragmentNode join, int input, RetentionOrigin cause, Retention requiredRetention) {
        new UpstreamRetentionPropagator(join, input, cause, requiredRetention)
                .visitNode(join.getInputNode(input));
    }

    /** Returns the join whose input requires the extended retention. */
    public FragmentNode getJoin() {
        return join;
    }

    RetentionOrigin getCause() {
        return cause;
    }

    /** Returns the key of the table-ttl setting that causes the extension, or null. */
    @Nullable String getSettingKey() {
        return settingKey;
    }

    private void visitNode(FragmentNode node) {
        if (!node.emitsUpdates() || !visited.add(node)) {
            return;
        }
        if (!node.isStateful() || node.hasKind(OperatorKind.TEMPORAL_JOIN)) {
            for (int input = 0; input < node.getInputs().size(); input++) {
                if (Nodes.emitsForInput(node.getOperator(), input)) {
                    visitNode(node.getInputNode(input));
                }
            }
        } else if (isInScope(node)) {
            List<Retention> retentions = node.getInputRetentions();
            for (int input = 0; input < node.getInputs().size(); input++) {
                // A table function has one retention for all its inputs.
                int stateIndex = Math.min(input, retentions.size() - 1);
                if (node.getRetentionOrigin(stateIndex) != RetentionOrigin.KEYED_HINT) {
                    if (requiredRetention.isLongerThan(retentions.get(stateIndex))
                            && isExtensible(node, input)) {
                        node.extendRetention(stateIndex, requiredRetention, this);
                    }
                    visitNode(node.getInputNode(input));
                }
            }
        }
    }

    /**
     * Returns true if the retention of {@code node} can be extended. Another query block's own hint
     * applies exactly, even to an operator that both blocks share.
     */
    private boolean isInScope(FragmentNode node) {
        if (node.getAssignment().isRetracting()) {
            return false;
        }
        Scope scope = node.getScope();
        if (scope != null && scope.getSettingKey() != null) {
            // Only a keyed hint takes precedence over the setting of a normalizer.
            return cause == RetentionOrigin.KEYED_JOIN
                    && settingKey == null
                    && node.getAssignments().stream()
                            .filter(ScopeAssignment::isOwnHint)
                            .allMatch(assignment -> scope.equals(assignment.getScope()));
        }
        return node.getAssignments().stream()
                        .anyMatch(assignment -> scopes.contains(assignment.getScope()))
                && node.getAssignments().stream()
                        .allMatch(assignment ->
                                !assignment.isOwnHint() || scopes.contains(assignment.getScope()));
    }

    /**
     * Returns false if {@code node} is a join in which {@code input} keeps its retention. Appended
     * rows do, because the state would otherwise grow with every event. Their pairs then cannot be
     * retracted, so only unpaired rows need the extension.
     */
    private boolean isExtensible(FragmentNode node, int input) {
        if (cause == RetentionOrigin.KEYED_JOIN || !isRegularJoin(node)) {
            return true;
        }
        List<FragmentNode> requiredInputs =
                JoinInputs.isOuterInput(node.translateToExecNode(), input)
                        ? List.of(node.getInputNode(input))
                        : node.getInputNodes();
        return requiredInputs.stream()
                .allMatch(required -> canChangeRows(required, new HashSet<>()));
    }

    /**
     * Returns true if {@code node} emits updates other than the replacement of an unmatched row by
     * its first match. A missed match is the intended effect of a join's retention.
     */
    private static boolean canChangeRows(FragmentNode node, Set<FragmentNode> visitedNodes) {
        if (!node.emitsUpdates() || !visitedNodes.add(node)) {
            return false;
        }
        return node.getInputs().isEmpty()
                || (node.isStateful() && !isRegularJoin(node))
                || node.getInputNodes().stream()
                        .anyMatch(input -> canChangeRows(input, visitedNodes));
    }

    private static boolean isRegularJoin(FragmentNode node) {
        return Nodes.hasCategory(node.translateToExecNode(), OperatorCategory.JOIN);
    }
}
