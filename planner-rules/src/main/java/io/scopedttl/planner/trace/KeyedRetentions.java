// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.RelNodeAccessor;
import io.scopedttl.runtime.Retention;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.Join;
import org.apache.flink.table.planner.hint.StateTtlHint;

/**
 * Finds the keyed hints that the optimizer has dropped. A rule that rebuilds a join, such as the
 * one that pushes an aggregate below it, does not copy its hints.
 */
public final class KeyedRetentions {
    private KeyedRetentions() {}

    /**
     * Records the TTLs of keyed hints on the nodes of {@code queries}. {@code unmarkedQueries} are
     * the same queries without markers.
     */
    public static void recordKeyedHints(List<OperatorTree> queries, List<RelNode> unmarkedQueries) {
        if (queries.stream()
                .flatMap(query -> query.getNodes().stream())
                .noneMatch(node -> hasKeyedHint(node.rel))) {
            return;
        }
        List<RelNode> resolved = RelNodeAccessor.resolveHints(unmarkedQueries);
        for (int i = 0; i < queries.size(); i++) {
            OperatorTree resolvedTree = OperatorTreeBuilder.buildTree(resolved.get(i));
            queries.get(i).visitPairwise(resolvedTree, KeyedRetentions::recordKeyedTtls);
        }
    }

    private static void recordKeyedTtls(OperatorTree originalNode, OperatorTree resolvedNode) {
        originalNode.keyedTtlMillis = getKeyedTtlMillis(resolvedNode.rel);
    }

    private static boolean hasKeyedHint(RelNode rel) {
        return !RelNodeAccessor.getKeyedHints(rel).isEmpty();
    }

    private static Map<Integer, Long> getKeyedTtlMillis(RelNode rel) {
        if (rel instanceof Join) {
            return StateTtlHint.getStateTtlFromHintOnBiRel(((Join) rel).getHints());
        }
        Long millis =
                rel instanceof Aggregate
                        ? StateTtlHint.getStateTtlFromHintOnSingleRel(((Aggregate) rel).getHints())
                        : null;
        return millis == null ? Map.of() : Map.of(0, millis);
    }

    /**
     * Returns, by input index, the keyed retentions that the single origin of {@code physical} had
     * and the optimizer dropped. Flink 2.1 drops those of all joins in a multi-join (FLINK-37936).
     */
    public static Map<Integer, Retention> findDroppedRetentions(OperatorTree physical) {
        boolean isMultiJoin = Nodes.hasKind(physical.rel, OperatorKind.MULTI_JOIN);
        Map<Integer, Retention> droppedRetentions = new HashMap<>();
        if (hasKeyedHint(physical.rel) || (!isMultiJoin && physical.origins.size() != 1)) {
            return droppedRetentions;
        }
        for (OperatorTree origin : physical.origins) {
            if (isMultiJoin || origin.kind == physical.kind) {
                origin.keyedTtlMillis.forEach((index, millis) ->
                        mergeRetention(
                                physical, origin.inputs.get(index), millis, droppedRetentions));
            }
        }
        return droppedRetentions;
    }

    /**
     * Merges {@code ttlMillis} into {@code retentions} for each input of {@code physical} that is
     * derived from {@code originInput}.
     */
    private static void mergeRetention(
            OperatorTree physical,
            OperatorTree originInput,
            long ttlMillis,
            Map<Integer, Retention> retentions) {
        for (int input = 0; input < physical.inputs.size(); input++) {
            if (physical.inputs.get(input).isDerivedFrom(originInput)) {
                retentions.merge(
                        input,
                        Retention.ofMillis(ttlMillis),
                        BinaryOperator.maxBy(Retention.BY_DURATION));
            }
        }
    }
}
