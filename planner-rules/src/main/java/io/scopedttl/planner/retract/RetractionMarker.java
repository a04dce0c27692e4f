// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.retract;

import static java.util.stream.Collectors.joining;

import io.scopedttl.kind.OperatorKind;
import io.scopedttl.planner.scope.RelChildren;
import io.scopedttl.planner.scope.Scope;
import io.scopedttl.planner.scope.ScopeMarker;
import io.scopedttl.runtime.Retention;
import io.scopedttl.runtime.retract.RetractionMode;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.SingleRel;
import org.apache.calcite.rel.hint.Hintable;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rel.type.RelDataType;
import org.apache.calcite.util.ImmutableIntList;
import org.apache.flink.calcite.shaded.com.google.common.collect.ImmutableList;
import org.apache.flink.table.planner.hint.FlinkHints;
import org.apache.flink.table.planner.plan.nodes.exec.ExecNode;
import org.apache.flink.table.planner.plan.nodes.physical.stream.StreamPhysicalRel;
import org.apache.flink.table.planner.plan.schema.IntermediateRelTable;

/**
 * Marks an input of a scope with RETRACT_ON_EXPIRY until the plan is optimized. Its columns are the
 * leading ones of its input. Any further ones only identify a row.
 */
final class RetractionMarker extends SingleRel implements StreamPhysicalRel, Hintable {
    static final int NO_COLUMN = -1;

    final Scope scope;
    final Retention retention;
    final RowIdentity identity;

    private final boolean isInnerScope;

    /** The column that the operator fills with a sequence number, or {@link #NO_COLUMN}. */
    final int sequenceColumn;

    /** The marker's identity is its whole row until {@link SegmentedProgram} has derived one. */
    RetractionMarker(RelNode input, Scope scope, Retention retention) {
        super(input.getCluster(), input.getCluster().traitSet(), input);
        this.rowType = input.getRowType();
        this.scope = scope;
        this.retention = retention;
        identity =
                new RowIdentity(
                        RetractionMode.MULTISET,
                        ImmutableIntList.identity(rowType.getFieldCount()));
        isInnerScope = input instanceof ScopeMarker;
        sequenceColumn = NO_COLUMN;
    }

    private RetractionMarker(
            RetractionMarker original,
            RelTraitSet traits,
            RelNode input,
            RelDataType rowType,
            RowIdentity identity,
            int sequenceColumn) {
        super(input.getCluster(), traits, input);
        this.rowType = rowType;
        this.identity = identity;
        this.sequenceColumn = sequenceColumn;
        scope = original.scope;
        retention = original.retention;
        isInnerScope = original.isInnerScope;
    }

    @Override
    public RetractionMarker copy(RelTraitSet traits, List<RelNode> inputs) {
        return new RetractionMarker(
                this, traits, sole(inputs), getRowType(), identity, sequenceColumn);
    }

    RetractionMarker withInput(RelNode newInput) {
        return copy(traitSet, List.of(newInput));
    }

    RetractionMarker withInput(RelNode newInput, RelDataType newRowType, RowIdentity newIdentity) {
        return new RetractionMarker(
                this, traitSet, newInput, newRowType, newIdentity, sequenceColumn);
    }

    RetractionMarker withIdentity(RowIdentity newIdentity) {
        return withInput(input, getRowType(), newIdentity);
    }

    RetractionMarker withSequenceColumn(int column) {
        return new RetractionMarker(this, traitSet, input, getRowType(), identity, column);
    }

    /**
     * Returns false for the updates of an inner scope. Without its unused columns, a row would
     * change less often, and so expire sooner.
     */
    boolean allowsProjectionPushdown() {
        return identity.isAppendOnly() || !isInnerScope;
    }

    int getColumnCount() {
        return getRowType().getFieldCount();
    }

    /** Returns the first marker in {@code rel} or in a sub-plan that it scans, if there is one. */
    static Optional<RetractionMarker> findIn(RelNode rel) {
        if (rel instanceof RetractionMarker) {
            return Optional.of((RetractionMarker) rel);
        }
        if (rel.getTable() instanceof IntermediateRelTable) {
            return findIn(((IntermediateRelTable) rel.getTable()).relNode());
        }
        return RelChildren.getChildren(rel).stream()
                .flatMap(child -> findIn(child).stream())
                .findFirst();
    }

    /** Flink resolves the names in its join hints by the alias of each input. */
    @Override
    public ImmutableList<RelHint> getHints() {
        return FlinkHints.getTableAlias(input)
                .or(() ->
                        TableScans.findScan(input)
                                .flatMap(scan -> FlinkHints.getTableName(scan.getTable())))
                .map(name ->
                        ImmutableList.of(
                                RelHint.builder(FlinkHints.HINT_ALIAS).hintOption(name).build()))
                .orElse(ImmutableList.of());
    }

    @Override
    public RelNode withHints(List<RelHint> hints) {
        return this;
    }

    /** Flink describes only nodes whose name has one of its prefixes. */
    @Override
    public String getRelTypeName() {
        return "StreamPhysical" + OperatorKind.RETRACTION.getNodeNames().get(0);
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        List<String> names = input.getRowType().getFieldNames();
        return super.explainTerms(writer)
                .item("mode", identity.mode)
                .itemIf(
                        "key",
                        identity.columns.stream().map(names::get).collect(joining(", ")),
                        !identity.columns.isEmpty())
                .itemIf("sequence", sequenceColumn, sequenceColumn != NO_COLUMN)
                .itemIf("columns", getColumnCount(), getColumnCount() < names.size())
                .item("ttl", retention);
    }

    @Override
    public boolean requireWatermark() {
        return false;
    }

    @Override
    public ExecNode<?> translateToExecNode() {
        throw new IllegalStateException(
                "RetractionOperators has not replaced the marker of " + scope);
    }
}
