// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.analysis;

import static java.util.stream.Collectors.toList;

import io.scopedttl.kind.OperatorCategory;
import io.scopedttl.planner.flink.Nodes;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Exchange;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.JoinRelType;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.flink.table.planner.calcite.FlinkTypeFactory;
import org.apache.flink.table.planner.plan.nodes.calcite.Rank;
import org.apache.flink.table.planner.plan.nodes.physical.common.CommonPhysicalLookupJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCorrelateBase;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalJoin;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalMiniBatchAssigner;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRank;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRel;
import org.apache.flink.table.planner.plan.schema.IntermediateRelTable;
import org.apache.flink.table.planner.plan.utils.ChangelogPlanUtils;
import org.apache.flink.table.planner.plan.utils.RankUtil;
import org.apache.flink.types.RowKind;

/** Determines which physical operators emit updates, where that can differ from Flink's plan. */
public final class ChangelogAnalyzer {
    /** Relates the updates that an operator emits to its planned changelog mode. */
    public enum UpdateKind {
        /** Planned as insert-only, and emits only inserts. */
        NONE,
        /** Planned as updating, and emits updates. */
        DECLARED,
        /**
         * Planned as updating, but emits only inserts. Flink 2.0 plans a keep-first deduplication
         * and all operators downstream of it that way (FLINK-37005), and later versions do so with
         * mini-batches.
         */
        SPURIOUS,
        /**
         * Planned as insert-only, but emits updates. See {@link
         * ChangelogAnalyzer#isUndeclaredUpdateSource}.
         */
        UNDECLARED
    }

    private final Map<RelNode, UpdateKind> cache = new IdentityHashMap<>();

    public UpdateKind getUpdateKind(RelNode rel) {
        UpdateKind kind = cache.get(rel);
        if (kind == null) {
            kind = deriveUpdateKind(rel);
            cache.put(rel, kind);
        }
        return kind;
    }

    /**
     * Returns true if {@code rel} emits updates, declared or not, or the accumulators of a partial
     * aggregate, which are updates that Flink declares as inserts.
     */
    public boolean emitsUpdates(RelNode rel) {
        if (rel instanceof Exchange) {
            return emitsUpdates(rel.getInput(0));
        }
        return Nodes.hasCategory(rel, OperatorCategory.PARTIAL_AGGREGATE)
                || getUpdateKind(rel) == UpdateKind.DECLARED
                || getUpdateKind(rel) == UpdateKind.UNDECLARED;
    }

    /** Returns the indexes of the inputs of {@code rel} that can send DELETE or UPDATE_BEFORE. */
    public List<Integer> findRetractingInputs(RelNode rel) {
        return IntStream.range(0, rel.getInputs().size())
                .filter(index -> canRetract(rel.getInput(index)))
                .boxed()
                .collect(toList());
    }

    private boolean canRetract(RelNode rel) {
        UpdateKind kind = getUpdateKind(rel);
        return kind == UpdateKind.UNDECLARED
                || (kind == UpdateKind.DECLARED
                        && ChangelogPlanUtils.getChangelogMode((StreamPhysicalRel) rel)
                                .exists(mode ->
                                        mode.contains(RowKind.DELETE)
                                                || mode.contains(RowKind.UPDATE_BEFORE)));
    }

    public static boolean isPlannedInsertOnly(RelNode rel) {
        return ChangelogPlanUtils.isInsertOnly((StreamPhysicalRel) rel);
    }

    /** Returns true if the changelog mode of {@code rel} contains {@code kind}. */
    public static boolean hasPlannedRowKind(RelNode rel, RowKind kind) {
        return ChangelogPlanUtils.getChangelogMode((StreamPhysicalRel) rel)
                .exists(mode -> mode.contains(kind));
    }

    /**
     * Returns true if {@code rel} is a rank that emits updates although it is planned as
     * insert-only. Flink 2.1 to 2.3 misclassify every Top-1 that is not ordered by a single
     * descending key as a keep-first deduplication (FLINK-40368).
     */
    public static boolean isUndeclaredUpdateSource(RelNode rel) {
        return rel instanceof StreamPhysicalRank
                && isPlannedInsertOnly(rel)
                && findSingleOrderType((Rank) rel)
                        .filter(FlinkTypeFactory::isTimeIndicatorType)
                        .isEmpty();
    }

    private UpdateKind deriveUpdateKind(RelNode rel) {
        if (rel.getTable() instanceof IntermediateRelTable) {
            return getUpdateKind(((IntermediateRelTable) rel.getTable()).relNode());
        }
        if (isPlannedInsertOnly(rel)) {
            return hasUndeclaredUpdates(rel) ? UpdateKind.UNDECLARED : UpdateKind.NONE;
        }
        boolean isSpurious =
                isInsertOnlyPreserving(rel)
                        && rel.getInputs().stream().allMatch(this::isPlannedInsertOnlyOrSpurious);
        return isSpurious ? UpdateKind.SPURIOUS : UpdateKind.DECLARED;
    }

    private boolean isPlannedInsertOnlyOrSpurious(RelNode rel) {
        return isPlannedInsertOnly(rel) || getUpdateKind(rel) == UpdateKind.SPURIOUS;
    }

    /**
     * Ignores the declared updates of an input, because an insert-only consumer does not propagate
     * them.
     */
    private boolean hasUndeclaredUpdates(RelNode rel) {
        return isUndeclaredUpdateSource(rel)
                || (!Nodes.hasTimeBoundedState(rel)
                        && rel.getInputs().stream()
                                .anyMatch(input -> getUpdateKind(input) == UpdateKind.UNDECLARED));
    }

    private static boolean isInsertOnlyPreserving(RelNode rel) {
        return rel instanceof Calc
                || rel instanceof Exchange
                || rel instanceof Union
                || rel instanceof StreamPhysicalCorrelateBase
                || rel instanceof StreamPhysicalMiniBatchAssigner
                || rel instanceof CommonPhysicalLookupJoin
                || (rel instanceof StreamPhysicalJoin
                        && ((Join) rel).getJoinType() == JoinRelType.INNER)
                || (rel instanceof StreamPhysicalRank && isKeepFirstDeduplication((Rank) rel));
    }

    private static boolean isKeepFirstDeduplication(Rank rank) {
        return findSingleOrderType(rank)
                        .filter(FlinkTypeFactory::isProctimeIndicatorType)
                        .isPresent()
                && !rank.orderKey().getFieldCollations().get(0).getDirection().isDescending()
                && RankUtil.isTop1(rank.rankRange());
    }

    /** Returns the type of the sort column, or empty unless {@code rank} has exactly one. */
    private static Optional<RelDataType> findSingleOrderType(Rank rank) {
        List<Integer> order = rank.orderKey().getKeys();
        return order.size() == 1
                ? Optional.of(Nodes.getColumnType(rank.getInput(), order.get(0)))
                : Optional.empty();
    }
}
