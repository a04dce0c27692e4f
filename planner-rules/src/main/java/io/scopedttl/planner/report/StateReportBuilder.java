// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.report;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.analysis.ChangelogAnalyzer;
import io.scopedttl.planner.analysis.JoinInputs;
import io.scopedttl.planner.analysis.UniqueKeys;
import io.scopedttl.planner.expiry.HintedNodes;
import io.scopedttl.planner.flink.Accumulators;
import io.scopedttl.planner.flink.ExecNodeAccessor;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.RelNodeAccessor;
import io.scopedttl.planner.flink.Transformations;
import io.scopedttl.planner.fragment.FragmentNode;
import io.scopedttl.planner.fragment.JoinUpsertAnalyzer;
import io.scopedttl.planner.fragment.RetentionOptionValidator;
import io.scopedttl.report.FromItem;
import io.scopedttl.report.State;
import io.scopedttl.report.State.Trait;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.ScopedTtlOptions;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.type.RelDataTypeField;
import org.apache.calcite.sql.type.SqlTypeName;
import org.apache.calcite.util.ImmutableBitSet;
import org.apache.flink.table.catalog.UniqueConstraint;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.utils.RankProcessStrategy;
import org.apache.flink.table.planner.utils.ShortcutUtils;
import org.apache.flink.table.types.logical.LogicalType;

/** Builds the report entries for the state that a physical operator stores for each input. */
final class StateReportBuilder {
    private final FragmentNode node;
    private final RelNode rel;
    private final ExecNode<?> execNode;
    private final OperatorCategory category;
    private final ColumnNameResolver nameResolver = new ColumnNameResolver();

    private StateReportBuilder(FragmentNode node, OperatorCategory category) {
        this.node = node;
        this.rel = node.getOperator();
        this.execNode = node.translateToExecNode();
        this.category = category;
    }

    static List<State> buildStates(
            FragmentNode node,
            OperatorCategory category,
            Map<FragmentNode, Integer> ids,
            SourceTraitAnalyzer sourceAnalyzer,
            Map<Integer, FromItem> items,
            UnaryOperator<String> redactor) {
        if (!node.isStateful() || category == OperatorCategory.CLEANS_UP_BY_TIME) {
            return List.of();
        }
        StateReportBuilder builder = new StateReportBuilder(node, category);
        List<State> states = new ArrayList<>();
        for (Retention retention : node.getInputRetentions()) {
            int input = Math.min(states.size(), node.getInputs().size() - 1);
            Set<Trait> traits = EnumSet.noneOf(Trait.class);
            traits.addAll(builder.getJoinTraits(input));
            traits.addAll(sourceAnalyzer.getTraits(node, input));
            if (builder.isBounded()) {
                traits.add(Trait.BOUNDED);
            }
            if (!hasRuntime(node)) {
                traits.add(Trait.STOCK_EXPIRY);
            }
            if (RetentionOptionValidator.isSupported(Retention.Option.EVENT_TIME, node)) {
                traits.add(Trait.CAN_USE_EVENT_TIME);
            }
            if (ChangelogAnalyzer.isUndeclaredUpdateSource(node.getOperator())) {
                traits.add(Trait.UNDECLARED_UPDATES);
            }
            if (category == OperatorCategory.DEDUPLICATION
                    && ExecNodeAccessor.isOrderedByRowtime(builder.execNode)) {
                traits.add(Trait.ORDERED_BY_ROW_TIME);
            }
            boolean ignored = !retention.isNever() && builder.isRetentionIgnored();
            states.add(
                    new State(
                            builder.getKeyNames(input, redactor),
                            ignored ? Retention.NEVER : retention,
                            ignored
                                    ? State.Origin.IGNORED
                                    : OriginMapper.toStateOrigin(node.getRetentionOrigin(input)),
                            List.copyOf(traits),
                            node.findExtension(input)
                                    .map(propagator -> ids.get(propagator.getJoin()))
                                    .orElse(null),
                            items.get(input),
                            node.findSettingKey(states.size())));
        }
        return states;
    }

    private boolean isRetentionIgnored() {
        if (category == OperatorCategory.SINK) {
            return ExecNodeAccessor.findMaterializerWithoutTtl(execNode).isPresent();
        }
        if (Nodes.hasKind(execNode, OperatorKind.LOOKUP_JOIN)) {
            return ExecNodeAccessor.isTtlIgnored(execNode) && !hasRuntime(node);
        }
        // Only a statement without hints uses asynchronous state, and it reaches this code only for
        // a report.
        return !HintedNodes.isMarked(execNode)
                && HintedNodes.isTtlIgnoredByAsyncState(ShortcutUtils.unwrapTableConfig(node))
                && Transformations.getTransformations(execNode).stream()
                        .anyMatch(Transformations::hasAsynchronousState);
    }

    static boolean hasRuntime(FragmentNode node) {
        return HintedNodes.isMarked(node.translateToExecNode())
                && ShortcutUtils.unwrapTableConfig(node).get(ScopedTtlOptions.RUNTIME_ENABLED);
    }

    private List<String> getKeyNames(int input, UnaryOperator<String> redactor) {
        if (rel instanceof Sink) {
            return ((Sink) rel)
                    .contextResolvedTable()
                    .getResolvedSchema()
                    .getPrimaryKey()
                    .map(UniqueConstraint::getColumns)
                    .orElse(List.of());
        }
        return Nodes.getDistributionKeys(rel.getInput(input)).stream()
                .map(column -> nameResolver.getColumn(rel.getInput(input), column))
                // Redact only expressions, which can contain literals. A column with a
                // password-like name is not redacted.
                .map(name -> name.contains("'") ? redactor.apply(name) : name)
                .collect(toList());
    }

    static List<RelDataTypeField> getKeyFields(RelNode input) {
        return Nodes.getDistributionKeys(input).stream()
                .map(input.getRowType().getFieldList()::get)
                .collect(toList());
    }

    private List<Trait> getJoinTraits(int input) {
        List<Trait> traits = new ArrayList<>();
        if (Nodes.hasKind(execNode, OperatorKind.TEMPORAL_JOIN)
                && JoinUpsertAnalyzer.isUpsertOnly(node, 1)) {
            traits.add(Trait.ONLY_REPLACED);
        }
        if (category != OperatorCategory.JOIN) {
            return traits;
        }
        RelNode side = rel.getInput(input);
        Set<ImmutableBitSet> keys = UniqueKeys.getUpsertKeys(side);
        if (!keys.isEmpty()) {
            traits.add(Trait.UNIQUE_KEY);
            if (keys.stream()
                    .anyMatch(ImmutableBitSet.of(Nodes.getDistributionKeys(side))::contains)) {
                traits.add(Trait.ONE_ROW_PER_KEY);
            }
        }
        if (JoinUpsertAnalyzer.isUpsertOnly(node, input)) {
            traits.add(Trait.ONLY_REPLACED);
        }
        if (JoinInputs.isOuterInput(execNode, input)) {
            traits.add(Trait.OUTER_SIDE);
        }
        return traits;
    }

    /**
     * Returns true if both the key cardinality and the number of values per key are small. A
     * process table function is treated as bounded, because it manages its own state.
     */
    private boolean isBounded() {

        if (category == OperatorCategory.JOIN
                || category == OperatorCategory.SINK
                || category == OperatorCategory.LOOKUP) {
            return false;
        }
        if (Nodes.hasTrait(execNode, OperatorKind.Trait.HAS_USER_MANAGED_STATE)) {
            return true;
        }
        boolean hasLowCardinalityKey =
                getKeyFields(rel.getInput(0)).stream()
                        .map(field -> field.getType().getSqlTypeName())
                        .allMatch(
                                type -> type == SqlTypeName.BOOLEAN || type == SqlTypeName.TINYINT);
        return hasLowCardinalityKey && !hasUnboundedValues();
    }

    private boolean hasUnboundedValues() {
        if (category == OperatorCategory.TOP_N) {
            return !(ExecNodeAccessor.getRankStrategy(execNode)
                    instanceof RankProcessStrategy.AppendFastStrategy);
        }
        if (category == OperatorCategory.OVER) {
            return RelNodeAccessor.getWindowFrame(rel).aggCalls.stream()
                    .anyMatch(call -> call.distinct);
        }
        List<LogicalType> accumulators = Accumulators.getAccumulatorTypes(rel);
        return accumulators == null
                ? category != OperatorCategory.DEDUPLICATION
                        && category != OperatorCategory.NORMALIZER
                : accumulators.stream().anyMatch(Accumulators::canGrowUnbounded);
    }
}
