// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.trace;

import io.scopedttl.planner.analysis.ColumnLineage;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.rel.RelCollation;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Aggregate;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Project;
import org.apache.calcite.rel.core.SetOp;
import org.apache.calcite.rel.core.Sort;
import org.apache.calcite.rel.core.Window;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexLiteral;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexOver;
import org.apache.calcite.rex.RexWindow;
import org.apache.calcite.sql.SqlKind;
import org.apache.flink.table.planner.plan.nodes.calcite.Rank;

/**
 * Compares operators by the lineage of their keys and results, which rewrite rules rarely change.
 *
 * <p>A column is described by a set of tokens: the source columns, functions and literals in its
 * expression.
 */
final class LineageComparator extends ColumnLineage<Set<String>> {
    private final Map<OperatorTree, OperatorLineage> lineageCache = new HashMap<>();

    /**
     * Counts the result tokens of {@code node} that {@code oldNode} lacks. Removed tokens are not
     * counted, because rules prune unused results.
     */
    int countNewResultTokens(OperatorTree node, OperatorTree oldNode) {
        return countMissing(getLineage(node).results, getLineage(oldNode).results);
    }

    int countKeyDifferences(OperatorTree node, OperatorTree oldNode) {
        Set<String> newKeys = getLineage(node).keys;
        Set<String> oldKeys = getLineage(oldNode).keys;
        return countMissing(newKeys, oldKeys) + countMissing(oldKeys, newKeys);
    }

    private OperatorLineage getLineage(OperatorTree node) {
        return lineageCache.computeIfAbsent(node, this::computeLineage);
    }

    private static int countMissing(Set<String> tokens, Set<String> referenceTokens) {
        return (int) tokens.stream().filter(token -> !referenceTokens.contains(token)).count();
    }

    private static final class OperatorLineage {
        final Set<String> keys = new HashSet<>();
        final Set<String> results = new HashSet<>();
    }

    private OperatorLineage computeLineage(OperatorTree node) {
        RelNode rel = node.rel;
        OperatorLineage lineage = new OperatorLineage();
        List<Set<String>> input = getColumns(rel instanceof SetOp ? rel : rel.getInput(0));
        if (rel instanceof Aggregate) {
            Aggregate aggregate = (Aggregate) rel;
            lineage.keys.addAll(selectTokens(input, aggregate.getGroupSet()));
            lineage.keys.add(aggregate.getGroupCount() + " keys");
            for (AggregateCall call : aggregate.getAggCallList()) {
                lineage.results.addAll(selectTokens(input, call.getArgList()));
                String suffix = call.isDistinct() ? "(DISTINCT)" : "()";
                getRewrittenFunctionNames(call).forEach(name -> lineage.results.add(name + suffix));
            }
        } else if (rel instanceof SetOp) {
            input.forEach(lineage.keys::addAll);
            lineage.keys.add(input.size() + " keys");
        } else if (rel instanceof Sort) {
            lineage.keys.addAll(selectTokens(input, ((Sort) rel).getCollation()));
            lineage.results.add(String.valueOf(((Sort) rel).fetch));
        } else if (rel instanceof Rank) {
            lineage.keys.addAll(selectTokens(input, ((Rank) rel).partitionKey()));
            lineage.keys.addAll(selectTokens(input, ((Rank) rel).orderKey()));
        } else if (rel instanceof Window) {
            for (Window.Group group : ((Window) rel).groups) {
                lineage.keys.addAll(selectTokens(input, group.keys));
                lineage.keys.addAll(selectTokens(input, group.orderKeys));
                group.aggCalls.forEach(
                        call -> lineage.results.addAll(describeExpression(call, input)));
            }
        } else if (rel instanceof Project) {
            ((Project) rel).getProjects().forEach(e -> collectOverTokens(e, input, lineage));
        }
        return lineage;
    }

    private void collectOverTokens(RexNode rex, List<Set<String>> input, OperatorLineage lineage) {
        if (rex instanceof RexOver) {
            RexWindow window = ((RexOver) rex).getWindow();
            window.partitionKeys.forEach(
                    key -> lineage.keys.addAll(describeExpression(key, input)));
            window.orderKeys.forEach(
                    key -> lineage.keys.addAll(describeExpression(key.left, input)));
            lineage.results.addAll(describeExpression(rex, input));
        } else if (rex instanceof RexCall) {
            ((RexCall) rex)
                    .getOperands()
                    .forEach(operand -> collectOverTokens(operand, input, lineage));
        }
    }

    @Override
    protected Set<String> describeSourceColumn(RelNode leaf, int column) {
        return Set.of(leaf.getRowType().getFieldNames().get(column));
    }

    @Override
    protected Set<String> describeComputedColumn(RelNode rel, int index) {
        return Set.of();
    }

    @Override
    protected Set<String> describeAggregateCall(
            RelNode aggregate, AggregateCall call, int callIndex) {
        Set<String> tokens = selectTokens(getInputColumns(aggregate), call.getArgList());
        // MIN, MAX and SUM add no token, because Flink replaces them with their argument when it
        // removes an aggregate.
        if (!call.getAggregation()
                .getKind()
                .belongsTo(Set.of(SqlKind.MIN, SqlKind.MAX, SqlKind.SUM))) {
            tokens.addAll(getRewrittenFunctionNames(call));
        }
        return tokens;
    }

    /** Returns the names of the functions that Flink may rewrite {@code call} to. */
    private static List<String> getRewrittenFunctionNames(AggregateCall call) {
        SqlKind kind = call.getAggregation().getKind();
        if (SqlKind.AVG_AGG_FUNCTIONS.contains(kind)) {
            return List.of("SUM", "COUNT");
        }
        return List.of(kind == SqlKind.SUM0 ? "SUM" : call.getAggregation().getName());
    }

    @Override
    protected Set<String> describeExpression(RexNode rex, List<Set<String>> input) {
        Set<String> tokens = new HashSet<>();
        if (rex instanceof RexInputRef) {
            tokens.addAll(selectTokens(input, List.of(((RexInputRef) rex).getIndex())));
        } else if (rex instanceof RexCall) {
            if (!rex.isA(SqlKind.CAST)) {
                tokens.add(((RexCall) rex).getOperator().getName());
            }
            for (RexNode operand : ((RexCall) rex).getOperands()) {
                tokens.addAll(
                        operand instanceof RexLiteral
                                ? Set.of(String.valueOf(((RexLiteral) operand).getValue2()))
                                : describeExpression(operand, input));
            }
        }
        return tokens;
    }

    private static Set<String> selectTokens(List<Set<String>> input, RelCollation order) {
        return selectTokens(input, order.getKeys());
    }

    /**
     * Returns the tokens of the columns at {@code indexes}. An index past the end of {@code input}
     * refers to a constant of an OVER window.
     */
    private static Set<String> selectTokens(List<Set<String>> input, Iterable<Integer> indexes) {
        Set<String> tokens = new HashSet<>();
        indexes.forEach(index -> tokens.addAll(index < input.size() ? input.get(index) : Set.of()));
        return tokens;
    }
}
