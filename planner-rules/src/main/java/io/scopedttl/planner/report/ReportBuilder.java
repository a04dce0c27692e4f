// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.expiry.HintedNodes;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.Tables;
import io.scopedttl.planner.fragment.FragmentNode;
import io.scopedttl.planner.fragment.FragmentedPlan;
import io.scopedttl.planner.fragment.WatermarkAnalyzer;
import io.scopedttl.planner.scope.FromClauseItem;
import io.scopedttl.planner.scope.QueryBlock;
import io.scopedttl.planner.scope.RetentionOrigin;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.position.SourcePosition;
import io.scopedttl.release.SupportedFlinkVersions;
import io.scopedttl.report.Finding;
import io.scopedttl.report.Fragment;
import io.scopedttl.report.FromItem;
import io.scopedttl.report.HintSite;
import io.scopedttl.report.Job;
import io.scopedttl.report.Operator;
import io.scopedttl.report.Report;
import io.scopedttl.report.State;
import io.scopedttl.report.Suppression;
import io.scopedttl.report.check.CheckRunner;
import io.scopedttl.report.check.IgnoredFindings;
import io.scopedttl.report.check.IgnoredKeyedHintCheck;
import io.scopedttl.runtime.Retention;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Join;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.api.config.ExecutionConfigOptions;
import org.jspecify.annotations.Nullable;

/** Builds the report of a fragmented plan. */
final class ReportBuilder {
    private final FragmentedPlan plan;
    private final UnaryOperator<SourcePosition> positionMapper;
    private final UnaryOperator<String> redactor;
    private final OperatorSignatureBuilder signatureBuilder;

    private final List<Operator> operators = new ArrayList<>();

    /**
     * The IDs of the reported nodes. They are assigned in advance, because an extended state
     * references a downstream join.
     */
    private final Map<FragmentNode, Integer> ids = new HashMap<>();

    /**
     * The scope of each fragment, by fragment ID; null for the fragment with the job-level
     * retention.
     */
    private final List<@Nullable Scope> fragmentScopes = new ArrayList<>();

    /** Maps each node to the reported operator whose rows it outputs, which can be its own. */
    private final Map<RelNode, Operator> outputOperators = new HashMap<>();

    private final SourceTraitAnalyzer sourceAnalyzer;

    /** Maps each applied keyed hint duration to the query blocks of the operators that have it. */
    private final Map<Duration, Set<QueryBlock>> blocksByKeyedTtl = new HashMap<>();

    private ReportBuilder(
            FragmentedPlan plan,
            UnaryOperator<SourcePosition> positionMapper,
            UnaryOperator<String> redactor,
            OperatorSignatureBuilder signatureBuilder) {
        this.plan = plan;
        this.positionMapper = positionMapper;
        this.redactor = redactor;
        this.sourceAnalyzer = new SourceTraitAnalyzer(plan.getNodes());
        this.signatureBuilder = signatureBuilder;
        plan.getNodes().stream()
                .filter(node -> OperatorClassifier.classifyNode(node) != null)
                .forEach(node -> ids.put(node, ids.size()));
    }

    static Report buildReport(
            FragmentedPlan plan,
            UnaryOperator<SourcePosition> positionMapper,
            UnaryOperator<String> redactor,
            OperatorSignatureBuilder signatureBuilder,
            ReadableConfig sessionConfig) {
        ReportBuilder builder = new ReportBuilder(plan, positionMapper, redactor, signatureBuilder);
        plan.getNodes().stream()
                .filter(FragmentNode::isStateful)
                .forEach(node -> builder.getOrAssignFragmentId(node.getScope()));
        plan.getMarkerInventory().getScopes().forEach(builder::getOrAssignFragmentId);
        plan.getNodes().forEach(builder::addOperator);
        boolean jobHasSetting =
                sessionConfig.getOptional(ExecutionConfigOptions.IDLE_STATE_RETENTION).isPresent();
        IgnoredFindings ignored = new IgnoredFindings(sessionConfig);
        Job job =
                new Job(
                                positionMapper.apply(SourcePosition.UNKNOWN),
                                false,
                                builder.fragmentScopes.stream()
                                        .map(fragment ->
                                                builder.buildFragment(fragment, jobHasSetting))
                                        .collect(toList()),
                                builder.operators,
                                SupportedFlinkVersions.getCurrentVersion(),
                                HintedNodes.getBackendName(sessionConfig),
                                ignored.getChecks().isEmpty()
                                        ? null
                                        : List.of(Suppression.createJobWide(ignored.getChecks())),
                                ConnectorTables.getSinkStates(plan.getNodes()))
                        .withDataFlow(DataFlowBuilder.buildDataFlow(builder.ids));
        List<Finding> findings = new ArrayList<>(CheckRunner.checkJob(job));
        plan.getMarkerInventory()
                .getBlocks()
                .forEach(block -> builder.checkKeyedHints(block, findings));

        findings.addAll(ignored.createUnknownCodeFindings(job.getPosition()));
        findings.removeIf(job::isSuppressed);
        return new Report(List.of(job), findings, List.of()).mergeFindings();
    }

    private int getOrAssignFragmentId(@Nullable Scope scope) {
        if (!fragmentScopes.contains(scope)) {
            fragmentScopes.add(scope);
        }
        return fragmentScopes.indexOf(scope);
    }

    private void addOperator(FragmentNode node) {
        OperatorCategory category = OperatorClassifier.classifyNode(node);
        List<Operator> inputOperators =
                node.getInputs().stream().map(outputOperators::get).collect(toList());
        if (category == null) {
            outputOperators.put(node, inputOperators.get(0));
            return;
        }
        Map<Integer, FromItem> items = getFromItems(node, category);
        List<State> states =
                StateReportBuilder.buildStates(
                        node, category, ids, sourceAnalyzer, items, redactor);
        for (int input = 0; input < states.size(); input++) {
            if (node.getRetentionOrigin(input) == RetentionOrigin.KEYED_HINT
                    && node.findSettingKey(input) == null) {
                blocksByKeyedTtl
                        .computeIfAbsent(
                                node.getInputRetentions().get(input).getTtl(),
                                ttl -> new HashSet<>())
                        .addAll(node.getBlocks());
            }
        }
        boolean inheritsOutputMode =
                category == OperatorCategory.SINK || category == OperatorCategory.PARTIAL_AGGREGATE;
        Operator operator =
                new Operator(
                        operators.size(),
                        Nodes.getNodeName(node.translateToExecNode()),
                        category,
                        Tables.findTableName(node.getOperator()),
                        getOperatorPosition(node, items),
                        inputOperators.stream().map(Operator::getId).collect(toList()),
                        inheritsOutputMode
                                ? inputOperators.get(0).getOutputMode()
                                : OperatorClassifier.getOutputMode(node),
                        WatermarkAnalyzer.findSourceWithoutWatermarks(node).isEmpty(),
                        getOrAssignFragmentId(node.getScope()),
                        OriginMapper.toAssignmentReason(node.getAssignment()),
                        node.getAssignments().stream()
                                .map(assignment -> getOrAssignFragmentId(assignment.getScope()))
                                .distinct()
                                .sorted()
                                .collect(toList()),
                        states,
                        signatureBuilder.buildSignature(node, category),
                        states.isEmpty() ? List.of() : createHintSites(node));
        operators.add(operator);
        outputOperators.put(node, operator);
    }

    /**
     * Returns the FROM item of each input of a join, a lookup, or an aggregate with a keyed hint.
     */
    private Map<Integer, FromItem> getFromItems(FragmentNode node, OperatorCategory category) {
        RelNode rel = node.getOperator();
        boolean isSemiOrAntiJoin =
                rel instanceof Join && !((Join) rel).getJoinType().projectsRight();
        boolean supportsKeyedHint =
                Nodes.hasKind(rel, OperatorKind.MULTI_JOIN)
                        || (Nodes.hasTrait(rel, OperatorKind.Trait.ACCEPTS_KEYED_HINTS)
                                && !isSemiOrAntiJoin);
        Map<Integer, FromItem> items = new HashMap<>();
        if (category == OperatorCategory.JOIN
                || category == OperatorCategory.LOOKUP
                || (supportsKeyedHint
                        && node.getRetentionOrigin(0) == RetentionOrigin.KEYED_HINT)) {
            node.getFromClauseInputs()
                    .forEach((input, fromInput) ->
                            items.put(input, createFromItem(fromInput, supportsKeyedHint)));
        }
        return items;
    }

    private FromItem createFromItem(FromClauseItem item, boolean supportsKeyedHint) {
        return new FromItem(
                positionMapper.apply(item.relation.getPosition()),
                supportsKeyedHint ? item.relation.getAlias() : null,
                createHintSite(item.enclosingBlock));
    }

    /**
     * Returns the source position of an operator. A query block can have many joins, so a join has
     * the position of its last input.
     */
    private SourcePosition getOperatorPosition(FragmentNode node, Map<Integer, FromItem> items) {
        SourcePosition block =
                node.getBlocks().stream()
                        .findFirst()
                        .map(first -> positionMapper.apply(first.getPosition()))
                        .orElseGet(() -> getHintPosition(node.getScope()));
        return items.values().stream()
                .map(FromItem::getPosition)
                .filter(item -> node.getInputs().size() > 1)
                .max(Comparator.naturalOrder())
                .orElse(block);
    }

    private List<HintSite> createHintSites(FragmentNode node) {
        return node.getBlocks().stream().map(this::createHintSite).collect(toList());
    }

    private HintSite createHintSite(QueryBlock block) {
        SourcePosition hint = block.getHintPosition();
        return new HintSite(
                positionMapper.apply(block.getPosition()),
                hint == null ? null : positionMapper.apply(hint));
    }

    private SourcePosition getHintPosition(@Nullable Scope scope) {
        SourcePosition hint = scope == null ? null : scope.getPosition();
        return hint == null ? SourcePosition.UNKNOWN : positionMapper.apply(hint);
    }

    private Fragment buildFragment(@Nullable Scope scope, boolean jobHasSetting) {
        int id = getOrAssignFragmentId(scope);

        Set<Operator> boundaryOperators = new HashSet<>();
        plan.getRoots().stream().map(outputOperators::get).forEach(boundaryOperators::add);
        for (Operator consumer : operators) {
            if (consumer.getFragmentId() != id) {
                consumer.getInputIds()
                        .forEach(input -> boundaryOperators.add(operators.get(input)));
            }
        }
        boolean appendOnly =
                boundaryOperators.stream()
                        .filter(boundary -> boundary.getFragmentId() == id)
                        .filter(boundary -> boundary.getCategory() != OperatorCategory.SOURCE)
                        .allMatch(Operator::isAppendOnly);
        return new Fragment(
                id,
                scope == null ? plan.getJobRetention() : scope.getRetention(),
                OriginMapper.toFragmentOrigin(scope, jobHasSetting),
                getHintPosition(scope),
                appendOnly,
                scope == null ? null : scope.getSettingKey());
    }

    /**
     * Reports the keyed hints of {@code block} that apply to no operator. Flink also applies such a
     * hint to nested blocks that have none of their own.
     */
    private void checkKeyedHints(QueryBlock block, List<Finding> findings) {
        IgnoredKeyedHintCheck check = new IgnoredKeyedHintCheck();
        for (Map.Entry<Retention, SourcePosition> hint : block.getKeyedHints().entrySet()) {
            Retention retention = hint.getKey();
            if (!isKeyedHintApplied(block, retention)) {
                SourcePosition position = positionMapper.apply(hint.getValue());
                findings.add(check.createFinding(position, createHintSite(block), retention));
            }
        }
    }

    private boolean isKeyedHintApplied(QueryBlock block, Retention retention) {
        if (plan.getMarkerInventory().hasAppliedKeyedHints(block)) {
            return true;
        }
        Set<QueryBlock> appliedBlocks = blocksByKeyedTtl.get(retention.getTtl());
        if (appliedBlocks == null) {
            return false;
        }
        return appliedBlocks.isEmpty()
                || appliedBlocks.stream()
                        .anyMatch(other ->
                                other == block || !other.getKeyedHints().containsKey(retention));
    }
}
