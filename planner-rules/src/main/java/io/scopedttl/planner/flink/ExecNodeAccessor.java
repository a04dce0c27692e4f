// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.flink;

import static java.util.Collections.singletonList;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.release.FlinkCapability;
import io.scopedttl.runtime.flink.ReflectionAccess;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexNode;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.common.CommonExecSink;
import org.apache.flink.table.planner.plan.nodes.exec.spec.DynamicTableSinkSpec;
import org.apache.flink.table.planner.plan.nodes.exec.spec.JoinSpec;
import org.apache.flink.table.planner.plan.nodes.exec.spec.OverSpec;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecDropUpdateBefore;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecMiniBatchAssigner;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecWatermarkAssigner;
import org.apache.flink.table.planner.plan.trait.MiniBatchInterval;
import org.apache.flink.table.planner.plan.utils.RankProcessStrategy;
import org.apache.flink.table.runtime.operators.join.FlinkJoinType;
import org.apache.flink.types.RowKind;

/** Reads the fields of Flink's exec nodes that have no accessor. */
public final class ExecNodeAccessor {
    private static final String UPDATE_BEFORE_FIELD = "generateUpdateBefore";

    private static final String CONFLICT_STRATEGY_FIELD = "conflictStrategy";
    private static final String MATERIALIZE_STRATEGY_FIELD = "upsertMaterializeStrategy";

    /**
     * Maps each node that processes rows independently to the fields that contain its expressions.
     */
    private static final Map<String, List<String>> EXPRESSION_FIELDS_BY_NODE =
            Map.ofEntries(
                    Map.entry("AsyncCalc", List.of("projection")),
                    Map.entry("AsyncCorrelate", List.of("invocation")),
                    Map.entry("Calc", List.of("projection", "condition")),
                    Map.entry("Correlate", List.of("invocation", "condition")),
                    Map.entry("DropUpdateBefore", List.of()),
                    Map.entry("Exchange", List.of()),
                    Map.entry("Expand", List.of()),
                    Map.entry("LegacySink", List.of()),
                    Map.entry("MiniBatchAssigner", List.of()),
                    Map.entry("PythonCalc", List.of("projection")),
                    Map.entry("PythonCorrelate", List.of("invocation")),
                    Map.entry("Union", List.of()),
                    Map.entry("WatermarkAssigner", List.of()));

    private ExecNodeAccessor() {}

    /**
     * Returns the expressions of {@code node}, or empty unless it is known to process rows
     * independently.
     */
    public static Optional<List<RexNode>> findRowExpressions(ExecNode<?> node) {
        return Optional.ofNullable(EXPRESSION_FIELDS_BY_NODE.get(Nodes.getNodeName(node)))
                .map(fields -> readExpressions(node, fields));
    }

    /** Returns the conditions of a join or multi-join, in addition to key equality. */
    public static List<RexNode> getJoinConditions(ExecNode<?> join) {
        return Nodes.hasKind(join, OperatorKind.MULTI_JOIN)
                ? readExpressions(join, List.of("joinConditions", "multiJoinCondition"))
                : getJoinSpec(join).getNonEquiCondition().map(List::of).orElse(List.of());
    }

    private static List<RexNode> readExpressions(ExecNode<?> node, List<String> fields) {
        List<RexNode> expressions = new ArrayList<>();
        for (String field : fields) {
            Object value = ReflectionAccess.readNullableField(node, field);
            for (Object element : value instanceof List ? (List<?>) value : singletonList(value)) {
                if (element != null) {
                    expressions.add((RexNode) element);
                }
            }
        }
        return expressions;
    }

    /**
     * Returns, for each input of {@code multiJoin}, the type of its join with the preceding inputs.
     */
    public static List<FlinkJoinType> getJoinTypes(ExecNode<?> multiJoin) {
        return ReflectionAccess.readField(multiJoin, "joinTypes");
    }

    public static JoinSpec getJoinSpec(ExecNode<?> join) {
        return ReflectionAccess.readField(join, "joinSpec");
    }

    /**
     * Returns the aggregate calls of {@code node}; empty unless it is a JVM aggregate or OVER
     * window.
     */
    public static List<AggregateCall> getAggregateCalls(ExecNode<?> node, OperatorKind kind) {
        Object calls =
                kind.findAggregateCallsField()
                        .map(field -> ReflectionAccess.<Object>readField(node, field))
                        .orElse(new AggregateCall[0]);
        return calls instanceof OverSpec
                ? ((OverSpec) calls).getGroups().get(0).getAggCalls()
                : List.of((AggregateCall[]) calls);
    }

    public static int getGroupingKeyCount(ExecNode<?> aggregate) {
        return getGroupingColumns(aggregate).length;
    }

    /** Returns the input columns that make up the key of {@code aggregate}. */
    public static int[] getGroupingColumns(ExecNode<?> aggregate) {
        return ReflectionAccess.readField(
                aggregate,
                Nodes.hasKind(aggregate, OperatorKind.INCREMENTAL_AGGREGATE)
                        ? "partialAggGrouping"
                        : "grouping");
    }

    public static boolean hasRetractingInput(ExecNode<?> aggregate) {
        return ReflectionAccess.<Boolean>readField(aggregate, "needRetraction");
    }

    public static boolean isOrderedByRowtime(ExecNode<?> deduplication) {
        return ReflectionAccess.<Boolean>readField(deduplication, "isRowtime");
    }

    /**
     * Returns true if {@code lookupJoin} ignores its TTL. Before Flink 2.2, a lookup join that can
     * match several rows creates its state before setting the TTL (fixed by apache/flink pull
     * request 26970, without a ticket).
     */
    public static boolean isTtlIgnored(ExecNode<?> lookupJoin) {
        return !FlinkCapability.LOOKUP_JOIN_LIST_STATE_TTL.isAvailable()
                && !ReflectionAccess.<Boolean>readField(lookupJoin, "lookupKeyContainsPrimaryKey");
    }

    public static RankProcessStrategy getRankStrategy(ExecNode<?> topN) {
        return ReflectionAccess.readField(topN, "rankStrategy");
    }

    /**
     * Returns true if the table of the translated {@code sink} has a primary key or takes no
     * UPDATE_BEFORE, unless its materializer matches retractions by the entire row.
     */
    public static boolean deletesByUpsertKey(ExecNode<?> sink) {
        if (hasUpsertMaterializer(sink)
                && ArrayUtils.isEmpty(
                        ReflectionAccess.<int[]>readNullableField(sink, "inputUpsertKey"))) {
            return false;
        }
        DynamicTableSinkSpec spec = ((CommonExecSink) sink).getTableSinkSpec();
        return spec.getContextResolvedTable().getResolvedSchema().getPrimaryKey().isPresent()
                || !ReflectionAccess.<DynamicTableSink>readField(spec, "tableSink")
                        .getChangelogMode(ReflectionAccess.readField(sink, "inputChangelogMode"))
                        .contains(RowKind.UPDATE_BEFORE);
    }

    public static boolean hasUpsertMaterializer(ExecNode<?> sink) {
        return ReflectionAccess.<Boolean>readField(sink, "upsertMaterialize");
    }

    /**
     * Returns true if {@code node} emits updates without UPDATE_BEFORE, or empty if that depends on
     * its inputs.
     */
    public static Optional<Boolean> isUpdateBeforeOmitted(ExecNode<?> node) {
        if (Nodes.hasTrait(node, OperatorKind.Trait.CAN_OMIT_UPDATE_BEFORE)) {
            return Optional.of(!ReflectionAccess.<Boolean>readField(node, UPDATE_BEFORE_FIELD));
        }
        return node instanceof StreamExecDropUpdateBefore ? Optional.of(true) : Optional.empty();
    }

    /**
     * Returns the name of the materializer strategy of {@code sink} if that strategy disables the
     * TTL.
     */
    public static Optional<String> findMaterializerWithoutTtl(ExecNode<?> sink) {
        Enum<?> strategy =
                FlinkCapability.SINK_MATERIALIZE_STRATEGY.isAvailable()
                        ? ReflectionAccess.readNullableField(sink, MATERIALIZE_STRATEGY_FIELD)
                        : null;
        Object conflictStrategy =
                FlinkCapability.SINK_CONFLICT_STRATEGY.isAvailable()
                        ? ReflectionAccess.readNullableField(sink, CONFLICT_STRATEGY_FIELD)
                        : null;
        // DO ERROR and DO NOTHING use a separate materializer.
        boolean deduplicates =
                conflictStrategy == null
                        || ReflectionAccess.<Enum<?>>invokeMethod(conflictStrategy, "getBehavior")
                                .name()
                                .equals("DEDUPLICATE");
        return Optional.ofNullable(strategy)
                .map(Enum::name)
                .filter(name -> deduplicates && !name.equals("LEGACY"));
    }

    public static int getRowtimeFieldIndex(StreamExecWatermarkAssigner assigner) {
        return ReflectionAccess.<Integer>readField(assigner, "rowtimeFieldIndex");
    }

    public static MiniBatchInterval getMiniBatchInterval(StreamExecMiniBatchAssigner assigner) {
        return ReflectionAccess.readField(assigner, "miniBatchInterval");
    }
}
