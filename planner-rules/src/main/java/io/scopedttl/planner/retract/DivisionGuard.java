// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static java.util.stream.Collectors.toList;

import io.scopedttl.planner.analysis.ColumnLineage;
import io.scopedttl.planner.scope.RelChildren;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.Strong;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rel.core.Correlate;
import org.apache.calcite.rex.RexBuilder;
import org.apache.calcite.rex.RexCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.type.SqlTypeUtil;
import org.apache.calcite.util.ImmutableBitSet;

/**
 * Keeps a division from failing if its divisor is derived from one aggregate that {@link
 * EmptyAggregateRewriter} pads. Flink's outer join also pads between the two rows of each update,
 * so a count is briefly 0 even if the query never sees an empty input.
 */
final class DivisionGuard extends ColumnLineage<DivisionGuard.Padding> {
    /** What a column has while the aggregate is padded. */
    enum Padding {
        UNAFFECTED,
        NULL,

        /** A value that replaces the NULL, such as a count's 0, or one that is derived from it. */
        SUBSTITUTE
    }

    private final RelNode paddedAggregate;

    DivisionGuard(RelNode paddedAggregate) {
        this.paddedAggregate = paddedAggregate;
    }

    /** In the result, such a division by zero is NULL, or 0 if its type is not nullable. */
    RelNode guardDivisions(RelNode rel) {
        if (!(rel instanceof Correlate)) {
            return guardExpressions(
                    rel, expression -> describeExpression(expression, getInputColumns(rel)));
        }
        RexShuttle toLeftColumns =
                new RexShuttle() {
                    @Override
                    public RexNode visitFieldAccess(RexFieldAccess access) {
                        RexNode row = access.getReferenceExpr();
                        return row instanceof RexCorrelVariable
                                        && ((RexCorrelVariable) row)
                                                .id.equals(((Correlate) rel).getCorrelationId())
                                ? new RexInputRef(access.getField().getIndex(), access.getType())
                                : super.visitFieldAccess(access);
                    }

                    @Override
                    public RexNode visitInputRef(RexInputRef rightColumn) {
                        return new RexInputRef(
                                rel.getInput(0).getRowType().getFieldCount(),
                                rightColumn.getType());
                    }
                };
        RelNode right =
                guardSubtree(
                        rel.getInput(1),
                        expression ->
                                describeExpression(
                                        expression.accept(toLeftColumns),
                                        getColumns(rel.getInput(0))));
        return right == rel.getInput(1)
                ? rel
                : rel.copy(rel.getTraitSet(), List.of(rel.getInput(0), right));
    }

    private static RelNode guardSubtree(RelNode rel, Function<RexNode, Padding> describer) {
        return guardExpressions(
                RelChildren.mapChildren(rel, child -> guardSubtree(child, describer)), describer);
    }

    private static RelNode guardExpressions(RelNode rel, Function<RexNode, Padding> describer) {
        return rel.accept(
                new RexShuttle() {
                    @Override
                    public RexNode visitCall(RexCall call) {
                        RexNode visited = super.visitCall(call);
                        return call.isA(Set.of(SqlKind.DIVIDE, SqlKind.MOD))
                                        && SqlTypeUtil.isNumeric(call.getType())
                                        && describer.apply(call.getOperands().get(1))
                                                == Padding.SUBSTITUTE
                                        && describer.apply(call) != Padding.NULL
                                ? guardDivision(rel.getCluster().getRexBuilder(), (RexCall) visited)
                                : visited;
                    }
                });
    }

    private static RexNode guardDivision(RexBuilder rexBuilder, RexCall division) {
        RexNode divisor = division.getOperands().get(1);
        return rexBuilder.makeCall(
                division.getType(),
                SqlStdOperatorTable.CASE,
                List.of(
                        rexBuilder.makeCall(
                                SqlStdOperatorTable.EQUALS,
                                divisor,
                                rexBuilder.makeZeroLiteral(divisor.getType())),
                        division.getType().isNullable()
                                ? rexBuilder.makeNullLiteral(division.getType())
                                : rexBuilder.makeZeroLiteral(division.getType()),
                        division));
    }

    @Override
    protected Padding describeSourceColumn(RelNode leaf, int column) {
        return Padding.UNAFFECTED;
    }

    /** A reference past {@code inputColumns} is unaffected. */
    @Override
    protected Padding describeExpression(RexNode expression, List<Padding> inputColumns) {
        List<Integer> affectedColumns =
                RelOptUtil.InputFinder.bits(expression).asList().stream()
                        .filter(column ->
                                column < inputColumns.size()
                                        && inputColumns.get(column) != Padding.UNAFFECTED)
                        .collect(toList());
        if (affectedColumns.isEmpty()) {
            return Padding.UNAFFECTED;
        }
        affectedColumns.removeIf(column -> inputColumns.get(column) != Padding.NULL);
        return Strong.isNull(expression, ImmutableBitSet.of(affectedColumns))
                ? Padding.NULL
                : Padding.SUBSTITUTE;
    }

    @Override
    protected Padding describeAggregateCall(RelNode aggregate, AggregateCall call, int callIndex) {
        return aggregate == paddedAggregate
                ? Padding.NULL
                : combineColumns(call.getArgList().stream().map(getInputColumns(aggregate)::get));
    }

    @Override
    protected Padding describeComputedColumn(RelNode rel, int index) {
        return Padding.UNAFFECTED;
    }

    @Override
    protected Padding describeSetOperationColumn(RelNode setOperation, int column) {
        return combineColumns(
                setOperation.getInputs().stream().map(input -> getColumn(input, column)));
    }

    private static Padding combineColumns(Stream<Padding> columns) {
        return columns.anyMatch(Padding.SUBSTITUTE::equals)
                ? Padding.SUBSTITUTE
                : Padding.UNAFFECTED;
    }
}
