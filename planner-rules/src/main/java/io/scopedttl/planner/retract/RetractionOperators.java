// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static java.util.stream.Collectors.toList;

import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.scope.RelChildren;
import io.scopedttl.runtime.retract.RetractionMode;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelDistribution;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rel.type.RelDataTypeFactory;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.util.ImmutableIntList;
import org.apache.calcite.util.Util;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.TableConfig;
import org.apache.flink.table.api.config.OptimizerConfigOptions;
import org.apache.flink.table.planner.plan.nodes.calcite.Expand;
import org.apache.flink.table.planner.plan.nodes.calcite.Sink;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCalc;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalDropUpdateBefore;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalExchange;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalGroupAggregateBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalLocalGroupAggregate;
import org.apache.flink.table.planner.plan.trait.FlinkRelDistribution;
import org.jspecify.annotations.Nullable;
import scala.collection.JavaConverters;

/** Replaces each {@link RetractionMarker} of an optimized plan by its operator and an exchange. */
public final class RetractionOperators {
    private static final Set<SqlKind> COMMUTATIVE_KINDS =
            Set.of(SqlKind.COUNT, SqlKind.SUM, SqlKind.SUM0, SqlKind.AVG, SqlKind.MIN, SqlKind.MAX);

    private RetractionOperators() {}

    public static RelNode replaceMarkers(RelNode plan) {
        return visitNode(plan, null, false);
    }

    /**
     * Runs {@code optimization}. If {@code roots} have a marker, Flink does not cut them at equal
     * subtrees meanwhile, which would separate a marker from its consumers.
     */
    public static <T> T runWithoutBlockReuse(
            TableConfig config, List<RelNode> roots, Supplier<T> optimization) {
        ConfigOption<Boolean> option =
                OptimizerConfigOptions.TABLE_OPTIMIZER_REUSE_OPTIMIZE_BLOCK_WITH_DIGEST_ENABLED;
        if (!config.get(option)
                || roots.stream().allMatch(root -> RetractionMarker.findIn(root).isEmpty())) {
            return optimization.get();
        }
        config.set(option, false);
        try {
            return optimization.get();
        } finally {
            config.set(option, true);
        }
    }

    /**
     * {@code consumerKey} has the columns by which the next operator partitions {@code rel}, if it
     * does. {@code isOrderRequired} is true if the next aggregate depends on the order of rows.
     */
    private static RelNode visitNode(
            RelNode rel, @Nullable List<Integer> consumerKey, boolean isOrderRequired) {
        if (!(rel instanceof RetractionMarker)) {
            boolean isInputOrderRequired =
                    rel instanceof StreamPhysicalGroupAggregateBase
                            ? dependsOnOrder((StreamPhysicalGroupAggregateBase) rel)
                            : isOrderRequired;
            List<Integer> inputKey = findInputKey(rel, consumerKey, isInputOrderRequired);
            return RelChildren.mapChildren(
                    rel, input -> visitNode(input, inputKey, isInputOrderRequired));
        }
        RetractionMarker marker = (RetractionMarker) rel;
        RelNode input = visitNode(marker.getInput(), null, false);
        RowIdentity identity = marker.identity;
        if (identity.mode == RetractionMode.APPEND) {
            // The consumer's key keeps the rows of each of its keys in order.
            identity =
                    new RowIdentity(
                            identity.mode,
                            consumerKey == null
                                    ? ImmutableIntList.identity(marker.getColumnCount())
                                    : consumerKey);
        }
        RelDataTypeFactory.Builder rowType =
                rel.getCluster()
                        .getTypeFactory()
                        .builder()
                        .addAll(marker.getRowType().getFieldList());
        rowType.addAll(Util.skip(input.getRowType().getFieldList(), marker.getColumnCount()));
        RelNode operator =
                new StreamPhysicalRetractOnExpiry(
                        marker.withInput(
                                createExchange(input, identity.columns),
                                rowType.uniquify().build(),
                                identity));
        return rowType.getFieldCount() == marker.getColumnCount()
                ? operator
                : removeHiddenColumns(operator, marker.getRowType());
    }

    private static boolean dependsOnOrder(StreamPhysicalGroupAggregateBase aggregate) {
        return JavaConverters.seqAsJavaList(aggregate.aggCalls()).stream()
                .anyMatch(call -> !COMMUTATIVE_KINDS.contains(call.getAggregation().getKind()));
    }

    /**
     * Behind a local aggregate or an Expand, the whole row spreads a hot key unless order counts.
     */
    private static @Nullable List<Integer> findInputKey(
            RelNode rel, @Nullable List<Integer> outputKey, boolean isOrderRequired) {
        if (rel instanceof Exchange) {
            return ((Exchange) rel).getDistribution().getKeys();
        } else if (rel instanceof StreamPhysicalLocalGroupAggregate && isOrderRequired) {
            return ImmutableIntList.of(((StreamPhysicalLocalGroupAggregate) rel).grouping());
        } else if (rel instanceof Expand && outputKey != null && isOrderRequired) {
            return findCommonColumns((Expand) rel, outputKey);
        } else if (rel instanceof Sink) {
            List<Integer> primaryKey = Nodes.getPrimaryKey((Sink) rel);
            return primaryKey.isEmpty() ? null : primaryKey;
        } else if (rel instanceof Calc && outputKey != null) {
            RexProgram program = ((Calc) rel).getProgram();
            return RelOptUtil.InputFinder.bits(
                            outputKey.stream()
                                    .map(column ->
                                            program.expandLocalRef(
                                                    program.getProjectList().get(column)))
                                    .collect(toList()),
                            null)
                    .asList();
        }
        return rel instanceof Union || rel instanceof StreamPhysicalDropUpdateBefore
                ? outputKey
                : null;
    }

    /** Returns the input columns that each projection of {@code expand} has in {@code key}. */
    private static List<Integer> findCommonColumns(Expand expand, List<Integer> key) {
        List<RexNode> first = expand.projects().get(0);
        return key.stream()
                .filter(column ->
                        first.get(column) instanceof RexInputRef
                                && expand.projects().stream()
                                        .allMatch(projects ->
                                                projects.get(column).equals(first.get(column))))
                .map(column -> ((RexInputRef) first.get(column)).getIndex())
                .collect(toList());
    }

    static RelNode createExchange(RelNode input, List<Integer> key) {
        RelDistribution distribution =
                key.isEmpty()
                        ? FlinkRelDistribution.SINGLETON()
                        : FlinkRelDistribution.hash(key, true);
        return new StreamPhysicalExchange(
                input.getCluster(), input.getTraitSet().replace(distribution), input, distribution);
    }

    private static RelNode removeHiddenColumns(RelNode input, RelDataType rowType) {
        RexBuilder rexBuilder = input.getCluster().getRexBuilder();
        return new StreamPhysicalCalc(
                input.getCluster(),
                input.getTraitSet(),
                input,
                RexProgram.create(
                        input.getRowType(),
                        rexBuilder.identityProjects(rowType),
                        null,
                        rowType,
                        rexBuilder),
                rowType);
    }
}
