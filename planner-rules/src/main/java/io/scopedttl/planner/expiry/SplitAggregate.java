// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.expiry;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.ExecNodeAccessor;
import io.scopedttl.planner.flink.Nodes;
import io.scopedttl.planner.flink.Transformations;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.flink.AggregateFunctionAccessor;
import io.scopedttl.runtime.settings.BucketSettings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.api.java.functions.KeySelector;
import org.apache.flink.streaming.api.transformations.OneInputTransformation;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.exec.stream.StreamExecExchange;

/**
 * The two aggregates that Flink makes of one under {@code
 * table.optimizer.distinct-agg.split.enabled}.
 */
final class SplitAggregate {
    /** The operator whose output is partitioned by bucket. */
    final ExecNode<?> producer;

    /** The first aggregate's phase with state, whose keys are the buckets. */
    final ExecNode<?> partialNode;

    /** The second aggregate's phase with state. */
    final ExecNode<?> finalNode;

    private final OperatorKind partialKind;

    private SplitAggregate(ExecNode<?> partialNode, ExecNode<?> finalNode) {
        this.partialNode = partialNode;
        this.finalNode = finalNode;
        producer = findProducer(partialNode);
        partialKind = Nodes.findKind(partialNode).orElseThrow();
    }

    /**
     * Returns the hinted split aggregates. A compiled plan identifies them only by their
     * descriptions.
     */
    static List<SplitAggregate> findAll(List<ExecNode<?>> nodes) {
        List<SplitAggregate> aggregates = new ArrayList<>();
        for (ExecNode<?> node : nodes) {
            if (hasRole(node, "FINAL")) {
                ExecNode<?> input = findProducer(node);
                if (Nodes.hasKind(input, OperatorKind.LOCAL_AGGREGATE)) {
                    input = findProducer(input);
                }
                if (hasRole(input, "PARTIAL")
                        || Nodes.hasKind(input, OperatorKind.INCREMENTAL_AGGREGATE)) {
                    aggregates.add(new SplitAggregate(input, node));
                }
            }
        }
        return aggregates;
    }

    private static boolean hasRole(ExecNode<?> node, String role) {
        return (Nodes.hasKind(node, OperatorKind.GROUP_AGGREGATE)
                        || Nodes.hasKind(node, OperatorKind.GLOBAL_AGGREGATE))
                && HintedNodes.isMarked(node)
                && node.getDescription().contains("partialFinalType=[" + role + "]");
    }

    /** Returns the input of the one-input {@code node}, skipping exchanges. */
    static ExecNode<?> findProducer(ExecNode<?> node) {
        ExecNode<?> input = Nodes.getInputNodes(node).get(0);
        return input instanceof StreamExecExchange ? findProducer(input) : input;
    }

    /**
     * Returns true if the result depends on the state of idle buckets, or a late row on the state
     * of its group. Otherwise a bucket's expiry is only that of its DISTINCT values.
     */
    boolean needsGroupRefreshes() {
        return getBucketColumns().length > 0
                && (hasRetractingInput()
                        || closesPeriods()
                        || !AggregateCalls.findExposedDistinctIndexes(getPartialCalls()).isEmpty());
    }

    /**
     * Returns empty unless both aggregates have the same finite retention, and {@link
     * #needsGroupRefreshes}.
     */
    @SuppressWarnings("unchecked")
    Optional<BucketSettings> createBucketSettings(Retention jobRetention) {
        Retention retention = HintedNodes.getRetentions(partialNode, jobRetention).get(0);
        if (!needsGroupRefreshes()
                || retention.isNever()
                || !retention.equals(HintedNodes.getRetentions(finalNode, jobRetention).get(0))) {
            return Optional.empty();
        }
        OneInputTransformation<RowData, ?> partial =
                (OneInputTransformation<RowData, ?>)
                        Transformations.getLastTransformation(partialNode);
        return Optional.of(
                new BucketSettings(
                        retention,
                        (KeySelector<RowData, RowData>) partial.getStateKeySelector(),
                        getBucketColumns(),
                        findRowCountColumn(),
                        closesPeriods()));
    }

    /** An incremental phase reads and emits accumulators that begin with the same columns. */
    private int findRowCountColumn() {
        if (!isIncremental() || !hasRetractingInput()) {
            return -1;
        }
        Object finalOperator =
                Transformations.getOperator(Transformations.getLastTransformation(finalNode));
        return getPartialGrouping().length
                + new AggregateFunctionAccessor(OperatorKind.GLOBAL_AGGREGATE, finalOperator)
                        .getRowCountIndex();
    }

    /** Returns the indexes of the second aggregate's calls that add up the first one's counts. */
    Set<Integer> findSummedCountIndexes() {
        List<AggregateCall> calls = getPartialCalls();
        return IntStream.range(0, calls.size())
                .filter(i -> calls.get(i).getAggregation().getKind() == SqlKind.COUNT)
                .boxed()
                .collect(Collectors.toSet());
    }

    private boolean closesPeriods() {
        return PeriodNodes.findPeriodKey(partialNode).isPresent();
    }

    private boolean isIncremental() {
        return partialKind == OperatorKind.INCREMENTAL_AGGREGATE;
    }

    private boolean hasRetractingInput() {
        return ExecNodeAccessor.hasRetractingInput(isIncremental() ? producer : partialNode);
    }

    private List<AggregateCall> getPartialCalls() {
        return ExecNodeAccessor.getAggregateCalls(partialNode, partialKind);
    }

    private int[] getPartialGrouping() {
        return ExecNodeAccessor.getGroupingColumns(partialNode);
    }

    private int[] getBucketColumns() {
        int[] grouping = getPartialGrouping();
        return Arrays.copyOfRange(
                grouping, ExecNodeAccessor.getGroupingKeyCount(finalNode), grouping.length);
    }
}
