// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.analysis;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.flink.Nodes;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.calcite.plan.RelOptTable;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.core.AggregateCall;
import org.apache.calcite.rex.RexCorrelVariable;
import org.apache.calcite.rex.RexFieldAccess;
import org.apache.calcite.rex.RexInputRef;
import org.apache.calcite.rex.RexNode;
import org.apache.calcite.rex.RexShuttle;
import org.apache.calcite.rex.RexUtil;
import org.apache.flink.table.planner.plan.abilities.source.ReadingMetadataSpec;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalCorrelateBase;
import org.apache.flink.table.planner.plan.schema.IntermediateRelTable;
import org.apache.flink.table.planner.plan.schema.TableSourceTable;

/**
 * Determines whether an operator can find the row that a retraction refers to. If it cannot, the
 * retraction of a live row would look like that of an expired one. A column's description is true
 * if a row and its retraction can differ in it.
 */
public final class RetractionDeterminism extends ColumnLineage<Boolean> {
    private final ChangelogAnalyzer changelogAnalyzer = new ChangelogAnalyzer();

    private RetractionDeterminism() {}

    /**
     * Returns the columns of {@code input} in which a retraction can differ from its row. All count
     * if the join key is one of them, and otherwise none if it has an upsert key.
     */
    public static List<Integer> findInexactColumns(RelNode join, int input) {
        RelNode inputOperator = join.getInput(input);
        boolean hasUpsertKey = !UniqueKeys.getUpsertKeys(inputOperator).isEmpty();
        List<Boolean> columns = new RetractionDeterminism().getColumns(inputOperator);
        boolean hasInexactKey =
                Nodes.getDistributionKeys(inputOperator).stream().anyMatch(columns::get);
        return IntStream.range(0, columns.size())
                .filter(column -> hasInexactKey || (!hasUpsertKey && columns.get(column)))
                .boxed()
                .collect(Collectors.toList());
    }

    /** Returns the columns of {@code rel} in which each retraction equals its row. */
    public static List<Integer> findExactColumns(RelNode rel) {
        List<Boolean> columns = new RetractionDeterminism().getColumns(rel);
        return IntStream.range(0, columns.size())
                .filter(column -> !columns.get(column))
                .boxed()
                .collect(Collectors.toList());
    }

    @Override
    protected Boolean describeColumn(RelNode rel, int column) {
        boolean retractsFromState =
                Nodes.hasTrait(rel, OperatorKind.Trait.SUPPRESSES_UNCHANGED_RESULTS)
                        || Nodes.hasKind(rel, OperatorKind.RETRACTION);
        return changelogAnalyzer.emitsUpdates(rel)
                && !retractsFromState
                && (isVersionColumn(rel, column) || super.describeColumn(rel, column));
    }

    /** A temporal join selects a version again for a retraction. */
    private boolean isVersionColumn(RelNode rel, int column) {
        return Nodes.hasKind(rel, OperatorKind.TEMPORAL_JOIN)
                && column >= rel.getInput(0).getRowType().getFieldCount();
    }

    /** A changelog source gives a retraction the metadata of the change, not of the old row. */
    @Override
    protected Boolean describeSourceColumn(RelNode leaf, int column) {
        RelOptTable table = leaf.getTable();
        if (table instanceof IntermediateRelTable) {
            return getColumn(((IntermediateRelTable) table).relNode(), column);
        }
        if (!(table instanceof TableSourceTable)) {
            return false;
        }
        int metadataColumnCount =
                Arrays.stream(((TableSourceTable) table).abilitySpecs())
                        .filter(ReadingMetadataSpec.class::isInstance)
                        .map(spec -> ((ReadingMetadataSpec) spec).getMetadataKeys().size())
                        .reduce(0, (earlier, later) -> later);
        return column >= leaf.getRowType().getFieldCount() - metadataColumnCount;
    }

    @Override
    protected Boolean describeExpression(RexNode expression, List<Boolean> inputColumns) {
        return !RexUtil.isDeterministic(expression)
                || RelOptUtil.InputFinder.bits(expression).asList().stream()
                        .anyMatch(inputColumns::get);
    }

    @Override
    protected Boolean describeSetOperationColumn(RelNode setOperation, int column) {
        return setOperation.getInputs().stream().anyMatch(input -> getColumn(input, column));
    }

    @Override
    protected Boolean describeAggregateCall(RelNode aggregate, AggregateCall call, int callIndex) {
        return false;
    }

    /** A lookup join without state reads its table again for a retraction. */
    @Override
    protected Boolean describeComputedColumn(RelNode rel, int index) {
        if (Nodes.hasKind(rel, OperatorKind.LOOKUP_JOIN)) {
            return !Nodes.isStateful(rel);
        }
        if (!(rel instanceof StreamPhysicalCorrelateBase)) {
            return false;
        }
        // The call refers to an input column as a field of the correlation variable.
        RexShuttle fieldResolver =
                new RexShuttle() {
                    @Override
                    public RexNode visitFieldAccess(RexFieldAccess access) {
                        return access.getReferenceExpr() instanceof RexCorrelVariable
                                ? new RexInputRef(access.getField().getIndex(), access.getType())
                                : super.visitFieldAccess(access);
                    }
                };
        RexNode call = ((StreamPhysicalCorrelateBase) rel).scan().getCall();
        return describeExpression(call.accept(fieldResolver), getInputColumns(rel));
    }
}
