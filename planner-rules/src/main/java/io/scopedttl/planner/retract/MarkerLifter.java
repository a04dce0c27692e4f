// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static java.util.stream.Collectors.toList;

import io.scopedttl.planner.scope.RelChildren;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.Calc;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.core.Join;
import org.apache.calcite.rel.core.Snapshot;
import org.apache.calcite.rel.core.Union;
import org.apache.calcite.rel.logical.LogicalFilter;
import org.apache.calcite.rel.logical.LogicalProject;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexProgram;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.calcite.sql.validate.SqlValidatorUtil;
import org.apache.calcite.util.ImmutableIntList;
import org.apache.flink.table.planner.plan.nodes.FlinkConventions;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalCalc;
import org.apache.flink.table.planner.plan.nodes.logical.FlinkLogicalJoin;
import org.apache.flink.table.planner.plan.utils.TemporalJoinUtil;
import org.jspecify.annotations.Nullable;

/**
 * Moves each {@link RetractionMarker} above the operators that process one row at a time. The
 * operator then stores only what the query needs, and a retraction equals its row even if that has
 * the result of {@code NOW()} or of a lookup.
 */
final class MarkerLifter {
    private MarkerLifter() {}

    /** Moves filters and projections into inputs that have not been converted by Flink yet. */
    static RelNode liftForPushdown(RelNode plan) {
        if (plan instanceof RetractionMarker) {
            return plan;
        }
        RelNode rel = RelChildren.mapChildren(plan, MarkerLifter::liftForPushdown);
        RetractionMarker marker = findInputMarker(rel);
        if (marker == null || isCorrelated(rel)) {
            return rel;
        }
        if (rel instanceof Filter) {
            return marker.withInput(
                    LogicalFilter.create(marker.getInput(), ((Filter) rel).getCondition()));
        }
        return rel instanceof Calc && marker.allowsProjectionPushdown()
                ? liftAboveCalc((Calc) rel, marker)
                : rel;
    }

    /** {@code plan} must be in Flink's logical convention. */
    static RelNode liftAboveRowOperators(RelNode plan) {
        RelNode rel = RelChildren.mapChildren(plan, MarkerLifter::liftAboveRowOperators);
        if (rel instanceof Calc && isUnionWithMarker(rel.getInput(0)) && !isCorrelated(rel)) {
            RelNode union = rel.getInput(0);
            return union.copy(
                    union.getTraitSet(),
                    union.getInputs().stream()
                            .map(input -> liftAboveRowOperators(applyCalc((Calc) rel, input)))
                            .collect(toList()));
        }
        RetractionMarker marker = findInputMarker(rel);
        if (marker == null) {
            return rel;
        }
        if (rel instanceof Calc && !isCorrelated(rel)) {
            return liftAboveCalc((Calc) rel, marker);
        }
        if (rel instanceof Correlate || isLookup(rel)) {
            return RetractionMarker.findIn(rel.getInput(1)).isPresent()
                    ? rel
                    : liftAboveLookup(rel, marker);
        }
        return rel instanceof Union ? liftAboveUnion((Union) rel, marker) : rel;
    }

    private static boolean isUnionWithMarker(RelNode rel) {
        return rel instanceof Union
                && rel.getInputs().stream()
                        .anyMatch(input ->
                                input instanceof RetractionMarker || isUnionWithMarker(input));
    }

    /** Returns {@code calc} over {@code input}, whose columns can differ in nullability. */
    private static RelNode applyCalc(Calc calc, RelNode input) {
        RexProgram program = calc.getProgram();
        RexShuttle adapter =
                new RexShuttle() {
                    @Override
                    public RexNode visitInputRef(RexInputRef reference) {
                        return calc.getCluster()
                                .getRexBuilder()
                                .ensureType(
                                        reference.getType(),
                                        RexInputRef.of(reference.getIndex(), input.getRowType()),
                                        false);
                    }
                };
        RexNode condition = getCondition(program);
        return createCalc(
                input,
                adapter.apply(program.expandList(program.getProjectList())),
                calc.getRowType().getFieldNames(),
                condition == null ? null : condition.accept(adapter));
    }

    private static @Nullable RexNode getCondition(RexProgram program) {
        return program.getCondition() == null
                ? null
                : program.expandLocalRef(program.getCondition());
    }

    private static @Nullable RetractionMarker findInputMarker(RelNode rel) {
        return !rel.getInputs().isEmpty() && rel.getInput(0) instanceof RetractionMarker
                ? (RetractionMarker) rel.getInput(0)
                : null;
    }

    private static boolean isCorrelated(RelNode rel) {
        RelOptUtil.VariableUsedVisitor visitor = new RelOptUtil.VariableUsedVisitor(null);
        rel.accept(visitor);
        return !visitor.variables.isEmpty();
    }

    /** Returns true for a lookup join and for a temporal join. */
    private static boolean isLookup(RelNode rel) {
        return rel instanceof FlinkLogicalJoin
                && (rel.getInput(1) instanceof Snapshot
                        || TemporalJoinUtil.satisfyTemporalJoin((FlinkLogicalJoin) rel));
    }

    private static RelNode liftAboveCalc(Calc calc, RetractionMarker marker) {
        RexProgram program = calc.getProgram();
        RelNode input = marker.getInput();
        List<RexNode> projects = new ArrayList<>(program.expandList(program.getProjectList()));
        List<String> names = new ArrayList<>(calc.getRowType().getFieldNames());
        RowIdentity identity =
                marker.identity.mapColumns(column -> {
                    RexNode reference = RexInputRef.of(column, input.getRowType());
                    if (!projects.contains(reference)) {
                        projects.add(reference);
                        names.add(input.getRowType().getFieldNames().get(column));
                    }
                    return projects.indexOf(reference);
                });
        return marker.withInput(
                createCalc(input, projects, names, getCondition(program)),
                calc.getRowType(),
                identity);
    }

    /** Returns a filter and a projection in the convention of {@code input}. */
    @SuppressWarnings("deprecation") // Flink 1.20 has no other factory method for a projection.
    static RelNode createCalc(
            RelNode input,
            List<? extends RexNode> projects,
            List<String> names,
            @Nullable RexNode condition) {
        List<String> uniqueNames = SqlValidatorUtil.uniquify(names, true);
        if (input.getTraitSet().contains(FlinkConventions.LOGICAL())) {
            return FlinkLogicalCalc.create(
                    input,
                    RexProgram.create(
                            input.getRowType(),
                            projects,
                            condition,
                            uniqueNames,
                            input.getCluster().getRexBuilder()));
        }
        return LogicalProject.create(
                condition == null ? input : LogicalFilter.create(input, condition),
                List.of(),
                projects,
                uniqueNames);
    }

    /** The input's hidden columns are moved behind those that {@code lookup} adds. */
    private static RelNode liftAboveLookup(RelNode lookup, RetractionMarker marker) {
        int visibleCount = marker.getColumnCount();
        int hiddenCount = marker.getInput().getRowType().getFieldCount() - visibleCount;
        RelNode moved;
        if (lookup instanceof Join) {
            Join join = (Join) lookup;
            moved =
                    join.copy(
                            join.getTraitSet(),
                            RexUtil.shift(join.getCondition(), visibleCount, hiddenCount),
                            marker.getInput(),
                            join.getRight(),
                            join.getJoinType(),
                            join.isSemiJoinDone());
        } else {
            moved =
                    lookup.copy(
                            lookup.getTraitSet(), List.of(marker.getInput(), lookup.getInput(1)));
        }
        List<Integer> columns =
                new ArrayList<>(ImmutableIntList.identity(moved.getRowType().getFieldCount()));
        Collections.rotate(columns.subList(visibleCount, columns.size()), -hiddenCount);
        return marker.withInput(
                hiddenCount == 0 ? moved : selectColumns(moved, columns),
                lookup.getRowType(),
                marker.identity.mapColumns(columns::indexOf).allowDuplicates());
    }

    static RelNode selectColumns(RelNode input, List<Integer> columns) {
        RelDataType rowType = input.getRowType();
        return createCalc(
                input,
                columns.stream().map(column -> RexInputRef.of(column, rowType)).collect(toList()),
                columns.stream().map(rowType.getFieldNames()::get).collect(toList()),
                null);
    }

    private static RelNode liftAboveUnion(Union union, RetractionMarker first) {
        List<RelNode> inputs = new ArrayList<>();
        for (RelNode input : union.getInputs()) {
            if (!(input instanceof RetractionMarker)) {
                return union;
            }
            RetractionMarker marker = (RetractionMarker) input;
            if (!marker.identity.isAppendOnly()
                    || !marker.scope.equals(first.scope)
                    || !marker.retention.equals(first.retention)) {
                return union;
            }
            inputs.add(marker.getInput());
        }
        return first.withInput(
                union.copy(union.getTraitSet(), inputs), union.getRowType(), first.identity);
    }
}
