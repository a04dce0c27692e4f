// SPDX-License-Identifier: Apache-2.0
package io.scopedttl.planner.scope;

import java.util.List;
import org.apache.calcite.plan.RelOptUtil;
import org.apache.calcite.plan.RelTraitSet;
import org.apache.calcite.rel.RelNode;
import org.apache.calcite.rel.RelWriter;
import org.apache.calcite.rel.core.Filter;
import org.apache.calcite.rel.hint.RelHint;
import org.apache.calcite.rex.RexNode;
import org.jspecify.annotations.Nullable;

/**
 * Marks the start of a scope or a nested query block in the relational tree converted from SQL.
 *
 * <p>It is an always-true filter, so it is transparent to Calcite's metadata and Flink's aliases.
 * The optimizer never receives one: {@link ScopeMarkerRemover} removes them first.
 */
public final class ScopeMarker extends Filter {
    /**
     * Selects the operators below the marker for which its hint is their own rather than inherited.
     */
    private enum Extent {
        /** The operators of a query block, down to the next marker. */
        BLOCK,
        /** Like {@link #BLOCK}, for a hint on the name of a table, view or CTE. */
        RELATION,
        /**
         * No operator: the marker identifies a view, and its scope is that of the view's setting.
         * It does not end the enclosing block.
         */
        VIEW_SETTING,
        /** Only the topmost operator, as the Table API has no blocks. */
        TOP,
        /** No operator below the marker, only the sink above it. */
        SINK,
        /** No operator: the marker has no hint, and only starts a nested block. */
        NONE,
        /**
         * No operator: the marker only identifies a relation, and does not end the enclosing block.
         */
        LABEL
    }

    private final @Nullable Scope scope;
    private final Extent extent;
    private final @Nullable QueryBlock block;

    private ScopeMarker(
            RelNode input,
            @Nullable Scope scope,
            Extent extent,
            @Nullable QueryBlock block,
            List<RelHint> hints) {
        super(
                input.getCluster(),
                input.getCluster().traitSet(),
                hints,
                input,
                input.getCluster().getRexBuilder().makeLiteral(true));
        this.scope = scope;
        this.extent = extent;
        this.block = block;
    }

    /** Marks {@code rel} as a Table API query, whose topmost operator owns {@code scope}. */
    public static RelNode markTable(RelNode rel, Scope scope) {
        return insertMarker(rel, scope, Extent.TOP, null);
    }

    /** Marks {@code rel} as the root of a query block. {@code scope} is null if it has no hint. */
    public static RelNode markBlock(
            RelNode rel, @Nullable Scope scope, @Nullable QueryBlock block) {
        return insertMarker(rel, scope, scope == null ? Extent.NONE : Extent.BLOCK, block);
    }

    /**
     * Marks {@code rel} as the input of the sink {@code target}. {@code scope} is null if the sink
     * has no hint.
     */
    public static RelNode markSink(
            RelNode rel, @Nullable Scope scope, @Nullable QueryBlock target) {
        return insertMarker(rel, scope, Extent.SINK, target);
    }

    /**
     * Records the source position of a relation reference, without changing any scope assignment.
     */
    public static RelNode markLabel(RelNode rel, QueryBlock relationBlock) {
        return insertMarker(rel, null, Extent.LABEL, relationBlock);
    }

    /** Marks {@code rel} as a relation whose name has the hint of {@code scope}. */
    public static RelNode markRelation(RelNode rel, Scope scope, QueryBlock block) {
        return insertMarker(rel, scope, Extent.RELATION, block);
    }

    /** Marks {@code rel} as the expansion of a view that has a table-ttl {@code setting}. */
    public static RelNode markView(RelNode rel, Scope setting) {
        return insertMarker(rel, setting, Extent.VIEW_SETTING, null);
    }

    public static RelNode markNestedBlock(RelNode rel) {
        return insertMarker(rel, null, Extent.NONE, null);
    }

    private static RelNode insertMarker(
            RelNode rel, @Nullable Scope scope, Extent extent, @Nullable QueryBlock block) {
        // Calcite removes a subquery's ORDER BY without LIMIT only if the sort is the root node.
        if (RelOptUtil.isPureOrder(rel)) {
            return rel.copy(
                    rel.getTraitSet(),
                    List.of(insertMarker(rel.getInput(0), scope, extent, block)));
        }
        return new ScopeMarker(rel, scope, extent, block, List.of());
    }

    /** Returns the scope that this marker opens, or null. */
    public @Nullable Scope getScope() {
        return extent == Extent.VIEW_SETTING ? null : scope;
    }

    /** Returns the scope of the setting of the view that this marker identifies, or null. */
    public @Nullable Scope getViewSetting() {
        return extent == Extent.VIEW_SETTING ? scope : null;
    }

    /** Returns true for a hint on a relation's name, and for its Table API equivalent. */
    public boolean isHintOnName() {
        return extent == Extent.RELATION || extent == Extent.TOP;
    }

    private boolean isTransparent() {
        return extent == Extent.LABEL || extent == Extent.VIEW_SETTING;
    }

    public @Nullable QueryBlock getBlock() {
        return block;
    }

    /** Returns the scope assignment below this marker, given {@code outerAssignment} above it. */
    public @Nullable ScopeAssignment deriveAssignment(@Nullable ScopeAssignment outerAssignment) {
        if (scope == null || isTransparent()) {
            return outerAssignment == null || isTransparent()
                    ? outerAssignment
                    : outerAssignment.toInherited();
        }
        return new ScopeAssignment(
                scope,
                extent == Extent.SINK ? RetentionOrigin.INHERITED : RetentionOrigin.OWN_HINT);
    }

    /**
     * Returns the assignment of the sink above this marker, or null if it does not mark a sink's
     * input.
     */
    public @Nullable ScopeAssignment findSinkAssignment() {
        if (extent != Extent.SINK) {
            return null;
        }
        return scope == null
                ? ScopeAssignment.JOB
                : new ScopeAssignment(scope, RetentionOrigin.OWN_HINT);
    }

    /**
     * Returns true if only the topmost operator below this marker owns its hint, given the same
     * property above it.
     */
    public boolean isOwnedByTopOnly(boolean isOuterOwnedByTopOnly) {
        return extent == Extent.TOP || (isOuterOwnedByTopOnly && isTransparent());
    }

    @Override
    public Filter copy(RelTraitSet traitSet, RelNode input, RexNode condition) {
        return new ScopeMarker(input, scope, extent, block, getHints());
    }

    @Override
    public RelNode withHints(List<RelHint> hints) {
        return new ScopeMarker(getInput(), scope, extent, block, hints);
    }

    @Override
    public String getRelTypeName() {
        return scope == null ? "QueryBlock" : "StateTtlScope";
    }

    @Override
    public RelWriter explainTerms(RelWriter writer) {
        writer.input("input", getInput());
        return scope == null ? writer : writer.item("ttl", scope.getRetention());
    }
}
