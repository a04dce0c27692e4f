// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.fragment;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.ChangelogAnalyzer;
import io.scopedttl.planner.analysis.RetractionDeterminism;
import io.scopedttl.planner.expiry.HintedNodes;
import io.scopedttl.planner.expiry.HintedNodes.Output;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.RelNodeAccessor;
import io.scopedttl.planner.flink.StateMetadataAccessor;
import io.scopedttl.planner.scope.FromClauseItem;
import io.scopedttl.planner.scope.QueryBlock;
import io.scopedttl.planner.scope.RetentionOrigin;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeAssignment;
import io.scopedttl.planner.trace.OperatorTree;
import io.scopedttl.runtime.Retention;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.AbstractRelNode;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Union;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.FlinkPhysicalRel;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.jspecify.annotations.Nullable;

/**
 * A physical operator assigned to a fragment, which consists of the operators of one scope or of
 * those outside every scope.
 *
 * <p>Its inputs are re-registered as the nodes of their own fragments. The wrapped operator still
 * references the plan that Flink optimized, so changelog mode, upsert keys and time attributes are
 * preserved across fragment boundaries. Flink translates these nodes in its usual order, which
 * preserves operator IDs.
 */
public final class FragmentNode extends AbstractRelNode implements FlinkPhysicalRel {

    private final FlinkPhysicalRel operator;
    private final List<RelNode> inputs;
    private final ScopeAssignment assignment;
    private final Retention retention;

    /** False if the statement has no hints and is fragmented only for a report. */
    private final boolean inHintedStatement;

    private final OperatorTree operatorTree;
    private final Set<Retention.Option> options;
    private final ChangelogAnalyzer changelogAnalyzer;
    private final Set<ScopeAssignment> assignments;
    private final List<QueryBlock> blocks;
    private final Map<Integer, Retention> restoredKeyedRetentions = new HashMap<>();
    private final Map<Integer, UpstreamRetentionPropagator> extensions = new HashMap<>();
    private final Map<Integer, String> settingKeys = new HashMap<>();
    private @Nullable ExecNode<?> execNode;

    FragmentNode(
            FlinkPhysicalRel operator,
            List<RelNode> inputs,
            ScopeAssignment assignment,
            Retention retention,
            boolean inHintedStatement,
            Set<Retention.Option> options,
            ChangelogAnalyzer changelogAnalyzer,
            Set<ScopeAssignment> assignments,
            List<QueryBlock> blocks,
            OperatorTree operatorTree) {
        super(operator.getCluster(), operator.getTraitSet());
        this.operator = operator;
        this.inputs = inputs;
        this.assignment = assignment;
        this.retention = retention;
        this.inHintedStatement = inHintedStatement;
        this.operatorTree = operatorTree;
        this.options = options;
        this.changelogAnalyzer = changelogAnalyzer;
        this.assignments = assignments;
        this.blocks = blocks;
        this.rowType = operator.getRowType();
    }

    public FlinkPhysicalRel getOperator() {
        return operator;
    }

    /** Returns the scope, or null in the fragment with the job-level retention. */
    public @Nullable Scope getScope() {
        return assignment.getScope();
    }

    /** Returns the retention of this node's fragment. */
    public Retention getRetention() {
        return retention;
    }

    /** Returns the marked FROM clause item of each input, by input index. */
    public Map<Integer, FromClauseItem> getFromClauseInputs() {
        return operatorTree.getRel() == operator ? operatorTree.getFromClauseItems() : Map.of();
    }

    /** Returns the assignment that results from merging {@link #getAssignments}. */
    public ScopeAssignment getAssignment() {
        return assignment;
    }

    /** Returns the scope assignments of all uses of this operator. */
    public Set<ScopeAssignment> getAssignments() {
        return assignments;
    }

    /** Returns the marked query blocks from which this operator is derived. */
    public List<QueryBlock> getBlocks() {
        return blocks;
    }

    /** Sets the retention of {@code input} from a keyed hint that the optimizer dropped. */
    void restoreKeyedRetention(int input, Retention retention) {
        restoredKeyedRetentions.put(input, retention);
    }

    /** Sets the retention of {@code input} from a table-ttl setting, which acts as a keyed hint. */
    void applyTableSetting(int input, Scope setting) {
        restoreKeyedRetention(input, setting.getRetention());
        settingKeys.put(input, Objects.requireNonNull(setting.getSettingKey()));
    }

    /**
     * Returns the key of the setting that sets or extends the retention of {@code input}, or null.
     */
    public @Nullable String findSettingKey(int input) {
        UpstreamRetentionPropagator propagator = extensions.get(input);
        return propagator == null ? settingKeys.get(input) : propagator.getSettingKey();
    }

    /**
     * Returns the retention of each stateful input. This method and the following ones translate
     * the node if necessary.
     */
    public List<Retention> getInputRetentions() {
        return HintedNodes.getRetentions(translateToExecNode(), retention);
    }

    public RetentionOrigin getRetentionOrigin(int input) {
        if (assignment.isRetracting()) {
            return RetentionOrigin.RETRACTING_SCOPE;
        }
        UpstreamRetentionPropagator propagator = extensions.get(input);
        if (propagator != null) {
            return propagator.getCause();
        }
        if (restoredKeyedRetentions.containsKey(input)) {
            return RetentionOrigin.KEYED_HINT;
        }
        return KeyedHints.getRetentionOrigin(
                operator, input, getInputRetentions().get(input), assignment);
    }

    void extendRetention(int input, Retention retention, UpstreamRetentionPropagator propagator) {
        StateMetadataAccessor.setTtl(translateToExecNode(), input, retention.getTtl());
        extensions.put(input, propagator);
    }

    public Optional<UpstreamRetentionPropagator> findExtension(int input) {
        return Optional.ofNullable(extensions.get(input));
    }

    /**
     * Returns true if the exec node has the given {@code kind}. The exec node is used because a
     * physical rank can translate to a deduplication.
     */
    boolean hasKind(OperatorKind kind) {
        return Nodes.hasKind(translateToExecNode(), kind);
    }

    public ChangelogAnalyzer.UpdateKind getUpdateKind() {
        return changelogAnalyzer.getUpdateKind(operator);
    }

    boolean emitsUpdates() {
        return changelogAnalyzer.emitsUpdates(operator);
    }

    FragmentNode getInputNode(int index) {
        return (FragmentNode) inputs.get(index);
    }

    List<FragmentNode> getInputNodes() {
        return inputs.stream().map(FragmentNode.class::cast).collect(toList());
    }

    public boolean isStateful() {
        return Nodes.isStateful(operator);
    }

    @Override
    public List<RelNode> getInputs() {
        return inputs;
    }

    @Override
    public ExecNode<?> translateToExecNode() {
        if (execNode == null) {
            Scope scope = getScope();
            execNode =
                    isStateful() && scope != null
                            ? translateInScope()
                            : operator.translateToExecNode();
            for (Map.Entry<Integer, Retention> entry : restoredKeyedRetentions.entrySet()) {
                StateMetadataAccessor.setTtl(execNode, entry.getKey(), entry.getValue().getTtl());
            }
            if (operator instanceof Union && inHintedStatement) {
                HintedNodes.setRetractingInputs(
                        execNode,
                        IntStream.range(0, getInputs().size())
                                .filter(input -> getInputNode(input).emitsUpdates())
                                .boxed()
                                .collect(Collectors.toList()));
            }
            if (isStateful() && inHintedStatement) {
                boolean expiresByHint = scope != null && !retention.isNever();
                HintedNodes.markNode(
                        execNode,
                        ChangelogAnalyzer.isPlannedInsertOnly(operator)
                                ? Output.APPENDING
                                : Output.UPDATING,
                        expiresByHint,
                        ShortcutUtils.unwrapTableConfig(operator));
                HintedNodes.setSource(
                        execNode, scope == null ? "table.exec.state.ttl" : scope.toString());
                applyOptions(execNode);
                if (assignment.isRetracting()) {
                    HintedNodes.markRetractingScope(execNode);
                }
                if (Nodes.hasCategory(operator, OperatorCategory.JOIN)) {
                    markRetractingInputs(execNode);
                }
            }
        }
        return execNode;
    }

    private void markRetractingInputs(ExecNode<?> join) {
        List<Integer> inputs = changelogAnalyzer.findRetractingInputs(operator);
        HintedNodes.setRetractingInputs(join, inputs);
        for (int input : inputs) {
            HintedNodes.setInexactColumns(
                    join, input, RetractionDeterminism.findInexactColumns(operator, input));
        }
    }

    /**
     * Sets the retention options on {@code node}. They also apply to inputs named in a keyed hint,
     * because an operator has a single clock.
     */
    private void applyOptions(ExecNode<?> node) {
        if (!options.isEmpty()
                && !RelNodeAccessor.isBoundedRangeWindow(operator)
                && !HintedNodes.getRetentions(node, retention).stream()
                        .allMatch(Retention::isNever)) {
            RetentionOptionValidator.validateOptions(this, options);
            HintedNodes.setOptions(node, options);
        }
    }

    private ExecNode<?> translateInScope() {
        ExecNode<?> node =
                StateMetadataAccessor.runWithRetention(
                        retention,
                        ShortcutUtils.unwrapTableConfig(operator),
                        operator::translateToExecNode);
        if (Nodes.getTtlLocation(node) == OperatorKind.TtlLocation.CONFIGURATION) {
            StateMetadataAccessor.setTtl(node, 0, retention.getTtl());
        } else if (Nodes.hasKind(node, OperatorKind.MULTI_JOIN)) {
            StateMetadataAccessor.fillUnnamedInputs(operator, node, retention.getTtl());
        }
        return node;
    }
}
