// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.ChangelogAnalyzer;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.retract.StreamPhysicalRetractOnExpiry;
import io.scopedttl.planner.scope.MarkerInventory;
import io.scopedttl.planner.scope.QueryBlock;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeAssignment;
import io.scopedttl.planner.trace.KeyedRetentions;
import io.scopedttl.planner.trace.OperatorTree;
import io.scopedttl.planner.trace.TableTtlResolver;
import io.scopedttl.runtime.Retention;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.calcite.rel.RelNode;
import org.apache.flink.table.planner.plan.nodes.physical.FlinkPhysicalRel;
import org.jspecify.annotations.Nullable;

/**
 * Partitions an optimized plan into fragments.
 *
 * <p>An operator that Flink shares has several uses. Uses that inherit their retention remain one
 * operator with the longest retention. A use whose own query block has a hint is split from uses
 * that require a different retention, and so are all operators downstream of it.
 */
public final class FragmentCutter {
    private final Retention jobRetention;
    private final boolean hasHints;
    private final TableTtlResolver settingResolver;

    /** The uses of each operator, in topological order, inputs first. */
    private final Map<RelNode, List<OperatorUse>> uses = new LinkedHashMap<>();

    private final ChangelogAnalyzer changelogAnalyzer = new ChangelogAnalyzer();
    private final List<FragmentNode> nodes = new ArrayList<>();

    private FragmentCutter(
            Retention jobRetention, boolean hasHints, TableTtlResolver settingResolver) {
        this.settingResolver = settingResolver;
        this.jobRetention = jobRetention;
        this.hasHints = hasHints;
    }

    /** One path from a sink to an operator. */
    private static final class OperatorUse {
        final List<OperatorUse> inputs;
        final Set<ScopeAssignment> assignments;
        final Set<QueryBlock> blocks;
        final OperatorTree operatorTree;
        final Map<Integer, Retention> droppedKeyedRetentions;
        final boolean undecided;
        @Nullable RelNode node;

        OperatorUse(
                List<OperatorUse> inputs,
                OperatorTree operatorTree,
                Set<ScopeAssignment> assignments) {
            this.inputs = inputs;
            this.assignments = assignments;
            this.blocks = operatorTree.getBlocks();
            this.operatorTree = operatorTree;
            this.droppedKeyedRetentions = KeyedRetentions.findDroppedRetentions(operatorTree);
            this.undecided = operatorTree.isUndecided() && assignments.size() > 1;
        }

        List<RelNode> getInputNodes() {
            return inputs.stream().map(input -> input.node).collect(Collectors.toList());
        }

        boolean hasOwnHint() {
            return assignments.size() == 1 && assignments.iterator().next().isOwnHint();
        }
    }

    public static FragmentedPlan partitionPlan(
            List<RelNode> roots,
            List<OperatorTree> operatorTrees,
            Retention jobRetention,
            MarkerInventory markerInventory,
            TableTtlResolver settingResolver) {
        FragmentCutter cutter =
                new FragmentCutter(jobRetention, markerInventory.hasHints(), settingResolver);
        List<OperatorUse> rootUses = new ArrayList<>();
        for (int i = 0; i < roots.size(); i++) {
            rootUses.add(cutter.collectUses(roots.get(i), operatorTrees.get(i), null));
        }
        cutter.uses.forEach(cutter::createNodes);
        return new FragmentedPlan(
                rootUses.stream().map(use -> use.node).collect(Collectors.toList()),
                cutter.nodes,
                jobRetention,
                markerInventory);
    }

    /**
     * Collects the uses of {@code rel} and its inputs. An operator that {@code operatorTree} omits,
     * such as a normalizer, is assigned to the next tree node upstream.
     *
     * @param downstreamRetraction the nearest operator of RETRACT_ON_EXPIRY on the path to the sink
     */
    private OperatorUse collectUses(
            RelNode rel,
            OperatorTree operatorTree,
            @Nullable StreamPhysicalRetractOnExpiry downstreamRetraction) {
        StreamPhysicalRetractOnExpiry retraction =
                rel instanceof StreamPhysicalRetractOnExpiry
                        ? (StreamPhysicalRetractOnExpiry) rel
                        : downstreamRetraction;
        List<OperatorUse> inputs = new ArrayList<>();
        for (int i = 0; i < rel.getInputs().size(); i++) {
            inputs.add(
                    collectUses(
                            rel.getInput(i),
                            rel == operatorTree.getRel()
                                    ? operatorTree.getInputs().get(i)
                                    : operatorTree,
                            retraction));
        }
        Set<ScopeAssignment> assignments = settingResolver.getAssignments(rel, operatorTree);
        // A normalizer needs a key for as long as the operator that it feeds has the key's row.
        if (retraction != null
                && (rel == retraction
                        || (Nodes.hasKind(rel, OperatorKind.NORMALIZER)
                                && assignments.stream()
                                        .allMatch(assignment ->
                                                retraction
                                                        .getScope()
                                                        .equals(assignment.getScope()))))) {
            assignments =
                    Set.of(
                            ScopeAssignment.createForRetractedInput(
                                    retraction.getScope(), retraction.getRetention()));
        }
        OperatorUse use = new OperatorUse(inputs, operatorTree, assignments);
        uses.computeIfAbsent(rel, key -> new ArrayList<>()).add(use);
        return use;
    }

    private void createNodes(RelNode rel, List<OperatorUse> relUses) {
        Map<List<RelNode>, List<OperatorUse>> byInputs = new LinkedHashMap<>();
        for (OperatorUse use : relUses) {
            byInputs.computeIfAbsent(use.getInputNodes(), key -> new ArrayList<>()).add(use);
        }
        for (List<OperatorUse> equivalentUses : byInputs.values()) {
            if (Nodes.isStateful(rel)) {
                groupByRetention(equivalentUses).forEach(group -> registerNode(rel, group));
            } else {
                registerNode(rel, equivalentUses);
            }
        }
    }

    private Iterable<List<OperatorUse>> groupByRetention(List<OperatorUse> equivalentUses) {
        List<OperatorUse> inheriting =
                equivalentUses.stream()
                        .filter(use -> !use.hasOwnHint())
                        .collect(Collectors.toList());
        Retention inherited = findLongestRetention(collectAssignments(inheriting));
        Map<Retention, List<OperatorUse>> groups = new LinkedHashMap<>();
        for (OperatorUse use : equivalentUses) {
            Retention retention =
                    use.hasOwnHint() ? findLongestRetention(use.assignments) : inherited;
            groups.computeIfAbsent(retention, key -> new ArrayList<>()).add(use);
        }
        return groups.values();
    }

    private void registerNode(RelNode rel, List<OperatorUse> group) {
        Set<ScopeAssignment> assignments = collectAssignments(group);
        boolean isUndecided = group.stream().anyMatch(use -> use.undecided);
        ScopeAssignment merged =
                ScopeAssignment.mergeAssignments(assignments, isUndecided, jobRetention);

        FragmentNode node =
                new FragmentNode(
                        (FlinkPhysicalRel) rel,
                        group.get(0).getInputNodes(),
                        merged,
                        merged.getRetention(jobRetention),
                        hasHints,
                        mergeOptions(rel, assignments, merged),
                        changelogAnalyzer,
                        assignments,
                        group.stream()
                                .flatMap(use -> use.blocks.stream())
                                .distinct()
                                .collect(toList()),
                        group.get(0).operatorTree);
        if (Nodes.hasTrait(rel, OperatorKind.Trait.ACCEPTS_KEYED_HINTS)
                || (hasHints && Nodes.hasKind(rel, OperatorKind.MULTI_JOIN))) {
            restoreKeyedRetentions(node, group);
        }
        if (hasHints && Nodes.isStateful(rel) && !merged.isRetracting()) {
            applyTableSettings(node, group);
        }
        nodes.add(node);
        group.forEach(use -> use.node = node);
    }

    /**
     * Returns the merged options of a shared operator, which refreshes on read if any of its scopes
     * does. Scopes with different clocks are rejected.
     */
    private Set<Retention.Option> mergeOptions(
            RelNode rel, Set<ScopeAssignment> assignments, ScopeAssignment longest) {
        Retention retention = longest.getRetention(jobRetention);
        for (ScopeAssignment assignment : assignments) {
            Retention other = assignment.getRetention(jobRetention);
            if (Nodes.isStateful(rel) && other.hasDifferentClock(retention)) {
                throw Objects.requireNonNull(
                                (other.hasOption(Retention.Option.EVENT_TIME)
                                                ? assignment
                                                : longest)
                                        .getScope())
                        .createError(
                                String.format(
                                        "one %s serves both %s and %s, which run on different clocks",
                                        Nodes.getNodeName(rel), retention, other),
                                "Give its own SELECT a hint");
            }
            retention = retention.withOptionsIfExpiring(other.getOptions());
        }
        return retention.getOptions();
    }

    private static void restoreKeyedRetentions(FragmentNode node, List<OperatorUse> group) {
        for (OperatorUse use : group) {
            for (int input : use.droppedKeyedRetentions.keySet()) {
                node.restoreKeyedRetention(
                        input, findLongestKeyedRetention(group, input, node.getRetention()));
            }
        }
    }

    /**
     * Returns the longest retention of {@code input} in {@code group}. A use without a keyed hint
     * has {@code defaultRetention}.
     */
    private static Retention findLongestKeyedRetention(
            List<OperatorUse> group, int input, Retention defaultRetention) {
        return group.stream()
                .map(use -> use.droppedKeyedRetentions.getOrDefault(input, defaultRetention))
                .max(Retention.BY_DURATION)
                .orElseThrow();
    }

    /** Gives each input of a join the setting of the relation that it reads. */
    private void applyTableSettings(FragmentNode node, List<OperatorUse> group) {
        RelNode rel = node.getOperator();
        if (Nodes.hasCategory(rel, OperatorCategory.LOOKUP)) {
            // The only retention is that of the last input: the versioned table of a temporal join,
            // or the probe side of a lookup join.
            applyTableSetting(node, group, rel.getInputs().size() - 1, 0);
        } else if (Nodes.hasCategory(rel, OperatorCategory.JOIN)) {
            for (int input = 0; input < rel.getInputs().size(); input++) {
                if (!KeyedHints.isInputNamed(rel, input)) {
                    applyTableSetting(node, group, input, input);
                }
            }
        }
    }

    /** Applies the setting of {@code input}, unless another use in {@code group} needs longer. */
    private void applyTableSetting(
            FragmentNode node, List<OperatorUse> group, int input, int stateIndex) {
        Scope longestSetting = null;
        Retention longest = null;
        for (OperatorUse use : group) {
            Retention retention = use.droppedKeyedRetentions.get(input);
            Scope setting = null;
            if (retention == null) {
                retention = findLongestRetention(use.assignments);
                setting = settingResolver.findJoinInputSetting(use.operatorTree, input, retention);
                retention = setting == null ? retention : setting.getRetention();
            }
            if (longest == null || retention.isLongerThan(longest)) {
                longest = retention;
                longestSetting = setting;
            }
        }
        if (longestSetting != null) {
            node.applyTableSetting(stateIndex, longestSetting);
        }
    }

    private static Set<ScopeAssignment> collectAssignments(List<OperatorUse> group) {
        Set<ScopeAssignment> assignments = new LinkedHashSet<>();
        group.forEach(use -> assignments.addAll(use.assignments));
        return assignments;
    }

    private Retention findLongestRetention(Set<ScopeAssignment> assignments) {
        return ScopeAssignment.findLongest(assignments, jobRetention).getRetention(jobRetention);
    }
}
