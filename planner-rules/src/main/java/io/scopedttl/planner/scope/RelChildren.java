// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalJoin;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexSubQuery;

/**
 * Lists and maps the children of a {@code RelNode}: its inputs, followed by the subqueries in its
 * expressions.
 */
public final class RelChildren {
    private RelChildren() {}

    public static List<RelNode> getChildren(RelNode rel) {
        List<RelNode> children = new ArrayList<>(rel.getInputs());
        getSubqueries(rel).forEach(subquery -> children.add(subquery.rel));
        return children;
    }

    /**
     * Returns, for each child of {@code rel}, the index of the first child that is an equal
     * subquery. COALESCE, for example, duplicates its subquery.
     */
    public static List<Integer> getCanonicalIndexes(RelNode rel) {
        int inputs = rel.getInputs().size();
        List<RexSubQuery> subqueries = getSubqueries(rel);
        return IntStream.range(0, inputs + subqueries.size())
                .mapToObj(i ->
                        i < inputs ? i : inputs + subqueries.indexOf(subqueries.get(i - inputs)))
                .collect(Collectors.toList());
    }

    private static List<RexSubQuery> getSubqueries(RelNode rel) {
        List<RexSubQuery> subqueries = new ArrayList<>();
        mapSubqueries(
                rel,
                subquery -> {
                    subqueries.add(subquery);
                    return subquery.rel;
                });
        return subqueries;
    }

    /**
     * Returns a copy of {@code rel} with {@code mapper} applied to each child, or {@code rel}
     * itself if no child changes.
     */
    public static RelNode mapChildren(RelNode rel, UnaryOperator<RelNode> mapper) {
        List<RelNode> inputs = new ArrayList<>();
        rel.getInputs().forEach(input -> inputs.add(mapper.apply(input)));
        Iterator<RelNode> originalInputs = rel.getInputs().iterator();
        boolean isUnchanged = inputs.stream().allMatch(input -> input == originalInputs.next());
        return mapSubqueries(
                isUnchanged ? rel : rel.copy(rel.getTraitSet(), inputs),
                subquery -> mapper.apply(subquery.rel));
    }

    private static RelNode mapSubqueries(RelNode rel, Function<RexSubQuery, RelNode> mapper) {
        if (!(rel instanceof LogicalFilter
                || rel instanceof LogicalProject
                || rel instanceof LogicalJoin)) {
            return rel;
        }
        return rel.accept(
                new RexShuttle() {
                    @Override
                    public RexNode visitSubQuery(RexSubQuery subquery) {
                        RexSubQuery visited = (RexSubQuery) super.visitSubQuery(subquery);
                        RelNode mapped = mapper.apply(visited);
                        return mapped == visited.rel ? visited : visited.clone(mapped);
                    }
                });
    }
}
